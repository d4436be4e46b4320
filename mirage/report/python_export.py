"""A grammar as a Python module with no dependencies: its rules, and a copy of the source that runs them."""

import textwrap
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from mirage.errors import GrammarError, SolveError
from mirage.grammar.record_cues import value_targets
from mirage.grammar.rewrites import operated
from mirage.interface import Grammar
from mirage.parsing.reduction import solved
from mirage.report import standalone, standalone_records, standalone_templates
from mirage.report.excerpts import Excerpts, StandIns
from mirage.report.python_rules import RuleWriter
from mirage.report.python_templates import LOCALS
from mirage.report.translation import python
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.python_rows import APART, joining
from mirage.values.templates import evaluate

_STAND_INS: StandIns = [
    (SolveError, standalone.SolveError),
    (GrammarError, standalone.SolveError),
    (dataclass, standalone.plain_dataclass),
    (evaluate, standalone_records.evaluate),
    (value_targets, standalone_records.value_targets),
    (operated, standalone_templates.operated),
    (solved, standalone.solved),
]
_MODULE = '''\
"""A grammar exported from MIRAGE, with the code that runs it. It needs only Python's standard library.

Import it and call `solve(command)`, which returns the output or raises `SolveError`. Or run it as a script,
with commands as arguments or one a line on standard input.
"""

from __future__ import annotations

{imports}

__all__ = ["SolveError", "solve"]


def solve(command: str | list[str]) -> str:
    """The output for a command, given as text or as a list of tokens."""
{body}


# The rules.


{rules}


# The code that runs them.


{definitions}


_GRAMMAR = {grammar}()

if __name__ == "__main__":
    raise SystemExit({script}(solve))
'''


def to_python(grammar: Grammar) -> str:
    """The source of a module whose `solve(command)` gives what `grammar.solve` gives. That of a program is short."""
    with suppress(Inexpressible):
        return python.translated(grammar)
    excerpts = Excerpts({"solve", "_GRAMMAR", *LOCALS}, _STAND_INS)
    excerpts.add(standalone.Rules)  # first, so that `SolveError` and `GLUE` keep their names
    writer = RuleWriter(excerpts)
    name, script = writer.add(grammar), excerpts.add(standalone.run_script)
    checked = ["answer = _GRAMMAR.solve(command)", APART, "return answer"]
    body = [
        *joining(grammar.columns),
        *(checked if len(grammar.columns) > 1 else ["return _GRAMMAR.solve(command)"]),
    ]
    return _MODULE.format(
        body=textwrap.indent("\n".join(body), " " * 4),
        imports=_import_lines([*excerpts.imports, *["import re"] * bool(grammar.columns)]),
        rules="\n\n\n".join(writer.functions),
        definitions="\n\n\n".join(excerpts.definitions),
        grammar=name,
        script=script,
    )


def _import_lines(imports: Iterable[str]) -> str:
    """Sorted, with one line for all that comes from a module."""
    names: dict[str, set[str]] = {}
    for line in sorted(imports, key=lambda line: (line.startswith("from"), line)):
        start, _, listed = line.partition(" import ")
        names.setdefault(start, set()).update(filter(None, [listed]))
    return "\n".join(
        start + f" import {', '.join(sorted(some))}" * bool(some) for start, some in names.items()
    )
