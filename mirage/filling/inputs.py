"""Which columns an output column is made from, where the user has not said."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from mirage.corpus.header import counts_rows, holds_identifiers
from mirage.corpus.marks import label_of
from mirage.corpus.names import INPUT, clearly_named, columns_named, listed, paired_columns
from mirage.errors import CorpusError
from mirage.filling.columns import Columns
from mirage.filling.trials import ColumnTrials

Pieces = list[list[str]]  # for each example, the parts of its output that no column has accounted for

_COMPARED = 200  # examples whose text is compared with each column's
_TELLING = 3  # characters that seldom match by chance


def find_inputs(
    columns: Columns, output: int, given: Mapping[int, str], options: Mapping[str, Any] | None
) -> list[int]:
    """The input columns for the `given` outputs, which are by row.

    They are those that the outputs copy from or look up. With `options` for `induce`, trials then add the columns
    that make the rule shorter, and drop those that it does not read.
    """
    if columns.inputs and len(columns.outputs) == 1:
        return list(columns.inputs)
    table, head = columns.table, columns.head
    free = list(columns.inputs) or _candidates(columns, given)
    paired = [column for column, other in paired_columns(columns.names) if other == output and column in free]
    if 1 in (len(free), len(paired)):
        return paired if len(paired) == 1 else free
    rows = list(islice(given, _COMPARED))
    cells = {column: [table.cell(row, column) for row in rows] for column in free}
    outputs = [given[row] for row in rows]
    unnumbered = [column for column in free if not counts_rows(table, column, head.start)]
    plain = [column for column in free if not holds_identifiers(table, column, head)]
    named = [column for column in clearly_named(columns.names, INPUT) if column in free]
    copied = [c for c in unnumbered if not columns.marks_of(c) and _shares_words(cells[c], outputs)]
    found = _accounted_for(outputs, cells, copied, later=[c for c in free if columns.marks_of(c)])
    found = found or next((some for some in (unnumbered, named, plain) if len(some) == 1), [])
    if options is not None and outputs:
        found = list(ColumnTrials(outputs, cells, options).best(found, [c for c in plain if c not in found]))
    if found or columns.inputs:
        return [column for column in free if column in found] or free
    cause = f"cannot tell the inputs for {columns.shown(output)} among the columns {listed(columns.names)}"
    advice = "fill in more of its rows, or " * (options is not None) + "choose them with --input-column"
    raise CorpusError(f"{cause}; {advice}, once for each", table.source)


def named_inputs(columns: Columns, output: int, names: Sequence[str]) -> list[int]:
    """The input columns for a grammar that has these `names` for them: the user's choice, or those of the names."""
    labels = {label_of(column, columns.names): column for column in range(len(columns.names))}
    found = [[labels[name]] if name in labels else columns_named(name, columns.names) for name in names]
    missing = [name for name, some in zip(names, found, strict=True) if len(some) != 1 or output in some]
    wanted = " and ".join(map(repr, names))
    if columns.inputs and (missing or len(columns.outputs) == 1):
        if len(columns.inputs) == len(names):
            return list(columns.inputs)
        cause = f"the grammar takes {wanted}; give --input-column once for each, in that order"
    elif missing:
        cause = f"the grammar takes {wanted}, and no input column is named {missing[0]!r}"
        cause += f" among {listed(columns.names)}; choose them with --input-column, once for each"
    else:
        return [column for (column,) in found]
    raise CorpusError(cause, columns.table.source)


def _candidates(columns: Columns, given: Mapping[int, str]) -> list[int]:
    """The columns that are not being filled; of those, the ones that have something in a row to be answered."""
    table = columns.table
    blank = [row for row in columns.rows if row not in given]
    others = [column for column in columns.used() if column not in columns.outputs]
    useful = [column for column in others if any(table.cell(row, column) for row in blank)]
    return useful or [column for column in others if any(table.cell(row, column) for row in columns.rows)]


def _words(text: str) -> list[str]:
    """Runs of letters and runs of digits, without case or accents."""
    bare = "".join(mark for mark in unicodedata.normalize("NFKD", text) if not unicodedata.combining(mark))
    return re.findall(r"[^\W\d_]+|\d+", bare.casefold())


def _shares_words(cells: Sequence[str], outputs: Sequence[str]) -> bool:
    """Whether most of the outputs have a word of their cell."""
    shared = sum(
        not set(_words(cell)).isdisjoint(_words(text)) for cell, text in zip(cells, outputs, strict=True)
    )
    return 2 * shared > len(outputs)


def _accounted_for(
    outputs: Sequence[str],
    cells: Mapping[int, Sequence[str]],
    first: Sequence[int],
    later: Sequence[int] = (),
) -> list[int]:
    """The columns `first`, and then each that supplies more of the outputs, as a word, a part of one or a key.

    Columns that do so equally are all taken, since the examples do not choose between them, but for the `later`.

    >>> cells = {0: ["Tina", "Omar"], 1: ["Turner", "Haddad"], 2: ["Rome", "Oslo"]}
    >>> _accounted_for(["tturner@acme.org", "ohaddad@acme.org"], cells, [])
    [1, 0]
    """
    rest = list(map(_words, outputs))
    constant = set(rest[0]).intersection(*rest) if len(set(outputs)) > 1 else set()
    rest = [[word for word in words if word not in constant] for words in rest]
    chosen: list[int] = []
    best = list(first)
    while True:
        for column in best:
            rest = _without(rest, cells[column])
        chosen += best
        gains = {c: (_gain(rest, texts), c not in later) for c, texts in cells.items() if c not in chosen}
        most = max(gains.values(), default=(0, False))
        if not most[0]:
            return chosen + [c for c in cells if c not in chosen and _is_a_key(cells[c], rest)]
        best = [column for column, gain in gains.items() if gain == most]


def _without(rest: Pieces, cells: Sequence[str]) -> Pieces:
    return [_left(pieces, _words(cell)) for pieces, cell in zip(rest, cells, strict=True)]


def _left(pieces: list[str], words: list[str]) -> list[str]:
    """The pieces, less those words, parts of them, and their beginnings.

    >>> _left(["tturner", "39", "uk"], ["turner", "1939"]), _left(["t", "uk"], ["tina"])
    (['t', 'uk'], ['uk'])
    """
    left = [piece for piece in pieces if not any(piece in word for word in words if len(piece) > 1)]
    for word in words:
        if len(word) >= _TELLING and any(word in piece for piece in pieces):
            left = [part for piece in left for part in piece.split(word)]
        else:
            left = [_after_start(piece, word) for piece in left]
    return list(filter(None, left))


def _after_start(piece: str, word: str) -> str:
    """What follows the letters with which both begin."""
    return piece[max(n for n in range(len(word) + 1) if piece.startswith(word[:n])) :]


def _gain(rest: Pieces, cells: Sequence[str]) -> int:
    """The characters that a column supplies; 0 if chance could explain them."""
    gains = [
        len("".join(old)) - len("".join(new)) for old, new in zip(rest, _without(rest, cells), strict=True)
    ]
    is_usual = 3 * sum(map(bool, gains)) > 2 * sum(map(bool, cells))
    is_whole = any(
        gain >= len("".join(_words(cell))) >= _TELLING for gain, cell in zip(gains, cells, strict=True)
    )
    return sum(gains) if is_usual or is_whole else 0


def _is_a_key(cells: Sequence[str], rest: Pieces) -> bool:
    """Whether a column's values repeat, and match what is left of the outputs one to one, as F and M do Ms and Mr."""
    values = list(map(tuple, rest))
    return 1 < len(set(cells)) == len(set(values)) == len(set(zip(cells, values, strict=True))) < len(cells)
