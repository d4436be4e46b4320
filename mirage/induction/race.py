"""The race: each entry learns from one split, and the grammar that does best on the rest wins.

Entries run in turn until one leaves nothing to gain. Once there is a leader, a later entry must first do about as well
on a sample. A glance at the corpus orders the entries, and removes none that
could be checked.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from mirage.grammar.abridging import count_cues, format_rules
from mirage.grammar.weights import Weights
from mirage.induction.entries import Entry, Finish, Job, Standing
from mirage.induction.result import Result, standard_error
from mirage.induction.stop import Stop
from mirage.induction.thresholds import FEW, GOOD, HANDFUL, SETTLED, UNCHECKED, WRONG_LABELS

_SAMPLE = (80, 160)  # the fewest and the most examples in a heat, which has a quarter of the corpus
_COSTLY = 1000  # examples, from which an entry must lead its heat
_BEHIND = 0.12  # of the held-out examples, by which an entry may trail the leader in a heat
_PROMISING = 0.6  # of the leader's score, which a short search must explain
_LUCK, _POOR = 0.05, 0.2  # what chance may add to a guess; and a score that any entry may beat
_CUE = 4  # characters that a cue counts for, in the size of a grammar


def race(job: Job, entries: Sequence[Entry], stop: Stop) -> Result | None:
    """The result of the entry that wins, or None if no entry offers one. Under a time limit, each entry but the last
    gets half of the time that is left.
    """
    job = replace(job, standing=Standing()) if job.standing.score else job
    finishes = list[tuple[Entry, Finish]]()
    leader: tuple[Entry, Finish] | None = None
    heat = cache(lambda entry: _heat_of(entry, job, stop))
    for number, entry in enumerate(entries):
        if entry in entries[:number] or any(entry.name == other.name for other, _ in finishes):
            continue
        if leader and stop():
            break
        if leader and not _qualifies(entry, *leader, job, heat, stop):
            continue
        if finish := entry.run(job, stop if number + 1 == len(entries) else stop.halfway()):
            finishes.append((entry, finish))
            leader = _best(finishes, job)
            job.standing.score = _score_of(leader[1], job)
            if finish.is_final:
                break
    if not leader:
        return None
    entry, (result, _, _) = leader
    return replace(result, _entry=entry.name, stop_reason=stop.reason or result.stop_reason)


def _qualifies(
    entry: Entry, leading: Entry, finish: Finish, job: Job, heat: Callable[[Entry], float], stop: Stop
) -> bool:
    """Whether an entry shows enough promise, against the leader and its finish, to be run on the whole corpus."""
    score, size = _score_of(finish, job), len(job.pairs.inputs)
    if entry.heat and size <= HANDFUL:
        return entry.heat(job, stop) > _POOR
    if score < _POOR:
        return True
    if entry.heat:  # the score of few examples is unchecked, and so no measure of what to ask
        return entry.heat(job, stop) >= min(_PROMISING * score, _POOR if size < FEW else 1)
    if size < FEW:
        return True
    if not leading.heat and (score >= SETTLED or _is_thorough(finish.result)):
        return False  # other weights would gain too little
    if not job.pairs.held or size < 1.5 * _SAMPLE[0]:
        return True
    if leading.heat:
        return _is_overfitted(finish.result) or heat(entry) >= _PROMISING * score
    slack = min(_BEHIND, (1 - _PROMISING) * heat(leading)) if size < _COSTLY else -_LUCK
    return heat(entry) >= heat(leading) - slack


def _is_overfitted(result: Result) -> bool:
    """Whether it fits many examples, and clearly fewer new ones. A heat is too small to show who would do better."""
    fit, held = result.fit, result.held_out or result.fit
    return fit.total >= _COSTLY and fit.share > 1 - WRONG_LABELS > held.share


def _is_thorough(result: Result) -> bool:
    """Whether general rules for fields explain nearly all of many examples, so that only cues are left to do better."""
    fit = result.fit
    is_general = bool(result.grammar.records) and result.lone_rules <= WRONG_LABELS * fit.total
    return is_general and fit.total >= _COSTLY and fit.share >= 1 - 2 * WRONG_LABELS


def _heat_of(entry: Entry, job: Job, stop: Stop) -> float:
    """The share of some held-out examples that it gets right, having learned from a sample of the others."""
    size = min(max(job.pairs.seen // 4, _SAMPLE[0]), _SAMPLE[1])
    if not (finish := entry.run(job.sample(size), stop)):
        return 0.0
    commands, outputs = (side[-_SAMPLE[1] :] for side in job.split[1])
    grammar = finish.result.grammar
    return sum(map(grammar.explains, grammar.solve_many(commands), outputs)) / len(outputs)


def _score_of(finish: Finish, job: Job) -> float:
    """The held-out fit; or with none, the share explained, with little credit for rules that each serve one example.

    A list of the examples scores nothing, and nor does what a guess would get.
    """
    result = finish.result
    if result.held_out:
        score = result.held_out.share
    elif result.grammar.output and result.fit.total <= HANDFUL and result.fit.share < GOOD:
        score = 0.0  # some program fits most of so few by chance
    else:
        explained = result.fit.explained - UNCHECKED * result.lone_rules
        score = explained / result.fit.total * (result.verdict != "memorised")
    return score if score > min(job.guessed + _LUCK, GOOD) else 0.0


def _best(finishes: Sequence[tuple[Entry, Finish]], job: Job) -> tuple[Entry, Finish]:
    """The winning entry and its finish. Among the leaders a final one is preferred, then a clean one, then the
    shortest grammar.
    """
    leaders = _leaders(finishes, job)
    return min(leaders, key=lambda one: (not one[1].is_final, not one[1].is_clean, _size(one[1].result)))


def _leaders(finishes: Sequence[tuple[Entry, Finish]], job: Job) -> Iterator[tuple[Entry, Finish]]:
    """The entries that may win: the top scorer, any final one, and any within a standard error of a good top score,
    unless it is behind on the examples that it saw as well.
    """

    def rank(finish: Finish) -> tuple[float, ...]:
        """A finish's sort key. Where all score 0, one that names the fields at fault is best, and then one without
        weights, whose fit no cues inflate.
        """
        score, result = _score_of(finish, job), finish.result
        failed = (False, False) if score else (bool(result.hard_fields), not result.grammar.weights)
        return score, *failed, result.fit.share

    top = max((finish for _, finish in finishes), key=rank)
    score, result = _score_of(top, job), top.result
    error = standard_error(score, (result.held_out or result.fit).total)
    for entry, finish in finishes:
        behind = score - _score_of(finish, job)
        fits = result.fit.share - finish.result.fit.share <= WRONG_LABELS + (0 if behind else 2 * error)
        if finish is top or finish.is_final or (score >= GOOD and fits and behind <= error):
            yield entry, finish


def _size(result: Result) -> int:
    return len(format_rules(result.grammar)) + _CUE * count_cues(result.grammar.weights or Weights())
