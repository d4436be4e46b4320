"""Precision and recall for each field of records, and which heads are taken for which."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mirage.report.slots import FieldValue, read_records

COLUMNS = ("precision", "recall", "expected", "missed", "extra")
REFUSED, NO_ANSWER = "(refused)", "(no answer)"  # for people, in place of a given and an expected head


class Tally(NamedTuple):
    """How many values of a field, or answers with a head, were expected, given, and both."""

    name: str
    expected: int
    given: int
    right: int

    @property
    def errors(self) -> int:
        return self.expected + self.given - 2 * self.right

    @property
    def cells(self) -> tuple[str, ...]:
        """The text under each of `COLUMNS`. Only a perfect share reads 100.

        >>> Tally("city", expected=3, given=0, right=0).cells
        ('-', '0.0%', '3', '3', '0')
        """
        shares = (f"{1000 * self.right // n / 10:.1f}%" if n else "-" for n in (self.given, self.expected))
        return *shares, *(
            f"{n:,}" for n in (self.expected, self.expected - self.right, self.given - self.right)
        )

    def figures(self) -> dict[str, float | None]:
        counts = {"expected": self.expected, "given": self.given, "right": self.right}
        shares = {"precision": self.given, "recall": self.expected}
        return {**{name: self.right / n if n else None for name, n in shares.items()}, **counts}


class Confusion(NamedTuple):
    """How many examples of one head got another. None stands for no answer."""

    expected: str | None
    given: str | None
    examples: int

    @property
    def names(self) -> tuple[str, str]:
        return self.expected or NO_ANSWER, self.given or REFUSED


class FieldScores(NamedTuple):
    """Each list has the most errors first."""

    fields: list[Tally]
    heads: list[Tally]
    confusions: list[Confusion]

    def figures(self) -> dict[str, Any]:
        return {
            "fields": {tally.name: tally.figures() for tally in self.fields},
            "heads": {tally.name: tally.figures() for tally in self.heads},
            "confusions": [confusion._asdict() for confusion in self.confusions],
        }


def score_fields(expected: Sequence[str], mistakes: Mapping[int, str | None]) -> FieldScores | None:
    """None unless the outputs are records. `mistakes` has the output, if any, of each example that is wrong.

    >>> scores = score_fields(["go(to=Rome)", "go(to=Oslo)"], {1: None})
    >>> scores.fields, scores.confusions
    ([Tally(name='to', expected=2, given=1, right=1)], [Confusion(expected='go', given=None, examples=1)])
    """
    given = [mistakes.get(index, text) or "" for index, text in enumerate(expected)]
    if not (records := read_records([*expected, *(given[index] for index in mistakes)])):
        return None
    pairs = [(records[wanted], records[got]) for wanted, got in zip(expected, given, strict=True)]
    heads = Counter((wanted.head, got.head) for wanted, got in pairs if wanted.head != got.head)
    return FieldScores(
        _tallies((wanted.values, got.values) for wanted, got in pairs),
        _tallies((_as_values(wanted.head), _as_values(got.head)) for wanted, got in pairs),
        [Confusion(*pair, count) for pair, count in heads.most_common()],
    )


def _as_values(head: str | None) -> list[FieldValue]:
    return [] if head is None else [(head, "")]


def _tallies(pairs: Iterable[tuple[Sequence[FieldValue], Sequence[FieldValue]]]) -> list[Tally]:
    expected, given, right = list[str](), list[str](), list[str]()
    for wanted, got in pairs:
        shared = wanted if wanted == got else (Counter(wanted) & Counter(got)).elements()
        for names, values in ((expected, wanted), (given, got), (right, shared)):
            names.extend(name for name, _ in values)
    counts = [Counter(names) for names in (expected, given, right)]
    tallies = (Tally(name, *(count[name] for count in counts)) for name in {*expected, *given})
    return sorted(tallies, key=lambda tally: (-tally.errors, -tally.expected, tally.name))
