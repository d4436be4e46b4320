"""The other programs on a whole line that fit a few examples, and so show which answers are in doubt."""

from dataclasses import replace
from typing import cast

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.computing.output_tables import (
    explains_all,
    single_table,
)
from mirage.induction.levels.examples import Examples
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser
from mirage.induction.thresholds import HANDFUL
from mirage.values.expressions import Table

_RIVALS = 8  # other templates that are kept


def rival_programs(grammar: RuleSet, examples: Examples) -> list[RuleSet]:
    """The other grammars that fit a few examples, where the grammar is one template on the whole line: nearly as
    short, or in another language.
    """
    if (
        not (examples.is_lines and grammar.output and len(grammar.output.cases) == 1)
        or len(examples) > HANDFUL
    ):
        return []
    cases = [SlotExample(examples.command(row), text) for row, text in enumerate(examples.texts)]
    cases = [case for case in cases if case.arguments]
    program = Synthesiser(2, bool, library=examples.library).cheapest(cases)
    if not program or single_table(program.template) != grammar.output:
        return []
    tables = (single_table(template) for template in [*dict.fromkeys(program.rivals())][:_RIVALS])
    found = [replace(grammar, tables=(table,)) for table in tables if table != grammar.output]
    for other in examples.library.translations(grammar):
        found += [other] * explains_all(cast(Table, other.output), cases)
    return found
