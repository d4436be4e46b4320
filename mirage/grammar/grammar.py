"""A grammar (P, M, Σ, π), and what a user does with one."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from mirage import files
from mirage.errors import GrammarError, SolveError
from mirage.grammar.reduction import Derivation, derive
from mirage.grammar.rules import (
    MAX_DIGITS,
    Milestone,
    Precedence,
    Primitive,
    Rule,
    Schema,
    Term,
    Value,
    Words,
)
from mirage.grammar.tokens import Text, Tokenizer

if TYPE_CHECKING:
    from mirage.grammar.compiled import CompiledGrammar

_NUMERAL = re.compile(rf"[+-]?[0-9]{{1,{MAX_DIGITS}}}")


@dataclass(frozen=True, repr=False)
class Grammar:
    """Rules that turn commands into outputs. With `copy_through`, a word that no rule names stands for itself."""

    primitives: tuple[Primitive, ...] = ()
    precedence: Precedence = field(default_factory=Precedence)
    brackets: tuple[tuple[str, str], ...] = ()
    copy_through: bool = False
    values: Literal["tokens", "integer"] = "tokens"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    history: tuple[Milestone, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        marks = [mark for pair in self.brackets for mark in pair]
        if len(set(marks)) < len(marks):
            raise GrammarError(
                f"each bracket needs a word of its own, and these repeat one: {' '.join(marks)}"
            )
        for rule in self.rules:
            if fault := self._fault(rule):
                raise RuleError(f"`{rule}` {fault}", rule)

    def _fault(self, rule: Rule) -> str | None:
        integer = self.values == "integer"
        if isinstance(rule, Schema):
            suits = rule.arithmetic == integer and all(isinstance(i, Term) == integer for i in rule.template)
        elif self.lexicon[rule.phrase] is not rule:
            return "gives a second meaning to the same words; keep one"
        elif len(rule.phrase) == 1 and rule.phrase[0] in self.modifiers:
            return (
                "is also a modifier; move it into a level, after the schemas that should get the word first"
            )
        else:
            suits = isinstance(rule.value, int) == integer
        return None if suits else f"does not suit a grammar with `values {self.values}`"

    @cached_property
    def schemas(self) -> tuple[Schema, ...]:
        """Σ, in the order of the file."""
        return tuple(schema for level in self.precedence.levels for schema in level.schemas)

    @cached_property
    def modifiers(self) -> frozenset[str]:
        """M: the words of patterns, and the brackets."""
        return frozenset().union(*(schema.modifiers for schema in self.schemas), *self.brackets)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.primitives, *self.schemas)

    @cached_property
    def lexicon(self) -> dict[Words, Primitive]:
        """P, by phrase."""
        return {primitive.phrase: primitive for primitive in reversed(self.primitives)}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word that a rule or a bracket pair names."""
        return self.modifiers.union(*self.lexicon)

    @cached_property
    def categories(self) -> tuple[str, ...]:
        accepted = (slot.accepts for schema in self.schemas for slot in schema.slots)
        names = frozenset().union(*(rule.categories for rule in self.rules), *accepted)
        return tuple(sorted(names, key=lambda name: (len(name), name)))

    def solve(self, command: Text) -> str:
        """The output for `command`, or a `SolveError` that says why there is none."""
        return self.trace(command).output

    def solve_many(self, commands: Iterable[Text]) -> list[str | None]:
        """The output for each command, None where there is none."""
        if isinstance(commands, str):
            raise SolveError("solve_many takes a list of commands; for one command, call solve")
        return self.compiled.solve_many(list(commands))

    def trace(self, command: Text) -> Derivation:
        """Each step from `command` to its output."""
        return derive(self, self.tokenize(command))

    def save(self, path: files.StrPath) -> None:
        files.write_text(path, str(self))

    @staticmethod
    def load(path: files.StrPath) -> "Grammar":
        """Read a grammar file, or the bundled grammar of that name."""
        if not isinstance(path, str | os.PathLike):
            raise GrammarError(f"a grammar is loaded from a path or a bundled name, not {path!r}")
        source = os.fspath(path)
        if not os.path.lexists(path) and not files.bundled(path, ".mirage"):
            names = ", ".join(files.bundled_files(".mirage"))
            raise GrammarError(f"no such file, and no bundled grammar of that name ({names})", source)
        data = files.read_bytes(files.bundled(path, ".mirage") or path, GrammarError)
        return Grammar.parse(files.decode(data, source, GrammarError), source)

    @staticmethod
    def parse(text: str, source: str | None = None) -> "Grammar":
        """The grammar that `text` spells out: the inverse of `str(grammar)`."""
        from mirage.grammar.reading import parse_grammar

        return parse_grammar(text, source)

    def __str__(self) -> str:
        from mirage.grammar.writing import format_grammar

        return format_grammar(self)

    def __repr__(self) -> str:
        return f"<Grammar: {len(self.primitives)} primitives, {len(self.schemas)} schemas>"

    def _repr_html_(self) -> str:
        from mirage.grammar.notebook import grammar_html

        return grammar_html(self)

    # The rest serves the engines, and is not part of the public interface.

    @cached_property
    def compiled(self) -> "CompiledGrammar":
        from mirage.grammar.compiled import CompiledGrammar

        return CompiledGrammar(self)

    @cached_property
    def longest_phrase(self) -> int:
        return max(map(len, self.lexicon), default=1)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {self.tokenizer.key(word): word for word in sorted(self.vocabulary)}

    def spell(self, word: str) -> str:
        """The word as the rules spell it, or as it is if they lack it."""
        if not isinstance(word, str):
            raise SolveError(f"a token is text, and {word!r} is not")
        return word if word in self.vocabulary else self._spellings.get(self.tokenizer.key(word), word)

    def tokenize(self, command: Text) -> Words:
        return tuple(map(self.spell, self.tokenizer.split(command)))

    def copied(self, word: str) -> Value | None:
        """The value of a word that is no primitive, if it copies through. In an integer grammar numerals do."""
        if not self.copy_through or word in self.modifiers:
            return None
        return (word,) if self.values == "tokens" else read_integer(word)

    def render(self, value: Value) -> str:
        return str(value) if isinstance(value, int) else self.tokenizer.join(value)

    def agrees(self, output: str | None, expected: Text) -> bool:
        """Whether an output is the expected one, token for token."""
        text = expected if isinstance(expected, str) else self.tokenizer.join(expected)
        if output is None or output == text:
            return output is not None
        if self.values == "integer":
            return read_integer(text) == int(output)
        return self._keys(output) == self._keys(text)

    def _keys(self, text: str) -> Sequence[str]:
        return [self.tokenizer.key(token) for token in self.tokenizer.split(text)]


class RuleError(GrammarError):
    """A fault of one rule, which a reader of files can place."""

    def __init__(self, cause: str, rule: Rule) -> None:
        super().__init__(cause)
        self.args, self.rule = (cause, rule), rule


def read_integer(text: str) -> int | None:
    return int(text) if _NUMERAL.fullmatch(text.strip()) else None
