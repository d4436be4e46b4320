"""The algebras of values: text, numbers and dates, the operators on them, and templates."""

from mirage.values import dates, decimals, numerals, strings  # noqa: F401  # this fills the table of operators
