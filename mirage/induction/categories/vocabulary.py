"""Telling primitives from modifiers, and so giving each example its shape."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from mirage.induction.categories.alignment import Lexicon, occurrences
from mirage.induction.categories.blanks import fill_blanks
from mirage.induction.categories.shapes import ANY, MAX_WORDS, Pair, Shape, is_slot

_MODIFIER_COUNT = 3  # a rarer word with no value stays unknown until there is a grammar to test it with
_ANALOGIES = 60  # examples tried for each word
_TEMPLATES = 6  # tried for each pattern
_OPEN_CLASS = 6  # a word that shares places with this many words needs no second look

Sentence = tuple[str, Shape]  # an example's words, and its shape


@dataclass(frozen=True)
class Vocabulary:
    lexicon: Lexicon
    modifiers: frozenset[str]

    @cached_property
    def known(self) -> frozenset[str]:
        return self.modifiers.union(self.lexicon)

    @cached_property
    def slots(self) -> dict[int, str]:
        """Translates words to a pattern."""
        return dict.fromkeys(map(ord, self.lexicon), ANY)

    def shape(self, pair: Pair) -> Shape | None:
        """None if a word is unknown, or if two words could claim the same tokens."""
        words, template = pair
        if not 1 < len(words) <= MAX_WORDS or not self.known.issuperset(words):
            return None
        lexicon, claimed = self.lexicon, ""
        values = [(len(lexicon[word]), at, lexicon[word]) for at, word in enumerate(words) if word in lexicon]
        for _, position, value in sorted(values, reverse=True):
            if value in claimed:
                return None
            claimed += ANY + value
            template = template.replace(value, chr(position))
        return Shape(words.translate(self.slots), template) if values else None

    def sentences(self, pairs: Sequence[Pair]) -> list[Sentence]:
        return [(pair.words, shape) for pair in pairs if (shape := self.shape(pair))]


def aligned_vocabulary(lexicon: Lexicon, counts: Counter[str]) -> Vocabulary:
    """Common words with no value are modifiers."""
    common = (word for word, count in counts.items() if count >= _MODIFIER_COUNT)
    return Vocabulary(lexicon, frozenset(word for word in common if word not in lexicon))


class Company:
    """Which words stand in the same places of the same shapes."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        groups: dict[Shape, list[str]] = defaultdict(list)
        for words, shape in sentences:
            groups[shape].append(words)
        self.companions: dict[str, set[str]] = defaultdict(set)
        self.repeats: Counter[str] = Counter()
        for shape, group in groups.items():
            for position in shape.slots if len(group) > 1 else ():
                fillers = Counter(words[position] for words in group)
                for word, count in fillers.items():
                    self.repeats[word] += count - 1
                    if len(self.companions[word]) < _OPEN_CLASS:
                        self.companions[word].update(fillers)

    def closed(self, size: int) -> frozenset[str]:
        """The words that keep recurring in places which at most `size` words ever take."""
        return frozenset(
            word
            for word, others in self.companions.items()
            if len(others) <= size and self.repeats[word] >= _MODIFIER_COUNT * len(others)
        )

    def open(self, word: str) -> bool:
        return len(self.companions.get(word, ())) >= _OPEN_CLASS


def refined(
    vocabulary: Vocabulary, pairs: Sequence[Pair], closed: frozenset[str], company: Company
) -> Vocabulary:
    """Make modifiers of the closed words. Then give a value to any doubtful word that behaves as primitives do."""
    lexicon = {word: value for word, value in vocabulary.lexicon.items() if word not in closed}
    vocabulary = Vocabulary(lexicon, vocabulary.modifiers | closed)
    templates: dict[str, list[str]] = defaultdict(list)
    for shape, count in Counter(shape for _, shape in vocabulary.sentences(pairs)).most_common():
        if count > 1 and len(templates[shape.pattern]) < _TEMPLATES:
            templates[shape.pattern].append(shape.template)
    found = {
        word: value
        for word, examples in occurrences(pairs, _ANALOGIES).items()
        if not company.open(word)
        and (value := _by_analogy(word, examples, vocabulary, templates)) is not None
    }
    return Vocabulary(lexicon | found, vocabulary.modifiers.difference(found))


def _by_analogy(
    word: str, examples: list[Pair], vocabulary: Vocabulary, templates: dict[str, list[str]]
) -> str | None:
    """The value with which the word's examples take shapes that other examples have."""
    votes: Counter[str] = Counter()
    tried = 0
    for pair in examples:
        pattern = pair.words.replace(word, ANY).translate(vocabulary.slots)
        if pattern in templates:
            tried += 1
            votes.update(set(_values(word, pair, templates[pattern], vocabulary.lexicon)))
    if not votes:
        return None
    value = min(votes, key=lambda value: (-votes[value], len(value), value))
    needed = max(0.6 * tried, min(len(examples) / 3, 2), len(examples) / 20)
    return value if votes[value] >= needed else None


def _values(word: str, pair: Pair, templates: list[str], lexicon: Lexicon) -> Iterator[str]:
    for template in templates:
        meanings = (pair.words[ord(item)] if is_slot(item) else None for item in template)
        filled = "".join(
            item if source is None else ANY if source == word else lexicon[source]
            for item, source in zip(template, meanings, strict=True)
        )
        yield from fill_blanks(filled, {ANY}, pair.output).values()
