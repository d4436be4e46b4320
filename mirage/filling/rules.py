"""The rules that answer a column: what a search found, and how long a rule some input columns need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import mirage
from mirage.grammar.writing import count_table_lines
from mirage.interface import Grammar

if TYPE_CHECKING:
    from mirage.corpus import Corpus

_TRIAL_SECONDS = 2  # a trial that succeeds takes a fraction of one


@dataclass(frozen=True)
class Rules:
    """The grammar that answers, the others that fit about as well, and any doubt about all its answers."""

    grammar: Grammar
    rivals: Sequence[Grammar] = ()
    doubt: str = ""
    may_copy: bool = True  # whether an output that is just the input is to be expected

    @staticmethod
    def of(result: "mirage.Result", examples: "Corpus") -> "Rules":
        is_hopeless = result.verdict in ("memorised", "failed")
        doubt = "no general rule was found for the given rows" * is_hopeless
        return Rules(result.grammar, result.rivals, doubt, any(text == given for text, given in examples))


def rule_lines(pairs: Sequence[tuple[str, str]]) -> int | None:
    """The number of lines of a program that gives all these outputs; None if none is soon found."""
    result = mirage.induce(pairs, tokens="line", time_limit=_TRIAL_SECONDS)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return None if result.unexplained else len(result.grammar.rules) + count_table_lines(result.grammar)
