"""From placed values to rules: which fields share a pass, and the marker that goes with each value."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN
from mirage.grammar.spelling import format_template
from mirage.induction.rarities import PUBLIC_FROM
from mirage.induction.synthesis.holes import Fragment, Tokenised
from mirage.induction.weights.records.placing import Placed
from mirage.values.text import Words

_OFTEN = 0.08  # of a field's values: if so many overlap those of another, the two are looked for apart
_LONGEST = 3  # tokens in a marker
# of a marker's occurrences that must be beside its field; and of its uses, to grow
_TELLING, _USUALLY = 0.25, 0.8
LEFT, RIGHT = range(2)


class Marked(NamedTuple):
    """A placed value with the words of its rule that stand before it and after it."""

    placed: Placed
    left: Words = ()
    right: Words = ()


def apart(rows: Sequence[Sequence[Placed]]) -> list[frozenset[str]]:
    """The fields of each pass but the first. The commonest fields go first, each into the first pass that has room."""
    counts, clashes = Counter(one.value.field for row in rows for one in row), Counter[frozenset[str]]()
    for row in rows:
        clashes.update(
            {frozenset((a.value.field, b.value.field)) for a, b in combinations(row, 2) if overlap(a, b)}
        )
    passes = list[set[str]]()
    for field, _ in counts.most_common():
        rivals = {
            o
            for o in counts
            if clashes[frozenset((field, o))] >= max(2, _OFTEN * min(counts[field], counts[o]))
        }
        if (home := next((fields for fields in passes if fields.isdisjoint(rivals)), None)) is None:
            passes.append(home := set())
        home.add(field)
    return [frozenset(fields) for fields in passes[1:]]


def overlap(first: Placed, second: Placed) -> bool:
    return first.start < second.stop and second.start < first.stop


def marked(
    rows: Mapping[int, Sequence[Placed]], commands: Sequence[Tokenised], taken: Mapping[int, set[int]]
) -> dict[int, list[Marked]]:
    """The values of one pass with their markers, by row. Units and words that tell a field's fragments apart are
    given first. No marker has a token that is `taken` by a value of any pass.
    """
    free = {row: set(range(len(commands[row].words))) - taken[row] for row in rows}
    totals = Counter(commands[row].folded[at] for row, some in free.items() for at in some)
    uses = defaultdict[Fragment, list[Placed]](list)
    for one in (one for some in rows.values() for one in some if one.fragment.has_slots):
        uses[one.fragment].append(one)

    def phrases(one: Placed, side: int) -> Iterator[Words]:
        """The free tokens on one side of a value: one, two, and so on. A numeral ends them."""
        command = commands[one.value.row]
        for size in range(1, min(_LONGEST, MAX_PATTERN - len(one.fragment.pattern)) + 1):
            at = one.stop + size - 1 if side else one.start - size
            if at not in free[one.value.row] or command.folded[at].isdigit():
                return
            yield command.folded[one.stop : at + 1] if side else command.folded[at : one.start]

    found = dict[Placed, Marked]()

    def give(fragment: Fragment, side: int, least_share: float) -> None:
        waiting = [one for one in uses[fragment] if one not in found]
        counts = Counter(phrase for one in waiting for phrase in phrases(one, side))
        for one in waiting:
            if marker := _marker(list(phrases(one, side)), counts, totals, side, least_share):
                found[one] = Marked(one, *((marker, ()) if side == LEFT else ((), marker)))
                free[one.value.row] -= {
                    *range(one.start - len(found[one].left), one.stop + len(found[one].right))
                }

    for rivals in _rivals(uses):
        purity = [
            _purity([[next(phrases(one, side), ()) for one in uses[f]] for f in rivals])
            for side in (LEFT, RIGHT)
        ]
        for fragment in rivals:
            give(fragment, RIGHT if purity[RIGHT] >= purity[LEFT] else LEFT, _TELLING / 2)
    for fragment in filter(_converts, uses):
        give(fragment, RIGHT, _USUALLY)
    for side, least_share in ((LEFT, _TELLING), (RIGHT, _USUALLY)):
        for fragment in uses:
            give(fragment, side, least_share)
    return {row: [found.get(one, Marked(one)) for one in some] for row, some in rows.items()}


def _converts(fragment: Fragment) -> bool:
    """Whether it multiplies or divides one number, so that the word after that may be a unit."""
    return len(fragment.pattern) == 1 and bool(re.search(r" [*/]+ ", format_template(fragment.template, "x")))


def _marker(
    phrases: Sequence[Words], counts: Counter[Words], totals: Counter[str], side: int, least: float
) -> Words:
    """The shortest of some ever longer phrases that has a word, and then as much more as usually goes with it. Where
    many different words stand beyond a mark, as initials do before `(1978)`, the mark is enough.
    """
    worded = [phrase for phrase in phrases if any(map(str.isalpha, phrase))]
    if not worded or counts[worded[0]] < _TELLING * counts[phrases[0]]:
        worded = list(phrases[:1])
    if not worded or counts[worded[0]] < PUBLIC_FROM:
        return ()
    usual = [phrase for phrase in worded if counts[phrase] >= max(_USUALLY * counts[worded[0]], PUBLIC_FROM)]
    marker = max((phrase for phrase in usual if phrase[-side].isalpha()), key=len, default=worded[0])
    marker = worded[0] if side == RIGHT else marker
    return marker if counts[marker] >= least * min(totals[word] for word in marker) else ()


def _rivals(uses: Mapping[Fragment, Sequence[Placed]]) -> list[list[Fragment]]:
    """The groups of a field's fragments that have the same pattern."""
    groups = defaultdict[object, list[Fragment]](list)
    for fragment, some in uses.items():
        groups[
            some[0].value.field, tuple(item if isinstance(item, str) else "" for item in fragment.pattern)
        ].append(fragment)
    return [group for group in groups.values() if len(group) > 1]


def _purity(neighbours: Sequence[Sequence[Words]]) -> int:
    """How many values of some fragments their neighbouring word would assign rightly."""
    counts = [Counter(some) for some in neighbours]
    return sum(
        best for word in set[Words]().union(*counts) if (best := max(some[word] for some in counts)) > 1
    )
