"""A grammar spelled as Python: a function that builds the same objects as reading its file does."""

import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any

from mirage.grammar.abridging import heading
from mirage.grammar.encoding import Encoding
from mirage.grammar.phrasebook import Phrasebook, listing
from mirage.grammar.phrasebook_syntax import format_phrasebook
from mirage.grammar.records import Choice, Member
from mirage.grammar.rewrites import LetterPass, LetterRule, WordRule
from mirage.grammar.rewrites_syntax import format_rewrite
from mirage.grammar.rules import Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.table_syntax import format_table
from mirage.notebook import visible
from mirage.parsing.reduction import subgrammar
from mirage.report.excerpts import Excerpts
from mirage.trust.guarded import GuardedRules
from mirage.values.expressions import Call, Subgrammar, Table
from mirage.values.operators import OPERATORS, Operator
from mirage.values.templates import outline

LOCALS = ("tables", "grammars")  # names that no copied function may have
_WIDTH = 100  # characters, from which a value gets several lines


class RuleWriter:
    """Has each class that it names copied into `excerpts`. `operators` collects those that the rules call."""

    def __init__(self, excerpts: Excerpts) -> None:
        self.excerpts, self.operators = excerpts, dict[str, Operator]()
        self._notes: dict[int, str] = {}  # by the id of a case or of a phrase's rule, its line of the file
        # the names of the sub-grammars; a learned pass may still have books that no rule asks for
        self._held: Collection[str] = ()

    def functions(self, name: str, grammar: RuleSet) -> list[str]:
        """The source of a function of that name, which returns the grammar, and of one for each sub-grammar."""
        self._held = grammar.all_grammars
        functions, held = list[str](), ["grammars = {}"] * bool(grammar.all_grammars)
        for called, inner in reversed(grammar.all_grammars.items()):
            function = self.excerpts.reserve(f"_grammar_{len(held)}")
            body = self._body(replace(inner, experience=None, history=()), RuleSet)
            functions.insert(0, _function(f"{function}(grammars)", [_comment(heading(called, inner)), *body]))
            held.append(
                f"grammars[{called!r}] = {self.excerpts.add(subgrammar)}({called!r}, {function}(grammars))"
            )
        if grammar.tokenizer.joins:  # its file is of format 1, which says nothing of the examples
            grammar = replace(grammar, experience=None)
        return [_function(f"{name}()", [*held, *self._body(grammar, GuardedRules)]), *functions]

    def operator_table(self) -> str:
        """The code of a dict of the `operators`, whose functions are now copied."""
        entries = (
            f"{name!r}: {self.excerpts.add(Operator)}({name!r}, {self.excerpts.add(one.function)}, {one.cost!r}"
            f"{', numeric=True' * one.numeric}{f', binding={one.binding}' * bool(one.binding)})"
            for name, one in sorted(self.operators.items())
        )
        return _bracketed("{", list(entries), "}")

    def _body(self, grammar: RuleSet, kind: type[RuleSet]) -> Iterator[str]:
        yield from ["tables = {}"] * bool(grammar.all_tables)
        self._notes = {}
        for table in grammar.all_tables:
            lines = list(format_table(table, grammar.columns))[len(table.entries) :]
            self._notes |= zip(map(id, table.cases), lines, strict=True)
            yield f"tables[{table.name!r}] = {self._constructor(table)}"
        yield f"return {self._constructor(grammar, kind)}"

    def _code(self, value: Any) -> str:
        """An expression that gives an equal value, and is the same in every run."""
        match value:
            case float():
                return repr(float(value))
            case Operator():
                self.operators[value.name] = value
                return f"OPERATORS[{value.name!r}]"
            case Table():
                return f"tables[{value.name!r}]"
            case Subgrammar():
                return f"grammars[{value.name!r}]"
            case Phrasebook():
                return self._phrasebook(value)
            case Encoding():  # an export does not use it, and only says so
                return repr(value.name)
            case LetterPass():
                self.operators |= {name: OPERATORS[name] for name in value.first}
            case frozenset() | set():
                return _bracketed("frozenset([", list(map(self._code, sorted(value))), "])")
            case Mapping():
                return _bracketed("{", [f"{key!r}: {self._code(one)}" for key, one in value.items()], "}")
            case tuple() | list() if not hasattr(value, "_fields"):
                items = [self._noted(one) for one in value]
                return _bracketed("(", items, ")", comma=len(items) == 1)
        return self._constructor(value) if is_dataclass(value) or isinstance(value, tuple) else repr(value)

    def _noted(self, value: Any) -> str:
        """Its code, below a comment with its line of the grammar's file if it is a rule."""
        match value:
            case Schema() | Choice():
                note = str(value)
            case Member():
                note = str(value.form)
            case LetterRule() | WordRule():
                note = format_rewrite(value)
            case _:
                note = self._notes.get(id(value), "")
        return f"{_comment(note)}\n{self._code(value)}" if note else self._code(value)

    def _phrasebook(self, book: Phrasebook) -> str:
        entries = [(" ".join(rule.words), outline(rule.template)) for rule in book.rules if book.listed]
        if book.listed and all(phrase for phrase, _ in entries) and listing(entries) == book:
            return _bracketed(f"{self.excerpts.add(listing)}([", list(map(repr, entries)), "])")
        lines = list(format_phrasebook(book))[1:]
        self._notes |= zip(map(id, book.rules), map(str.strip, lines), strict=True)
        return self._constructor(book)

    def _constructor(self, value: Any, kind: type | None = None) -> str:
        """The call that makes a dataclass or a named tuple, without the arguments that have their defaults."""
        arguments = []
        for name, default in _defaults(value):
            if (own := getattr(value, name)) == default:
                continue
            if name == "inner":
                code = _bracketed(
                    "{", [f"{n!r}: grammars[{n!r}].rules.phrases" for n in own if n in self._held], "}"
                )
            elif name == "grammars":
                code = _bracketed(
                    "(", [f"({n!r}, grammars[{n!r}].rules)" for n, _ in own], ")", len(own) == 1
                )
            else:
                code = self._code(own)
            arguments.append(code if default is MISSING else f"{name}={code}")
        opening = f"{self.excerpts.add(kind or type(value))}("
        return (
            f"{opening}{', '.join(arguments)})"
            if isinstance(value, Call)
            else _bracketed(opening, arguments, ")")
        )


def _defaults(value: Any) -> Iterator[tuple[str, object]]:
    """The name of each field, and its default or `MISSING`."""
    if isinstance(value, tuple):
        yield from ((name, value._field_defaults.get(name, MISSING)) for name in value._fields)  # type: ignore[attr-defined]
        return
    for one in (one for one in fields(value) if one.init):
        yield one.name, one.default if one.default_factory is MISSING else one.default_factory()


def _bracketed(opening: str, items: Sequence[str], closing: str, comma: bool = False) -> str:
    """The items in brackets: in one line if they fit, or else several to a line if all are short, or one to each.

    >>> _bracketed("(", ["1"], ")", comma=True), _bracketed("[", ["# one\\n1", "2"], "]")
    ('(1,)', '[\\n    # one\\n    1,\\n    2,\\n]')
    """
    if len(line := ", ".join(items)) <= _WIDTH and "\n" not in line:
        return f"{opening}{line}{',' * comma}{closing}"
    step = 1 if "\n" in line else max(_WIDTH // (max(map(len, items)) + 2), 1)
    rows = (", ".join(items[at : at + step]) + "," for at in range(0, len(items), step))
    return "\n".join([opening, _indented(rows), closing])


def _function(signature: str, body: Iterable[str]) -> str:
    return f"def {signature}:\n{_indented(body)}"


def _indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), " " * 4)


def _comment(text: str) -> str:
    """A comment of one line, whatever the text holds."""
    return f"# {visible(text)}".rstrip(" ")
