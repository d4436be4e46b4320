"""A program as a short Python module: a function for each table, and only the operators that have no idiom."""

import re
import textwrap
from itertools import pairwise
from typing import cast

from mirage.grammar.guards import Guards
from mirage.grammar.ruleset import RuleSet
from mirage.report.excerpts import Excerpts
from mirage.report.translation.program import Inexpressible, check_whole, program_of, runs_of
from mirage.report.translation.python_dates import date_code
from mirage.report.translation.python_helpers import copied
from mirage.report.translation.python_idioms import (
    PATTERN_NAMES,
    PATTERN_OF,
    idiom,
    literal,
    pattern_constants,
    pattern_function,
)
from mirage.report.translation.python_numbers import CONTEXT, DecimalWriter, arguments_of
from mirage.report.translation.python_rows import APART, joining
from mirage.values.expressions import Call, Case, Expression, Recursion, Subgrammar, Table, calls_in, refs_in
from mirage.values.operators import Operator
from mirage.values.quoting import BARE, Quoting
from mirage.values.slices import Ref
from mirage.values.strings import SEPARATOR
from mirage.values.text import GLUE, render

_LOCALS = {"x", "word", "answer", "command", "error", "errors", "found", "line", "entries", "cells", "c"}
_MODULES = ("datetime", "decimal", "re", "sys", "unicodedata")  # that the written code may name
_LONGEST = 10_000  # characters of one expression; some idioms repeat an argument, and so double at each step
_EXAMPLES = re.compile(r'\n +r?"""(?:(?!""").)*?>>>.*?"""', re.DOTALL)  # a docstring that has some
# annotations that may name what is not copied
_OTHER_TYPES = re.compile(r"(?:\w: |-> )(?!(?:str|int|decimal|datetime(?=\.))\b)[A-Za-z_]")
_SOLVE = """\
SolveError = ValueError  # which `solve` raises where there is no answer


def solve(command):
    try:
{body}
    except (ArithmeticError, LookupError, TypeError) as error:
        raise SolveError(error) from None"""
_LINE = '(x,) = [unicodedata.normalize("NFC", command)] if isinstance(command, str) else command'
_NOT_EMPTY = 'if not x:\n    raise ValueError("the text is empty")'
_SCRIPT = """\
if __name__ == "__main__":
    errors = []
    for line in sys.argv[1:] or (line.rstrip("\\r\\n") for line in sys.stdin):
        try:
            print(solve(line.removeprefix("\\ufeff")), flush=True)
        except SolveError as error:
            print(flush=True)
            errors.append(f"{line!r}: {error}")
    sys.exit("\\n".join(errors) or 0)
"""
_FORMS = """\
if re.sub(r"[^\\W\\d_]+", "a", re.sub(r"\\d", "9", answer)) not in {forms}:
    raise ValueError(f"the output would be {{answer!r}}, and no example has that form")"""
_ONCE = """\
if any(c.isalnum() and answer.casefold().count(c) > x.casefold().count(c) for c in x.casefold()):
    raise ValueError(f"the output would be {answer!r}, which uses a part of the command twice")"""


def translated(rules: RuleSet) -> str:
    """The source of the module, or `Inexpressible` if the grammar needs the general one."""
    table, guards = program_of(rules), rules.guards or Guards()
    if guards != Guards(forms=guards.forms, once=guards.once):
        raise Inexpressible("of its guards, only `forms` and `once` are short")
    writer = _PythonWriter()
    if not table.entries and len(table.cases) == 1 and table.cases[0].test is None:
        answer = writer.template(
            table.cases[0], _refused(rules.quoting, table.cases[0]) if rules.quoting else ""
        )
    elif rules.quoting:
        raise Inexpressible("`copies` is short only for a rule of one line")
    else:
        answer = f"{writer.table(table)}(x)"
    forms = "{" + ", ".join(map(literal, sorted({"", *guards.forms}))) + "}"
    checks = [_FORMS.format(forms=forms)] * bool(guards.forms) + [_ONCE] * guards.once
    checks += [APART] * (len(rules.columns) > 1 and _may_join_cells(rules))
    end = [f"answer = {answer}", *checks, "return answer"] if checks else [f"return {answer}"]
    if writer.numbers.needs_context:
        end = [CONTEXT, textwrap.indent("\n".join(end), " " * 4)]
    body = textwrap.indent("\n".join([*joining(rules.columns), _LINE, _NOT_EMPTY, *end]), " " * 8)
    functions = [_SOLVE.format(body=body), *writer.functions]
    functions += [pattern_function()] * any(f"{PATTERN_OF}(" in one for one in functions)
    copies = [_EXAMPLES.sub("", definition) for definition in writer.excerpts.definitions]
    code = "\n\n\n".join([*functions, *copies, _SCRIPT])
    imports = writer.excerpts.imports - {f"import {m}" for m in _MODULES if not re.search(rf"\b{m}\.", code)}
    lines = sorted(imports, key=lambda line: (line.startswith("from"), line))
    future = ["from __future__ import annotations"] * any(map(_OTHER_TYPES.search, copies))
    return "\n".join(["# A rule exported from MIRAGE.", *future, *lines, "", pattern_constants(code) + code])


def _may_join_cells(rules: RuleSet) -> bool:
    """Whether the separator could reach an answer: if the row is used but for its cells, or some text has it."""
    cases = [case for table in rules.all_tables for case in table.cases]
    rows = list(refs_in([part for case in cases for part in (case.test, *case.template)]))
    cells = [call for table in rules.all_tables for call in table.calls if call.function.name == "cell"]
    return len(rows) > sum(call.arguments[0] == Ref(0) for call in cells) or SEPARATOR in repr(
        rules.all_tables
    )


def _refused(quoting: Quoting, case: Case) -> str:
    """The pattern of what no copied part may have, where the rule opens no quote and each such part stands alone."""
    parts = [part for part in case.template if part is not GLUE]
    literals = "".join(part for part in parts if isinstance(part, str))
    functions = [call.function for call in calls_in(parts)]
    is_plain = all(isinstance(function, Operator) and function.name != "escaped" for function in functions)
    is_apart = all(isinstance(left, str) or isinstance(right, str) for left, right in pairwise(parts))
    is_copied = all(isinstance(part, str) or any(refs_in([part])) for part in parts)
    marks = quoting.refused.get(BARE, "")
    if quoting.allowed or re.search("[\"']", literals) or not (marks and is_plain and is_apart and is_copied):
        raise Inexpressible("`copies` depends here on the place of each copy")
    return "|".join(r"(?<!\S)-[^\W\d]|--" if mark == "-" else re.escape(mark) for mark in marks)


class _PythonWriter:
    """Writes tables and expressions. The code of an expression can take a method or a subscript as it is."""

    def __init__(self) -> None:
        self.excerpts = Excerpts({"solve", "SolveError", *PATTERN_NAMES, *_LOCALS, *_MODULES})
        self.excerpts.imports |= {f"import {module}" for module in _MODULES}
        self.numbers, self._calls = DecimalWriter(self.code, self.excerpts.add), dict[Call, str]()
        self.functions = list[str]()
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
            lines += [f"if x in (entries := {{{', '.join(pairs)}}}):", "    return entries[x]"]
        for case in table.cases:
            if case.test is None:
                return [*lines, f"return {self.template(case)}"]
            lines += [f"if {self.code(case.test)}:", f"    return {self.template(case)}"]
        cause = literal(f"the table `{subgrammar or table.name}` has nothing for ")
        return [*lines, f"raise ValueError({cause} + repr(x))"]

    def template(self, case: Case, refused: str = "") -> str:
        def checked(part: Expression) -> str:
            if isinstance(part, str) or not refused:
                return self.code(part)
            return f"{self.excerpts.add(copied)}({self.code(part)}, {literal(refused)})"

        runs = [list(map(checked, run)) for run in runs_of(case.template)]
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
            return self._calls.get(expression) or self._operated(function, expression)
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
        code = (
            self.numbers.code(call)
            or date_code(call, self.numbers)
            or idiom(*arguments_of(call), self.numbers)
        )
        code = code or f"{self.excerpts.add(operator.function)}({', '.join(map(self.code, call.arguments))})"
        if len(code) > _LONGEST:
            raise Inexpressible("an expression is too long")
        return self._calls.setdefault(call, code)
