"""The rules that answer a column: what a search found, and how long a rule some input columns need."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import mirage
from mirage.corpus import as_text
from mirage.corpus.marks import EMPTY_OUTPUT
from mirage.filling.programs import Program
from mirage.grammar.writing import count_table_lines
from mirage.interface import Grammar
from mirage.shapes import shape_of
from mirage.values.bits import LETTER, case_bits
from mirage.values.decimals import NUMERAL

if TYPE_CHECKING:
    from mirage.corpus import Corpus

_OUTVOTED = 4  # times as many rows
_VOTERS = 2000  # rows, spread over the table; more could only change a close vote
_FEW, _SHORT = 10, 45.0  # given rows, which are all taken to be right; and bits of a plain rule
_CLEARLY, _SEVERAL = 0.25, 4  # a share of the rows, and the fewest
_TRIAL_SECONDS = 5  # a trial that succeeds takes a fraction of one, on an idle machine


@dataclass(frozen=True)
class Rules:
    """The grammar that answers, the others that fit about as well, and any doubt about all its answers.

    `fit` says how many of how many examples it explains, and is None for a grammar that the user gave.
    """

    grammar: Grammar
    rivals: Sequence[Grammar] = ()
    doubt: str = ""
    may_copy: bool = True  # whether an output that is just the input is to be expected
    may_be_empty: bool = False
    fit: tuple[int, int] | None = None
    shapes: frozenset[str] = frozenset()  # of the given outputs

    @staticmethod
    def of(result: "mirage.Result", examples: "Corpus") -> "Rules":
        is_hopeless = result.verdict in ("memorised", "failed")
        doubt = "no general rule was found for the given rows" if is_hopeless else _chance(result, examples)
        may_copy = any(text == given for text, given in examples)
        shapes = frozenset(shape_of(as_text(output)) for output in examples.outputs)
        return Rules(
            result.grammar, result.rivals, doubt, may_copy, "" in examples.outputs, result.fit, shapes
        )

    def named(self, columns: tuple[str, ...]) -> "Rules":
        return replace(self, grammar=replace(self.grammar, columns=columns))

    def doubt_about(self, text: str, output: str) -> str:
        """What the search and the examples say against an answer, or ""."""
        if output == text and not self.may_copy:
            return "the input is unchanged, as it is in no given row"
        if not (output or self.may_be_empty):
            return EMPTY_OUTPUT
        return self.doubt or ("the rule rests on one example" if self.fit and self.fit[1] == 1 else "")

    def for_rows(self, texts: Iterable[str]) -> "Rules":
        """The rows decide between programs that fit the examples: `25/03/2024` shows that the day comes first.

        The one that answers most of them is taken; among those, a dearer one if clearly more of its outputs have
        the shapes of the given ones. A rival stays only if about as many rows speak for it.
        """
        if not (self.rivals and self.grammar.output):
            return self
        inputs = list(dict.fromkeys(texts))
        inputs = inputs[:: 1 + len(inputs) // _VOTERS]
        grammars = [self.grammar, *(replace(self.grammar, tables=rival.tables) for rival in self.rivals)]
        outputs = [_answers(grammar, inputs) for grammar in grammars]
        answered = [set(some) for some in outputs]
        alike = [sum(shape_of(one) in self.shapes for one in some.values()) for some in outputs]
        gains = [count if count - alike[0] >= max(_CLEARLY * len(inputs), _SEVERAL) else 0 for count in alike]
        best = max(range(len(grammars)), key=lambda number: (len(answered[number]), gains[number]))
        rivals = [
            grammar
            for number, (grammar, rows) in enumerate(zip(grammars, answered, strict=True))
            if number != best and _OUTVOTED * len(rows - answered[best]) >= len(answered[best] - rows)
        ]
        return replace(self, grammar=grammars[best], rivals=rivals)


def _chance(result: "mirage.Result", examples: "Corpus") -> str:
    """Why a rule for a few rows may fit them by chance, or ""."""
    if len(examples) > _FEW:
        return ""
    if result.unexplained:
        return "the rule does not give all the given outputs"
    outputs, table = list(map(as_text, examples.outputs)), result.grammar.output
    is_numeric = all(map(NUMERAL.fullmatch, outputs))
    if (
        is_numeric
        and table
        and sum(map(case_bits, table.cases)) > max(LETTER * len("".join(outputs)), _SHORT)
    ):
        return "the rule is longer than the numbers that it explains"
    return ""


def _answers(grammar: Grammar, inputs: Sequence[str]) -> dict[int, str]:
    """A program gains nothing by the guard `once`, which it passes just as well by leaving a part of the row out."""
    program = Program(replace(grammar, guards=grammar.guards and replace(grammar.guards, once=False)))
    return {
        row: one for row, one in enumerate(program.outputs(inputs, [None] * len(inputs))) if one is not None
    }


def rule_lines(pairs: Sequence[tuple[str, str]], use: Sequence[Any] = (), library: bool = True) -> int | None:
    """The number of lines of a program that gives all these outputs; None if none is soon found."""
    result = mirage.induce(pairs, tokens="line", time_limit=_TRIAL_SECONDS, use=use, library=library)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return None if result.unexplained else len(result.grammar.rules) + count_table_lines(result.grammar)
