"""The entries of the race, in the order in which a glance at the corpus says that they are likely to win."""

import re
from collections import Counter
from itertools import accumulate

from mirage.corpus import as_text
from mirage.induction.data import Distinct
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.levels import method as levels
from mirage.induction.levels.computing.recursion import IntegerLearner
from mirage.induction.prereading import on_read_commands, readers_of, reading_first
from mirage.induction.stop import Stop
from mirage.induction.weights.phrases import method as phrases
from mirage.induction.weights.records import method as records
from mirage.induction.weights.terms import method as terms
from mirage.induction.weights.terms.reading import is_loosely_worded

_FEW = 40  # examples, from which weights can be learned well
_EASY = 0.6  # a heat with which levels go ahead of records, where those would do
_REPEATS = 8  # commands for each wording, in a strict language of flat commands
_LONG = 16  # words and numerals, from which a command is a line to pick values from
_NESTED, _USUAL = (
    3,
    0.03,
)  # different depths of brackets, in a language that nests; and a usual share of outputs
_WORDS = re.compile(r"[^\W\d_]+|\d+")


def lineup(job: Job) -> list[Entry]:
    """Facts and moved phrases go first, since held-out fit cannot see the shift that they are for."""
    options, start = job.options, job.options.start
    flat = fields, sentences, skeletons = records.entries(IntegerLearner)
    if start and start.weights:
        return [] if start.records else [phrases.FACTS] if start.notation else [phrases.MOVES, terms.TERMS]
    strict, others = ([], []) if options.method == "weights" else levels.entries(job)
    if start:
        return [*strict, *others]
    pairs = job.glanced
    is_few, is_nested = len(pairs.inputs) < _FEW, _is_nested(pairs)
    is_loose = not is_few and is_loosely_worded(pairs)
    if is_nested and is_loose:
        likely = [sentences, terms.TERMS, fields, skeletons, *strict, phrases.TERMS, *others]
    elif is_few or job.values == "integer":
        likely = [*strict, *others, *flat, terms.TERMS, phrases.TERMS]
    elif is_nested:
        likely = [*strict, phrases.TERMS, terms.TERMS, *flat, *others]
    elif is_loose and not _is_plain(pairs):
        likely = [*flat, terms.TERMS, *strict, phrases.TERMS, *others]
    elif _is_plain(pairs):
        likely = [*strict, *flat, terms.TERMS, phrases.TERMS, *others]
    else:
        least = _EASY if _has_few_frames(pairs) else levels.FAIR  # many frames may come from recursion
        early = (_if_promising(entry, least) for entry in strict)
        likely = [*early, *flat, terms.TERMS, *strict, phrases.TERMS, *others]
    if options.method == "levels":
        return _with_reading([*strict, *others], job, is_first=True)
    is_first = is_nested or _is_plain(pairs) or job.values == "integer"
    return [phrases.FACTS, phrases.MOVES, *_with_reading(likely, job, is_first)]


def _with_reading(entries: list[Entry], job: Job, is_first: bool) -> list[Entry]:
    """With entries for commands whose phrases the library has read, if it reads any that matter.

    Records and whole lines call its schemas themselves, and so keep the words that they copy. The others follow those,
    unless they are likelier to win anyway, or the outputs have no numbers.
    """
    is_numeric = any(mark.isdigit() for output in job.glanced.outputs for mark in as_text(output))
    readers = readers_of(job) if is_numeric or job.options.use else ()
    if wanted := {one.name for one in (*readers, *job.options.use)}:
        entries = [_wanting(entry, wanted) for entry in entries]
    if not readers:
        return entries
    strict = (
        [] if job.options.method == "weights" else levels.entries(on_read_commands(job, readers), False)[0]
    )
    loose = [] if job.options.method == "levels" else [terms.TERMS]
    read = [
        reading_first(one, readers, is_first)
        for one in (strict + loose if entries[0].heat else loose + strict)
    ]
    names = [entry.name for entry in entries]
    at = int(names[0] == levels.LINE) if is_first or "records" not in names else names.index("records") + 1
    return [*entries[:at], *read, *entries[at:]]


def _wanting(entry: Entry, names: set[str]) -> Entry:
    """Rules that list what some schemas know lack the words that no example has, so others may yet do better."""

    def run(job: Job, stop: Stop) -> Finish | None:
        finish = entry.run(job, stop)
        is_listing = finish and names.isdisjoint(finish.result.grammar.all_grammars)
        return Finish(finish.result, is_final=False, is_clean=False) if finish and is_listing else finish

    return entry._replace(run=run)


def _if_promising(entry: Entry, least: float) -> Entry:
    """An early start for an entry that does well in its heat. Otherwise it waits for its usual turn."""

    def run(job: Job, stop: Stop) -> Finish | None:
        return entry.run(job, stop) if entry.heat and entry.heat(job, stop) >= least else None

    return entry._replace(run=run, heat=lambda job, stop: 1.0)


def _is_nested(pairs: Distinct) -> bool:
    """Whether brackets often nest to many different depths in the outputs, or those of one kind ever do."""

    def depths(opening: str, closing: str) -> Counter[int]:
        steps = ([(mark in opening) - (mark in closing) for mark in as_text(out)] for out in pairs.outputs)
        return Counter(max(accumulate(some), default=0) for some in steps)

    usual = sum(count >= _USUAL * len(pairs.outputs) for count in depths("([{", ")]}").values())
    return max(usual, *(len(depths(*kind).keys() - {0}) for kind in ("()", "[]", "{}"))) >= _NESTED


def _is_plain(pairs: Distinct) -> bool:
    """Whether the outputs are just words, of which no one keeps a place."""
    outputs = [as_text(output) for output in pairs.outputs]
    return 10 * sum(bool(re.search(r"[^\w\s;]", output)) for output in outputs) < len(outputs)


def _has_few_frames(pairs: Distinct) -> bool:
    """Whether the commands are short, and the pairs come in few frames around the words that both sides have."""
    frames, length = set[tuple[tuple[str, ...], ...]](), 0
    for pair in zip(pairs.inputs, pairs.outputs, strict=True):
        said, written = (_WORDS.findall(as_text(side).casefold()) for side in pair)
        shared = set(said).intersection(written)
        frames.add(
            tuple(tuple(w for w in side if not (w.isdigit() or w in shared)) for side in (said, written))
        )
        length += len(said)
    return _REPEATS * len(frames) <= len(pairs.inputs) and length < _LONG * len(pairs.inputs)
