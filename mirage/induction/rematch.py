"""For a corpus with no held-out examples: the winner of the race is cross-validated, and if it fails, so are others.

Many grammars fit a few dozen examples, and the race cannot tell which of them will hold.
"""

import math
from dataclasses import replace

from mirage.corpus import Corpus
from mirage.induction.checking import result_of
from mirage.induction.entries import Entry, Finish, Job, Standing
from mirage.induction.folds import cross_validate
from mirage.induction.levels.method import LINE
from mirage.induction.lineup import lineup
from mirage.induction.race import race
from mirage.induction.result import Result, held_out_fit
from mirage.induction.stop import Stop
from mirage.interface import Grammar

_SOUND = 0.9  # a held-out fit that needs no rematch
_GAIN = 0.1  # of the held-out examples, by which another entry must do better: less may be luck
_PROMISING = 0.3  # a heat from which a search for levels is worth its time


def rematched(result: Result, entries: list[Entry], job: Job, stop: Stop) -> Result:
    """The result with its held-out fit, or that of another entry which clearly does better on the same folds."""
    best = _cross_validated(result, job, stop)
    others = {entry.name: entry for entry in entries if entry.name != result._entry}
    job = replace(job, standing=Standing())
    for entry in others.values():
        if not best.held_out or best.held_out.share >= _SOUND or stop():
            break
        needed = best.held_out.share + _GAIN
        if entry.heat and entry.heat(job, stop) < _PROMISING:
            continue
        other = race(job, [entry], stop)
        if other and other.fit.share >= max(needed, best.fit.share - _GAIN) and other.verdict != "memorised":
            other = _cross_validated(other, job, stop, (1 - needed) * len(job.pairs.inputs))
            best = other if other.held_out and other.held_out.share >= needed and not stop() else best
    return best


def remembering(entry: Entry) -> Entry:
    """The same entry, which learns from the whole corpus only once. It serves one job and its samples."""
    finishes = list[Finish | None]()

    def run(job: Job, stop: Stop) -> Finish | None:
        if job.is_sample:
            return entry.run(job, stop)
        if not finishes:
            finishes.append(entry.run(job, stop))
        return finishes[0]

    return entry._replace(run=run)


def _cross_validated(result: Result, job: Job, stop: Stop, most_wrong: float = math.inf) -> Result:
    """The result with the held-out fit that its entry gets in cross-validation. Folds that were cut short count for
    nothing, or the verdict would depend on the clock.
    """
    is_levels = result.method == "levels"  # whose entries are named for how they cut the commands
    tokens = job.options.tokens if is_levels else result.grammar.tokenizer.tokens
    quiet = replace(job.options, progress=None, tokens=tokens, method=result.method)

    def induced(part: Corpus) -> Result:
        fold = replace(job, corpus=part, options=quiet, given_pairs=None, standing=Standing())
        entries = lineup(fold)
        same = [one for one in entries if one.name == result._entry]
        alike = [one for one in entries if is_levels and one.name != LINE]  # for a fold that lacks that cut
        return race(fold, same or alike, stop) or result_of(Grammar(), fold, [], stop)

    if (trials := cross_validate(job.corpus, induced, job.options.seed, stop, most_wrong)) is None:
        return replace(result, stop_reason=stop.reason or result.stop_reason)
    return replace(result, held_out=held_out_fit(trials), _trials=trials)
