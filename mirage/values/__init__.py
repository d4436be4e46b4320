"""The algebras of values, text and numbers, and the operators that templates are written in."""
