"""What a proposer is, and what it is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.examples import Examples
from mirage.induction.stop import Stop
from mirage.interface import Grammar
from mirage.parsing.ragged import Ints

_FEW_WORDS, _FEW_EXAMPLES = 40, 50  # up to either of which a task is small


@dataclass(frozen=True)
class Task:
    """The state of the search, for one attempt of one proposer."""

    examples: Examples
    grammar: Grammar  # the best so far; at first it has no rules, or is the one that the user gave
    wrong: Ints  # the examples that it does not explain
    sample: Ints  # the working set: a few short examples, and some that earlier grammars got wrong
    round: int = 0  # rounds so far on these examples
    stale: int = 0  # rounds since the last improvement of 1% or more
    attempt: int = 0  # which of the proposer's attempts in this round this is
    seed: int = 0  # differs for each attempt; the only source of chance
    stopped: Stop = field(default_factory=Stop)  # call it often, and return once it is true
    origin: str = "start"  # the name of the proposer that found the schemas of `grammar`

    @property
    def is_small(self) -> bool:
        """Whether there are so few words or examples that annealing can try most rules, and so goes first.

        Words that come out as themselves need no rule, and do not count where outputs are plain tokens.
        Annealing computes nothing, so it never goes first where there are signs of that.
        """
        examples = self.examples
        copied = (2 * examples.token_counts >= examples.word_counts) & (not examples.is_text)
        few = len(examples) < _FEW_EXAMPLES or ((examples.word_counts > 0) & ~copied).sum() <= _FEW_WORDS
        return bool(few) and not any(examples.signs)


class Proposer(Protocol):
    """Suggests grammars. The search scores each on the whole corpus and keeps only improvements.

    Attempts may run at once, in threads or other processes, so a proposer keeps no state between calls.
    """

    def attempts(self, task: Task) -> int:
        """How many independent attempts to make in this round. The search ends when no proposer wants any."""

    def propose(self, task: Task) -> Iterable[RuleSet]:
        """Candidates, with the values and the tokenizer of `task.grammar`."""
