"""What a grammar gets from one of its sub-grammars: the phrases that it reads in a text, each with its value."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate, takewhile

from mirage.errors import SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.values.expressions import Span
from mirage.values.text import Copied, Words

MAX_PHRASE = 16  # tokens that a sub-grammar reads, unless it is a phrasebook
_RUNS = Tokenizer("runs")


class PhraseReader:
    """`solve` gives a grammar's output for a command."""

    def __init__(self, grammar: RuleSet, solve: Callable[[RuleSet, Text], str]) -> None:
        self.grammar, self.solve = grammar, solve
        self._answer, self._spans = lru_cache(1 << 12)(self._answer_to), lru_cache(1 << 12)(self._spans_in)
        self._solved = lru_cache(1 << 12, typed=True)(partial(solve, grammar))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return PhraseReader, (self.grammar, self.solve)

    def __call__(self, text: str) -> str:
        if not (book := self.grammar.phrases):
            return self._solved(text)
        return Copied(book(text)) if book.listed else book(text)

    def spans(self, text: str) -> list[Span]:
        return self._spans(text)

    def phrases(self, words: Words, gaps: Sequence[str]) -> Iterator[Span]:
        """The phrases that the sub-grammar reads, the longest from the left, by the positions of their tokens."""
        if not self.grammar.phrases:
            yield from self._solved_runs(words, gaps)
            return
        text, starts, stops = token_bounds(words, gaps)
        for start, stop, value in self.spans(text):
            if start in starts and stop in stops:
                yield starts[start], stops[stop], value

    def _spans_in(self, text: str) -> list[Span]:
        """The phrases, by the positions of their characters."""
        if book := self.grammar.phrases:
            return [(a, b, Copied(value) if book.listed else value) for a, b, value in book.spans(text)]
        words, gaps = tuple(_RUNS.split(text)), _RUNS.gaps(text)
        starts, stops = (list(bounds) for bounds in token_bounds(words, gaps)[1:])
        return [(starts[a], stops[b - 1], value) for a, b, value in self._solved_runs(words, gaps)]

    def _solved_runs(self, words: Words, gaps: Sequence[str]) -> Iterator[Span]:
        """Runs of tokens that the grammar solves: as they are, or cut by its own tokenizer."""
        known, start = [self._knows(word) for word in words], 0
        while start < len(words):
            stops = range(start + sum(takewhile(bool, known[start : start + MAX_PHRASE])), start, -1)
            answers = ((stop, self._answer_to_run(words[start:stop], gaps[start:stop])) for stop in stops)
            stop, value = next((one for one in answers if one[1] is not None), (start + 1, None))
            if value is not None:
                yield start, stop, value
            start = stop

    def _knows(self, word: str) -> bool:
        grammar = self.grammar
        return (
            grammar.spell(word) in grammar.vocabulary
            or grammar.vocabulary.issuperset(grammar.tokenize(word))
            or (word == "-")
        )

    def _answer_to_run(self, words: Words, gaps: Sequence[str]) -> str | None:
        if (answer := self._answer(words)) is not None or "-" in (words[0], words[-1]):
            return answer
        return self._answer(token_bounds(words, gaps)[0].strip())

    def _answer_to(self, command: Text) -> str | None:
        with suppress(SolveError):
            return self.solve(self.grammar, command)
        return None


def token_bounds(words: Words, gaps: Sequence[str]) -> tuple[str, dict[int, int], dict[int, int]]:
    """A command's text; and for each position in it where a span of tokens can start, and stop, that bound.

    >>> token_bounds(("at", "5"), ("", " "))
    ('at 5', {0: 0, 3: 1}, {2: 1, 4: 2})
    """
    return _bounds(words, tuple(gaps))


@lru_cache(maxsize=8)  # each slot of a grammar asks in turn about one command
def _bounds(words: Words, gaps: Words) -> tuple[str, dict[int, int], dict[int, int]]:
    pieces = [piece for pair in zip(gaps, words, strict=True) for piece in pair]
    bounds = list(accumulate(map(len, pieces)))
    starts, stops = ({offset: at + side for at, offset in enumerate(bounds[side::2])} for side in (0, 1))
    return "".join(pieces), starts, stops
