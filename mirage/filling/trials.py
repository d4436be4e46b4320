"""Choosing input columns by learning a rule from each plausible set of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

from mirage.filling.rules import chance_doubt, rule_bits
from mirage.grammar.writing import count_table_lines
from mirage.induction import Result, induce
from mirage.interface import Grammar
from mirage.values.bits import LETTER
from mirage.values.rows import joined
from mirage.values.strings import SEPARATOR

ColumnSet = frozenset[int]

_TRIED = 10  # examples that a trial learns from; the others check its rule
_TRIALS = 12  # sets of columns; a trial that fails takes about a second
_WIDEST = 8  # columns in one trial
_STRAY = 0.1  # the share of the examples that a rule may miss, as they may be mistyped
_CONVINCING = 3  # different outputs, since some formula fits any two; two do if a row more is given
_COLUMN_BITS = 8.0  # the price of one more input column, and of one more key of a lookup


class ColumnFit(NamedTuple):
    """How well some columns explain the outputs. The least in this order is the best."""

    is_doubted: bool
    bits: float
    lines: int


class ColumnTrials:
    """Rules for the given `outputs` from sets of columns. `cells` has each column's texts in the same rows.

    `options` are those of `induce`.
    """

    def __init__(
        self, outputs: Sequence[str], cells: Mapping[int, Sequence[str]], options: Mapping[str, Any]
    ) -> None:
        self._outputs, self._cells, self._options = outputs, cells, options
        self._results: dict[ColumnSet, Result | None] = {}

    def best(self, found: Iterable[int], others: Sequence[int]) -> ColumnSet:
        """The columns of the shortest rule: those `found` by their text, less the needless, and any of the `others`.

        It is `found` if no rule fits but by chance branches, or if two sets fit equally well.
        """
        base, kinds = frozenset(found), len(set(self._outputs))
        is_convincing = kinds >= _CONVINCING or (kinds > 1 and len(self._outputs) > _CONVINCING)
        if not (base or is_convincing) or (len(base) == 1 and not others):
            return base
        fits: dict[ColumnSet, ColumnFit] = {}
        for added in islice(dict.fromkeys(chain([frozenset[int]()], self._plausible(others))), _TRIALS):
            if (tried := base | added) and (fit := self._fit(columns := self._needed(tried))):
                fits[columns] = fit
                if fit.lines == 1 and not fit.is_doubted:
                    break
        if not base:
            keys = {frozenset([c]): fit for c in others if (fit := self._lookup_fit(c))}
            fits = keys | fits
        fits = {columns: fit for columns, fit in fits.items() if fit.lines == 1 or not fit.is_doubted}
        if not fits:
            return base
        if (least := min(fits.values())).is_doubted:  # a rule that may fit by chance rules no column out
            return base if any(columns <= base for columns in fits) else base.union(*fits)
        tied = [columns for columns, fit in fits.items() if fit == least]
        return base if tied[1:] else tied[0]

    def _plausible(self, columns: Sequence[int]) -> Iterator[ColumnSet]:
        """The sets to try: the columns with digits in every cell; all; then up to three, those with digits first."""
        numeric = [c for c in columns if all(any(map(str.isdigit, cell)) for cell in self._cells[c] if cell)]
        yield from (frozenset(some) for some in (numeric, columns) if len(some) <= _WIDEST)
        for among in (numeric, columns):
            yield from (frozenset(some) for size in (1, 2, 3) for some in combinations(among, size))

    def _needed(self, columns: ColumnSet) -> ColumnSet:
        """The columns that their rule or a rival reads, and their doubles, if those give a rule or a lookup too."""
        if len(columns) == 1 or not (result := self._result(columns)):
            return columns
        read = self._read_by(result.grammar, columns)
        if read != columns:
            read = read.union(*(self._read_by(rival, columns) for rival in result.rivals))
        read |= {c for c in columns if any(self._cells[c] == self._cells[other] for other in read)}
        return read if read and self._fit(read) else columns

    def _read_by(self, grammar: Grammar, columns: ColumnSet) -> ColumnSet:
        """The columns in which an empty cell changes some answer of the grammar."""
        usual = grammar.unguarded.solve_many(self._inputs(columns))
        return frozenset(
            c for c in columns if grammar.unguarded.solve_many(self._inputs(columns, c)) != usual
        )

    def _fit(self, columns: ColumnSet) -> ColumnFit | None:
        if not (result := self._result(columns)):
            return None if len(columns) > 1 else self._lookup_fit(*columns)
        is_doubted = bool(chance_doubt(result, self._outputs))
        bits = rule_bits(result.grammar) + _COLUMN_BITS * len(columns)
        return ColumnFit(is_doubted, bits, count_table_lines(result.grammar))

    def _lookup_fit(self, column: int) -> ColumnFit | None:
        """The fit of a table from cells to outputs, if at least two rows repeat an entry and none contradicts one."""
        keys = set(cells := self._cells[column])
        if not len(keys) == len(set(zip(cells, self._outputs, strict=True))) <= len(cells) - 2:
            return None
        spelled = LETTER * sum(map(len, set(self._outputs)))
        return ColumnFit(False, _COLUMN_BITS * (1 + len(keys)) + spelled, len(keys))

    def _result(self, columns: ColumnSet) -> Result | None:
        """The search for a program on those columns; None unless it gives nearly all the outputs."""
        if columns not in self._results:
            self._results[columns] = self._searched(columns)
        return self._results[columns]

    def _searched(self, columns: ColumnSet) -> Result | None:
        rows = zip(self._inputs(columns), self._outputs, strict=True)
        if not (pairs := [(text, output) for text, output in rows if text.strip(SEPARATOR + " ")]):
            return None
        result = induce(pairs[:_TRIED], **{**self._options, "tokens": "line", "method": "levels"})
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt
        answers = result.grammar.unguarded.solve_many([text for text, _ in pairs])
        missed = sum(answer != output for answer, (_, output) in zip(answers, pairs, strict=True))
        is_program = result.grammar.output and not result.grammar.rules and result.verdict != "memorised"
        return result if is_program and missed <= _STRAY * len(pairs) else None

    def _inputs(self, columns: ColumnSet, emptied: int | None = None) -> list[str]:
        """Each example's cells as one command, with nothing in the column `emptied`."""
        return [
            joined(
                ["" if c == emptied else self._cells[c][row].replace(SEPARATOR, "") for c in sorted(columns)]
            )
            for row in range(len(self._outputs))
        ]
