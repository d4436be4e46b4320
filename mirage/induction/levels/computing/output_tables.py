"""The table `output`, which finishes each value: how it is written, what it costs, and whether it fits."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import explained_by
from mirage.values.bits import case_bits
from mirage.values.dates import MOMENTS
from mirage.values.expressions import OUTPUT, Call, Case, Table, calls_in, refs_in
from mirage.values.slices import Ref
from mirage.values.templates import Template

_EACH = 12.0  # bits for going through a list


def table_bits(table: Table) -> float:
    """A table's size in bits. A recursive one pays a flat price for going through a list, however long that is to
    write.
    """
    return _EACH + case_bits(table.cases[-1]) if table.is_recursive else sum(map(case_bits, table.cases))


def explains_all(table: Table, cases: Sequence[SlotExample]) -> bool:
    return len(explained_by((Call(table, (Ref(0),)),), cases)) == len(cases)


def output_table(cases: Sequence[Case]) -> Table:
    return Table(OUTPUT, (), (_reading_once(cases[0]),) if len(cases) == 1 else tuple(cases))


def single_table(template: Template) -> Table:
    return output_table([Case(cast(Any, template))])


def _reading_once(case: Case) -> Case:
    """The case with its template moved into a table `written` that is given the date, if it reads one date several
    times and nothing else.
    """
    dates = Counter(one for one in calls_in(case.template) if one.function.name in MOMENTS)
    for moment in sorted((one for one in dates if dates[one] > 1), key=lambda one: -len(one.postfix)):
        if len([*refs_in(case.template)]) == dates[moment] * len([*refs_in([moment])]):
            written = Table("written", (), (Case(tuple(_on(moment, part) for part in case.template)),))
            return case._replace(template=(Call(written, (moment,)),))
    return case


def _on(moment: Call, part: Any) -> Any:
    """A part of a template, with its slot in place of a moment."""
    if part == moment or not isinstance(part, Call):
        return Ref(0) if part == moment else part
    return Call(part.function, tuple(_on(moment, argument) for argument in part.arguments))
