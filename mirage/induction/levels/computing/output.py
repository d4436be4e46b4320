"""The edit that learns the table `output`, from what the rules make of each command and what it should give."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, cast

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.edits.editor import BUDGET, Editor
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.holes import resolve
from mirage.induction.synthesis.columns import columns_of
from mirage.induction.synthesis.decisions import decision_list
from mirage.induction.synthesis.items import Itemised, filtered_listings, listings
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser, explained_by, reworded
from mirage.induction.thresholds import HANDFUL, SURVEYED
from mirage.parsing.ragged import Floats
from mirage.values.bits import LETTER, case_bits
from mirage.values.dates import MOMENTS
from mirage.values.expressions import OUTPUT, Call, Case, Table, calls_in, refs_in
from mirage.values.rows import cells_of
from mirage.values.slices import Ref
from mirage.values.templates import Template, template_of

_PATIENCE = 3  # templates that explain just one case, before a search gives up; also the most kinds of row
_BY_CHANCE = 3  # different outputs
_RIVALS = 8  # other templates that are kept
_PLAIN = 45.0  # bits of a program on a row, beyond which one with branches may be shorter
_SURE = 10  # times the usual worth, for one of a few rows that the user typed
_LISTINGS, _EACH = 2, 12.0  # ways to cut lists that are tried; and the bits for going through one


def rewrite_output(editor: Editor, depth: int) -> None:
    """Finish each value with one template, or with several and tests that choose among them."""
    examples, grammar = editor.examples, replace(editor.grammar, tables=())
    rows = range(min(len(examples), SURVEYED))
    values = resolve(grammar, editor.scorer, map(examples.command, rows))
    solved = [row for row in rows if examples.command(row) in values]
    cases = [SlotExample((values[examples.command(row)].text,), examples.texts[row]) for row in solved]
    if editor.grammar.tables or 2 * len(cases) <= len(rows):
        return
    budget = editor.effort * BUDGET * min(len(cases) / (2 * HANDFUL), 1)
    searching = partial(Synthesiser, depth, editor.stopped, budget, examples.library)
    synthesiser = searching()
    columns = [one.expression for one in columns_of([case.arguments[0] for case in cases])]
    program = synthesiser.cheapest(cases) if len(cases) <= HANDFUL else None
    found = [_table([Case(cast(Any, program.template))])] if program else []
    found += _for_each_item(cases, searching()) if examples.is_lines else ()
    worth = np.array([editor.scorer.prior.miss + LETTER * len(case.output) for case in cases])
    worth *= _SURE if (columns or _labels(cases)) and len(cases) <= HANDFUL else 1
    labels = _labels(cases) if examples.is_lines else []
    plain: list[Template] = [*((one,) for one in columns or [Ref(0)]), *labels]
    if columns or labels:
        found += _choosing({one: explained_by(one, cases) for one in plain}, cases, worth)
    found = [table for table in found if _explains(table, cases)]
    kinds = _by_empty_cells(cases)
    if not found or (columns and (kinds or min(map(_bits, found)) > _PLAIN)):
        usual = [*searching().cover(_in_usual_words(cases), 1)] if not found and len(cases) <= HANDFUL else []
        covered = [*plain, *usual, *filter(None, (reworded(one, case) for one in usual for case in cases))]
        if len({n for one in covered[len(plain) :] for n in explained_by(one, cases)}) < len(cases):
            covered += synthesiser.cover(cases, _PATIENCE)
        covered += (template for kind in kinds for template in searching().cover(kind, _PATIENCE))
        templates = {one: explained_by(one, cases) for one in covered}
        if found:  # only branches can improve on it
            templates = {one: numbers for one, numbers in templates.items() if len(numbers) < len(cases)}
        templates = dict(_beyond_chance(templates, cases)) if len(cases) > 3 * HANDFUL else templates
        found += [one for one in _choosing(templates, cases, worth) if not found or _explains(one, cases)]
    if found:
        best = min(found, key=_bits)
        is_sure = examples.is_lines or (program and len(best.cases) == 1 and _explains(best, cases))
        editor.offer(replace(grammar, tables=(best,)), np.inf if is_sure else 0)


def _by_empty_cells(cases: Sequence[SlotExample]) -> list[Sequence[SlotExample]]:
    """The first few groups of rows that have the same cells empty; none if all rows are alike in that."""
    kinds = defaultdict[tuple[bool, ...], list[SlotExample]](list)
    for case in cases:
        kinds[tuple(map(bool, cells_of(case.arguments[0])))].append(case)
    return list(islice(kinds.values(), _PATIENCE * (len(kinds) > 1)))


def _in_usual_words(cases: Sequence[SlotExample]) -> list[SlotExample]:
    """The cases whose outputs have the same words around their numerals, if most do and some do not."""
    wordings = [re.sub(r"\d+", "0", case.output) for case in cases]
    usual, count = Counter(wordings).most_common(1)[0]
    is_split = len(cases) / 2 < count < len(cases) and "0" in usual and any(map(str.isalpha, usual))
    return [case for case, words in zip(cases, wordings, strict=True) if is_split and words == usual]


def _choosing(
    templates: dict[Template, list[int]], cases: Sequence[SlotExample], worth: Floats
) -> list[Table]:
    """The table whose tests choose among some templates, given the cases that each explains; if one is worth it."""
    explains = {one: np.isin(np.arange(len(cases)), numbers) for one, numbers in templates.items()}
    chosen = decision_list([case.arguments[0] for case in cases], explains, worth)
    return [_table(chosen)] if chosen else []


def _bits(table: Table) -> float:
    """A table's size in bits. A recursive one pays a flat price for going through a list, however long that is to
    write.
    """
    return _EACH + case_bits(table.cases[-1]) if table.is_recursive else sum(map(case_bits, table.cases))


def _for_each_item(cases: Sequence[SlotExample], synthesiser: Synthesiser) -> Iterator[Table]:
    """A table that takes a list apart and applies one template to each item, or to those that a filter keeps."""

    def tables(name: str, listing: Itemised) -> Iterator[Table]:
        for template, numbers in synthesiser.cover(listing.items[:SURVEYED], 1).items():
            if len(numbers) == len(listing.items[:SURVEYED]) and template != (Ref(0),):
                yield Table(name, (), (listing.case(name), Case(cast(Any, template))))

    for listing in (found := listings(cases)[:_LISTINGS]):
        yield from tables(OUTPUT, listing)
    for kept, listing in () if found else islice(filtered_listings(cases), _LISTINGS):
        for each in tables("each", listing):
            yield Table(OUTPUT, (), (Case((Call(each, (kept.expression,)),)),))


def _labels(cases: Sequence[SlotExample]) -> list[Template]:
    """The outputs as constants, where they are so few that a test may choose among them."""
    labels = dict.fromkeys(case.output for case in cases)
    return [template_of([label]) for label in labels] if 1 < len(labels) <= max(2, len(cases) / 3) else []


def _explains(table: Table, cases: Sequence[SlotExample]) -> bool:
    return len(explained_by((Call(table, (Ref(0),)),), cases)) == len(cases)


def _beyond_chance(
    found: dict[Template, list[int]], cases: Sequence[SlotExample]
) -> Iterator[tuple[Template, list[int]]]:
    """The templates with their cases, less the programs that add few outputs to what wider ones explain, since some
    program fits any few.
    """
    explained = set[int]()
    for template, numbers in sorted(found.items(), key=lambda one: -len(one[1])):
        if len({cases[n].output for n in set(numbers) - explained}) > _BY_CHANCE or not any(
            calls_in(template)
        ):
            explained.update(numbers)
            yield template, numbers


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
    if not program or _table([Case(cast(Any, program.template))]) != grammar.output:
        return []
    tables = (
        _table([Case(cast(Any, template))]) for template in [*dict.fromkeys(program.rivals())][:_RIVALS]
    )
    found = [replace(grammar, tables=(table,)) for table in tables if table != grammar.output]
    for other in examples.library.translations(grammar):
        found += [other] * _explains(cast(Table, other.output), cases)
    return found


def _table(cases: Sequence[Case]) -> Table:
    return Table(OUTPUT, (), (_reading_once(cases[0]),) if len(cases) == 1 else tuple(cases))


def _reading_once(case: Case) -> Case:
    """The case with its template moved into a table `written` that is given the date, if it reads one date several
    times and nothing else.
    """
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
