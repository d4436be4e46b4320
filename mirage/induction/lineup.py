"""The entries of the race, in the order in which a glance at the corpus says that they are likely to win."""

import re
from itertools import chain

from mirage.corpus import as_text
from mirage.induction.data import Distinct
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.levels import method as levels
from mirage.induction.levels.computing.recursion import IntegerLearner
from mirage.induction.nesting import are_nested
from mirage.induction.prereading import on_read_commands, readers_of, reading_first
from mirage.induction.rewrites import method as rewrites
from mirage.induction.stop import Stop
from mirage.induction.thresholds import FEW, GOOD, HANDFUL
from mirage.induction.weights.phrases import method as phrases
from mirage.induction.weights.records import method as records
from mirage.induction.weights.records.spans import marks_spans
from mirage.induction.weights.terms import method as terms
from mirage.induction.weights.terms.reading import is_loosely_worded

_SOME = 0.1  # a heat from which rewrites run, where they seem unlikely
_EASY = 0.6  # a heat with which levels go ahead of records, where those would do
_REPEATS = 8  # commands for each wording, in a strict language of flat commands
_LONG = 16  # words and numerals, from which a command is a line to pick values from
# ahead of levels, since held-out fit cannot see the shift that they are for
_SHIFTING = (phrases.FACTS, phrases.MOVES)
*_FLAT, _SPANS = records.entries(IntegerLearner)
_WORDS = re.compile(r"[^\W\d_]+|\d+")


def lineup(job: Job) -> list[Entry]:
    options, start = job.options, job.options.start
    if start and start.weights:
        return [] if start.records else [phrases.FACTS] if start.notation else [phrases.MOVES, terms.TERMS]
    if options.method == "rewrites" or (start and start.rewrites):
        return [] if start else [*chain(*rewrites.likely(job)), *rewrites.ENTRIES]
    strict, others = ([], []) if options.method == "weights" else levels.entries(job)
    if start:
        return [*strict, *others]
    strict, loose = _with_reading(job, strict)
    if options.method == "levels":
        entries = [*strict, *others]
    else:
        entries = _ordered(job, strict, others, loose)
        entries = [_SPANS, *entries] if marks_spans(job.glanced) else [*entries, _SPANS]
        entries = _with_rewrites(job, entries) if options.method is None else [*_SHIFTING, *entries]
    return (
        [_wanting(entry, {one.name for one in options.use}) for entry in entries] if options.use else entries
    )


def _ordered(job: Job, strict: list[Entry], others: list[Entry], loose: list[Entry]) -> list[Entry]:
    """The given entries, for levels and for terms, together with those for records and phrases."""
    pairs = job.glanced
    flat = fields, sentences, skeletons = _FLAT
    is_few, is_nested = len(pairs.inputs) < FEW, are_nested(pairs.outputs)
    is_loose = not is_few and is_loosely_worded(pairs)
    if is_nested and is_loose:
        return [sentences, *loose, fields, skeletons, *strict, phrases.PHRASES, *others]
    if is_few or job.values == "integer":
        # Once the library has read its values, a frame is easily spelled out in levels where cues would skip it.
        is_framed = (
            is_few
            and len(loose) > 1
            and not _is_plain(pairs)
            and strict[:1]
            and strict[0].name != levels.LINE
        )
        # Records are soon tried, and if they fit, the unlikely cuts for levels must show some promise.
        later = [*flat, *others] if is_few and len(pairs.inputs) > HANDFUL else [*others, *flat]
        return [*[fields] * bool(is_framed), *strict, *later, *loose, phrases.PHRASES]
    if is_nested:
        return [*strict, phrases.PHRASES, *loose, *flat, *others]
    if _is_plain(pairs):
        return [*strict, *flat, *loose, phrases.PHRASES, *others]
    if is_loose:
        return [*flat, *loose, *strict, phrases.PHRASES, *others]
    least = _EASY if _has_few_frames(pairs) else levels.FAIR  # many frames may come from recursion
    early = (_if_promising(entry, least) for entry in strict)
    return [*early, *flat, *loose, *strict, phrases.PHRASES, *others]


def _with_rewrites(job: Job, entries: list[Entry]) -> list[Entry]:
    """The entries together with those for rewrites, of which the likely ones go first and the others must show some
    promise in a heat.
    """
    surest, likely = rewrites.likely(job)
    if len(job.pairs.inputs) <= HANDFUL:  # a heat on half of so few would show nothing
        return [*_SHIFTING, *entries, *surest, *likely, *map(_as_last_resort, rewrites.ENTRIES)]
    line = [entry for entry in entries[:1] if entry.name == levels.LINE and (surest or likely)]
    unlikely = (_if_promising(entry, _SOME) for entry in rewrites.with_heats())
    return [*_SHIFTING, *surest, *line, *likely, *entries, *unlikely]


def _with_reading(job: Job, strict: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The entries for levels and for terms, each after its twin for commands that the library has read.

    Records and whole lines call its schemas themselves. Outputs with no numeral are not likely to need it.
    """
    is_numeric = any(mark.isdigit() for output in job.glanced.outputs for mark in as_text(output))
    if not (readers := readers_of(job) if is_numeric or job.options.use else ()):
        return strict, [terms.TERMS]
    read = levels.entries(on_read_commands(job, readers), lines=False)[0] if strict else []
    line = [entry for entry in strict[:1] if entry.name == levels.LINE]
    twins = [reading_first(entry, readers) for entry in (*read, terms.TERMS)]
    return [*line, *twins[:-1], *strict[len(line) :]], [twins[-1], terms.TERMS]


def _wanting(entry: Entry, names: set[str]) -> Entry:
    """The entry, with its finish marked neither final nor clean if its grammar uses none of the user's named
    schemas. Such a grammar lacks the words that no example has, so another may do better.
    """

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


def _as_last_resort(entry: Entry) -> Entry:
    """The entry, which runs only where no other has done well. Some rewrites fit any few examples, so its rules must
    explain all, and be at most about half as many as the different outputs.
    """

    def run(job: Job, stop: Stop) -> Finish | None:
        if job.standing.score >= GOOD or not (finish := entry.run(job, stop)):
            return None
        result = finish.result
        are_few = 2 * len(result.grammar.listed_rules) <= len(set(job.pairs.outputs)) + 1
        return finish if are_few and not (result.unexplained or result.lone_rules) else None

    return entry._replace(run=run)


def _is_plain(pairs: Distinct) -> bool:
    """Whether the outputs are just words: fewer than a tenth have a mark other than `;`."""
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
