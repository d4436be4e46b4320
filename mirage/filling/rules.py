"""The rules that answer a column: what a search found, and what the given rows say against it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from mirage.corpus import Corpus, as_text
from mirage.corpus.marks import EMPTY_OUTPUT
from mirage.filling.programs import LineProgram
from mirage.grammar.guards import Guards
from mirage.induction import Result
from mirage.interface import Grammar
from mirage.shapes import shape_of
from mirage.trust.guarding.values import repeats
from mirage.values.bits import LETTER, case_bits
from mirage.values.decimals import NUMERAL
from mirage.values.rows import cells_of
from mirage.values.text import render

_OUTVOTED = 4  # times as many rows
_VOTERS = 2000  # rows, spread over the table; more could only change a close vote
_FEW, _SHORT = 10, 45.0  # given rows, which are all taken to be right; and bits of a plain rule
_CLEARLY, _SEVERAL = 0.25, 4  # a share of the rows, and the fewest
_HABIT = 3  # given rows, which seldom share a form by chance
_SIDE_BY_SIDE = re.compile(r"(?=([^\w\s]{2})(?!\d))")  # two marks, unless the second may be a number's sign


@dataclass(frozen=True)
class ColumnRules:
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
    given: Mapping[str, str] = field(
        default_factory=dict
    )  # the output of each input on which the given rows agree
    paired_marks: frozenset[str] | None = None  # that stand side by side in a given output
    once: bool = False  # whether an output may repeat nothing of its input, where no guard says so
    twins: Sequence[tuple[int, int]] = ()  # the pairs of inputs that are equal in every given row

    @staticmethod
    def of(result: Result, examples: Corpus) -> "ColumnRules":
        pairs = {(as_text(text), as_text(output)) for text, output in examples}
        outputs, counts = list(map(as_text, examples.outputs)), Counter(text for text, _ in pairs)
        columns = list(zip(*(cells_of(text) for text, _ in pairs), strict=False))
        is_hopeless = result.verdict in ("memorised", "failed")
        return ColumnRules(
            result.grammar,
            result.rivals,
            "no general rule was found for the given rows" if is_hopeless else chance_doubt(result, outputs),
            may_copy=any(text == output for text, output in pairs),
            may_be_empty="" in outputs,
            fit=result.fit,
            shapes=frozenset(map(shape_of, outputs)),
            given={text: output for text, output in pairs if counts[text] == 1},
            paired_marks=frozenset(_SIDE_BY_SIDE.findall(" ".join(outputs))),
            once=not (result.grammar.guards or Guards()).once and _copies_words_once(pairs),
            twins=[(a, b) for a, b in combinations(range(len(columns)), 2) if columns[a] == columns[b]],
        )

    def named(self, columns: tuple[str, ...]) -> "ColumnRules":
        return replace(self, grammar=replace(self.grammar, columns=columns))

    def flaw_in(self, text: str, output: str) -> str:
        """Why an output lacks the form of the given ones, or "": it repeats a part, or two of the rule's marks meet."""
        if self.once and repeats(text, output):
            return (
                f"the output would be {output!r}, which uses a part of the input twice, as no given row does"
            )
        for marks in _SIDE_BY_SIDE.findall(output) if self.paired_marks is not None else ():
            if marks not in (self.paired_marks or ()) and set(marks).isdisjoint(text):
                return f"the output would be {output!r}, with nothing between {marks[0]!r} and {marks[1]!r}"
        return ""

    def doubt_about(self, text: str, output: str) -> str:
        """What the search and the examples say against an answer, or ""."""
        if output == text and not self.may_copy:
            return "the input is unchanged, as it is in no given row"
        if not (output or self.may_be_empty):
            return EMPTY_OUTPUT
        if self.twins and (cells := cells_of(text)) and any(cells[a] != cells[b] for a, b in self.twins):
            return "two of the inputs differ, and are the same in every given row"
        return self.doubt or ("the rule rests on one example" if self.fit and self.fit[1] == 1 else "")

    def for_rows(self, texts: Iterable[str]) -> "ColumnRules":
        """The rules, with the program that best suits those inputs: `25/03/2024` shows that the day comes first.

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


def _copies_words_once(pairs: Collection[tuple[str, str]]) -> bool:
    """Whether several outputs have no digit, and only letters of their inputs, none more often than there."""
    return len(pairs) >= _HABIT and all(
        not any(map(str.isdigit, output))
        and {*filter(str.isalpha, output.casefold())} <= {*text.casefold()}
        and not repeats(text, output)
        for text, output in pairs
    )


def chance_doubt(result: Result, outputs: Sequence[str]) -> str:
    """Why a rule for a few rows, which have those outputs, may fit them by chance; or ""."""
    if len(outputs) > _FEW:
        return ""
    if result.unexplained:
        return "the rule does not give all the given outputs"
    if not (table := result.grammar.output):
        return ""
    bits = sum(map(case_bits, table.cases))
    if all(map(NUMERAL.fullmatch, outputs)) and bits > max(LETTER * len("".join(outputs)), _SHORT):
        return "the rule is longer than the numbers that it explains"
    if len(table.cases) > max(2, len(outputs) / 2):
        return "the rule has nearly a branch for each given row"
    return ""


def rule_bits(grammar: Grammar) -> float:
    """The length of the grammar's tables, with their entries spelled letter by letter."""
    cases = (case for table in grammar.all_tables for case in table.cases)
    entries = (key + render(value) for table in grammar.all_tables for key, value in table.entries)
    return sum(map(case_bits, cases)) + LETTER * sum(map(len, entries))


def _answers(grammar: Grammar, inputs: Sequence[str]) -> dict[int, str]:
    """By position, the output for each input that has one.

    The guard `once` is off, or a program that leaves a part of the row out would seem to answer more rows.
    """
    program = LineProgram(replace(grammar, guards=grammar.guards and replace(grammar.guards, once=False)))
    return {
        row: one for row, one in enumerate(program.outputs(inputs, [None] * len(inputs))) if one is not None
    }
