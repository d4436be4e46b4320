"""`Grammar` and `Derivation`: rules, their file and their parsers behind the one interface that users see."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

from mirage import files
from mirage.commands import MISSING_INPUT, Command, command_of, commands_of, for_present
from mirage.errors import GrammarError, MirageError, SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.table_syntax import format_table
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.writing import format_grammar
from mirage.notebook import derivation_html, grammar_html
from mirage.parsing.reduction import Parse, parse_of, subgrammar
from mirage.trust.answers import Answer, Answerer
from mirage.trust.guarded import GuardedRules
from mirage.trust.guarding.guard import Checked
from mirage.trust.guarding.synonyms import nearest
from mirage.values.expressions import Table
from mirage.values.notation import FREE
from mirage.values.number import read_integer
from mirage.values.templates import line_for

if TYPE_CHECKING:
    from mirage.parsing.compiled import CompiledGrammar

_DERIVATIONS = 8  # that are looked at for each output asked for, since many give the same
_LONG_TEXT = 50_000  # characters, which plain Python rewrites in about the time that numba takes to load
Match = Literal["exact", "tokens", "facts"]


@dataclass(frozen=True)
class Derivation(Parse):
    """How a command was solved. Print it, or read `steps` and `output`."""

    output_table: Table | None = field(default=None, repr=False, kw_only=True)
    columns: tuple[str, ...] = field(default=(), repr=False, kw_only=True)  # which name that table's slots
    read_as: str = field(
        default="", repr=False, kw_only=True
    )  # the command after `reads`, if that changed it

    @property
    def output_line(self) -> str:
        """The line of the table `output` that turned the last value into the answer, if there is that table."""
        if (table := self.output_table) is None:
            return ""
        return list(format_table(table, self.columns))[line_for(table, self.shown(self.root))].rstrip(" ")

    def __str__(self) -> str:
        last = f"\ntable output   {line}   {self.output}".rstrip() if (line := self.output_line) else ""
        return f"read as: {self.read_as}\n" * bool(self.read_as) + self._describe_steps() + last

    def _describe_steps(self) -> str:
        return super().__str__()

    def _repr_html_(self) -> str:
        return derivation_html(self, self.output_line)


@dataclass(frozen=True, repr=False)
class Grammar(GuardedRules):
    """Rules that turn commands into outputs.

    >>> Grammar.parse("mirage-grammar 2\\ncopy-through\\nlevel left\\n call $x -> dial($x)").solve("call Ann")
    'dial(Ann)'
    """

    def __post_init__(self) -> None:
        self.check()

    def solve(self, command: Command) -> str:
        """The output for `command`, or a `SolveError` that says why there is none.

        If the grammar names its `columns`, a command may be a row: a mapping or a sequence of cells.
        """
        return self.guarded_output(command_of(command, self.columns))

    def solve_many(self, commands: Iterable[Any]) -> list[str | None]:
        """The output for each command, or each row of a data frame. None where there is none, or no input."""
        if isinstance(commands, str):
            raise SolveError("solve_many takes a list of commands; for one command, call solve")
        return for_present(self._outputs, commands_of(commands, self.columns), None)

    def _outputs(self, commands: list[Text]) -> list[str | None]:
        if self.rewrites or (self.guards and self.records):
            return list(map(self.suited_to(commands)._output, commands))
        outputs = self.compiled.solve_many(commands)
        if not self.guards:
            return outputs
        pairs = zip(commands, outputs, strict=True)
        return [
            self._output(one) if out is None or not self.guard.is_plain(one) else out for one, out in pairs
        ]

    def _output(self, command: Text) -> str | None:
        with suppress(SolveError):
            return self.solve(command)
        return None

    def answer(self, command: Command) -> Answer:
        """The output for `command`, if there is one, with its confidence and the reasons to doubt it."""
        return self.answer_many([command])[0]

    def answer_many(self, commands: Iterable[Any]) -> list[Answer]:
        """As `answer`, for each command."""
        if isinstance(commands, str):
            raise SolveError("answer_many takes a list of commands; for one command, call answer")
        texts = commands_of(commands, self.columns)
        return for_present(self.suited_to(texts).answerer.answers, texts, Answer(None, 0.0, (MISSING_INPUT,)))

    def best_outputs(self, command: Text, count: int) -> list[str]:
        """Up to `count` different outputs, the likeliest first. Only weighted rules give more than one."""
        if not isinstance(count, int) or count < 1:
            raise SolveError(f"count must be a whole number from 1 up, and is {count!r}")
        if self.records or not self.weights:
            return [self.solve(command)]
        command = self.guard.checked(command).command if self.guards else command
        words, gaps, outputs = self.tokenize(command), self.tokenizer.gaps(command), dict[str, None]()
        for branch in self.compiled.chart.best_derivations(words, _DERIVATIONS * count):
            with suppress(SolveError):
                outputs[parse_of(self, branch, words, gaps).output] = None
        return list(outputs)[:count]

    def trace(self, command: Command) -> Derivation:
        """Each step from `command` to its output."""
        command = command_of(command, self.columns)
        table = None if self.rewrites else self.output
        checked = self.guard.checked(command) if self.guards else None
        parse, read_as = self.parsed(checked.command if checked else command), self.read_as(command, checked)
        parse = replace(parse, output=checked.output) if checked else parse
        return Derivation(**vars(parse), output_table=table, columns=self.columns, read_as=read_as)

    def using(self, *names: files.StrPath, warn: Callable[[str], object] = lambda message: None) -> "Grammar":
        """With other sub-grammars in place of those of the same names: schemas, grammar files, lists or tables.

        A file is named by its stem. `warn` is told what was doubtful in it.
        """
        from mirage.grammar.replacing import with_replaced  # loads lark
        from mirage.uses import used

        return Grammar.of(with_replaced(self, used(names, warn), subgrammar))

    def save(self, path: files.StrPath) -> None:
        """An encoder's numbers go beside it, under its name and `.safetensors`."""
        if self.encoding:
            self.encoding.save_beside(path)
        files.write_text(path, str(self))

    @staticmethod
    def load(path: files.StrPath) -> "Grammar":
        """Read a grammar file, or the bundled grammar or the library's schema of that name."""
        if not isinstance(path, str | os.PathLike):
            raise GrammarError(f"a grammar is loaded from a path or a bundled name, not {path!r}")
        from mirage.grammar import library  # loads lark

        if not os.path.lexists(path) and os.fspath(path) in library.schema_paths():
            return Grammar.of(library.schema(os.fspath(path), subgrammar))
        if not os.path.lexists(path) and not files.bundled(path, ".mirage"):
            names = ", ".join(files.bundled_files(".mirage"))
            raise GrammarError(
                f"no such file, and no bundled grammar of that name ({names})", os.fspath(path)
            )
        rules = library.load(files.bundled(path, ".mirage") or path, subgrammar)
        return Grammar.of(replace(rules, encoding=rules.encoding and rules.encoding.loaded_beside(path)))

    @staticmethod
    def parse(text: str, source: str | None = None) -> "Grammar":
        """The grammar that `text` spells out: the inverse of `str(grammar)`."""
        from mirage.grammar.library import finder  # loads lark
        from mirage.grammar.reading import parse_grammar

        return Grammar.of(parse_grammar(text, source, subgrammar, finder(subgrammar)))

    def __getstate__(self) -> dict[str, object]:
        """For pickling and copying: the fields, without what is cached."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __str__(self) -> str:
        return format_grammar(self)

    def __repr__(self) -> str:
        tables = f", {len(self.all_tables)} tables" * bool(self.all_tables)
        if self.rewrites:
            return f"<Grammar: {len(self.rewrites.rules)} rewrite rules{tables}>"
        if self.phrases:
            return f"<Grammar: {len(self.phrases.rules)} rules for phrases{tables}>"
        return f"<Grammar: {len(self.primitives)} primitives, {len(self.schemas)} schemas{tables}>"

    def _repr_html_(self) -> str:
        return grammar_html(self)

    # The rest serves the engines, and is not part of the public interface.

    @staticmethod
    def of(rules: RuleSet) -> "Grammar":
        return Grammar(**{part.name: getattr(rules, part.name) for part in fields(RuleSet)})

    @cached_property
    def compiled(self) -> "CompiledGrammar":
        from mirage.parsing.compiled import CompiledGrammar  # loads numba

        return CompiledGrammar(self)

    def suited_to(self, commands: Iterable[Text | None]) -> "Grammar":
        """This grammar, with the kernel for its rewrites if there is enough text to pay for loading that."""
        is_long = self.rewrites and sum(len(command or "") for command in commands) >= _LONG_TEXT
        return self._charted if is_long else self

    @cached_property
    def _charted(self) -> "Grammar":
        from mirage.parsing.phrase_chart import charted  # loads numba

        return replace(self, rewrites=self.rewrites and charted(self.rewrites))

    @cached_property
    def answerer(self) -> Answerer:
        return Answerer(self)

    @cached_property
    def parsers(self) -> "CompiledGrammar":
        return self.compiled

    @property
    def encoder_fault(self) -> str | None:
        if not self.encoding:
            return None
        from mirage.parsing.encoder import fault_of  # loads numpy

        return fault_of(self.encoding)

    @property
    def _nearest_word(self) -> Callable[[str], str | None] | None:
        return partial(nearest, self.encoding) if self.encoding else None

    @cached_property
    def unguarded(self) -> "Grammar":
        return replace(self, guards=None) if self.guards else self

    def admit(self, command: Text, output: str) -> None:
        if self.guards and not self.guard.is_plain(command) and self.solve(command) != output:
            raise SolveError("the guards read the command otherwise")

    def read_as(self, command: Text, checked: Checked | None = None) -> str:
        """A command as its guard and the sub-grammars of `reads` leave it; nothing if they change nothing."""
        if not isinstance(text := checked.command if checked else command, str):
            return ""
        text = self.tokenizer.read(text) if self.tokenizer.reads else text
        return "" if text == command else text + " (negated)" * bool(checked and checked.is_negated)

    def matches(self, output: str | None, expected: Text, match: Match = "exact") -> bool:
        """Whether an output is the expected one: to the character, token for token, or fact for fact."""
        if match == "exact":
            return output == self.spell_output(expected)
        if match == "tokens":
            return self.agrees(output, expected)
        if match != "facts":
            raise MirageError(f"match is exact, tokens or facts, not {match!r}")
        if not self.notation:
            raise MirageError("only a grammar of facts can match by facts, and this one writes text")
        text = self.spell_output(expected)
        return output is not None and (output == text or self.notation.agree(output, text))

    def explains(self, output: str | None, expected: Text) -> bool:
        """Whether an output is right: to the character, unless the corpus names its variables by no rule."""
        is_free = self.notation and self.notation.naming == FREE
        return self.matches(output, expected, "facts" if is_free else "exact")

    def agrees(self, output: str | None, expected: Text) -> bool:
        """Whether an output has the expected tokens, whatever their spacing."""
        text = self.spell_output(expected)
        if output is None or output == text:
            return output is not None
        if self.values == "integer":
            return read_integer(text) == int(output)
        split = Tokenizer("punctuation").split if self.needs_format_2 else self.tokenizer.split
        first, second = (list(map(self.tokenizer.key, split(side))) for side in (output, text))
        return first == second

    def spell_output(self, output: Text) -> str:
        """An output, which may be given as a list of tokens, as text."""
        return output if isinstance(output, str) else self.tokenizer.join(list(output))
