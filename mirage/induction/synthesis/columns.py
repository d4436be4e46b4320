"""The cells of a row as arguments: each is a text to work on, and may be a count or a mark for another."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product

from mirage.induction.synthesis.constants import Constants
from mirage.induction.synthesis.date_formats import moments
from mirage.induction.synthesis.pieces import PerCase, Piece, applied
from mirage.values.expressions import Call, call
from mirage.values.operators import OPERATORS, Operator
from mirage.values.rows import cell_at, cells_of
from mirage.values.slices import Ref
from mirage.values.strings import has

_COUNTS = ("place", "start", "stop", "index")  # the parameters that another cell may give
_MARKS = ("mark", "old", "divider")
_INTEGER = re.compile(r"-?[0-9]{1,3}")
_TURNED = 2.0  # bits, for a count that starts at 1, or at the end
_COUNT_AS_MARK = 6.0  # bits: a small integer is likelier to count than to be looked for
_WIDEST = 6  # columns, among which every pair is tried
_CONSTANTS = 6  # for a parameter that no cell gives


def columns_of(rows: Sequence[str]) -> list[Piece]:
    """A piece for each column, with a bit of its own among the slots; none unless the texts are rows of one width."""
    cells = list(map(cells_of, rows))
    if len(set(map(len, cells))) != 1 or len(cells[0]) < 2:
        return []
    return [Piece(0.0, texts, cell_at(n), 1 << n) for n, texts in enumerate(zip(*cells, strict=True))]


def across_columns(rows: PerCase, columns: Sequence[Piece], outputs: PerCase) -> Iterator[Piece]:
    """Calls of the operators on one cell, with others among their later arguments."""
    whole = Piece(0.0, rows, Ref(0), (1 << len(columns)) - 1)
    for separator in Constants(rows, outputs).separator(()) if len(columns) > 2 else ():
        yield from filter(None, [applied("compact", whole, separator)])
    as_counts = {column: _counts(column) for column in columns[:_WIDEST]}
    for text in as_counts:
        others = [other for other in as_counts if other is not text]
        counts = [count for other in others for count in as_counts[other]]
        marks = [other._replace(cost=_COUNT_AS_MARK * bool(as_counts[other])) for other in others]
        constants = Constants(text.texts, outputs)
        for operator in (one for one in OPERATORS.values() if one.parameters[0] == "text"):
            choices = (_choices(operator, name, constants, counts, marks) for name in operator.parameters[1:])
            for given in product(*choices):
                cells = [one.slots for one in given if isinstance(one, Piece)]
                if cells and len(set(cells)) == len(cells) and _is_found(operator, text, given[0]):
                    piece = applied(operator.name, text, *given)
                    yield from _from_one(piece) if piece and piece.texts != text.texts else ()


def tests_on_cells(rows: Sequence[str]) -> Iterator[Call]:
    """The tests that a decision list may make on rows: whether a cell is empty, and how it compares with each other
    cell.
    """
    columns = columns_of(rows)[:_WIDEST]
    for one in columns:
        yield from (call(name, one.expression, "") for name in ("==", "!="))
        for other in (other for other in columns if other is not one):
            for name in ("has", "starts", "ends", "==", "!=", "<"):
                if test := applied(name, one, other):
                    yield call(name, one.expression, other.expression)
                    yield from [call("not", test.expression)] * (name == "has")
    dates = (moment for column in columns for moment in moments(column, {})[:1])
    for earlier, later in permutations(dates, 2):
        if (span := applied("date_diff", earlier, later, "second")) and len(set(span.texts)) > 1:
            yield call(">", span.expression, "0")


def _counts(column: Piece) -> list[Piece]:
    """A column of small integers as it is, as counted from 1, and from the end."""
    if not all(map(_INTEGER.fullmatch, column.texts)):
        return []
    turned = applied("-", column, "1", bits=_TURNED), applied("-", "0", column, bits=_TURNED)
    return [column, *filter(None, turned)]


def _choices(
    operator: Operator, name: str, constants: Constants, counts: list[Piece], others: list[Piece]
) -> Sequence[Piece | str]:
    if name in _COUNTS:
        usual = {"start": ["0"], "stop": [""], "index": ["0", "-1"][: 2 * bool(operator.defaults)]}
        return [*counts, *usual.get(name, ())]
    if name == "new":
        return [*others, ""]
    if name in (*_MARKS, "shape"):
        return [*others * (name in _MARKS), *[*getattr(constants, name)(())][:_CONSTANTS]]
    return []


def _is_found(operator: Operator, text: Piece, mark: Piece | str) -> bool:
    """Whether a mark has any work to do: some text has that of its row, or each has a constant one and more."""
    if operator.parameters[1] not in _MARKS:
        return True
    if isinstance(mark, Piece):
        return any(map(str.__contains__, text.texts, mark.texts))
    return all(has(one, mark) and one != mark for one in text.texts)


def _from_one(piece: Piece) -> Iterator[Piece]:
    """The piece, unless it is always empty; and if it is a position, also that position counted from 1."""
    if any(piece.texts):
        yield piece
        if isinstance(piece.expression, Call) and piece.expression.function.name == "position":
            yield from filter(None, [applied("+", piece, "1", bits=_TURNED)])
