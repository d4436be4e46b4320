"""Which word or phrase to think about next: the one that best accounts for the examples that are wrong."""

from collections.abc import Iterator
from typing import NamedTuple

from mirage.induction.arithmetic.evidence import Evidence
from mirage.induction.arithmetic.trials import Fit

NEIGHBOURS = ""  # the subject of the rule that has no word: `$x $y`


class Suspect(NamedTuple):
    subject: str
    rows: int  # the examples that hold it, and no other unknown word
    wrong: int  # those of them that are not explained

    @property
    def rate(self) -> float:
        return self.wrong.bit_count() / self.rows.bit_count()

    @property
    def blame(self) -> float:
        return self.wrong.bit_count() * self.rate


def suspects(fit: Fit, evidence: Evidence) -> list[Suspect]:
    """Words, phrases of known words, and juxtaposition, the most blamed first."""
    unknown = evidence.unknown(fit.draft)
    once = twice = 0
    for word in unknown:
        once, twice = once | evidence.words[word], twice | once & evidence.words[word]
    subjects = {NEIGHBOURS: evidence.compound, **evidence.words, **evidence.phrases}
    testable = {
        subject: rows & ~once for subject, rows in subjects.items() if subject not in fit.draft.numerals
    }
    testable.update({word: evidence.words[word] & ~twice for word in unknown})
    found = [
        Suspect(subject, rows, rows & ~fit.right) for subject, rows in testable.items() if rows & ~fit.right
    ]
    return sorted(found, key=lambda suspect: -suspect.blame)


def idioms(fit: Fit, evidence: Evidence) -> Iterator[Suspect]:
    """Phrases with an unknown word that occurs nowhere else, such as `multiplied by`."""
    unknown = evidence.unknown(fit.draft)
    own = set(unknown)
    for phrase, rows in sorted(evidence.phrases.items(), key=lambda item: -item[1].bit_count()):
        if any(word in own and evidence.words[word] == rows for word in phrase):
            rows &= ~evidence.holding_any(word for word in unknown if word not in phrase)
            if rows:
                yield Suspect(phrase, rows, rows)
