"""Explaining values, for every method: programs, arithmetic, tables, and small grammars of their own."""
