"""What every exported grammar runs on. The export copies what it needs of these files, and of all that they import.

The classes in `standalone*.py` stand for `RuleSet` and its rules. They hold templates as Python functions, and have
just what the parsers ask of the real ones.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from mirage.grammar.tokens import Text, Tokenizer
from mirage.values.quoting import Quoting
from mirage.values.templates import Value
from mirage.values.text import Copied, Tokens, Words, is_json, render, text_of, words_of

if TYPE_CHECKING:
    from mirage.grammar.phrasebook import Phrasebook
    from mirage.grammar.rewrites import Rewrites
    from mirage.trust.guarding.guard import Guard


class SolveError(ValueError):
    """A command has no answer: an unknown word, a stuck reduction, or a limit passed."""


def plain_dataclass(cls: type | None = None, **options: Any) -> Any:
    """The standard one, without its reading of annotations, which fails if this module is not in `sys.modules`."""

    def decorate(cls: type) -> type:
        cls.__annotations__ = dict.fromkeys(cls.__annotations__, object)
        return dataclasses.dataclass(**options)(cls)

    return decorate(cls) if cls else decorate


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What all grammars have. `output` turns the value of a whole command into that of the answer."""

    tokenizer: Tokenizer
    quoting: Quoting | None = None
    output: Callable[[str], Tokens] | None = None
    only_json: bool = False
    phrases: Phrasebook | None = None
    rewrites: Rewrites | None = None
    guard: Callable[[Rules], Guard] | None = None

    @cached_property
    def vocabulary(self) -> set[str]:
        """Every word that a rule names."""
        raise NotImplementedError

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {self.tokenizer.key(word): word for word in sorted(self.vocabulary)}

    def spell(self, word: str) -> str:
        """The word as the rules spell it, or as it is if they lack it."""
        return word if word in self.vocabulary else self._spellings.get(self.tokenizer.key(word), word)

    def solve(self, command: Text) -> str:
        if self.rewrites:
            return self.rewrites.traced(command)[0]
        if self.guard:
            return self._guard.checked(command).output
        return self.answer(self.tokenize(command), self.tokenizer.gaps(command))

    @cached_property
    def _guard(self: Any) -> Guard:
        return self.guard(self)  # type: ignore[no-any-return]

    def tokenize(self, command: Text) -> Words:
        words = tuple(self.tokenizer.split(command))
        for word in words:
            if not isinstance(word, str):
                raise SolveError(f"a token is text, and {word!r} is not")
        return words

    def answer(self, words: Words, gaps: Sequence[str]) -> str:
        """The output for some tokens, given what stands before each."""
        raise NotImplementedError

    def finished(self, value: Value) -> str:
        """The answer, given the value of a whole command."""
        if isinstance(value, int):
            return str(value)
        if self.tokenizer.joins:
            return self.tokenizer.join(words_of(value))
        written = self.quoting.written if self.quoting else render
        if self.output:  # a mere copy is only made safe once the table has put it in its place
            is_copy = all(isinstance(token, Copied) for token in words_of(value))
            value = self.output(text_of(value) if is_copy else str(written(value)))
        text = str(written(value))
        if self.only_json and not is_json(text) and (text or not hasattr(self, "weights")):
            raise SolveError(f"the output would not be valid JSON: {text:.200}")
        return text


def solved(grammar: Rules, command: Text) -> SimpleNamespace:
    """What a sub-grammar makes of a command, as `output`."""
    return SimpleNamespace(output=grammar.solve(command))


def run_script(solve: Callable[[str], str]) -> int:
    """Print one line for each command: an empty one where it fails, and then return 1 as the exit status."""
    status = 0
    for number, command in enumerate(sys.argv[1:] or (line.rstrip("\r\n") for line in sys.stdin), 1):
        try:
            print(solve(command.removeprefix("\ufeff")), flush=True)
        except SolveError as error:
            print(flush=True)
            print(f"command {number}: {error}", file=sys.stderr)
            status = 1
    return status
