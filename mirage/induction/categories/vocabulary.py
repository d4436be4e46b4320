"""Telling primitives from modifiers, and so giving each example its shape."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from mirage.induction.categories.alignment import occurrences
from mirage.induction.categories.blanks import fill_blanks
from mirage.induction.categories.shapes import ANY, MAX_WORDS, Lexicon, Pair, Shape, is_slot

MODIFIER_COUNT = 3  # a rarer word with no value stays unknown until there is a grammar to test it with
_LITERAL, _LITERAL_SAMPLE = 0.05, 1000  # tokens in this share of the templates are taken to be literal
_DROPS = 3  # examples, before a shape that ignores a slot is believed
_ALONE = 0.6  # of a place, which makes it a word's own
_MANY = 100  # primitives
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

    def with_modifiers(self, words: frozenset[str]) -> "Vocabulary":
        return Vocabulary(
            {w: value for w, value in self.lexicon.items() if w not in words}, self.modifiers | words
        )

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

    def clear_sentences(self, pairs: Sequence[Pair]) -> list[Sentence]:
        """Without those that look mislabelled: they lack a word's value and have a rare shape.

        If enough are left, also without those in which a template's own tokens could pass for a value.
        """
        sentences = self.sentences(pairs)
        counts = Counter(shape for _, shape in sentences)
        sound = {
            s
            for s, count in counts.items()
            if count >= _DROPS or all(chr(at) in s.template for at in s.slots)
        }
        sentences = [sentence for sentence in sentences if sentence[1] in sound]
        templates = ANY.join(shape.template for _, shape in sentences[:_LITERAL_SAMPLE])
        often = max(_LITERAL * len(sentences[:_LITERAL_SAMPLE]), 2)
        unclear = {word for word, value in self.lexicon.items() if templates.count(value) > often}
        clear = [sentence for sentence in sentences if unclear.isdisjoint(sentence[0])]
        return clear if len(clear) >= len(sentences) / 4 else sentences


def aligned_vocabulary(lexicon: Lexicon, counts: Counter[str]) -> Vocabulary:
    """Common words with no value are modifiers. Among many primitives, they must be commoner than most."""
    usual = median(counts[word] for word in lexicon) if len(lexicon) >= _MANY else 1
    common = (word for word, count in counts.items() if count >= MODIFIER_COUNT * usual)
    return Vocabulary(lexicon, frozenset(word for word in common if word not in lexicon))


class Company:
    """Which words stand in the same places of the same shapes."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        groups: dict[Shape, list[str]] = defaultdict(list)
        for words, shape in sentences:
            groups[shape].append(words)
        self.companions: dict[str, set[str]] = defaultdict(set)
        self.shared: Counter[str] = Counter()  # a word's occurrences in places where others stand too
        self.own: dict[str, float] = defaultdict(float)  # … each weighted by its share of those others
        for shape, group in groups.items():
            for position in shape.slots if len(group) > 1 else ():
                fillers = Counter(words[position] for words in group)
                for word, count in fillers.items():
                    self.shared[word] += count
                    self.own[word] += count * (count - 1) / (len(group) - 1)
                    if len(self.companions[word]) < _OPEN_CLASS:
                        self.companions[word].update(fillers)

    def closed(self, size: int) -> frozenset[str]:
        """The words that have their places nearly to themselves, or share them among at most `size` words."""
        return frozenset(
            word
            for word, others in self.companions.items()
            if self.own[word] >= max(MODIFIER_COUNT, _ALONE * self.shared[word])
            or (len(others) <= size and self.own[word] >= MODIFIER_COUNT)
        )

    def open(self, word: str) -> bool:
        return len(self.companions.get(word, ())) >= _OPEN_CLASS


def with_analogies(vocabulary: Vocabulary, pairs: Sequence[Pair], company: Company) -> Vocabulary:
    """Give a value to each doubtful word, modifier or not, that behaves as primitives do."""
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
    return Vocabulary(vocabulary.lexicon | found, vocabulary.modifiers.difference(found))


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
    if len(examples) == _ANALOGIES:
        del votes[""]  # a common word with no value does better as a modifier
    if not votes:
        return None
    value = min(votes, key=lambda value: (-votes[value], len(value), value))
    needed = max(0.6 * tried, min(len(examples) / 3, 2), len(examples) ** 2 / (2 * _ANALOGIES))
    return value if votes[value] >= needed else None


def _values(word: str, pair: Pair, templates: list[str], lexicon: Lexicon) -> Iterator[str]:
    for template in templates:
        meanings = (pair.words[ord(item)] if is_slot(item) else None for item in template)
        filled = "".join(
            item if source is None else ANY if source == word else lexicon[source]
            for item, source in zip(template, meanings, strict=True)
        )
        yield from fill_blanks(filled, {ANY}, pair.output).values()
