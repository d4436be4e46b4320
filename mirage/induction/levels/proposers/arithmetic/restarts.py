"""Climbing from several drafts in turn, until what is left unexplained looks like noise."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random

from mirage.induction.levels.proposers.arithmetic.climbing import Climber
from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import WorkingSet
from mirage.induction.levels.proposers.arithmetic.layouts import SLOT
from mirage.induction.levels.proposers.arithmetic.prices import is_strained
from mirage.induction.levels.proposers.arithmetic.starts import starts, summing
from mirage.induction.levels.proposers.arithmetic.suspects import TELLING, suspects
from mirage.induction.levels.proposers.arithmetic.trials import Effort, Exhausted, Fitted

_CLIMB = 70_000  # the most effort for one climb
_KICKS = 6  # restarts from the best draft less some rules
_SECOND_OPINIONS = 2  # further climbs, once the best draft is settled but strained
_PROMISING = 10  # examples of several words that a draft must explain to be worth shaking
_DOUBTFUL = 0.25  # of the examples of a word
_NOISE = 0.15  # of the examples


def search(
    given: IntegerDraft, evidence: WorkingSet, numerals: Mapping[str, int], effort: Effort, random: Random
) -> Iterator[Fitted]:
    """Each fit that is better than all before it."""
    best, seen, settled, kicks = Fitted.of(given, evidence), [], 0, 0
    queue = list(starts(given, evidence, numerals))
    while queue and not effort.exhausted:
        if (start := queue.pop(0)) not in seen:
            seen.append(start)
            fit = _climb(start, evidence, effort, random)
            if fit.merit > best.merit:
                best = fit
                yield best
                if _is_promising(best, evidence):
                    queue.insert(0, summing(_lexicon_of(best, evidence)))
            settled += _is_settled(best, evidence)
            if settled > _SECOND_OPINIONS * is_strained(best.draft, evidence):
                return
        if not queue and kicks < _KICKS and _is_promising(best, evidence):
            kicks += 1
            queue.append(_shaken(best, evidence, random))


def _climb(start: IntegerDraft, evidence: WorkingSet, effort: Effort, random: Random) -> Fitted:
    with effort.share(_CLIMB) as share:
        climber = Climber(start, evidence, share, random)
        with suppress(Exhausted):
            climber.climb()
    return climber.fit


def _is_promising(fit: Fitted, evidence: WorkingSet) -> bool:
    return (fit.right & evidence.compound).bit_count() - fit.price >= _PROMISING


def _is_settled(fit: Fitted, evidence: WorkingSet) -> bool:
    """Whether little is wrong, and no word or phrase accounts for it."""
    few = (evidence.all & ~fit.right).bit_count() <= _NOISE * len(evidence.cases)
    return few and all(suspect.blame < TELLING for suspect in suspects(fit, evidence))


def _lexicon_of(fit: Fitted, evidence: WorkingSet) -> IntegerDraft:
    """The draft less its schemas, phrases and doubtful words: a schema may be bent to suit a wrong value."""
    draft = fit.draft
    doubtful = {s.subject for s in suspects(fit, evidence) if s.wrong.bit_count() > 2 and s.rate > _DOUBTFUL}
    keys = {key for key in draft.keys if key in draft.formulas or len(key) > 1 or key in doubtful}
    if 2 * len(keys.intersection(draft.lexicon)) > len(draft.lexicon):  # then the fault is in the schemas
        keys -= doubtful.intersection(evidence.words, draft.lexicon)
    return draft.without(keys - draft.fixed - {SLOT.join(pair) for pair in draft.layout.brackets})


def _shaken(fit: Fitted, evidence: WorkingSet, random: Random) -> IntegerDraft:
    """The draft less some of its rules. One goes the more surely, the more of its examples are wrong."""

    def goes(key: str) -> bool:
        rows = evidence.holding(key)
        right = (rows & fit.right).bit_count()
        return key not in evidence.alone and (right < 3 or random.random() * rows.bit_count() > 0.8 * right)

    return fit.draft.without([key for key in fit.draft.keys if key not in fit.draft.fixed and goes(key)])
