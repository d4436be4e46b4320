"""Which word or phrase to think about next: the one that best accounts for the examples that are wrong."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.levels.proposers.arithmetic.evidence import WorkingSet, members
from mirage.induction.levels.proposers.arithmetic.layouts import SLOT
from mirage.induction.levels.proposers.arithmetic.trials import Fitted

NEIGHBOURS = ""  # the subject of the rule that has no word: `$x $y`
TELLING = 2.5  # more blame than noise would bring

_PRIME = 4  # known words that are tried in every role
_PHRASES = 24  # that are tried as values, the most suspect
_OFTEN = 0.15  # a share of wrong examples that noise would not explain


class Depth(IntEnum):
    """Which roles to try."""

    VALUE = 0
    COMMON = 1
    ALL = 2


class Suspect(NamedTuple):
    subject: str
    rows: int  # the examples that hold it, and no other unknown word
    wrong: int  # those of them that are not explained

    @property
    def rate(self) -> float:
        return self.wrong.bit_count() / self.rows.bit_count()

    @property
    def blame(self) -> float:
        return self.wrong.bit_count() ** 2 / self.rows.bit_count()


def suspects(fit: Fitted, evidence: WorkingSet) -> list[Suspect]:
    """Words, phrases of known words, and juxtaposition, by blame and by how seldom they are right."""
    unknown = evidence.unknown(fit.draft)
    once = twice = 0
    for word in unknown:
        once, twice = once | evidence.words[word], twice | once & evidence.words[word]
    subjects = {NEIGHBOURS: evidence.compound, **evidence.words, **evidence.phrases}
    testable = {key: rows & ~once for key, rows in subjects.items() if key not in fit.draft.numerals}
    testable.update({word: evidence.words[word] & ~twice for word in unknown})
    found = [Suspect(key, rows, wrong) for key, rows in testable.items() if (wrong := rows & ~fit.right)]
    return sorted(found, key=lambda suspect: -suspect.blame * suspect.rate)


def agenda(fit: Fitted, evidence: WorkingSet, guessing: bool) -> Iterator[tuple[Suspect, Depth]]:
    """The suspects that are worth work, and how much. Unless `guessing`, one example is not enough."""
    words = phrases = 0
    faint = []  # probably noise, and slow to search, so they go last
    for suspect in suspects(fit, evidence):
        subject, wrong = suspect.subject, suspect.wrong.bit_count()
        if len(subject) > 1:
            frequent = wrong > 2 and suspect.rate > 0.5 and fit.draft.numerals.keys().isdisjoint(subject)
            phrases += frequent
            if (frequent and phrases <= _PHRASES) or (guessing and subject in evidence.alone):
                yield suspect, Depth.VALUE
        elif not fit.draft.vocabulary.issuperset(subject):
            if wrong > 1 or guessing:
                yield suspect, Depth.ALL
        else:
            words += 1
            operator = subject not in fit.draft.lexicon
            if suspect.blame >= TELLING and (words <= _PRIME or (operator and suspect.rate > _OFTEN)):
                yield suspect, Depth.ALL
                continue
            if not operator:
                yield suspect, Depth.VALUE
            if guessing and (operator or words <= _PRIME):
                faint.append((suspect, Depth.ALL if words <= _PRIME else Depth.COMMON))
    yield from faint


def idioms(fit: Fitted, evidence: WorkingSet) -> Iterator[Suspect]:
    """Phrases with an unknown word that occurs nowhere else, such as `multiplied by`."""
    unknown = set(evidence.unknown(fit.draft))
    for phrase, rows in sorted(evidence.phrases.items(), key=lambda item: -item[1].bit_count()):
        exclusive = any(word in unknown and evidence.words[word] == rows for word in phrase)
        if exclusive and (testable := rows & ~evidence.holding_any(unknown.difference(phrase))):
            yield Suspect(phrase, testable, testable)


def shapes(fit: Fitted, evidence: WorkingSet) -> Iterator[tuple[str, int, int]]:
    """Whole commands as patterns (`subtract $x from $y`), with their examples and all they may explain."""
    unknown, found = evidence.unknown(fit.draft), defaultdict[str, int](int)
    for row in members(evidence.holding_any(unknown)):
        shape = fit.draft.look_up(evidence.cases[row].text)[0]
        if 1 < len(shape.replace(SLOT, "")) < len(shape) <= MAX_PATTERN:
            found[shape] |= 1 << row
    for shape, rows in sorted(found.items(), key=lambda item: -item[1].bit_count()):
        if rows.bit_count() > 1:
            others = evidence.holding_any(word for word in unknown if word not in shape)
            yield shape, rows, evidence.holding(shape) & ~others
