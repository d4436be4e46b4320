"""Ways to read a corpus: which words are primitives, with what values, and in which classes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.ragged import Flags
from mirage.induction.categories.alignment import Aligner
from mirage.induction.categories.blocks import block_classes
from mirage.induction.categories.clustering import MAX_CLASSES
from mirage.induction.categories.neighbours import Classes, classes_by_neighbours
from mirage.induction.categories.sample import Sample
from mirage.induction.categories.shapes import Lexicon, Pair
from mirage.induction.categories.vocabulary import (
    MODIFIER_COUNT,
    Company,
    Sentence,
    Vocabulary,
    aligned_vocabulary,
    with_analogies,
)

_CLOSED_CLASS = 5  # words, at most
_CLOSED_SHARE = 25  # … and one in this many
_REPEATS, _PLENTY = 0.1, 1000  # this share of the examples, or of so many, must have the shape of another
_CLEARLY = 1.2  # times as many repeats make one lexicon better than another
_BLOCKS = 2
_ORDERS = 24  # templates that categories might choose between, for one short pattern
_REGULAR = 0.8  # of the short examples must have one of them


def vocabularies(sample: Sample, fixed: Lexicon) -> Iterator[Vocabulary]:
    """Divisions into primitives and modifiers under which examples look regular, the likeliest first."""
    rivals = [
        aligned_vocabulary(found, sample.word_counts) for found in Aligner(sample.pairs).lexicons(fixed)
    ]
    repeats = [_repeats(rival.sentences(sample.pairs[:_PLENTY])) for rival in rivals]
    for count, aligned in sorted(zip(repeats, rivals, strict=True), key=lambda rival: -rival[0]):
        for vocabulary in (
            _divisions(aligned, sample.pairs, fixed) if count * _CLEARLY >= max(repeats) else ()
        ):
            sentences = vocabulary.sentences(sample.pairs)
            repetitive = _repeats(sentences) >= _REPEATS * min(len(sample.pairs), _PLENTY)
            if repetitive and regularity(sentences, _ORDERS) >= _REGULAR:
                yield vocabulary


def _divisions(aligned: Vocabulary, pairs: Sequence[Pair], fixed: Lexicon) -> Iterator[Vocabulary]:
    """With the words of small classes as modifiers, and then as primitives."""
    tried = []
    for size in dict.fromkeys((max(1, min(_CLOSED_CLASS, len(aligned.lexicon) // _CLOSED_SHARE)), 1)):
        vocabulary, company = aligned, Company(aligned.sentences(pairs))
        while closed := company.closed(size).difference(fixed):
            vocabulary = vocabulary.with_modifiers(closed)
            company = Company(vocabulary.sentences(pairs))
        if vocabulary not in tried:
            tried.append(vocabulary)
            yield with_analogies(vocabulary, pairs, company)


def _repeats(sentences: Sequence[Sentence]) -> int:
    """How many examples have the shape of an earlier one."""
    return len(sentences) - len({shape for _, shape in sentences})


def regularity(sentences: Sequence[Sentence], templates: int) -> float:
    """Of the shortest quarter of the examples, the share that repeat their pattern's top `templates`."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for _, shape in sorted(sentences, key=lambda sentence: len(sentence[0]))[: len(sentences) // 4 + 1]:
        groups[shape.pattern][shape.template] += 1
    repeats = sum(count - 1 for counts in groups.values() for _, count in counts.most_common(templates))
    return repeats / max(sum(counts.total() - 1 for counts in groups.values()), 1)


def alone_in_class(sentences: Sequence[Sentence]) -> frozenset[str]:
    """The words whose neighbours are like no other word's: modifiers, though they have a value."""
    classes = classes_by_neighbours(sentences, {}) if sentences else {}
    sizes = Counter(classes.values())
    return frozenset(word for word, kind in classes.items() if sizes[kind] == 1)


def classings(sentences: Sequence[Sentence], rng: np.random.Generator) -> Iterator[Classes]:
    """Different ways to sort the words into two classes or more."""
    tried: list[set[frozenset[str]]] = []
    for classes in _partitions(sentences, rng):
        groups = {
            frozenset(word for word in classes if classes[word] == kind) for kind in set(classes.values())
        }
        if len(groups) > 1 and groups not in tried:
            tried.append(groups)
            yield classes


def _partitions(sentences: Sequence[Sentence], rng: np.random.Generator) -> Iterator[Classes]:
    yield (first := classes_by_neighbours(sentences, {}))
    for classes in block_classes(sentences, rng)[:_BLOCKS]:
        if len(classes) == len(first):
            yield classes
        yield classes_by_neighbours(sentences, classes)


def vocabulary_of(grammar: Grammar, sample: Sample, right: Flags) -> Vocabulary:
    """A grammar's primitives and modifiers. A common word that it lacks or copies in vain is a modifier."""
    explained = {word for pair in compress(sample.pairs, right[sample.rows]) for word in pair.words}
    copies = {
        word: word
        for word in sample.word_counts
        if word in explained and grammar.copied(sample.spellings[word][0])
    }
    lexicon = copies | sample.lexicon(grammar.primitives)
    named = {word for word in sample.word_counts if sample.spellings[word][0] in grammar.modifiers}
    common = {word for word, count in sample.word_counts.items() if count >= MODIFIER_COUNT}
    return Vocabulary(lexicon, frozenset(named | common).difference(lexicon))


def classes_of(grammar: Grammar, sample: Sample) -> Classes:
    """A class for each word that has a category."""
    numbers = {name: number % MAX_CLASSES for number, name in enumerate(grammar.categories)}
    named = (p for p in grammar.primitives if p.categories and p.phrase in sample.characters)
    return {sample.characters[p.phrase]: numbers[min(p.categories)] for p in named}
