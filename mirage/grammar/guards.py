"""The section `guards`: what a learned grammar refuses, and what it forgives. `trust/guarding/` applies it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

NEW_WORD, FOREIGN_WORD = "<new>", "<foreign>"  # a word of no subject, and one of other subjects only


@dataclass(frozen=True)
class Guards:
    """All words are in lower case.

    typos: whether an unknown word may be read as the one known word that is close to it.
    negations, exceptions: phrases that an answer may not leave out. With `opposites`, a negation swaps those.
    conjunctions: words that may start a second command, if one of the `starts` follows; `9` is any numeral.
    second: the score from which such a part is a command by itself.
    idle: phrases in which a negation or a conjunction was seen to mean nothing; and hashes of words that are no typos.
    neutral: words that say nothing of the subject, and that are no typos.
    markers: words that always brought in a value, so that an unknown word after one may not be left out.
    said: words of outputs that were always in their commands, and may not stand in for an unknown word.
    closed: for a place, all the texts that it may copy.
    scope: for a subject, what each word outside free text adds to a score, which must reach `least`. A command's
        subject is the first word of its output that is one, or else "".
    forms: the forms that an output may have, with 9 for each digit. With `once`, it repeats nothing of the command.
    """

    typos: bool = False
    negations: frozenset[str] = frozenset()
    exceptions: frozenset[str] = frozenset()
    opposites: Mapping[str, str] = field(default_factory=dict)
    conjunctions: frozenset[str] = frozenset()
    starts: frozenset[str] = frozenset()
    second: float = 1.0
    idle: frozenset[str] = frozenset()
    neutral: frozenset[str] = frozenset()
    markers: frozenset[str] = frozenset()
    said: frozenset[str] = frozenset()
    closed: Mapping[str, frozenset[str]] = field(default_factory=dict)
    scope: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    least: float = 0.0
    forms: frozenset[str] = frozenset()
    once: bool = False

    def __hash__(self) -> int:
        return hash((self.typos, self.negations, len(self.closed), len(self.scope), self.forms))

    @cached_property
    def function_words(self) -> frozenset[str]:
        return self.neutral | self.conjunctions | self.negations | self.exceptions
