"""The algebras of values: text and numbers, the operators on them, and templates."""

from mirage.values import decimals, strings

__all__ = ["decimals", "strings"]  # importing them fills the table of operators
