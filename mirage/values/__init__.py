"""The algebras of values: text and numbers, the operators on them, and templates."""

from mirage.values import decimals, strings  # noqa: F401  # importing them fills the table of operators
