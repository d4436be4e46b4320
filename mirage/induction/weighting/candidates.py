"""Candidate rules: for each meaning, its slots in any order, alone or with one word that was linked with it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from mirage.grammar.rules import Pattern, Schema, Slot
from mirage.grammar.weights import Meaning, renumbered
from mirage.induction.weighting.steps import Step

LINKED = 4.0  # the prior weight of a rule whose word has the strongest possible link with its meaning
_SHARE = 0.01  # of a meaning's uses, in which a word must be linked with it


def candidates(steps: Sequence[Sequence[Step]]) -> dict[Meaning, list[Schema]]:
    """Each with its prior weight. A rule with no word starts lower, the better some word would do."""
    links: dict[Meaning, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    uses = Counter(step.meaning for some in steps for step in some)
    for step in (step for some in steps for step in some):
        linked = links[step.meaning]
        for word, strength in step.anchors.items():
            linked[word].append(strength)
    return {
        meaning: list(
            _wordings(
                meaning,
                {w: max(seen) for w, seen in sorted(linked.items()) if _is_usual(meaning, len(seen), uses)},
            )
        )
        for meaning, linked in links.items()
    }


def _is_usual(meaning: Meaning, count: int, uses: Counter[Meaning]) -> bool:
    return not meaning.slots or count >= _SHARE * uses[meaning]


def _wordings(meaning: Meaning, words: dict[str, float]) -> Iterator[Schema]:
    count, joins = len(meaning.slots), meaning.cues == (meaning.category,)
    for order in [tuple(range(count))] if joins else permutations(range(count)):
        slots = tuple(Slot(meaning.slots[rank][0], shape=meaning.slots[rank][1]) for rank in order)
        template = renumbered(meaning.template, [order.index(rank) for rank in range(count)])
        patterns: dict[Pattern, float] = {
            (*slots[:at], word, *slots[at:]): LINKED * strength
            for word, strength in words.items()
            for at in range(count + 1)
        }
        patterns |= {slots: -max(words.values(), default=0.0)} if slots else {}
        yield from (
            Schema(pattern, template, meaning.category, weight=weight) for pattern, weight in patterns.items()
        )
