"""What the places of the values show of lists: where each item starts, and whether members come as they are said."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from mirage.errors import SolveError
from mirage.grammar.records import Form, Listing, Member, Records, Said
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.placing import Placed
from mirage.values.text import Tokens, read_text, render

_FIRST = 0.97  # of its items, in which a field must be said first to start one
_CHECKED = 400  # examples


def ordered(analysis: Analysis, texts: Sequence[str]) -> Records:
    """The corpus's forms, with whichever order of each unordered list writes more of the outputs `texts`."""
    lists = [
        replace(one, members=tuple(_with_starts(m, analysis) for m in one.members))
        for one in analysis.records.lists
    ]
    records = replace(analysis.records, lists=tuple(lists))
    for at, listing in enumerate(lists):
        if listing.as_said:
            own = replace(records, lists=_with(records.lists, at, replace(listing, as_said=False)))
            records = max(records, own, key=lambda one: _written(one, analysis, texts))
    return records


def _with(lists: Sequence[Listing], at: int, listing: Listing) -> tuple[Listing, ...]:
    return (*lists[:at], listing, *lists[at + 1 :])


def _written(records: Records, analysis: Analysis, texts: Sequence[str]) -> int:
    """How many of the first outputs some forms write rightly, given their values."""
    said, implied = defaultdict[int, list[Said]](list), defaultdict[int, dict[str, Tokens]](dict)
    for number, (row, field, text, _) in enumerate(analysis.values):
        if row < _CHECKED and number in analysis.chosen:
            said[row].append(Said(field, read_text(text), analysis.chosen[number].start))
        elif row < _CHECKED:
            implied[row][field] = read_text(text)
    right = 0
    for row, head in analysis.outputs.head_of.items():
        with suppress(SolveError):
            values = sorted(said[row], key=lambda one: one.start)
            right += (
                row < _CHECKED
                and render(records.write(records.heads[head], values, implied[row])) == texts[row]
            )
    return right


def _with_starts(member: Member, analysis: Analysis) -> Member:
    """The member with its `starts`: the fields that are said first in nearly every item that has them."""
    items = items_of(member, analysis)
    firsts = Counter(one.value.field for some in items for one in some if one.start == some[0].start)
    counts = Counter(one.value.field for some in items for one in some)
    return replace(member, starts=frozenset(name for name in firsts if firsts[name] >= _FIRST * counts[name]))


def items_of(member: Member, analysis: Analysis) -> list[list[Placed]]:
    """The values of each item of a member that has several values, all in the order of their commands."""
    fields = analysis.records.fields_of(member.form)
    once = analysis.records.fields_of(member.form, repeated=False)
    if not member.each or (once == fields and len(fields) < 2):
        return []
    heads = [member.form in _forms_within(head.form, analysis.records) for head in analysis.outputs.heads]
    said = [one for one in analysis.chosen.values() if one.value.field in fields and one.value.items]
    said = [one for one in said if heads[analysis.outputs.head_of[one.value.row]]]
    depth, items = (
        min((len(one.value.items) for one in said), default=2) - (1 if once else 2),
        defaultdict[int, list[Placed]](list),
    )
    for one in sorted(said, key=lambda one: (one.value.row, one.start)):
        items[one.value.items[depth]].append(one)
    return list(items.values())


def _forms_within(form: Form, records: Records) -> Iterator[Form]:
    for member in (m for name in form.names if name in records.listed for m in records.listed[name].members):
        yield member.form
        yield from _forms_within(member.form, records)
