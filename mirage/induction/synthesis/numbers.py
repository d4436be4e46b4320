"""Numbers in words: finding their phrases in commands, and the pairs that a grammar for them can be learned from."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.induction.data import Extent
from mirage.induction.synthesis.holes import Tokenised
from mirage.values.templates import Template, evaluate
from mirage.values.text import Tokens, Words, render

_NUMERAL = re.compile(r"(?:(?<![\w.])-)?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_ONLY_THERE = 0.85  # of the commands with a word, those that must want a number that they have no numeral for

# From pairs of a phrase and its number, to a grammar and the share that it explains.
LearnsIntegers = Callable[[Sequence[tuple[Text, int]]], tuple[RuleSet, float]]


class Scale(NamedTuple):
    """A template on one numeral, and how often each word stood just before that numeral and just after it."""

    template: Template
    before: Counter[str]
    after: Counter[str]

    def applied(self, number: int) -> str:
        value: Tokens = evaluate(self.template, [(str(number),)])  # type: ignore[assignment]
        return render(value)

    def argument(self, wanted: str) -> int | None:
        """The whole number that gives a text, where the numeral in that text grows in step with it."""
        with suppress(SolveError, IndexError, ZeroDivisionError):
            one, two, goal = (
                Fraction(_NUMERAL.findall(t)[0]) for t in (self.applied(1), self.applied(2), wanted)
            )
            number = 1 + (goal - one) / (two - one)
            return int(number) if number >= 0 and self.applied(int(number)) == wanted else None
        return None


def number_phrases(
    commands: Sequence[Tokenised],
    wanting: Collection[int],
    taken: Mapping[int, Collection[int]],
    markers: Collection[str],
) -> dict[int, list[Extent]]:
    """For each command that is `wanting`, its runs of words that hardly any other has. A word may join two runs."""
    free = [
        {word for at, word in enumerate(command.folded) if word.isalpha() and at not in taken.get(row, ())}
        for row, command in enumerate(commands)
    ]
    everywhere, there = (
        Counter(word for row in rows for word in free[row]) for rows in (range(len(free)), wanting)
    )
    words = {word for word, count in there.items() if count >= _ONLY_THERE * everywhere[word]}.difference(
        markers
    )
    return {row: list(_runs(commands[row].folded, words & free[row], markers)) for row in wanting}


def _runs(folded: Words, words: set[str], markers: Collection[str]) -> Iterator[Extent]:
    kinds = "".join(
        "n" if word in words else "m" if word in markers and word != "-" else "j" for word in folded
    )
    return (found.span() for found in re.finditer("n(?:j?n)*", kinds))


def number_of(command: Tokenised, place: Extent, wanted: str, scales: Sequence[Scale]) -> int | None:
    """The number that a phrase must stand for to give the wanted text, by the scale whose words are around it. None
    if that is ambiguous.
    """
    fitting = [
        (
            (scale.after[command.word(place[1])] > 0) + (scale.before[command.word(place[0] - 1)] > 0) / 2,
            number,
        )
        for scale in scales
        if (number := scale.argument(wanted)) is not None
    ]
    best = max((fit for fit, _ in fitting), default=0)
    numbers = {number for fit, number in fitting if fit == best}
    return (
        numbers.pop() if len(numbers) == 1 and (best or not any(scale.before for scale in scales)) else None
    )
