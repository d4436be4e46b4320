"""Defaults that depend on their item: a drink has a size though none is said, and a sandwich has none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from mirage.grammar.records import Choice, Form, ItemCondition
from mirage.induction.weights.records.analysis import Analysis
from mirage.values.text import read_text

_FORETOLD = 0.25  # of the items that the commonest default gets wrong, those that a better one may still
_RECURS = 3  # items


def with_conditions(implied: Sequence[Choice], analysis: Analysis) -> Iterator[Choice]:
    """The implied values, each with a condition where another field of its item tells which default applies, if any."""
    said, unsaid = (defaultdict[tuple[int, ...], dict[str, str]](dict) for _ in range(2))
    for number, value in enumerate(analysis.values):
        if value.items:
            (said if number in analysis.chosen else unsaid)[value.items][value.field] = value.text
    for name in dict.fromkeys(choice.name for choice in implied):
        siblings = {other for key, some in unsaid.items() if name in some for other in said[key]}
        items = [
            (some, unsaid[key].get(name))
            for key, some in said.items()
            if name not in some and siblings & {*some}
        ]
        others = sorted({other for some, _ in items for other in some})
        tables = {other: _table(other, items) for other in sorted(siblings)}
        best = min(tables, key=lambda other: _errors(tables[other]) + len(tables[other]) / 2, default="")
        lacking = {
            other: _table(other, [({other: ""} if other in s else {}, d) for s, d in items])
            for other in others
        }
        unless = min(lacking, key=lambda other: _errors(lacking[other]), default="")
        allowed = _FORETOLD * (_errors(_table("", items)) - _RECURS)
        if best and _errors(tables[best]) < allowed:
            yield from _given(name, best, tables[best])
        elif unless and _errors(lacking[unless]) < allowed and (default := _commonest(lacking[unless][None])):
            yield Choice(
                name,
                Form(read_text(default)),
                support=lacking[unless][None][default],
                condition=ItemCondition(unless),
            )
        else:
            yield from (choice for choice in implied if choice.name == name)


Contingency = Mapping[str | None, Counter[str | None]]


def _table(field: str, items: Sequence[tuple[Mapping[str, str], str | None]]) -> Contingency:
    """For each value of a field, how often each default came with it. None stands for no value."""
    table = defaultdict[str | None, Counter[str | None]](Counter)
    for said, default in items:
        table[said.get(field)][default] += 1
    return table


def _commonest(counts: Counter[str | None]) -> str | None:
    return max(counts, key=counts.__getitem__, default=None)


def _errors(table: Contingency) -> int:
    """The number of items whose default a table does not predict. A value that seldom comes predicts none."""
    return sum(
        counts.total() - max(counts.values()) * (counts.total() >= _RECURS) for counts in table.values()
    )


def _given(name: str, field: str, table: Contingency) -> Iterator[Choice]:
    texts = defaultdict[str, list[str]](list)
    for text, counts in table.items():
        if text is not None and counts.total() >= _RECURS and (default := _commonest(counts)) is not None:
            texts[default].append(text)
    for default, some in texts.items():
        support = sum(table[text][default] for text in some)
        yield Choice(
            name,
            Form(read_text(default)),
            support=support,
            condition=ItemCondition(field, tuple(sorted(some))),
        )
