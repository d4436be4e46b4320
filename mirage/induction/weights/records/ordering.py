"""What the places of the values show of lists: where each item starts, and whether members come as they are said."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from mirage.errors import SolveError
from mirage.grammar.records import Listing, Member, Records, Said
from mirage.induction.rarities import PUBLIC_FROM
from mirage.induction.synthesis.holes import Fragment
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.layout import Value
from mirage.induction.weights.records.placing import Placed
from mirage.values.text import Tokens, read_text, render

_FIRST = 0.97  # of its items, in which a field must be said first to start one
_SELDOM = 0.005  # of the items, which may run on into the next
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
    """With the fields that are said first in nearly every item that has them."""
    items = _items_of(member, analysis)
    firsts = Counter(one.value.field for some in items for one in some if one.start == some[0].start)
    counts = Counter(one.value.field for some in items for one in some)
    return replace(member, starts=frozenset(name for name in firsts if firsts[name] >= _FIRST * counts[name]))


def _items_of(member: Member, analysis: Analysis) -> list[list[Placed]]:
    """The values of each item of a member that has several fields, all in the order of their commands."""
    fields = analysis.records.fields_of(member.form)
    if not member.each or len(fields) < 2:
        return []
    said = [one for one in analysis.chosen.values() if one.value.field in fields and one.value.items]
    depth, items = (
        min((len(one.value.items) for one in said), default=1) - 1,
        defaultdict[int, list[Placed]](list),
    )
    for one in sorted(said, key=lambda one: (one.value.row, one.start)):
        items[one.value.items[depth]].append(one)
    return list(items.values())


def with_dividers(records: Records, analysis: Analysis) -> tuple[Records, list[Placed]]:
    """Where its fields do not show where a member's items start, the words between them become a field that does."""
    lists, dividers = list[Listing](), list[Placed]()
    for listing in records.lists:
        members = list(listing.members)
        for at, member in enumerate(members):
            items = _items_of(member, analysis)
            neighbours = [(a, b) for a, b in pairwise(items) if a[0].value.row == b[0].value.row]
            if sum(not _is_divided(records, member, *two) for two in neighbours) >= max(
                2, _SELDOM * len(neighbours)
            ):
                name = analysis.outputs.layout.name(
                    (listing.name, at, "divider"), f"next_{member.form.names[0]}"
                )
                if found := _dividers(name, items, neighbours, analysis):
                    members[at], dividers = replace(member, starts=member.starts | {name}), dividers + found
        lists.append(replace(listing, members=tuple(members)))
    return replace(records, lists=tuple(lists)), dividers


def _is_divided(records: Records, member: Member, first: Sequence[Placed], second: Sequence[Placed]) -> bool:
    """Whether the member would start an item where the second does. Items that overlap cannot be helped."""
    said = [Said(one.value.field, (), one.start) for one in (*first, *second)]
    return first[-1].start > second[0].start or any(
        item[0] is said[len(first)] for item in records.items(member, said)
    )


def _dividers(
    name: str,
    items: Sequence[Sequence[Placed]],
    neighbours: Sequence[tuple[Sequence[Placed], ...]],
    analysis: Analysis,
) -> list[Placed]:
    """For each two items, the word between them that most often stands between items, and least often within one."""
    taken = {(one.value.row, at) for one in analysis.chosen.values() for at in one.tokens}

    def free(first: Placed, last: Placed) -> dict[str, int]:
        row = first.value.row
        places = (at for at in range(first.stop, last.start) if (row, at) not in taken)
        return {analysis.commands[row].word(at): at for at in places}

    gaps = [(second[0].value.row, free(first[-1], second[0])) for first, second in neighbours]
    between = Counter(word for _, words in gaps for word in words)
    within = Counter(word for item in items for word in free(item[0], item[-1]))
    fragments = {word: Fragment((word,), (), {}) for word, count in between.items() if count >= PUBLIC_FROM}
    best = (
        (row, words, max(known, key=lambda word: between[word] ** 2 / (between[word] + within[word]) ** 1.5))
        for row, words in gaps
        if (known := [word for word in words if word in fragments])
    )
    return [Placed(Value(row, name, ""), fragments[w], words[w], words[w] + 1) for row, words, w in best]
