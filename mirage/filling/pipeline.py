"""From a table's columns to their answers: the steps that the command and `mirage.fill` share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from mirage.collector import collector_paused
from mirage.corpus import check_corpus
from mirage.errors import CorpusError
from mirage.filling.answers import Misfit, RowAnswer, answer_rows
from mirage.filling.columns import Columns
from mirage.filling.corrections import compare_guesses
from mirage.filling.form import ColumnForm
from mirage.filling.grid import Grid, with_bars
from mirage.filling.rules import ColumnRules
from mirage.grammar.spelling import counted
from mirage.induction import induce
from mirage.interface import Grammar

_IF_TYPED = "if you typed it, clear the row's cell under 'mirage wrote'"

Meter = Callable[[], AbstractContextManager[Callable[..., object] | None]]  # opens a callback for progress


class FilledColumn(NamedTuple):
    """A column with an entry for each of its open rows. It has no `rules` if it needed none."""

    form: ColumnForm
    entries: Mapping[int, RowAnswer]
    rules: ColumnRules | None


@dataclass(frozen=True)
class Filler:
    """Fills columns. `options` are those of `mirage.induce`, and with `needs_rules` a full column is learned too.

    `warn` is given the warnings of one kind at a time. `searching` gives a callback for the progress of a search,
    and `answering` one for how many inputs are answered, and of how many.
    """

    warn: Callable[[Sequence[str]], object]
    options: Mapping[str, Any] = field(default_factory=dict)
    min_confidence: float = 0.0
    misfit: Misfit | None = None
    needs_rules: bool = False
    searching: Meter = nullcontext
    answering: Meter = nullcontext

    def fill(self, grid: Grid, columns: Columns, grammars: Sequence[Grammar] = ()) -> list[FilledColumn]:
        """Each output column, by its grammar if there are `grammars`, and otherwise by what its given rows teach."""
        options = {name: value for name, value in self.options.items() if name in ("use", "library")}
        forms = [
            ColumnForm.of(grid, columns, output, grammar or options)
            for output, grammar in zip_longest(columns.outputs, grammars)
        ]
        return [self._filled(form, grammar) for form, grammar in zip_longest(forms, grammars)]

    def taught(self, form: ColumnForm) -> FilledColumn:
        """The column, learned and answered again after the user has answered some of its rows."""
        return self._answered(form, self._learned(form))

    def _filled(self, form: ColumnForm, grammar: Grammar | None) -> FilledColumn:
        self.warn(() if grammar else form.examples.warnings)
        self.warn(_respelled(form))
        is_needed = form.questions or self.needs_rules
        if not is_needed and not (form.guesses.uncopied and (grammar or form.examples)):
            return self._answered(form, None)
        rules = ColumnRules(grammar) if grammar else self._learned(form)
        corrected, unclear = compare_guesses(form, rules)
        if corrected:
            form = form.corrected(set(corrected))
            self.warn([f"found {counted(len(corrected), 'correction')} among the earlier answers"])
            rules = self._learned(form) if is_needed and not grammar else rules
        warning = form.columns.table.warning
        self.warn(
            [warning(f"took {form.rows[i].output!r} for an earlier answer; {_IF_TYPED}", i) for i in unclear]
        )
        if form.questions and (general_doubt := rules.grammar.answerer.general_doubt):
            self.warn([f"no answer is sure: {general_doubt}"])
        return self._answered(form, rules)

    def _answered(self, form: ColumnForm, rules: ColumnRules | None) -> FilledColumn:
        with self.answering() as progress, collector_paused():
            return FilledColumn(
                form, answer_rows(form, rules, self.min_confidence, self.misfit, progress), rules
            )

    def _learned(self, form: ColumnForm) -> ColumnRules:
        examples = form.examples
        if not examples:
            cause = f"there are no examples in {form.columns.shown(form.output)} to learn from"
            cause += ", only earlier answers" * bool(form.guesses.rows)
            raise CorpusError(f"{cause}; fill in a few of its rows, or pass -g GRAMMAR", examples.source)
        faults = check_corpus(examples, ignore_case=self.options.get("ignore_case", False))
        self.warn(list(map(with_bars, faults)))
        with self.searching() as progress:
            result = induce(examples, **{"progress": progress, **self.options})
        if result.stop_reason == "interrupted":  # half-learned answers would stand in a later run
            raise KeyboardInterrupt
        self.warn(["the time limit cut the search short"] * (result.stop_reason == "time_limit"))
        self.warn(
            [
                f"{examples.source}, line {line}: kept {given!r}, but the rules give "
                + ("no answer" if expected is None else with_bars(repr(expected)))
                for line, _, given, expected in result.unexplained
            ]
        )
        return ColumnRules.of(result, examples).for_rows(form.questions.values()).named(form.input_names)


def _respelled(form: ColumnForm) -> list[str]:
    """A warning of the first answer that is written otherwise than its copy: the user may have done that."""
    table = form.columns.table
    rows = [row for row in form.guesses.respelled if (row, form.output) not in table.values]
    if not rows:
        return []
    more = f", like {len(rows) - 1:,} more" * (len(rows) > 1)
    cause = f"took {form.rows[min(rows)].output!r} for an earlier answer in another format{more}"
    return [table.warning(f"{cause}; {_IF_TYPED}", min(rows))]
