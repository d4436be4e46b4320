"""Candidate rules: for each meaning, its slots in any order, alone or with one word that was linked with it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from mirage.grammar.rules import Schema, Slot
from mirage.grammar.weights import Meaning, renumbered
from mirage.induction.weighting.steps import Step

LINKED = 4.0  # the prior weight of a rule whose word has the strongest possible link with its meaning
_FEWEST, _USUAL = 3, 0.15  # uses, and their share, for a whole command to be a wording
_PER_WORD = 1.5  # … and its prior weight
_SHARE = 0.01  # of a meaning's uses, in which a word must be linked with it


def candidates(steps: Sequence[Sequence[Step]]) -> dict[Meaning, list[Schema]]:
    """Each with its prior weight. A rule with no word starts lower, the better some word would do."""
    links: dict[Meaning, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    uses = Counter(step.meaning for some in steps for step in some)
    for step in (step for some in steps for step in some):
        linked = links[step.meaning]
        for word, strength in step.anchors.items():
            linked[word].append(strength)
    found = {}
    for meaning, linked in links.items():
        usual = _SHARE * uses[meaning] * bool(meaning.slots)
        words = {word: max(seen) for word, seen in sorted(linked.items()) if len(seen) >= usual}
        found[meaning] = list(_wordings(meaning, words))
    whole = Counter((step.meaning, step.wording) for some in steps for step in some if step.wording)
    for (meaning, wording), count in whole.items():
        words_in = sum(isinstance(item, str) for item in wording)
        if count >= max(_FEWEST, _USUAL * uses[meaning]):
            schema = _schema(meaning, wording, _PER_WORD * words_in)
            found[meaning] = [
                schema,
                *(
                    other
                    for other in found[meaning]
                    if other.ranks != schema.ranks or other.pattern != schema.pattern
                ),
            ]
    return found


def _wordings(meaning: Meaning, words: dict[str, float]) -> Iterator[Schema]:
    count, joins = len(meaning.slots), meaning.cues == (meaning.category,)
    for order in [tuple(range(count))] if joins else permutations(range(count)):
        for word, strength in words.items():
            for at in range(count + 1):
                yield _schema(meaning, (*order[:at], word, *order[at:]), LINKED * strength)
        if order:
            yield _schema(meaning, order, -LINKED * max(words.values(), default=0.0))


def _schema(meaning: Meaning, wording: Sequence[str | int], weight: float) -> Schema:
    """`wording` has words, and the numbers of the meaning's slots."""
    order = [item for item in wording if isinstance(item, int)]
    pattern = tuple(
        i if isinstance(i, str) else Slot(meaning.slots[i][0], shape=meaning.slots[i][1]) for i in wording
    )
    template = renumbered(meaning.template, [order.index(rank) for rank in range(len(order))])
    return Schema(pattern, template, meaning.category, weight=weight)
