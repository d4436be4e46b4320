"""Finding the best meaning for one word or phrase, given the rest of a draft."""

from collections.abc import Iterator, Sequence

from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample
from mirage.induction.levels.proposers.arithmetic.fitting import Fitter
from mirage.induction.levels.proposers.arithmetic.layouts import JUXTAPOSITION, SLOT
from mirage.induction.levels.proposers.arithmetic.roles import common_roles, other_roles, role
from mirage.induction.levels.proposers.arithmetic.suspects import NEIGHBOURS, Depth
from mirage.induction.levels.proposers.arithmetic.trials import Attempt, Fitted


def try_meanings(
    fit: Fitted, subject: str, depth: Depth, probes: Sequence[NumberExample], trial: Attempt
) -> None:
    """Put before the trial each meaning that explains some of the probes, the plainest first."""
    draft = fit.draft
    own = [key for key in draft.keys if key.strip(SLOT) == subject and key not in draft.fixed]
    base = draft.without(own)

    def fitter(incomplete: IntegerDraft) -> Fitter:
        return Fitter(incomplete, probes, draft.constants, trial.effort)

    if subject == NEIGHBOURS:
        if JUXTAPOSITION not in base.formulas:
            trial.judge(fitter(base).schemas(role(JUXTAPOSITION)))
        return
    if subject in base.keys:
        return
    bases = [base]
    if len(subject) > 1 or subject not in base.layout.modifiers:
        trial.judge(fitter(base).primitives(subject))
        if depth > Depth.VALUE and not trial.perfect:
            bases += _with_neighbours_last(base, fit, subject, trial)
            trial.judge(rival for other in bases[1:] for rival in fitter(other).primitives(subject))
    if depth == Depth.VALUE or any(word in base.lexicon or word in base.numerals for word in subject):
        return
    if phrases := [phrase for phrase in base.phrases if subject in phrase and phrase not in base.fixed]:
        bases.append(base.without(phrases))
    elif _is_plain_value(trial, subject):
        return
    if depth == Depth.ALL and any(SLOT in key for key in own):
        bases.append(draft)  # for a second role, as minus has
    for roles in (common_roles, other_roles)[:depth]:
        for other in bases:
            for option in roles(subject):
                if other.formulas.keys().isdisjoint(option.patterns):
                    trial.judge(fitter(other).schemas(option))
        if trial.perfect:
            return


def _with_neighbours_last(
    base: IntegerDraft, fit: Fitted, subject: str, trial: Attempt
) -> Iterator[IntegerDraft]:
    """The draft with `$x $y` as its last level, if no example that it explains has yet needed that sooner."""
    tiers = base.layout.tiers
    if JUXTAPOSITION in base.formulas.keys() - base.fixed and tiers[-1].patterns != (JUXTAPOSITION,):
        moved = base.with_schemas({}, base.layout.ending_with(JUXTAPOSITION))
        cases = trial.evidence.pick(fit.right & ~trial.evidence.holding(subject))
        if all(moved.value(case.text) == case.value for case in reversed(cases)):
            yield moved


def _is_plain_value(trial: Attempt, subject: str) -> bool:
    """Whether a value other than zero explains everything, whatever stands on either side of the word."""
    if not (trial.best and trial.perfect and trial.best.draft.lexicon[subject]):
        return False
    parts = [case.text.partition(subject) for case in trial.evidence.pick(trial.rows)]
    return len({left[-1:] for left, _, _ in parts}) > 1 and len({right[:1] for _, _, right in parts}) > 1
