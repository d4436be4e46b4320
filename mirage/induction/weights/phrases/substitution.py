"""Phrase structure from the inputs, where outputs copy and move their words (Harris 1954; Clark and Eyraud 2007).

Words with the same neighbours form a class. A row of classes is a phrase if one class can stand in its place in every
command: `noun that verb` is a phrase like `noun`, since replacing it always leaves a command that the corpus has.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from mirage.grammar.weights import MAX_SLOTS
from mirage.induction.thresholds import NEARLY_ALL
from mirage.induction.weights.phrases.derivations import (
    AROUND,
    WHOLE,
    ChartItem,
    Derivations,
    Operation,
    PhrasePair,
    TextValue,
    template_for,
)

_SURVEYED = 10_000  # examples
_MOSTLY = 0.6  # of the words on either side, which both sides must have
_USES = 20  # of each word on average, for its neighbours to be known
_MOST_WORDS = 500  # distinct ones, past which no classes are looked for
# the Bhattacharyya coefficient of two classes' neighbours on each side, from which they may be one
_ALIKE = 0.5
_STEP = 0.03  # a fall in that, at which the classes so far are tried
_MOST_ROWS = 600  # distinct sequences of classes among the commands
_REPEATS = 4  # commands for each row of classes, for a missing row to mean something
_LONGEST = 7  # classes in a phrase
_MOST_KERNELS = 16  # rows of classes that remain, each with a rule for a whole command

KindSequence = tuple[str, ...]  # kinds of phrase; and words that have no class, after a space


class Reduction(NamedTuple):
    row: KindSequence
    kind: str

    def places(self, row: KindSequence) -> list[int]:
        size = len(self.row)
        return [at for at in range(len(row) - size + 1) if row[at : at + size] == self.row]


@dataclass(frozen=True)
class Substitution:
    """Derives outputs that move their commands' words, from the words' `classes` and the `reductions` of those to
    phrases. `forms` has what some words may become in an output, as `sleeps` becomes `sleep`.
    """

    classes: Mapping[str, str]
    forms: Mapping[str, str]
    reductions: tuple[Reduction, ...] = ()

    @staticmethod
    def of(pairs: Sequence[PhrasePair]) -> "Substitution | None":
        """The classes and reductions with the shortest description. None unless the commands reduce to a few short
        ones, and some phrase can hold one of its own kind.
        """
        pairs = pairs[:_SURVEYED]
        counts = Counter(chain.from_iterable(words for words, _ in pairs))
        if len(counts) > min(_MOST_WORDS, counts.total() / _USES):
            return None
        forms = _forms(pairs, counts)
        grown = (Substitution(classes, forms)._grown(pairs) for classes in _partitions(pairs, counts, forms))
        options = filter(None, grown)
        return min(options, key=lambda option: option[0], default=(0, None))[1]

    def _grown(self, pairs: Sequence[PhrasePair]) -> "tuple[int, Substitution] | None":
        """The length of the description, and this with all the reductions that its classes allow. None if they leave
        too many rows, or none is recursive.
        """
        found, shown = self, {tuple(map(self._kind, pair.words)): pair for pair in pairs}
        if len(shown) * _REPEATS > len(pairs) or len(shown) > _MOST_ROWS:
            return None
        while reduction := _best_reduction(kernels := found._kernels(list(shown.values()))):
            found = replace(found, reductions=(*found.reductions, reduction))
        if len(kernels) > _MOST_KERNELS or not any(kind in row for row, kind in found.reductions):
            return None
        return sum(map(len, [*kernels, *(row for row, _ in found.reductions)])), found

    def derivations(self, pairs: Sequence[PhrasePair]) -> list[Derivations]:
        examples = []
        for words, output in pairs:
            examples.append(found := Derivations(words, [word not in self.classes for word in words]))
            items = [item for item in self._reduced(found) if item.value.kind[0] != " "]
            for chosen in product(*([item, *self._changed(item, found)] for item in items)):
                texts, kinds = [one.value.text for one in chosen], tuple(one.value.kind for one in chosen)
                template = (
                    template_for(output, texts) if 0 < len(set(texts)) == len(texts) <= MAX_SLOTS else None
                )
                if template and template.count("\0") == len(chosen):
                    found.finish(Operation(template, WHOLE, kinds, AROUND), *chosen)
                    break
        return examples

    def _changed(self, item: ChartItem, found: Derivations) -> Iterator[ChartItem]:
        if form := self.forms.get(item.value.text):
            changed = item._replace(value=TextValue(form, f"changed {item.value.kind}"))
            found.add(changed, Operation(*changed.value), ())
            yield changed

    def _kind(self, word: str) -> str:
        return self.classes.get(word, f" {word}")

    def _kernels(self, pairs: Sequence[PhrasePair]) -> dict[KindSequence, list[bool]]:
        """What some commands reduce to; and between each two items there, whether outputs keep them together."""
        found: dict[KindSequence, list[bool]] = {}
        for words, output in pairs:
            items = self._reduced(Derivations(words, ()))
            together = [f" {a.value.text} {b.value.text} " in f" {output} " for a, b in pairwise(items)]
            row = tuple(item.value.kind for item in items)
            found[row] = list(map(min, together, found.get(row, together)))
        return found

    def _reduced(self, found: Derivations) -> list[ChartItem]:
        items = [
            ChartItem(at, at + 1, TextValue(word, self._kind(word))) for at, word in enumerate(found.words)
        ]
        for item in items:
            found.add(item, Operation(*item.value), ())
        for reduction in self.reductions:
            while places := reduction.places(tuple(item.value.kind for item in items)):
                span = slice(places[-1], places[-1] + len(reduction.row))
                items[span] = [_phrase(items[span], reduction.kind, found)]
        return items


def _phrase(items: list[ChartItem], kind: str, found: Derivations) -> ChartItem:
    """The chart item for a row of items, which is added to `found`. What stands beside a phrase of the same kind
    becomes an inner phrase, and so does what a rule has no slots left for.
    """
    kinds = [item.value.kind for item in items]
    if len(items) > 2 and kinds[0] == kind:
        items = [items[0], _phrase(items[1:], f"after {kind}", found)]
    elif len(items) > 2 and kinds[-1] == kind:
        items = [_phrase(items[:-1], f"before {kind}", found), items[-1]]
    elif len(items) > MAX_SLOTS:
        items = [*items[: MAX_SLOTS - 1], _phrase(items[MAX_SLOTS - 1 :], f"rest {kind}", found)]
    start, stop = items[0].start, items[-1].stop
    item, parts = ChartItem(start, stop, TextValue(" ".join(found.words[start:stop]), kind)), _slotted(items)
    slots = iter(range(MAX_SLOTS))
    template = " ".join(f"\0{next(slots)}" if one in parts else one.value.text for one in items)
    found.add(item, Operation(template, kind, tuple(part.value.kind for part in parts)), parts)
    return item


def _slotted(items: Sequence[ChartItem]) -> list[ChartItem]:
    return [item for item in items if item.value.kind[0] != " "]


def is_mostly_copied(pairs: Sequence[PhrasePair]) -> bool:
    both = sum(len({*words} & {*output.split()}) for words, output in pairs)
    return both >= _MOSTLY * sum(len({*words, *output.split()}) for words, output in pairs)


def _forms(pairs: Sequence[PhrasePair], counts: Counter[str]) -> dict[str, str]:
    """For each word that outputs sometimes lack, the token that they then have, and hardly ever otherwise."""
    lost, gained, both = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for words, output in pairs:
        said, written = Counter(words), Counter(output.split())
        lost.update(list(said - written))
        gained.update(list(written - said))
        both.update(product(said - written, written - said))
    return {
        word: token
        for (word, token), count in both.items()
        if count >= NEARLY_ALL * max(lost[word], gained[token]) and lost[word] < NEARLY_ALL * counts[word]
    }


def _partitions(
    pairs: Sequence[PhrasePair], counts: Counter[str], forms: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """Ever fewer classes of the words that outputs keep, by their neighbours and whether those stay beside them."""
    numbers = {word: number for number, word in enumerate(["", *counts])}
    bigrams, lost, everywhere = np.zeros((len(numbers), 2, len(numbers))), Counter[str](), set(counts)
    for words, output in pairs:
        tokens = output.split()
        lost.update({*words} - {*tokens} - forms.keys())
        everywhere.intersection_update(words)
        kept = set(pairwise(tokens))
        for left, right in pairwise(("", *words, "")):
            bigrams[numbers[left], int((left, right) in kept), numbers[right]] += 1
    copied = [w for w in counts if lost[w] <= (1 - NEARLY_ALL) * counts[w] and w not in everywhere]
    classes, free, before = np.arange(len(numbers)), np.isin(list(numbers), copied), 1.0
    while before >= _ALIKE:
        sides = (side.reshape(len(numbers), -1) for side in (bigrams, bigrams.T))
        roots = (np.sqrt(side / np.maximum(side.sum(axis=1, keepdims=True), 1)) for side in sides)
        likeness = np.triu(np.minimum(*(root @ root.T for root in roots)), 1) * np.outer(free, free)
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        if likeness[first, second] < before - _STEP or likeness[first, second] < _ALIKE:
            before = likeness[first, second]
            yield {word: f"class {classes[numbers[word]]}" for word in copied}
        for side in (bigrams, bigrams.T):
            side[first] += side[second]
            side[second] = 0
        classes[classes == second], free[second] = first, False


def _best_reduction(kernels: Mapping[KindSequence, Sequence[bool]]) -> Reduction | None:
    """The next reduction: of two classes that never part, or else of the commonest row that one class can replace.
    None if there is neither.
    """
    counts, pairs = Counter(chain.from_iterable(kernels)), Counter[KindSequence]()
    # None where an output parts it
    contexts: dict[KindSequence, list[tuple[KindSequence, KindSequence] | None]] = defaultdict(list)
    stands: dict[tuple[KindSequence, KindSequence] | None, list[str]] = defaultdict(list)
    for row, together in kernels.items():
        pairs.update(pair for pair, kept in zip(pairwise(row), together, strict=True) if kept)
        for start in (at for at, kind in enumerate(row) if kind[0] != " "):
            stands[row[:start], row[start + 1 :]].append(row[start])
            for stop in range(start + 2, min(start + _LONGEST, len(row)) + 1):
                whole = all(together[start : stop - 1]) and row[stop - 1][0] != " "
                contexts[row[start:stop]].append((row[:start], row[stop:]) if whole else None)
    for pair, count in pairs.most_common():
        if count == counts[pair[0]] == counts[pair[1]] > len(kernels) and " " not in (pair[0][0], pair[1][0]):
            return Reduction(pair, "+".join(pair))
    options = [
        (count, -len(row), row[0] == kind, row[-1] == kind, Reduction(row, kind))
        for row, seen in contexts.items()
        for kind, count in Counter(chain.from_iterable(stands.get(one, ()) for one in seen)).items()
        if count >= max(2, NEARLY_ALL * len(seen))
    ]
    return max(options)[-1] if options else None
