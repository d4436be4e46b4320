"""mirage eval"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import click

from mirage.corpus import Corpus, as_text, read_corpus
from mirage.engine.evaluation import Evaluation, GroupScore, evaluate
from mirage.grammar.spelling import counted
from mirage.interface import Grammar, Match
from mirage.notebook import visible
from mirage.report.fields import COLUMNS, NO_ANSWER, FieldScores, score_fields

from .corpora import CorpusOptions, corpus_options, warn
from .solving import (
    assignment_option,
    confidence_option,
    engine_option,
    load_solver,
    match_option,
    use_option,
    weights_option,
)

_LISTED = 10  # words that training lacked, and rows of a table
_WIDEST = 40  # characters of a name in a table


@click.command()
@click.argument("source", metavar="CORPUS")
@click.option("-g", "--grammar", metavar="GRAMMAR", required=True, help="A grammar file, or a bundled name.")
@use_option
@engine_option("symbolic")
@weights_option
@assignment_option
@click.option(
    "--by", metavar="COLUMN", help="Also score each value of this column: a name, or a number from 1."
)
@match_option
@confidence_option
@click.option("--errors", is_flag=True, help="List the examples that came out wrong.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@corpus_options
def command(
    source: str,
    grammar: str,
    use: tuple[str, ...],
    engine: str,
    weights: str | None,
    seed: int,
    by: str | None,
    match: Match,
    min_confidence: float,
    errors: bool,
    as_json: bool,
    reading: CorpusOptions,
) -> None:
    """Score a grammar on the examples of CORPUS: a file, `-`, or a bundled name.

    By default an output is right if it equals the expected one to the character. A command that fails, or
    whose confidence is too low, is refused, and counts against the accuracy, unless the expected output is
    empty: then there should be no answer. Outputs that are JSON objects or calls are also scored by field.
    """
    solver = load_solver(grammar, use, engine, weights, seed)
    corpus = load_scored(source, reading, part="test")
    labels = None if by is None else corpus.column(by)
    quiet = engine == "symbolic" or not sys.stderr.isatty()
    with click.progressbar(length=len(corpus), file=sys.stderr, hidden=quiet, update_min_steps=100) as bar:
        progress = None if quiet else lambda _: bar.update(1)
        result = evaluate(solver, corpus.inputs, corpus.outputs, progress, match, min_confidence)
    near_misses = _near_misses(result, solver.grammar, corpus) if match == "exact" else ()
    unseen = _unseen(solver.grammar, corpus)
    for note in (*_notes(result, engine), *near_misses, *_describe_unseen(unseen)):
        click.echo(f"Note: {note}", err=True)
    extra: dict[str, Any] = {"engine": engine, "unseen": unseen}
    if engine == "dual":
        extra |= {"overruled": result.overruled, "fallbacks": len(result.fallbacks)}
    remarks: list[str] = []
    expected = list(map(solver.grammar.spell_output, corpus.outputs))
    mistakes = {index: attempt.output for index, attempt in result.mistakes.items()}
    if (as_json or mistakes) and (scores := score_fields(expected, mistakes)):
        extra |= scores.figures()
        remarks += _describe_fields(scores)
    if result.unanswerable:
        extra |= {"unanswerable": result.unanswerable, "rightly_refused": result.rightly_refused}
        remarks.append(
            f"{result.rightly_refused:,} of {result.unanswerable:,} with no expected answer rightly refused"
        )
    counts = f"{result.score.correct:,} right, {result.wrong:,} wrong, {result.refused:,} refused"
    remarks += [counts] * bool(min_confidence)
    print_evaluation(result, corpus, labels, errors=errors, as_json=as_json, extra=extra, remarks=remarks)
    if mistakes and not (as_json or min_confidence):
        click.echo(counts, err=True)


def load_scored(source: str, reading: CorpusOptions, part: str) -> Corpus:
    """As `load_corpus`, for examples to score: it may be that none of them should have an answer."""
    corpus = read_corpus(source, **asdict(reading) | {"cfq_part": reading.cfq_part or part}, all_empty=True)
    warn(corpus.warnings)
    return corpus


def print_evaluation(
    result: Evaluation,
    corpus: Corpus,
    labels: list[str] | None,
    *,
    errors: bool,
    as_json: bool,
    extra: dict[str, Any],
    remarks: Sequence[str] = (),
) -> None:
    """Print the mistakes, the score of each label's examples, and the score.

    Only the JSON holds `extra`, and only the text `remarks`. Scripts read the score as the last line.
    """
    groups = {} if labels is None else result.by(labels)
    mistakes = list(_mistakes(result, corpus)) if errors else []
    if not as_json:
        click.echo("\n".join([*_lines(groups, mistakes), *remarks, str(result.score)]))
        return
    summary = _figures(result.score) | {"wrong": result.wrong, "refused": result.refused} | extra
    if groups:
        summary["by"] = {label: _figures(score) for label, score in groups.items()}
    click.echo(json.dumps(summary | ({"errors": mistakes} if errors else {})))


def _figures(score: GroupScore) -> dict[str, Any]:
    return {"total": score.total, "correct": score.correct, "accuracy": score.accuracy}


def _mistakes(result: Evaluation, corpus: Corpus) -> Iterator[dict[str, Any]]:
    for index, attempt in result.mistakes.items():
        yield {
            "line": int(corpus.lines[index]),
            "input": as_text(corpus.inputs[index]),
            "expected": as_text(corpus.outputs[index]),
            "output": attempt.output,
            "error": None if attempt.output is not None else str(attempt.error),
        }


def _notes(result: Evaluation, engine: str) -> Iterator[str]:
    if result.overruled:
        yield f"the schema engine overruled the network in {counted(result.overruled, 'step')}"
    if result.fallbacks:
        count = counted(len(result.fallbacks), "command")
        yield f"{count} went on symbolically; first: {result.fallbacks[0]}"
    if engine == "neural":
        from mirage.neural.vocabulary import CapacityError

        errors = (attempt.error for attempt in result.mistakes.values())
        if refusals := [error for error in errors if isinstance(error, CapacityError)]:
            yield f"the network refused {counted(len(refusals), 'command')}; first: {refusals[0]}"


def _unseen(grammar: Grammar, corpus: Corpus) -> dict[str, int]:
    """How often each word occurs that neither the grammar's rules nor its examples have, and no sub-grammar reads."""
    if not grammar.experience and (grammar.copy_through or grammar.weights):  # it does not list its words
        return {}
    doubter = grammar.answerer.doubter
    words = Counter(word for command in corpus.inputs for word in doubter.read_words.unread(command))
    return {word: count for word, count in words.most_common() if doubter.is_new(word)}


def _describe_unseen(unseen: dict[str, int]) -> Iterator[str]:
    if unseen:
        listed = ", ".join(f"{word!r} ({count:,})" for word, count in list(unseen.items())[:_LISTED])
        rest = ", … (--json lists all)" * (len(unseen) > _LISTED)
        yield f"training lacked {counted(len(unseen), 'word')} of these commands: {listed}{rest}"


def _near_misses(result: Evaluation, grammar: Grammar, corpus: Corpus) -> Iterator[str]:
    pairs = [
        (attempt.output, grammar.spell_output(corpus.outputs[index]))
        for index, attempt in result.mistakes.items()
        if attempt.output is not None and corpus.outputs[index]
    ]
    spacing = sum("".join(output.split()) == "".join(expected.split()) for output, expected in pairs)
    accepted = sum(grammar.agrees(output, expected) for output, expected in pairs)
    looser = f"`--match tokens` would count {accepted:,} more as right"
    if spacing:
        yield f"{counted(spacing, 'answer')} {'is' if spacing == 1 else 'are'} wrong only in spacing; {looser}"
    elif accepted:
        yield looser
    if grammar.notation and (reordered := sum(grammar.matches(*pair, "facts") for pair in pairs)):
        yield f"`--match facts` would count {reordered:,} more as right"


def _describe_fields(scores: FieldScores) -> Iterator[str]:
    yield from _table(("field", *COLUMNS), [(tally.name, *tally.cells) for tally in scores.fields], names=1)
    confusions = [(*one.names, f"{one.examples:,}") for one in scores.confusions]
    yield from _table(("expected head", "given", "examples"), confusions, names=2)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> Iterator[str]:
    """The first rows, if there are any, and an empty line. After `names` columns, the rest are numbers."""
    if not rows:
        return
    shown = [[visible(cell, _WIDEST) for cell in row] for row in (header, *rows[:_LISTED])]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        yield "  ".join(f"{cell:{'<' if n < names else '>'}{widths[n]}}" for n, cell in enumerate(row))
    if len(rows) > _LISTED:
        yield f"… and {len(rows) - _LISTED:,} more (--json lists all)"
    yield ""


def _lines(groups: dict[str, GroupScore], mistakes: list[dict[str, Any]]) -> Iterator[str]:
    for mistake in mistakes:
        yield f"line {mistake['line']}: {mistake['input']}"
        yield f"  expected: {mistake['expected'] or NO_ANSWER}"
        yield f"  failed:   {mistake['error']}" if mistake["error"] else f"  got:      {mistake['output']}"
    wide = max(map(len, groups), default=0)
    for label, part in groups.items():
        yield f"{label:{wide}}  {part}"
