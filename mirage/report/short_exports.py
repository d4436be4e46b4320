"""A program on a line or on columns, as one SQL expression or one spreadsheet formula."""

from collections.abc import Iterator
from contextlib import contextmanager

from mirage.errors import MirageError
from mirage.interface import Grammar
from mirage.report.translation.lowering import Translation
from mirage.report.translation.program import Inexpressible

DIALECTS = ("duckdb", "postgres")  # those in which the tests run every operator


def to_sql(grammar: Grammar, dialect: str, column: str | None = None) -> Translation:
    """An expression over the grammar's columns, which is NULL where there is no answer.

    `column` names the input of a grammar that has one. By default it is the grammar's own name for it, or `input`.
    """
    from mirage.report.translation import sql

    if dialect not in DIALECTS:
        raise MirageError(f"the dialects of SQL are {' and '.join(DIALECTS)}, not {dialect!r}")
    if column is not None and len(grammar.columns) > 1:
        raise MirageError(f"one name cannot stand for the columns {', '.join(grammar.columns)}")
    with _refusing("SQL"):
        return sql.translated(grammar, dialect, [column] if column else grammar.columns or ["input"])


def to_formula(grammar: Grammar) -> Translation:
    """A formula over A2, B2 and so on, in the order of the grammar's columns. With no answer, it is an error."""
    from mirage.report.translation import formula

    with _refusing("a formula"):
        return formula.translated(grammar)


@contextmanager
def _refusing(language: str) -> Iterator[None]:
    try:
        yield
    except Inexpressible as error:
        cause = f"the grammar cannot be written as {language}: {error}; `--to python` exports any grammar"
        raise Inexpressible(cause) from None
