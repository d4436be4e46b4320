"""The edit that learns the table `output`, from what the rules make of each command and what it should give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.bits import LETTER
from mirage.induction.levels.edits.editor import BUDGET, Editor
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.holes import resolve
from mirage.induction.synthesis.decisions import decision_list
from mirage.induction.synthesis.pieces import Example
from mirage.induction.synthesis.programs import Synthesiser, explained_by
from mirage.values.dates import MOMENTS
from mirage.values.expressions import OUTPUT, Call, Case, Table, calls_in, refs_in
from mirage.values.slices import Ref
from mirage.values.templates import Template

FEW = 10  # examples, of which every one is taken to be right
_CASES = 300
_PATIENCE = 3
_BY_CHANCE = 3  # different outputs
_RIVALS = 8


def rewrite_output(editor: Editor, depth: int) -> None:
    """Finish each value with one template, or with several and tests that choose among them."""
    examples, grammar = editor.examples, replace(editor.grammar, tables=())
    rows = range(min(len(examples), _CASES))
    values = resolve(grammar, editor.scorer, map(examples.command, rows))
    solved = [row for row in rows if examples.command(row) in values]
    cases = [Example((values[examples.command(row)].text,), examples.texts[row]) for row in solved]
    if editor.grammar.tables or 2 * len(cases) <= len(rows):
        return
    synthesiser = Synthesiser(
        depth, editor.stopped, editor.effort * BUDGET * min(len(cases) / (2 * FEW), 1), examples.library
    )
    program = synthesiser.cheapest(cases) if len(cases) <= FEW else None
    if program and len(explained_by(program.template, cases)) == len(cases):
        editor.offer(replace(grammar, tables=(_table([Case(cast(Any, program.template))]),)), np.inf)
        return
    found = {(Ref(0),): explained_by((Ref(0),), cases)} | synthesiser.cover(cases, _PATIENCE)
    found = dict(_beyond_chance(found, cases)) if len(cases) > 3 * FEW else found
    explains = {template: np.isin(np.arange(len(cases)), numbers) for template, numbers in found.items()}
    worth = np.array([editor.scorer.prior.miss + LETTER * len(case.output) for case in cases])
    if chosen := decision_list([case.arguments[0] for case in cases], explains, worth):
        editor.offer(replace(grammar, tables=(_table(chosen),)), np.inf if examples.is_lines else 0)


def _beyond_chance(
    found: dict[Template, list[int]], cases: Sequence[Example]
) -> Iterator[tuple[Template, list[int]]]:
    """Less the programs that add few outputs to what the wider ones explain: some program fits any few."""
    explained = set[int]()
    for template, numbers in sorted(found.items(), key=lambda one: -len(one[1])):
        if len({cases[n].output for n in set(numbers) - explained}) > _BY_CHANCE or not any(
            calls_in(template)
        ):
            explained.update(numbers)
            yield template, numbers


def rivals_of(grammar: RuleSet, examples: Examples) -> list[RuleSet]:
    """For one template on the whole line, others that fit its few examples: nearly as short, or in another language."""
    if not (examples.is_lines and grammar.output and len(grammar.output.cases) == 1) or len(examples) > FEW:
        return []
    cases = [Example(examples.command(row), text) for row, text in enumerate(examples.texts)]
    cases = [case for case in cases if case.arguments]
    program = Synthesiser(2, bool, library=examples.library).cheapest(cases)
    if not program or _table([Case(cast(Any, program.template))]) != grammar.output:
        return []
    tables = (
        _table([Case(cast(Any, template))]) for template in [*dict.fromkeys(program.rivals())][:_RIVALS]
    )
    found = [replace(grammar, tables=(table,)) for table in tables if table != grammar.output]
    for other in examples.library.translations(grammar):
        found += [other] * (
            len(explained_by((Call(cast(Table, other.output), (Ref(0),)),), cases)) == len(cases)
        )
    return found


def _table(cases: Sequence[Case]) -> Table:
    return Table(OUTPUT, (), (_reading_once(cases[0]),) if len(cases) == 1 else tuple(cases))


def _reading_once(case: Case) -> Case:
    """Where a template reads one date several times and nothing else, a table `written` that is given the date."""
    dates = Counter(one for one in calls_in(case.template) if one.function.name in MOMENTS)
    for moment in sorted((one for one in dates if dates[one] > 1), key=lambda one: -len(one.postfix)):
        if len([*refs_in(case.template)]) == dates[moment] * len([*refs_in([moment])]):
            written = Table("written", (), (Case(tuple(_on(moment, part) for part in case.template)),))
            return case._replace(template=(Call(written, (moment,)),))
    return case


def _on(moment: Call, part: Any) -> Any:
    """A part of a template, with its slot in place of a moment."""
    if part == moment or not isinstance(part, Call):
        return Ref(0) if part == moment else part
    return Call(part.function, tuple(_on(moment, argument) for argument in part.arguments))
