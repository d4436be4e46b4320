"""The first lexicon, from which words and output tokens occur together. It needs no grammar.

This is competitive linking (Melamed 2000): the word that is most closely tied to a token takes it first, and that
token is then no evidence for the other words of those examples.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from statistics import median
from typing import NamedTuple

from mirage.grammar.rules import Primitive
from mirage.induction.data import rows_with
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.values.decimals import NUMERAL
from mirage.values.text import GLUE, Tokens, Words, is_balanced, words_of

_WITNESSES = 120  # examples consulted for a word or a token
_PRESENT = 0.8  # of a word's examples must hold its value; wrong labels take the rest
_SOMETIMES = 0.4  # … and a word with no value of its own may be copied in just this share
_EVIDENCE = 5.0  # nats, that a token comes with a word more than by chance
_LONGEST_VALUE = 12  # tokens
_OPEN_CLASS = 10  # words that stand for themselves, past which unseen ones are likely to
_OWN_PLACE = 0.75  # a word that is this share of all that stand in a place has it to itself
_SHARED = 0.1  # of its occurrences must be in other places, or it is a modifier
_CLOSED = 4  # so is a common word that shares its places with this many times fewer words than most do
_JUDGED = 4  # examples, that show who stands in a place

Lexicon = dict[str, Words]


class Aligned(NamedTuple):
    """An example, with the index of a word in place of each run of output tokens that is that word's value."""

    words: Words
    output: tuple[str | int, ...]


class Aligner:
    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.commands = [examples.command(row) for row in range(len(examples))]
        self.word_rows = rows_with(self.commands)
        self.copied = {word for word in self.word_rows if self._shown(word) >= _PRESENT}
        self.outputs = list(map(self._output, range(len(examples))))
        self.token_rows = rows_with(self.outputs)
        self.token_counts = Counter(chain.from_iterable(self.outputs))
        spent = examples.signs.spent_numbers  # numerals that are calculated with stand for themselves
        self.links = {
            w: t for w, t in self._links().items() if w == t or not (spent and NUMERAL.fullmatch(w))
        }
        copies = len(self.copied) + sum(
            self._shown(w) >= _SOMETIMES for w in self.word_rows if w not in self.links
        )
        self.copying = (
            spent or 2 * copies > len(self.links) or copies >= max(_OPEN_CLASS, len(self.links) / 10)
        )

    @property
    def keywords(self) -> frozenset[str]:
        """The words that outputs copy and that yet behave as modifiers."""
        return frozenset(self.copied - self.lexicons[0].keys())

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        """The lexicons to start from: one with values as short as can be; then, where they differ from it, one of
        only the copied words, and one whose values include the text that is always beside them.
        """
        short, long = (
            {
                word: (word,) if word == token else self._grown(token, word, own)
                for word, token in self.links.items()
            }
            for own in (True, False)
        )
        short, long = self._substitutable(short), self._substitutable(long)
        bare = (
            {word: value for word, value in short.items() if word in self.copied} if self.copying else short
        )
        return [short, *(lexicon for lexicon in (bare, long) if lexicon != short)]

    def hypothesis(self, lexicon: Lexicon, classes: Mapping[str, str]) -> Hypothesis:
        """A grammar with no schemas. Words copy through if most, or many, stand for themselves.

        An open class of copied words gets no category.
        """
        copying = self.copying
        members: dict[str, list[str]] = defaultdict(list)
        for word, name in classes.items():
            members[name].append(word)
        closed = {name for name, words in members.items() if not (copying and self._is_open(words))}
        names = {word: frozenset({classes.get(word, "")} & closed) for word in lexicon}
        primitives = (
            Primitive((word,), self._spaced(lexicon[word], word), categories)
            for word, categories in names.items()
            if categories or not copying or lexicon[word] != (word,)
        )
        return replace(
            Hypothesis.of(self.examples.blank()), primitives=tuple(primitives), copy_through=copying
        )

    def aligned(self, lexicon: Lexicon) -> Iterator[Aligned]:
        """The examples in which no two words claim the same value."""
        for words, output in zip(self.commands, self.outputs, strict=True):
            claims = {lexicon[word][0]: at for at, word in enumerate(words) if word in lexicon}
            if len(claims) == sum(word in lexicon for word in words):
                items, at = list[str | int](), 0
                while at < len(output):
                    value = lexicon[words[claims[output[at]]]] if output[at] in claims else None
                    whole = value is not None and output[at : at + len(value)] == value
                    items.append(claims[output[at]] if whole else output[at])
                    at += len(value) if value and whole else 1
                yield Aligned(words, tuple(items))

    def _is_open(self, words: Sequence[str]) -> bool:
        """Whether some words form an open class: all are copied, and so many are rare that others are likely to come
        (Good 1953).
        """
        rare = sum(len(self.word_rows[word]) <= 2 for word in words)
        return all(self.links[word] == word for word in words) and 10 * rare > len(words)

    def _shown(self, word: str) -> float:
        """The share of a word's examples whose outputs hold it."""
        texts = [self.examples.texts[row] for row in self.word_rows[word][:_WITNESSES]]
        shown = sum(next(self.examples.occurrences(word, text), None) is not None for text in texts)
        return shown / len(texts)

    def _output(self, row: int) -> Words:
        """An output's tokens, of which each word that it copies is one, whatever it is glued to."""
        examples, text = self.examples, self.examples.texts[row]
        tokens = examples.spell(examples.outputs.row(row))
        hidden = self.copied.intersection(self.commands[row]).difference(tokens)
        places = sorted((at, -len(word), word) for word in hidden for at in examples.occurrences(word, text))
        found, end = list[str](), 0
        for at, _, word in places:
            if at >= end:
                found, end = [*found, *words_of(examples.read(text[end:at])), word], at + len(word)
        return (*found, *words_of(examples.read(text[end:]))) if places else tokens

    def _links(self) -> dict[str, str]:
        """Each word's token. A word that comes out as itself keeps that; the others choose in order of overlap."""
        choices, links = {}, {word: word for word in self.word_rows if word in self.copied}
        for word, rows in self.word_rows.items():
            witnesses = rows[: 0 if word in links else _WITNESSES]
            counts = Counter(chain.from_iterable(set(self.outputs[row]) for row in witnesses))
            if likely := [
                t for t, count in counts.items() if self._evidence(t, count, len(witnesses)) >= _EVIDENCE
            ]:
                choices[word] = sorted(
                    (-self._overlap(word, t, counts[t] / len(witnesses)), t) for t in likely
                )
        for word in sorted(choices, key=lambda word: choices[word][0]):
            witnesses = self.word_rows[word][:_WITNESSES]
            for _, token in choices[word]:
                spare = sum(
                    self.outputs[row].count(token)
                    > sum(links.get(other) == token for other in self.commands[row])
                    for row in witnesses
                )
                if self._evidence(token, spare, len(witnesses)) >= _EVIDENCE:
                    links[word] = token
                    break
        return links

    def _evidence(self, token: str, count: int, trials: int) -> float:
        """The log likelihood ratio, of a token that a word nearly always brings against one that comes by chance."""
        chance = min(len(self.token_rows[token]) / len(self.outputs), 0.99)
        if count < max(2, _PRESENT * trials):
            return 0.0
        return count * math.log(0.95 / chance) + (trials - count) * math.log(0.05 / (1 - chance))

    def _overlap(self, word: str, token: str, present: float) -> float:
        """Dice's coefficient of the examples with a word and those with a token. `present` is the share of the first
        that have the token.
        """
        words, tokens = len(self.word_rows[word]), len(self.token_rows[token])
        return 2 * present * words / (words + tokens)

    def _grown(self, token: str, word: str, own: bool) -> Words:
        """The token with those that always stand beside it. With `own`, only those that seldom stand elsewhere."""
        rows = self.token_rows[token][:_WITNESSES]
        places = [(self.outputs[row], self.outputs[row].index(token)) for row in rows]
        sides: list[list[str]] = [[], []]
        for side, step in zip(sides, (-1, 1), strict=True):
            while len(rows) > 1 and len(side) < _LONGEST_VALUE:
                offset = step * (len(side) + 1)
                beside = Counter(o[at + offset] if 0 <= at + offset < len(o) else None for o, at in places)
                neighbour, count = beside.most_common(1)[0]
                if (
                    neighbour is None
                    or count < 0.9 * len(places)
                    or neighbour in self.commands[self.word_rows[word][0]]
                ):
                    break
                if own and self.token_counts[neighbour] > 1.5 * self.token_counts[token]:
                    break
                side.append(neighbour)
        before, after = sides
        options = (
            (*before[:left][::-1], token, *after[:right])
            for left in range(len(before) + 1)
            for right in range(len(after) + 1)
        )
        return max((value for value in options if is_balanced(" ".join(value))), key=len, default=(token,))

    def _spaced(self, value: Words, word: str) -> Tokens:
        """A value with the spacing that it has in the outputs."""
        for row in self.word_rows[word][: _WITNESSES if len(value) > 1 else 0]:
            text = self.examples.read(self.examples.texts[row])
            places = [at for at, item in enumerate(text) if item is not GLUE]
            for start, stop in zip(places, places[len(value) - 1 :], strict=False):
                if words_of(text[start : stop + 1]) == value:
                    return text[start : stop + 1]
        return value

    def _substitutable(self, lexicon: Lexicon) -> Lexicon:
        """The lexicon without the words that few others stand in for, such as `the` for `*`, which are modifiers."""
        frames: dict[tuple[object, ...], list[Words]] = defaultdict(list)
        for words, output in self.aligned(lexicon):
            frames[tuple(None if word in lexicon else word for word in words), output].append(words)
        own, shared, company = Counter[str](), Counter[str](), defaultdict[str, set[str]](set)
        for commands in frames.values():
            for column in zip(*commands, strict=True) if len(commands) >= _JUDGED else ():
                for word, count in Counter(column).items():
                    (own if count > _OWN_PLACE * len(column) else shared)[word] += count
                    company[word].update(column)
        usual = median([len(company[word]) for word in lexicon.keys() - self.copied if company[word]] or [0])
        closed = {
            word
            for word in lexicon
            if min(own[word] + shared[word], usual) > _CLOSED * len(company[word]) > 0
        }
        closed |= self._operators(lexicon.keys() - self.copied)
        return {w: value for w, value in lexicon.items() if shared[w] >= _SHARED * own[w] and w not in closed}

    def _operators(self, lexicon: set[str]) -> set[str]:
        """Words far commoner than most that never start a command, or never end one, though many others do."""
        usual = median([len(self.word_rows[word]) for word in lexicon] or [0])
        common = {word for word in lexicon if len(self.word_rows[word]) > _CLOSED * usual}
        edges = ({words[end] for words in self.commands if words} for end in (0, -1))
        return {word for edge in edges if 3 * len(edge & lexicon) > len(lexicon) for word in common - edge}
