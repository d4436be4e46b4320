"""Classes of words from what stands beside them, which needs no schemas."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from mirage.induction.categories.clustering import cluster
from mirage.induction.categories.shapes import ANY, Shape, is_slot
from mirage.induction.categories.vocabulary import Sentence

_ROUNDS = 5

Classes = dict[str, int]


def classes_by_neighbours(sentences: Sequence[Sentence], classes: Classes) -> Classes:
    """From `classes`, which may be empty: describe words by their neighbours' classes, cluster, repeat."""
    seeded = bool(classes)
    for _ in range(_ROUNDS):
        features: dict[str, Counter[Hashable]] = defaultdict(Counter)
        for words, shape in sentences:
            for word, feature in _neighbours(words, shape, classes):
                features[word][feature] += 1
        classes, before = cluster(features, classes if seeded else {}), classes
        if classes == before:
            break
    return classes


def in_order(shape: Shape, left: int, right: int) -> bool:
    return shape.template.find(chr(left)) < shape.template.find(chr(right))


def _neighbours(words: str, shape: Shape, classes: Classes) -> Iterator[tuple[str, Hashable]]:
    slots, template = shape.slots, shape.template
    yield words[slots[0]], ("first", words[: slots[0]])
    yield words[slots[-1]], ("last", words[slots[-1] + 1 :])
    for left, right in pairwise(slots):
        link = words[left + 1 : right], in_order(shape, left, right)
        yield words[left], ("before", link, classes.get(words[right]))
        yield words[right], ("after", link, classes.get(words[left]))
    for left, middle, right in zip(slots, slots[1:], slots[2:], strict=False):
        yield (
            words[middle],
            ("between", classes.get(words[left]), classes.get(words[right]), in_order(shape, left, right)),
        )
    named = [ANY, *(classes.get(words[ord(item)]) if is_slot(item) else item for item in template), ANY]
    for position in slots:
        if (index := template.find(chr(position))) >= 0:
            yield words[position], ("follows", named[index])
            yield words[position], ("precedes", named[index + 2])
