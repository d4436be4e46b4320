"""Candidate rules: for each meaning, its slots in any order, alone or with one word that was linked with it."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from mirage.grammar.rules import Schema, Slot
from mirage.grammar.weights import Meaning, renumbered
from mirage.induction.weights.terms.steps import Step

_LINKED = 4.0  # the prior weight of a rule whose word has the strongest possible link with its meaning
_FEWEST, _USUAL = 3, 0.15  # uses, and their share, for a whole command to be a wording
_PER_WORD = 1.5  # … and its prior weight


def candidates(steps: Sequence[Sequence[Step]]) -> dict[Meaning, list[Schema]]:
    """The candidate rules for each meaning, with their prior weights. A rule with no word starts lower, the better
    some word would do.
    """
    links: dict[Meaning, dict[str, float]] = defaultdict(dict)
    uses = Counter(step.meaning for some in steps for step in some)
    for step in (step for some in steps for step in some):
        linked = links[step.meaning]
        for word, strength in step.anchors.items():
            linked[word] = max(strength, linked.get(word, 0.0))
    found = {
        meaning: list(_wordings(meaning, dict(sorted(words.items())))) for meaning, words in links.items()
    }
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


def with_given(
    found: dict[Meaning, list[Schema]],
    given: Mapping[Meaning, Sequence[Schema]],
    open_words: Container[str] | None,
) -> dict[Meaning, list[Schema]]:
    """The candidates together with the given rules. A new wording of a given meaning starts no higher than the given
    ones, so as not to upset them. A new rule with no word starts low, since the examples that would count against
    it may be absent. With `open_words`, only rules that have one of those are added.
    """
    if open_words is not None:
        opened = {
            m: [one for one in some if any(w in open_words for w in one.words)] for m, some in found.items()
        }
        for meaning, schemas in given.items():
            patterns = {(schema.pattern, schema.template) for schema in schemas}
            new = (
                (one for one in opened[meaning] if (one.pattern, one.template) not in patterns)
                if meaning in opened
                else ()
            )
            opened[meaning] = [*schemas, *new]
        return opened
    joined = {
        meaning: [one if one.words or not given else replace(one, weight=-_LINKED) for one in schemas]
        for meaning, schemas in found.items()
    }
    for meaning, schemas in given.items():
        patterns = {(schema.pattern, schema.template) for schema in schemas}
        new = (one for one in joined.get(meaning, ()) if (one.pattern, one.template) not in patterns)
        lowest = min(schema.weight or 0 for schema in schemas)
        joined[meaning] = [*schemas, *(replace(one, weight=min(one.weight or 0, lowest)) for one in new)]
    return joined


def _wordings(meaning: Meaning, words: dict[str, float]) -> Iterator[Schema]:
    count = len(meaning.slots)
    for order in permutations(range(count)):
        for word, strength in words.items():
            for at in range(count + 1):
                yield _schema(meaning, (*order[:at], word, *order[at:]), _LINKED * strength)
        if order:
            yield _schema(meaning, order, -_LINKED * max(words.values(), default=0.0))


def _schema(meaning: Meaning, wording: Sequence[str | int], weight: float) -> Schema:
    """The rule for a meaning with a `wording`, which has words and the numbers of the meaning's slots."""
    order = [item for item in wording if isinstance(item, int)]
    pattern = tuple(
        i if isinstance(i, str) else Slot(meaning.slots[i][0], shape=meaning.slots[i][1]) for i in wording
    )
    template = renumbered(meaning.template, [order.index(rank) for rank in range(len(order))])
    return Schema(pattern, template, meaning.category, weight=weight)
