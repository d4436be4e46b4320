"""The lines of a table. A case that has several slots, as `$first $last -> …` does, takes the cells of a row."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

from mirage.errors import GrammarError
from mirage.grammar.spelling import format_template, quote, quote_all
from mirage.values.expressions import OUTPUT, Call, Case, Expression, Table, format_expression, refs_in
from mirage.values.rows import cell_at
from mirage.values.slices import Ref
from mirage.values.templates import with_refs


def format_table(table: Table, columns: Sequence[str] = ()) -> Iterator[str]:
    """A line for each entry, and for each case. The slots of `output` are named after the grammar's `columns`."""
    for key, value in table.entries:
        spaced = key.split(" ") == key.split() and key.split()[0] != "table"
        yield f"{quote_all(key.split()) if spaced else quote(key)} -> {format_template(value, ())}"
    for case in table.cases:
        (template, test), names = _with_slots(case, columns if table.name == OUTPUT else ())
        condition = "" if test is None else f" if {format_expression(test, names)}"
        yield f"{' '.join(f'${name}' for name in names)}{condition} -> {format_template(template, names)}"


def on_a_row(case: Case) -> Case:
    """A case with several slots as a case with one, a row: slot n becomes cell n of that row."""

    def cell(ref: Ref) -> Call:
        if not ref.whole:
            raise GrammarError("a cell is not sliced by words; use `field` or `chars`")
        return cell_at(ref.slot)

    test, *template = with_refs(cast(Any, (case.test, *case.template)), cell)
    return Case(cast(Any, tuple(template)), cast(Expression | None, test))


def slot_names(columns: Sequence[str]) -> list[str]:
    """A distinct name for a slot, for each heading of a column.

    >>> slot_names(["First name", "2024", "€", "First-name"])
    ['First_name', 'c2024', 'c3', 'First_name_']
    """
    names: list[str] = []
    for number, column in enumerate(columns, 1):
        name = "_".join(re.findall(r"\w+", column)) or str(number)
        name = name if name[0].isalpha() else f"c{name}"
        while name in names:
            name += "_"
        names.append(name)
    return names


def _with_slots(case: Case, columns: Sequence[str]) -> tuple[Case, list[str]]:
    """The case with a slot for each cell, if it uses a row only by its cells; and the names of its slots."""
    parts = (case.test, *case.template)
    cells = [one for part in parts if isinstance(part, Call) for one in part.postfix if _column(one) >= 0]
    if len(cells) < len([*refs_in(parts)]) or not (cells or len(columns) > 1):
        return case, slot_names(columns) if len(columns) == 1 else ["x"]
    width = max([2, *(_column(one) + 1 for one in cells)])
    test, *template = map(_slotted, parts)
    return Case(tuple(template), test), slot_names([*columns, *[""] * (width - len(columns))])


def _column(part: object) -> int:
    """Which cell an expression is; -1 if it is none."""
    match part:
        case Call(function, (Ref() as row, str(place))) if function.name == "cell" and row.whole:
            return int(place) if re.fullmatch("0|[1-9][0-9]?", place) else -1
    return -1


def _slotted(part: Any) -> Any:
    if _column(part) >= 0:
        return Ref(_column(part))
    return Call(part.function, tuple(map(_slotted, part.arguments))) if isinstance(part, Call) else part
