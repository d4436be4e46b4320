"""Improving a draft one change at a time, led by the examples that it gets wrong."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import islice
from random import Random

from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample, WorkingSet
from mirage.induction.levels.proposers.arithmetic.fitting import Fitter
from mirage.induction.levels.proposers.arithmetic.groups import groups, solve_group
from mirage.induction.levels.proposers.arithmetic.layouts import JUXTAPOSITION, SLOT
from mirage.induction.levels.proposers.arithmetic.meanings import try_meanings
from mirage.induction.levels.proposers.arithmetic.prices import CONFIRMED, has_longer_constant, price
from mirage.induction.levels.proposers.arithmetic.roles import role
from mirage.induction.levels.proposers.arithmetic.suspects import Depth, Suspect, agenda, idioms, shapes
from mirage.induction.levels.proposers.arithmetic.trials import Attempt, Effort, Fitted

Climb = tuple[Hashable, Callable[[], Fitted | None]]  # what identifies an attempt, and the attempt

_PROBES = 6  # examples that constants are solved from
_IDIOMS = 6  # phrases with an unknown word that one step tries
_SHAPES = 4  # … and whole commands that it tries as patterns
_FAILURE = 0.25  # examples
_DECISIVE = 24  # examples gained
_MANY = 8  # examples, more than chance would explain or spoil


class Climber:
    """Improves a draft by local moves, each of which returns whether it improved `fit`. That can still be read after
    the effort is exhausted.
    """

    def __init__(self, start: IntegerDraft, evidence: WorkingSet, effort: Effort, random: Random) -> None:
        self.evidence, self.effort, self.random = evidence, effort, random
        self.fit = Fitted.of(start, evidence)
        self._guessing = False
        self._failed_steps: set[Hashable] = set()
        self._tried: set[Hashable] = set()

    def climb(self) -> None:
        """Make moves until none helps. At first only changes that a second example confirms are taken, so that
        nothing is built on a guess.
        """
        self.effort.spend(len(self.evidence.cases))
        moves = [self._mend, self._rearrange, self._learn_together]
        while any(move() for move in [*moves, self._prune]):
            pass
        confirmed, self._guessing = self.fit, True
        while self._is_sound():
            if not any(move() for move in [*moves, self._tidy, self._prune]):
                return
        self.fit = confirmed
        self._prune()

    def _is_sound(self) -> bool:
        """Whether the draft gets enough right, of what it has the words for, for a guess to mean anything."""
        rows = self._complete() & self.evidence.compound
        right, untested = rows & self.fit.right, self.evidence.compound & ~rows
        doubts = (rows & ~right).bit_count() + untested.bit_count() // _MANY
        return doubts <= right.bit_count() + _MANY

    def _mend(self) -> bool:
        """Give one word or phrase a first meaning, or a better one."""
        work = agenda(self.fit, self.evidence, self._guessing)
        return any(
            self._is_new(s.subject, s.wrong, depth) and self._take(self._best_meaning(s, depth))
            for s, depth in work
        )

    def _tidy(self) -> bool:
        """Look for a cheaper way to say what each schema says, and each value that a schema also uses."""
        before, draft = self.fit, self.fit.draft
        scales = {formula[0][0] for formula in draft.formulas.values()} - {1}
        keys = [*draft.formulas, *(key for key, value in draft.lexicon.items() if value in scales)]
        for subject in dict.fromkeys(key.strip(SLOT) for key in keys):
            rows = self.evidence.holding(subject) & self._complete()
            suspect = Suspect(subject, rows, rows & self.fit.right)
            if SLOT not in subject and suspect.wrong and self._is_new(subject, self.fit.draft.layout):
                self._take(self._best_meaning(suspect, Depth.COMMON))
        return self.fit is not before

    def _best_meaning(self, suspect: Suspect, depth: Depth) -> Fitted | None:
        """The fit with the best other meaning for a suspect. None if there is none, if one example would outvote
        two, or if a phrase would spoil much.
        """
        trial = self._trial(suspect.rows | self.evidence.holding(suspect.subject) & self.fit.right)
        try_meanings(self.fit, suspect.subject, depth, self._probes(suspect.wrong), trial)
        if trial.best is None or suspect.subject in self.evidence.alone:
            return trial.best
        before, after = self.fit.right, trial.best.right
        outvoted = (after & suspect.rows).bit_count() < 2 < suspect.rows.bit_count()
        spoils = (
            len(suspect.subject) > 1 and 4 * (before & ~after).bit_count() > (after & ~before).bit_count()
        )
        return None if outvoted or spoils else trial.best

    def _rearrange(self) -> bool:
        """Move a whole level, unless the user has fixed a schema."""
        draft, rows = self.fit.draft, self._complete()
        wrong = rows & ~self.fit.right
        if not draft.fixed.isdisjoint(draft.formulas) or not self._is_new(wrong, draft.layout):
            return False
        probes = self._probes(wrong)
        rivals = [draft.with_schemas({}, layout) for layout in draft.layout.rearrangements()]
        self.effort.spend(len(rivals) * (2 + len(probes)))
        hopeful = (
            rival
            for rival in rivals
            if any(rival.value(case.text) == case.value for case in probes)
            or (self._guessing and price(rival, self.evidence) < self.fit.price)
        )
        return self._take(self._trial(rows).judge(hopeful))

    def _learn_together(self) -> bool:
        """Learn several unknown words in one step: as one phrase, as one pattern, or each with a meaning."""
        families = (self._idioms(), self._shapes(), self._groups())
        fits = [fit for steps in families for fit in self._attempt(steps)]
        return self._take(max(fits, key=self._promise, default=None))

    def _attempt(self, steps: Iterator[Climb]) -> Iterator[Fitted]:
        """The steps that succeed, up to the first that is plainly right."""
        for key, step in steps:
            if (self._guessing, key) in self._failed_steps:
                continue
            if (fit := step()) is None or self._promise(fit) <= 0 or self._may_be_noise(fit):
                self._failed_steps.add((self._guessing, key))
                continue
            yield fit
            if self._promise(fit) > _DECISIVE:
                return

    def _promise(self, fit: Fitted) -> float:
        """A step's gain, less a little for each example that it has all the words for and gets wrong."""
        unknown = self.evidence.holding_any(self.evidence.unknown(fit.draft))
        failures = self.evidence.all & ~(unknown | fit.right | self._complete())
        return fit.merit - self.fit.merit - _FAILURE * failures.bit_count()

    def _idioms(self) -> Iterator[Climb]:
        for suspect in islice(idioms(self.fit, self.evidence), _IDIOMS):
            yield suspect, partial(self._best_meaning, suspect, Depth.ALL)

    def _shapes(self) -> Iterator[Climb]:
        draft, evidence = self.fit.draft, self.evidence
        for shape, rows, reach in islice(shapes(self.fit, evidence), _SHAPES):
            probes = evidence.pick(rows)[: _PROBES + shape.count(SLOT)]
            rivals = Fitter(draft, probes, draft.constants, self.effort).schemas(role(shape))
            yield (shape, rows), partial(self._trial(reach).judge, rivals)

    def _groups(self) -> Iterator[Climb]:
        draft = self.fit.draft
        for pivots, group, rows in groups(draft, self.evidence):
            if self._guessing or rows.bit_count() > 1:
                rivals = solve_group(draft, pivots, group, self.evidence.pick(rows), self.effort)
                yield (pivots, group, rows, draft.layout), partial(self._trial(rows).judge, rivals)

    def _prune(self) -> bool:
        """Drop the rules that do not earn their price. At first, spare `$x $y`, which may yet be needed."""
        before, complete = self.fit, self._complete()
        for key in sorted(before.draft.keys, key=len, reverse=True):
            shown = len(key) == 1 and key in self.evidence.alone and key in before.draft.lexicon
            spared = shown or (key == JUXTAPOSITION and not self._guessing)
            if key not in before.draft.fixed and not spared:
                trial = Attempt(
                    self.fit, self.evidence.holding(key) & complete, 0, self.evidence, self.effort
                )
                self._take(trial.judge([self.fit.draft.without([key])]))
        return self.fit is not before

    def _complete(self) -> int:
        """The examples with no unknown word."""
        return self.evidence.all & ~self.evidence.holding_any(self.evidence.unknown(self.fit.draft))

    def _probes(self, rows: int) -> list[NumberExample]:
        """A few of these examples to solve for constants on: the shortest, which are the easiest, and some at
        random.
        """
        cases, half = self.evidence.pick(rows), _PROBES // 2
        return cases if len(cases) <= _PROBES else cases[:half] + self.random.sample(cases[half:], half)

    def _trial(self, rows: int) -> Attempt:
        return Attempt(self.fit, rows, 0 if self._guessing else CONFIRMED, self.evidence, self.effort)

    def _is_new(self, *attempt: Hashable) -> bool:
        size = len(self._tried)
        self._tried.add((self._guessing, *attempt))
        return len(self._tried) > size

    def _take(self, fit: Fitted | None) -> bool:
        if fit is None or self._may_be_noise(fit):
            return False
        self.fit = fit
        return True

    def _may_be_noise(self, fit: Fitted) -> bool:
        """Whether, amid wrong labels, new rules need an outlandish constant and nothing checks them."""
        gained = (fit.right & ~self.fit.right & self.evidence.compound).bit_count()
        unchecked = 0 < gained <= len(fit.draft.keys) - len(self.fit.draft.keys)
        return (
            unchecked
            and bool(self._complete() & ~fit.right)
            and has_longer_constant(fit.draft, self.fit.draft)
        )
