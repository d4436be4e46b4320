"""A program as a short Python module: a function for each table, and only the operators that have no idiom."""

import re
import textwrap
from typing import cast

from mirage.grammar.guards import Guards
from mirage.grammar.ruleset import RuleSet
from mirage.report.excerpts import Excerpts
from mirage.report.translation.program import Inexpressible, check_whole, program_of, runs_of
from mirage.report.translation.python_idioms import idiom, literal
from mirage.values.expressions import Call, Case, Expression, Recursion, Subgrammar, Table
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.strings import SEPARATOR
from mirage.values.text import render

_LOCALS = {"x", "word", "answer", "command", "error", "status", "line", "entries", "cells", "words", "c"}
_SOLVE = '''\
class SolveError(ValueError):
    """The text has no answer."""


def solve(command):
    try:
{body}
    except (ValueError, ArithmeticError, LookupError, TypeError) as error:
        raise SolveError(error) from None'''
_ROW = r"""if not isinstance(command, str):
    cells = [command[name] for name in {columns}] if hasattr(command, "keys") else command
    cells = [re.sub("[\t\n\r\xa0\u2007\u202f\u2028\u2029]", " ", one).replace("\ufeff", "") for one in cells]
    cells = [one.strip().strip("\u200b ").strip() for one in cells]
    words = [word for one in cells for word in ("{separator}", one) if word][1:]
    command = " ".join(words) if any(cells) and "{separator}" not in "".join(cells) else ""
x = unicodedata.normalize("NFC", command)"""
_CELL = r"""if not isinstance(command, str):
    (x,) = [command[{columns[0]!r}]] if hasattr(command, "keys") else command
    x = re.sub("[\t\n\r\xa0\u2007\u202f\u2028\u2029]", " ", x).replace("\ufeff", "").strip().strip("\u200b ").strip()
x = unicodedata.normalize("NFC", command if isinstance(command, str) else x)"""
_LINE = '(x,) = [unicodedata.normalize("NFC", command)] if isinstance(command, str) else command'
_NOT_EMPTY = 'if not x:\n    raise ValueError("the text is empty")'
_APART = f'if "{SEPARATOR}" in answer:\n    raise ValueError("the rules would copy several cells as one")'
_SCRIPT = """\
if __name__ == "__main__":
    status = 0
    for line in sys.argv[1:] or (line.rstrip("\\r\\n") for line in sys.stdin):
        try:
            print(solve(line.removeprefix("\\ufeff")), flush=True)
        except SolveError as error:
            print(flush=True)
            print(f"{line!r}: {error}", file=sys.stderr)
            status = 1
    sys.exit(status)
"""
_FORMS = """\
if re.sub(r"[^\\W\\d_]+", "a", re.sub(r"\\d", "9", answer)) not in {forms}:
    raise ValueError(f"the output would be {{answer!r}}, and no example has that form")"""
_ONCE = """\
if any(c.isalnum() and answer.casefold().count(c) > x.casefold().count(c) for c in x.casefold()):
    raise ValueError(f"the output would be {answer!r}, which uses a part of the command twice")"""


def translated(rules: RuleSet) -> str:
    table, guards = program_of(rules), rules.guards or Guards()
    if rules.quoting or guards != Guards(forms=guards.forms, once=guards.once):
        raise Inexpressible("of its guards, only `forms` and `once` are short")
    writer = _Writer()
    is_one_line = not table.entries and len(table.cases) == 1 and table.cases[0].test is None
    answer = writer.template(table.cases[0]) if is_one_line else f"{writer.table(table)}(x)"
    forms = "{" + ", ".join(map(literal, sorted({"", *guards.forms}))) + "}"
    checks = [_FORMS.format(forms=forms)] * bool(guards.forms) + [_ONCE] * guards.once
    checks += [_APART] * (len(rules.columns) > 1)
    start = [_LINE, _CELL, _ROW][min(len(rules.columns), 2)]
    start = start.format(columns=list(rules.columns), separator=SEPARATOR)
    end = [f"answer = {answer}", *checks, "return answer"] if checks else [f"return {answer}"]
    body = "\n".join([start, _NOT_EMPTY, *end])
    blocks = [
        _SOLVE.format(body=textwrap.indent(body, " " * 8)),
        *writer.functions,
        *writer.excerpts.definitions,
        _SCRIPT,
    ]
    code = "\n\n\n".join(blocks)
    imports = {"import sys", "import unicodedata", *writer.excerpts.imports, *["import re"] * ("re." in code)}
    lines = sorted(imports, key=lambda line: (line.startswith("from"), line))
    future = ["from __future__ import annotations", ""] * writer.has_copies
    return "\n".join(['"""A rule exported from MIRAGE."""', "", *future, *lines, "", "", code])


class _Writer:
    """All code that it gives for an expression can take a method or a subscript as it is."""

    def __init__(self) -> None:
        self.excerpts = Excerpts({"solve", "SolveError", *_LOCALS})
        self.functions, self.has_copies = list[str](), False
        self._names = dict[Table, str]()

    def table(self, table: Table, name: str = "") -> str:
        """Define a function for it, and give its name."""
        if table not in self._names:
            called = re.sub(r"\W", "_", name or table.name, flags=re.ASCII)
            self._names[table] = self.excerpts.reserve(f"table_{called}")
            lines = [f"def {self._names[table]}(x):", *(f"    {line}" for line in self._body(table, name))]
            self.functions.append("\n".join(lines))
        return self._names[table]

    def _body(self, table: Table, subgrammar: str) -> list[str]:
        lines = _NOT_EMPTY.splitlines() * bool(subgrammar and table.cases)
        if table.entries:
            pairs = (f"{literal(key)}: {literal(render(value))}" for key, value in table.values.items())
            lines += [f"entries = {{{', '.join(pairs)}}}", "if x in entries:", "    return entries[x]"]
        for case in table.cases:
            if case.test is None:
                return [*lines, f"return {self.template(case)}"]
            lines += [f"if {self.code(case.test)}:", f"    return {self.template(case)}"]
        cause = literal(f"the table `{subgrammar or table.name}` has nothing for ")
        return [*lines, f"raise ValueError({cause} + repr(x))"]

    def template(self, case: Case) -> str:
        runs = [list(map(self.code, run)) for run in runs_of(case.template)]
        codes = [run[0] if len(run) == 1 else f'" ".join(filter(None, [{", ".join(run)}]))' for run in runs]
        return " + ".join(codes) or '""'

    def code(self, expression: Expression) -> str:
        if isinstance(expression, Ref):
            check_whole(expression)
            return "x"
        if isinstance(expression, str):
            return literal(expression)
        function = expression.function
        if isinstance(function, Operator):
            return self._operated(function, expression)
        if isinstance(function, Recursion) or len(expression.arguments) > 1:
            raise Inexpressible("a table calls itself, or a sub-grammar looks for phrases")
        name = self._subgrammar(function) if isinstance(function, Subgrammar) else self.table(function)
        return f"{name}({self.code(expression.arguments[0])})"

    def _subgrammar(self, function: Subgrammar) -> str:
        rules = cast(RuleSet, function.rules)
        if rules.guards or rules.quoting:
            raise Inexpressible("a sub-grammar has guards")
        return self.table(program_of(rules), function.name)

    def _operated(self, operator: Operator, call: Call) -> str:
        missing = len(operator.parameters) - len(call.arguments)
        arguments = [*call.arguments, *operator.defaults[len(operator.defaults) - missing :]]
        codes, constants = (
            list(map(self.code, arguments)),
            [a if isinstance(a, str) else None for a in arguments],
        )
        if short := idiom(operator.name, codes, constants, self.excerpts.add):
            return short
        self.has_copies = True
        return f"{self.excerpts.add(operator.function)}({', '.join(codes[: len(call.arguments)])})"
