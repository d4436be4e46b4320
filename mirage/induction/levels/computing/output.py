"""The edit that learns the table `output`, from what the rules make of each command and what it should give."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, cast

import numpy as np

from mirage.induction.levels.computing.output_tables import (
    explains_all,
    output_table,
    single_table,
    table_bits,
)
from mirage.induction.levels.edits.editor import BUDGET, Editor
from mirage.induction.levels.holes import resolve
from mirage.induction.synthesis.columns import columns_of
from mirage.induction.synthesis.decisions import decision_list
from mirage.induction.synthesis.items import Itemised, filtered_listings, listings
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser, explained_by, reworded
from mirage.induction.thresholds import HANDFUL, SURVEYED
from mirage.values.bits import LETTER
from mirage.values.expressions import OUTPUT, Call, Case, Table, calls_in
from mirage.values.rows import cells_of
from mirage.values.slices import Ref
from mirage.values.templates import Template, template_of

_PATIENCE = 3  # templates that explain just one case, before a search gives up; also the most kinds of row
_BY_CHANCE = 3  # different outputs
_PLAIN = 45.0  # bits of a program on a row, beyond which one with branches may be shorter
_SURE = 10  # times the usual worth, for one of a few rows that the user typed
_LISTINGS = 2  # ways to cut lists that are tried

Explained = dict[Template, list[int]]  # the numbers of the cases that each template explains


def rewrite_output(editor: Editor, depth: int) -> None:
    """Finish each value with one template, or with several and tests that choose among them."""
    if editor.grammar.tables or not (cases := _cases(editor)):
        return
    examples = editor.examples
    budget = editor.effort * BUDGET * min(len(cases) / (2 * HANDFUL), 1)
    searching = partial(Synthesiser, depth, editor.stopped, budget, examples.library)
    search = _TableSearch(cases, searching, editor.scorer.prior.miss, examples.is_lines)
    program = search.synthesiser.cheapest(cases) if len(cases) <= HANDFUL else None
    if tables := search.tables(program and program.template):
        best = min(tables, key=table_bits)
        is_sure = examples.is_lines or (program and len(best.cases) == 1 and explains_all(best, cases))
        editor.offer(replace(editor.grammar, tables=(best,)), np.inf if is_sure else 0)


def _cases(editor: Editor) -> list[SlotExample]:
    """What the rules make of some commands, with what they should give. There are none unless most have a value."""
    examples = editor.examples
    commands = [examples.command(row) for row in range(min(len(examples), SURVEYED))]
    values = resolve(editor.grammar, editor.scorer, commands)
    pairs = zip(commands, examples.texts, strict=False)
    cases = [SlotExample((values[command].text,), text) for command, text in pairs if command in values]
    return cases if 2 * len(cases) > len(commands) else []


class _TableSearch:
    """The tables that could explain some cases. `searching` gives a synthesiser with a fresh budget, and `miss` is
    the bits that an unexplained example costs.
    """

    def __init__(
        self, cases: Sequence[SlotExample], searching: Callable[[], Synthesiser], miss: float, is_lines: bool
    ) -> None:
        self.cases, self.searching, self.synthesiser, self.is_lines = cases, searching, searching(), is_lines
        self.columns = [(one.expression,) for one in columns_of([case.arguments[0] for case in cases])]
        self.labels = _labels(cases) if is_lines else []
        self.plain: list[Template] = [*(self.columns or [(Ref(0),)]), *self.labels]
        self.worth = np.array([miss + LETTER * len(case.output) for case in cases])
        if len(cases) <= HANDFUL and (self.columns or _labels(cases)):
            self.worth *= _SURE

    def tables(self, program: Template | None) -> list[Table]:
        """Those that are quickly found and explain all, `program` among them; and any that a longer search adds."""
        found = [single_table(program)] if program is not None else []
        if self.is_lines:
            found += _for_each_item(self.cases, self.searching())
        if self.columns or self.labels:
            found += self._choosing(self._explained(self.plain))
        if not (found := [table for table in found if explains_all(table, self.cases)]):
            templates = self._covering(self._reworded() if len(self.cases) <= HANDFUL else [])
            return self._choosing(_beyond_chance(templates, self.cases))
        if self.columns and (_by_empty_cells(self.cases) or min(map(table_bits, found)) > _PLAIN):
            branches = {one: some for one, some in self._covering([]).items() if len(some) < len(self.cases)}
            chosen = self._choosing(_beyond_chance(branches, self.cases))
            found += [table for table in chosen if explains_all(table, self.cases)]
        return found

    def _reworded(self) -> list[Template]:
        """A template for the cases in the usual words, and its versions in the words of each other case."""
        usual = [*self.searching().cover(_in_usual_words(self.cases), 1)]
        return [*usual, *filter(None, (reworded(one, case) for one in usual for case in self.cases))]

    def _covering(self, given: list[Template]) -> Explained:
        """The plain templates, the given ones, and those that a search finds: for all cases, unless the given ones
        explain them, and for each kind of row.
        """
        templates = [*self.plain, *given]
        if len(set().union(*self._explained(given).values())) < len(self.cases):
            templates += self.synthesiser.cover(self.cases, _PATIENCE)
        for kind in _by_empty_cells(self.cases):
            templates += self.searching().cover(kind, _PATIENCE)
        return self._explained(templates)

    def _explained(self, templates: Sequence[Template]) -> Explained:
        return {one: explained_by(one, self.cases) for one in templates}

    def _choosing(self, templates: Explained) -> list[Table]:
        """The table whose tests choose among some templates, if one is worth its bits."""
        explains = {one: np.isin(np.arange(len(self.cases)), some) for one, some in templates.items()}
        chosen = decision_list([case.arguments[0] for case in self.cases], explains, self.worth)
        return [output_table(chosen)] if chosen else []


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


def _beyond_chance(found: Explained, cases: Sequence[SlotExample]) -> Explained:
    """The templates with their cases. Of many cases some program fits any few, so there the programs that add few
    outputs to what wider ones explain are left out.
    """
    if len(cases) <= 3 * HANDFUL:
        return found
    kept, explained = Explained(), set[int]()
    for template, numbers in sorted(found.items(), key=lambda one: -len(one[1])):
        added = {cases[number].output for number in set(numbers) - explained}
        if len(added) > _BY_CHANCE or not any(calls_in(template)):
            explained.update(numbers)
            kept[template] = numbers
    return kept
