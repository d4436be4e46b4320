"""Giving a drawn command what its grammar's sub-grammars and date operators need: phrases, and real dates."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import cast

from mirage.grammar.ruleset import RuleSet
from mirage.parsing.arguments import ArgumentFinder
from mirage.parsing.goals import OutOfSteps
from mirage.parsing.phrase_inversion import PhraseFinder
from mirage.values.dates import Moment
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, Subgrammar, calls_in

_CHANGED = 0.6  # the chance that a command's free text, or a value in it, gives way to a phrase
_AFRESH = 0.02  # the chance that a sub-grammar is drawn from again, so that a long sample has many phrases
_STEPS = 20_000  # to work back from one argument to the text of its slot
_FIRST_DAY, _MINUTES = datetime(1990, 1, 1), 45 * 365 * 24 * 60  # years that two digits can tell


class Varier:
    """`phrases` draws some commands of a sub-grammar."""

    def __init__(
        self, grammar: RuleSet, rng: random.Random, phrases: Callable[[RuleSet, random.Random], list[str]]
    ) -> None:
        self.grammar, self.rng, self._draw = grammar, rng, phrases
        calls = grammar.output.calls if grammar.output and grammar.phrases else grammar.all_calls
        self._calls = _first_steps(calls)
        self._phrases: dict[str, list[str]] = {}
        self._finders: dict[str, PhraseFinder] = {}
        self._found: dict[tuple[str, str], list[str]] = {}

    def varied(self, command: str | None) -> str | None:
        """The command, or one like it. It may have no answer."""
        if not (self._calls or self.grammar.tokenizer.reads):
            return command
        if self.grammar.tokenizer.tokens == "line" and self._calls:
            is_kept = command and self.grammar.experience and self.rng.random() > _CHANGED
            return command if is_kept else self._line()
        if not command or (all(map(self._is_free, self.grammar.tokenize(command))) and not self._read):
            return command
        tokenizer, pieces = self.grammar.tokenizer, list[str]()
        tokens = zip(tokenizer.gaps(command), self.grammar.tokenize(command), strict=True)
        for is_free, run in groupby(tokens, lambda pair: self._is_free(pair[1])):
            pairs = list(run)
            texts = ["".join(gap + word for gap, word in pairs)] if is_free else list(map("".join, pairs))
            pieces += [text.replace(text.strip(), self._other(text.strip(), is_free), 1) for text in texts]
        return "".join(pieces)

    def _is_free(self, word: str) -> bool:
        skips = self.grammar.weights.skips if self.grammar.weights else {}
        return word not in self.grammar.vocabulary and word.casefold() not in skips

    def _other(self, text: str, is_free: bool) -> str:
        """The text, or at random another: for free text any of its kind, for a word a phrase that is read as it."""
        if self.rng.random() > _CHANGED:
            return text
        if is_free and self._calls and not (self._read and self.rng.random() < 0.5):
            return self._argument(self.rng.choice(self._calls)) or text
        is_number = bool(NUMERAL.fullmatch(text))
        options = [
            phrase
            for phrase, value in self._read
            if (bool(NUMERAL.fullmatch(value)) == is_number if is_free else value == text)
        ]
        return self.rng.choice(options or [text])

    @cached_property
    def _read(self) -> list[tuple[str, str]]:
        """Phrases that `reads` replaces, with their values."""
        tokenizer = self.grammar.tokenizer
        return [(text, tokenizer.read(text)) for one in tokenizer.reads for text in self._phrases_of(one)]

    def _line(self) -> str:
        """A random line: an argument for one of the calls, or for each of them in a row."""
        calls = self._calls if self.rng.random() < 0.5 else [self.rng.choice(self._calls)]
        return " ".join(filter(None, map(self._argument, calls)))

    def _argument(self, call: Call) -> str:
        """Text for the slot of a call, with which that should have a result."""
        finder = ArgumentFinder(_STEPS, self._inputs)
        with suppress(OutOfSteps):
            if isinstance(call.function, Subgrammar):
                ways = finder.hints(
                    call.arguments[0], self.rng.choice(self._phrases_of(call.function) or [""])
                )
            else:
                moment = _FIRST_DAY + timedelta(minutes=self.rng.randrange(_MINUTES))
                ways = finder.hints(call, str(Moment(moment, has_date=True, has_time=True)))
            return self.rng.choice([text for way in ways[:4] for text in way.values()] or [""])
        return ""

    def _phrases_of(self, function: Subgrammar) -> list[str]:
        inner = cast(RuleSet, function.rules)
        if function.name not in self._phrases or self.rng.random() < _AFRESH:
            self._phrases[function.name] = self._draw(inner, self.rng)
        return self._phrases[function.name]

    def _inputs(self, name: str, inner: RuleSet, value: str) -> Sequence[str]:
        if inner.phrases and (name, value) not in self._found:
            self._found[name, value] = []
            if name not in self._finders:
                self._finders[name] = PhraseFinder(inner.phrases)
            with suppress(OutOfSteps):
                self._found[name, value] = self._finders[name].phrases(value, _STEPS)
        return self._found.get((name, value), ())


def _first_steps(calls: Sequence[Call]) -> list[Call]:
    """The calls of `date` and of sub-grammars that get a command's own text, but for readers within a `date`."""
    dates = [call for call in calls if call.function.name == "date"]
    inside = {inner for call in dates for inner in calls_in(call.arguments)}
    readers = [call for call in calls if isinstance(call.function, Subgrammar) and call not in inside]
    both = {*dates, *readers}
    firsts = [call for call in readers if both.isdisjoint(calls_in(call.arguments))]
    return list(dict.fromkeys([*dates, *firsts]))
