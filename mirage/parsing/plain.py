"""The reference parsers behind the interface of `CompiledGrammar`. They need only the standard library."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Protocol

from mirage.errors import SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.parsing.best_chart import best_derivation
from mirage.parsing.chart import Branch
from mirage.parsing.plain_forest import best_with_chance
from mirage.parsing.reduction import Parse, parse_of, parse_of_record, phrases_of, solved
from mirage.parsing.skeletons import Skeleton, of_branch, of_parse
from mirage.parsing.tagging import RecordParser, Tagger
from mirage.values.text import Words

_RECENT = 8  # commands, since one answer asks for the same derivation several times


class GrammarParsers(Protocol):
    """`PlainGrammar`, or `CompiledGrammar`."""

    @property
    def tagger(self) -> RecordParser: ...

    def best(self, words: Words) -> Branch:
        """The chart's best derivation, or a `SolveError`."""

    def parse(self, command: Text) -> Parse:
        """The best derivation of a weighted grammar's command, or a `SolveError`."""

    def solve_many(self, commands: Sequence[Text]) -> list[str | None]:
        """The rules' output for each command, None where there is none."""

    def skeletons(self, commands: Sequence[Text]) -> list[Skeleton | None]:
        """The derivation of each command, None where there is none. Not for records."""


class PlainGrammar:
    """`GrammarParsers` in plain Python, for one command after another."""

    def __init__(self, grammar: RuleSet) -> None:
        self.grammar = grammar
        self._best = lru_cache(_RECENT)(lambda words: best_derivation(grammar, words))

    @cached_property
    def tagger(self) -> Tagger:
        """That for the guards, which read a command several times and need no chances."""
        return Tagger(self.grammar, phrases_of(self.grammar))

    @cached_property
    def _weighing_tagger(self) -> Tagger:
        return Tagger(self.grammar, self.tagger.phrases, gives_chances=True)

    def best(self, words: Words) -> Branch:
        return self._best(words)

    def parse(self, command: Text) -> Parse:
        if not self.grammar.weights:
            return solved(self.grammar, command)
        words, gaps = self.grammar.tokenize(command), self.grammar.tokenizer.gaps(command)
        if self.grammar.records:
            return parse_of_record(self.grammar, self._weighing_tagger, words, gaps)
        return parse_of(self.grammar, self.best(words), words, gaps)

    def solve_many(self, commands: Sequence[Text]) -> list[str | None]:
        return list(map(self._output, commands))

    def skeletons(self, commands: Sequence[Text]) -> list[Skeleton | None]:
        return list(map(self._skeleton, commands))

    def _output(self, command: Text) -> str | None:
        with suppress(SolveError):
            return self.parse(command).output
        return None

    def _skeleton(self, command: Text) -> Skeleton | None:
        with suppress(SolveError):
            if not self.grammar.weights:
                return of_parse(self.grammar, self.parse(command))
            words = self.grammar.tokenize(command)
            return of_branch(words, *best_with_chance(self.grammar, words))
        return None
