"""A grammar as a Python module with no dependencies: its rules, and a copy of the source that runs them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from mirage.commands import command_of
from mirage.errors import MirageError, SolveError
from mirage.grammar.records import Records
from mirage.grammar.rewrites_schemas import schema_of
from mirage.grammar.rewrites_syntax import format_changes
from mirage.grammar.ruleset import RuleSet
from mirage.interface import Grammar
from mirage.parsing import reduction, skeletons
from mirage.parsing.best_chart import best_derivation
from mirage.parsing.plain_forest import best_with_chance
from mirage.parsing.tagging import Tagger
from mirage.report import standalone
from mirage.report.excerpts import Excerpts, StandIns
from mirage.report.python_rules import LOCALS, RuleWriter
from mirage.report.translation import python
from mirage.report.translation.program import Inexpressible
from mirage.trust.answers import Answer, Answerer
from mirage.trust.guarded import GuardedRules
from mirage.trust.guarding import readings
from mirage.trust.guarding.guard import Guard
from mirage.trust.orders import in_bulk
from mirage.trust.rewrites import RewriteDoubter
from mirage.values import facts
from mirage.values.operators import OPERATORS

# For each part of a grammar, the code that is not run without it.
_NEEDED_BY = {
    "records": (
        Tagger,
        reduction.first_written,
        reduction.parse_of_record,
        Records,
        skeletons.of_record,
        readings.seen_in_record,
    ),
    "chart": (
        best_derivation,
        best_with_chance,
        reduction.parse_of,
        skeletons.of_branch,
        readings.seen_in_chart,
    ),
    "notation": (facts.Construction, facts.constant, facts.slot, reduction.constructed),
    "rewrites": (RewriteDoubter, schema_of, format_changes, reduction.parse_of_rewrites),
    "guards": (Guard, readings.seen_in_levels),
}
_MODULE = '''\
"""A grammar exported from MIRAGE, with the code that runs it. It needs only Python's standard library.

Import it and call `solve(command)`, which returns the output or raises `SolveError`; or `answer(command)`, which
also gives the confidence and the doubts. Or run it as a script, with commands as arguments or one a line on
standard input.
"""

from __future__ import annotations

{imports}

__all__ = ["Answer", "SolveError", "answer", "solve"]


def solve(command) -> str:
    """The output for a command: text, a list of tokens, or a row of cells if the grammar names its columns."""
    return _GRAMMAR.guarded_output(command_of(command, _GRAMMAR.columns))


def answer(command) -> Answer:
    """The `output` for a command, or None, with its `confidence`, its `doubts` and the `spans` of its values."""
    return answer_to(_ANSWERER, command)


# The rules.


{rules}


# The code that runs them.


{definitions}


OPERATORS.update({operators})
_GRAMMAR = _grammar()
_ANSWERER = Answerer(_GRAMMAR)

if __name__ == "__main__":
    raise SystemExit(run_script(solve))
'''
# What that text names. These are copied first, and so keep their names.
_NAMED = (SolveError, Answer, command_of, GuardedRules, Answerer, standalone.answer_to, standalone.run_script)


def to_python(grammar: Grammar, *, confidence: bool = False) -> str:
    """The source of a module whose `solve` and `answer` give what the grammar's do.

    A program on a line or on columns gives a short module with only `solve`, unless `confidence` is asked for.
    """
    if not confidence:
        with suppress(Inexpressible):
            return python.translated(grammar)
    stand_ins: StandIns = [
        (MirageError, "ValueError"),
        (OPERATORS, "{}"),
        (dataclass, standalone.plain_dataclass),
    ]
    excerpts = Excerpts({"solve", "answer", "_grammar", "_GRAMMAR", "_ANSWERER", *LOCALS}, stand_ins)
    excerpts.stand_ins |= dict.fromkeys(map(id, _unused(grammar)), excerpts.add(standalone.LeftOut))
    for named in _NAMED:
        excerpts.add(named)
    writer = RuleWriter(excerpts)
    rules = writer.functions("_grammar", grammar)
    del excerpts.stand_ins[id(OPERATORS)]  # an operator that looked up another would not find it
    operators = writer.operator_table()
    return _MODULE.format(
        imports=_import_lines(excerpts.imports),
        rules="\n\n\n".join(rules),
        definitions="\n\n\n".join(excerpts.definitions),
        operators=operators,
    )


def _unused(grammar: RuleSet) -> Iterator[object]:
    """The classes and functions that neither a grammar nor its sub-grammars will call."""
    yield in_bulk
    every = (grammar, *grammar.all_grammars.values())
    for part, needed in _NEEDED_BY.items():
        if not any(
            one.weights and not one.records if part == "chart" else getattr(one, part) for one in every
        ):
            yield from needed


def _import_lines(imports: Iterable[str]) -> str:
    """The import statements, sorted, with one line for all that comes from a module."""
    names: dict[str, set[str]] = {}
    for line in sorted(imports, key=lambda line: (line.startswith("from"), line)):
        start, _, listed = line.partition(" import ")
        names.setdefault(start, set()).update(filter(None, [listed]))
    return "\n".join(
        start + f" import {', '.join(sorted(some))}" * bool(some) for start, some in names.items()
    )
