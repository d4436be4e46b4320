"""Improving a draft one change at a time, led by the examples that it gets wrong."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import islice
from random import Random

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.arithmetic.drafts import Draft
from mirage.induction.arithmetic.evidence import Case, Evidence, members
from mirage.induction.arithmetic.fitting import Fitter
from mirage.induction.arithmetic.groups import groups, solve_group
from mirage.induction.arithmetic.layouts import JUXTAPOSITION, SLOT
from mirage.induction.arithmetic.prices import CONFIRMED
from mirage.induction.arithmetic.roles import common_roles, other_roles, role
from mirage.induction.arithmetic.suspects import NEIGHBOURS, Suspect, idioms, suspects
from mirage.induction.arithmetic.trials import Effort, Fit, Trial

_PROBES = 6
_PRIME = (
    4  # of the known words under suspicion, this many are tried in every role, and the rest only as values
)
_PHRASES = 24
_IDIOMS = 6
_SHAPES = 4


class Climber:
    """`fit` is the draft so far, and can be read after the effort is exhausted."""

    def __init__(self, start: Draft, evidence: Evidence, effort: Effort, random: Random) -> None:
        self.evidence, self.effort, self.random = evidence, effort, random
        self.fit = Fit.of(start, evidence)
        self._margin = CONFIRMED
        self._tried: set[Hashable] = set()

    def climb(self) -> None:
        """First take only changes that a second example confirms, so that nothing is built on a guess."""
        self.effort.spend(len(self.evidence.cases))
        moves = (
            self._mend,
            self._rearrange,
            self._learn_group,
            self._learn_idiom,
            self._learn_shape,
            self._prune,
        )
        for margin in (CONFIRMED, 0.0):
            self._margin = margin
            while any(move() for move in moves):
                pass
        while self._tidy() or self._prune():
            pass

    def _mend(self) -> bool:
        """Give one word or phrase a first meaning, or a better one."""
        draft, words, phrases = self.fit.draft, 0, 0
        for suspect in suspects(self.fit, self.evidence):
            subject, wrong = suspect.subject, suspect.wrong.bit_count()
            if len(subject) > 1:
                if not (subject in self.evidence.alone and not self._margin):
                    if wrong < 3 or suspect.rate < 0.5 or (phrases := phrases + 1) > _PHRASES:
                        continue
                deep = False
            elif draft.vocabulary.issuperset(subject):
                deep = (words := words + 1) <= _PRIME or (subject not in draft.lexicon and suspect.rate > 0.1)
            elif wrong == 1 and self._margin:
                continue
            else:
                deep = True
            if self._is_new(suspect, deep) and self._rethink(suspect, deep):
                return True
        return False

    def _rethink(self, suspect: Suspect, deep: bool) -> bool:
        subject, draft = suspect.subject, self.fit.draft
        own = [key for key in draft.keys if key.strip(SLOT) == subject]
        base = draft.without([key for key in own if key not in draft.fixed])
        probes, trial = self._probes(suspect.wrong), self._trial(self._reach(suspect))
        fitter = Fitter(base, probes, draft.constants, self.effort)
        if subject in base.keys or (subject == NEIGHBOURS and JUXTAPOSITION in base.formulas):
            return False
        if subject == NEIGHBOURS:
            return deep and self._take(trial.judge(fitter.schemas(role(JUXTAPOSITION))))
        if len(subject) > 1 or subject not in base.layout.modifiers:
            trial.judge(fitter.primitives(subject))
        if (
            deep
            and not any(word in base.lexicon for word in subject)
            and not self._is_plain_value(trial, subject)
        ):
            fitters = [fitter]
            if any(SLOT in key for key in own) and base.keys != draft.keys:
                fitters.append(Fitter(draft, probes, draft.constants, self.effort))
            for roles in (common_roles, other_roles):
                for each in fitters:
                    for option in roles(subject):
                        if each.base.formulas.keys().isdisjoint(option.patterns):
                            trial.judge(each.schemas(option))
                if trial.perfect:
                    break
        return self._is_credible(trial.best, suspect) and self._take(trial.best)

    def _is_plain_value(self, trial: Trial, subject: str) -> bool:
        """Whether a value other than zero explains everything, whatever stands on either side of the word."""
        if not (trial.best and trial.perfect and trial.best.draft.lexicon[subject]):
            return False
        parts = [case.text.partition(subject) for case in self.evidence.pick(trial.rows)]
        return len({left[-1:] for left, _, _ in parts}) > 1 and len({right[:1] for _, _, right in parts}) > 1

    def _is_credible(self, best: Fit | None, suspect: Suspect) -> bool:
        """A change that rests on one example must not leave the subject mostly wrong."""
        if best is None:
            return False
        explained = (best.right & suspect.rows).bit_count()
        return explained > 1 or 2 * explained >= suspect.rows.bit_count()

    def _rearrange(self) -> bool:
        draft, rows = self.fit.draft, self._complete()
        if (
            draft.fixed & draft.formulas.keys()
            or not rows & ~self.fit.right
            or not self._is_new(rows & ~self.fit.right)
        ):
            return False
        probes = self._probes(rows & ~self.fit.right)
        rivals = [replace(draft, layout=layout) for layout in draft.layout.rearrangements()]
        self.effort.spend(len(rivals) * len(probes))
        hopeful = (rival for rival in rivals if any(rival.value(case.text) == case.value for case in probes))
        return self._take(self._trial(rows).judge(hopeful))

    def _learn_group(self) -> bool:
        for pivot, group, rows in groups(self.fit.draft, self.evidence):
            if rows.bit_count() > bool(self._margin) and self._is_new(
                pivot, group, rows, self.fit.draft.layout
            ):
                rivals = solve_group(self.fit.draft, pivot, group, self.evidence.pick(rows), self.effort)
                if self._take(self._trial(rows).judge(rivals)):
                    return True
        return False

    def _learn_idiom(self) -> bool:
        found = islice(idioms(self.fit, self.evidence), _IDIOMS)
        return any(self._is_new(suspect) and self._rethink(suspect, deep=True) for suspect in found)

    def _learn_shape(self) -> bool:
        """Take as a pattern what many commands look like, such as `subtract $x from $y`."""
        draft, shapes = self.fit.draft, defaultdict[str, int](int)
        unknown = self.evidence.unknown(draft)
        for row in members(self.evidence.holding_any(unknown)):
            shape = draft.look_up(self.evidence.cases[row].text)[0]
            if SLOT in shape and 1 < len(shape.replace(SLOT, "")) < len(shape) <= MAX_PATTERN:
                shapes[shape] |= 1 << row
        for shape, rows in sorted(shapes.items(), key=lambda item: -item[1].bit_count())[:_SHAPES]:
            if rows.bit_count() > 2 and self._is_new(shape, rows):
                probes = self.evidence.pick(rows)[: _PROBES + shape.count(SLOT)]
                others = self.evidence.holding_any(word for word in unknown if word not in shape)
                rivals = Fitter(draft, probes, draft.constants, self.effort).schemas(role(shape))
                if self._take(self._trial(self.evidence.holding(shape) & ~others).judge(rivals)):
                    return True
        return False

    def _prune(self) -> bool:
        """Drop the rules that do not earn their price. At first, spare those that no example has tested yet."""
        before = self.fit
        for key in sorted(before.draft.keys, key=len, reverse=True):
            rows = self.evidence.holding(key)
            spared = self._margin and (key in self.evidence.alone or key == JUXTAPOSITION)
            if key not in before.draft.fixed and not spared:
                trial = Trial(
                    self.fit, rows & self._complete() | rows & self.fit.right, 0, self.evidence, self.effort
                )
                self._take(trial.judge([self.fit.draft.without([key])]))
        return self.fit is not before

    def _tidy(self) -> bool:
        """Among drafts that explain as much, move to one that is cheaper: the same rules in better levels."""
        draft = self.fit.draft
        for subject in dict.fromkeys(key.strip(SLOT) for key in draft.keys):
            keys = tuple(key for key in draft.keys if key.strip(SLOT) == subject)
            if not draft.fixed.isdisjoint(keys):
                continue
            if subject in draft.lexicon:
                if len(subject) > 1 or not any(
                    f[0][0] == draft.lexicon[subject] for f in draft.formulas.values()
                ):
                    continue
                formulas = {subject: ((draft.lexicon[subject], ()),)}
            else:
                formulas = {key: draft.formulas[key] for key in keys}
            base = draft.without(keys)
            if base.layout.brackets == draft.layout.brackets:
                rivals = (base.with_schemas(formulas, layout) for layout in base.layout.placings(keys))
                if self._take(self._trial(self.evidence.holding(subject) & self._complete()).judge(rivals)):
                    return True
        return False

    def _reach(self, suspect: Suspect) -> int:
        """The examples that a new rule for the subject can change."""
        return suspect.rows | self.evidence.holding(suspect.subject) & self.fit.right

    def _complete(self) -> int:
        """The examples with no unknown word."""
        return self.evidence.all & ~self.evidence.holding_any(self.evidence.unknown(self.fit.draft))

    def _probes(self, rows: int) -> list[Case]:
        """The shortest, which are the easiest to solve, and some others."""
        cases, half = list(self.evidence.pick(rows)), _PROBES // 2
        return cases if len(cases) <= _PROBES else cases[:half] + self.random.sample(cases[half:], half)

    def _trial(self, rows: int) -> Trial:
        return Trial(self.fit, rows, self._margin, self.evidence, self.effort)

    def _is_new(self, *attempt: Hashable) -> bool:
        size = len(self._tried)
        self._tried.add((self._margin, *attempt))
        return len(self._tried) > size

    def _take(self, fit: Fit | None) -> bool:
        self.fit = fit or self.fit
        return fit is not None
