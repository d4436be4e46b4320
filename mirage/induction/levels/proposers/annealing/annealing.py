"""Simulated annealing over a table of rules."""

import math

from mirage.induction.levels.proposers.annealing.layout import (
    ExampleRows,
    RuleRows,
    ShapeRows,
    Work,
)
from mirage.induction.levels.proposers.annealing.moves import below, chance, link, move, price, undo
from mirage.induction.levels.proposers.annealing.running import error_of
from mirage.jit import kernel, routine
from mirage.parsing.ragged import Ints
from mirage.parsing.structs import Structs

_SLACK = 20.0  # bits
_ON_WRONG = 0.85  # the chance that an edit starts from a wrong example
_COMPOUND = 0.3  # the chance that up to three edits are judged as one


@routine
def rescore(
    rules: RuleRows, sample: ExampleRows, active: Ints, work: Work, first: int, allowed: float
) -> bool:
    """Re-run the active examples that the last edits can affect, from `first` on, and keep their new errors.

    Gives up, returning False, once the error has risen by more than `allowed` plus what may yet be won back: the error
    of the examples still to come, but no more than `_SLACK`.
    """
    rise, to_win, mask = 0.0, work.error, work.touched_mask
    for turn in range(first, first + len(active)):
        example = sample[active[turn if turn < len(active) else turn - len(active)]]
        to_win -= example.cost
        example.trial_cost = error_of(rules, example, work) if example.mask & mask else example.cost
        rise += example.trial_cost - example.cost
        if rise > allowed + (to_win if to_win < _SLACK else _SLACK) + 1e-6:
            return False
    work.error = 0.0
    for turn in range(len(active)):
        example = sample[active[turn]]
        example.cost = example.trial_cost
        work.error += example.cost
    return True


@routine
def _changes_nothing(rules: RuleRows, saved: RuleRows, work: Work) -> bool:
    """Whether the last edits touched one row, and at most moved it past no other rule that waits for its level."""
    row = work.touched[0]
    old, new = saved[0], rules[row]
    if work.touched_count > 1 or old.width != new.width or old.size != new.size or old.bracket != new.bracket:
        return False
    for offset in range(new.width):
        if old.pattern[offset] != new.pattern[offset]:
            return False
    for index in range(new.size):
        if old.template[index] != new.template[index]:
            return False
    if old.level == new.level or not _waits(rules, work, row):
        return True
    for other in range(len(rules)):
        is_passed = (rules[other].level - old.level) * (rules[other].level - new.level) <= 0
        if is_passed and other != row and _waits(rules, work, other):
            return False
    return not (old.level ^ new.level) & 1


@routine
def _waits(rules: RuleRows, work: Work, row: int) -> bool:
    """Whether a row has a rule that applies in its level's turn, and not as soon as its word is read."""
    rule = rules[row]
    is_primitive = rule.width == 1 and row < work.vocabulary and rule.uses == 0
    return bool(rule.width > 0 and not is_primitive)


@routine
def recount(rules: RuleRows, work: Work) -> None:
    """Work out the table's totals afresh, and mark every example as affected."""
    work.bits, work.brackets, work.touched_mask = 0.0, 0, -1
    for row in range(len(rules)):
        rules[row].uses = rules[row].meaning = 0
    for row in range(len(rules)):
        link(rules, work, row, 1)
        price(rules, work, row, 1)
    for word in range(work.vocabulary):  # both of a word's rules were charged for there being two
        work.bits -= work.shared if rules[word].width and rules[word + work.vocabulary].width else 0.0


@routine
def _some_example(sample: ExampleRows, active: Ints, work: Work) -> int:
    """The position in `active` of a random example: mostly a wrong one, and a short one, as they are sorted by
    length.
    """
    turn = int(len(active) * chance(work) * chance(work))
    if work.error and chance(work) < _ON_WRONG:
        while not sample[active[turn]].cost:
            turn = turn + 1 if turn + 1 < len(active) else 0
    return turn


@kernel
def anneal(
    rules: RuleRows, best: RuleRows, saved: RuleRows, shapes: ShapeRows, sample: ExampleRows,
    active: Ints, works: Structs[Work], steps: int, patience: int, temperature: float,
) -> None:  # fmt: skip
    """Try up to `steps` edits at the temperature `temperature`, in bits, and copy the cheapest table met to `best`.

    Ends `patience` steps after the last new best if that has no error.
    """
    work = works[0]
    recount(rules, work)
    rescore(rules, sample, active, work, 0, math.inf)
    work.best, last = math.inf, steps
    for step in range(steps + 1):
        if work.bits + work.error < work.best - 1e-6:
            work.best, work.best_error = work.bits + work.error, work.error
            last = steps if work.error else step + patience
            for row in range(len(rules)):
                best[row] = rules[row]
        if step >= last:
            break
        work.steps += 1
        focus, bits = _some_example(sample, active, work), work.bits
        work.touched_count = work.touched_mask = 0
        good = True
        for _ in range(1 + (below(work, 3) if chance(work) < _COMPOUND else 0)):
            good = good and move(rules, saved, shapes, sample[active[focus]], work)
        allowed = bits - work.bits - temperature * math.log(1.0 - chance(work))
        if good and _changes_nothing(rules, saved, work):
            work.touched_mask = 0
        if not (good and rescore(rules, sample, active, work, focus, allowed)):
            undo(rules, saved, work, bits)
