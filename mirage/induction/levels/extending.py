"""Ways to teach a grammar with levels some more examples, while its own rules stay as they are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import cast

import numpy as np

from mirage.corpus import as_text
from mirage.errors import SolveError
from mirage.grammar.experience import Names
from mirage.grammar.rules import NUMBER, TEXT, WORD, Rule, Schema, Slot
from mirage.induction.entries import Job
from mirage.induction.lessons import Lesson
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.method import entries
from mirage.induction.stop import Stop
from mirage.induction.synthesis.decisions import all_of, decision_list
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser, explained_by
from mirage.interface import Grammar
from mirage.parsing.reduction import Parse, ResolvedItem, solved
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, Case, call
from mirage.values.slices import Ref
from mirage.values.strings import SHAPES
from mirage.values.templates import Value
from mirage.values.text import Tokens, render

_HOLE = "\0"
_VARIED = 5  # examples that a variant of a schema is fitted to
_PATIENCE = 3  # programs that explain one example
_WORTH = 1000.0  # bits for each example: more than any case costs


def extensions(lesson: Lesson, job: Job, stop: Stop) -> Iterator[Grammar]:
    if lesson.grammar.output:
        yield _with_cases(lesson, Synthesiser(2, stop, library=job.library))
    if lesson.grammar.values == "tokens":
        yield from _with_variant(lesson, Synthesiser(1, stop, library=job.library))
    if lesson.grammar.tokenizer.tokens != "line":
        yield _with_rules(lesson, job, stop)


def _with_rules(lesson: Lesson, job: Job, stop: Stop) -> Grammar:
    """The grammar that a search finds on the examples and the rehearsal together. Of the old rules, it may change
    only those that were corrected.
    """
    given = lesson.grammar
    held = Hypothesis.of(given).mapped(lambda r: replace(r, fixed=r.fixed or not lesson.is_corrected(r)))
    start = replace(Grammar.of(held), precedence=replace(held.precedence, evidence=given.precedence.evidence))
    options = replace(job.options, start=replace(start, experience=None), trusts_labels=not lesson.is_whole)
    rehearsed = Job(lesson.with_rehearsal, options, job.executor)
    finish = entries(rehearsed)[0][0].run(rehearsed, stop)
    found = finish.result.grammar if finish else given
    skeletons = [one for one in found.compiled.skeletons(lesson.corpus.inputs) if one]

    def uses(rule: Rule) -> int:
        return sum(any(part.rule == rule for part in skeleton.parts) for skeleton in skeletons)

    # What the rehearsal shows of two old schemas is no evidence.
    old = {schema.pattern for schema in given.schemas}
    evidence = [one for one in found.precedence.evidence if not {one.first, one.second} <= old]
    precedence = replace(found.precedence, evidence=(*given.precedence.evidence, *evidence))
    return lesson.with_old_notes(replace(found, precedence=precedence), uses)


def _with_variant(lesson: Lesson, synthesiser: Synthesiser) -> Iterator[Grammar]:
    """Grammars with one schema's template found anew: in its place if it was corrected, or else ahead of it, for
    slots of other shapes.
    """
    grammar, cases = lesson.grammar, defaultdict[Schema, list[SlotExample]](list)
    for command, output in islice(zip(*lesson.news, strict=True), _VARIED):
        with suppress(SolveError):
            parse = solved(replace(grammar, quoting=None, only_json=False), command)
            for step in parse.steps:
                if (wanted := _wanted(parse, step, as_text(output))) and isinstance(step.rule, Schema):
                    cases[step.rule].append(SlotExample(tuple(map(parse.shown, step.arguments)), wanted))
    for schema, some in cases.items():  # the innermost first
        if schema.slots and not schema.fixed and (program := synthesiser.cheapest(some)):
            variant = replace(schema, template=program.template, support=len(some))
            if lesson.is_corrected(schema):
                yield _with_schemas(grammar, schema, [variant])
            for shaped in _shaped(schema, variant, some):
                yield _with_schemas(grammar, schema, [*shaped, schema])


def _wanted(parse: Parse, step: ResolvedItem, output: str) -> str | None:
    """The value that a step must have for the command to give an output, if the later steps only pass it on."""
    values: dict[ResolvedItem, Value] = {**parse.values, step: (_HOLE,)}
    for later in parse.steps[parse.steps.index(step) + 1 :]:
        values[later] = cast(Schema, later.rule).apply([values[argument] for argument in later.arguments])
    before, hole, after = render(cast(Tokens, values[parse.root])).partition(_HOLE)
    fits = hole and output.startswith(before) and output[len(before) :].endswith(after)
    return output[len(before) : len(output) - len(after)] if fits else None


def _shaped(schema: Schema, variant: Schema, cases: Sequence[SlotExample]) -> Iterator[list[Schema]]:
    """Schemas to go ahead of a schema, so that its variant takes only what one slot holds in all of some cases."""

    def narrowed(rule: Schema, at: int, shape: str) -> Schema:
        return replace(
            rule,
            pattern=tuple(
                Slot(i.accepts, i.name, shape) if n == at and isinstance(i, Slot) else i
                for n, i in enumerate(rule.pattern)
            ),
        )

    places = [at for at, item in enumerate(schema.pattern) if isinstance(item, Slot)]
    for number, at in enumerate(places):
        numerals = {bool(NUMERAL.fullmatch(case.arguments[number])) for case in cases}
        if numerals == {True}:
            yield [narrowed(variant, at, NUMBER)]
        elif numerals == {False}:
            yield [narrowed(variant, at, TEXT)]
            yield [narrowed(schema, at, NUMBER), narrowed(variant, at, WORD)]


def _with_schemas(grammar: Grammar, old: Schema, new: Sequence[Schema]) -> Grammar:
    levels = (
        replace(
            level,
            schemas=tuple(one for schema in level.schemas for one in (new if schema is old else [schema])),
        )
        for level in grammar.precedence.levels
    )
    changed = replace(grammar, precedence=replace(grammar.precedence, levels=tuple(levels)))
    was, now = Names(grammar.rules).of, Names(changed.rules).of
    heirs = [(was(old, slot), now(one, slot)) for one in new for slot in (None, *range(len(old.slots)))]
    return replace(changed, experience=grammar.experience and grammar.experience.inherited(heirs))


def _with_cases(lesson: Lesson, synthesiser: Synthesiser) -> Grammar:
    """The grammar with more cases ahead of those of the table `output`, under tests that the old commands fail."""
    grammar, corpus = lesson.grammar, lesson.with_rehearsal
    assert grammar.output
    values = replace(grammar, tables=(), quoting=None, only_json=False).solve_many(corpus.inputs)
    answers = grammar.solve_many(corpus.inputs)
    rows = [row for row, value in enumerate(values) if value is not None]
    cases = [SlotExample((values[row] or "",), as_text(corpus.outputs[row])) for row in rows]
    right = np.array([answers[row] == case.output for row, case in zip(rows, cases, strict=True)], np.bool_)
    wrong = [case for case, is_right in zip(cases, right, strict=True) if not is_right]
    explains = {
        template: np.isin(np.arange(len(cases)), explained_by(template, cases))
        for template in synthesiser.cover(wrong, _PATIENCE)
    }
    keys = [case.arguments[0] for case in cases]
    added = decision_list(keys, explains, np.full(len(cases), _WORTH), right) if explains else []
    if grammar.tokenizer.tokens == "line":
        added = [_narrowed(case, wrong) for case in added]
    table = replace(grammar.output, cases=(*added, *grammar.output.cases))
    return replace(grammar, tables=tuple(table if one is grammar.output else one for one in grammar.tables))


def _narrowed(case: Case, taught: Sequence[SlotExample]) -> Case:
    """The case, for only the lines that have all the words that its examples share.

    A program on whole lines keeps no words, so no rehearsal shows which of these the old lines had too.
    """
    lines = [taught[row].arguments[0] for row in explained_by(case.template, taught)]
    phrases = _shared_phrases(lines)
    implied = [call("has", Ref(0), word) for phrase in phrases for word in (phrase, *phrase.split())]
    own = None if case.test in implied else cast(Call | None, case.test)
    return case._replace(test=all_of([own, *(call("has", Ref(0), phrase) for phrase in phrases)]))


def _shared_phrases(lines: Sequence[str]) -> list[str]:
    """The longest runs of words that all the lines have.

    >>> _shared_phrases(["set a timer for ten, softly", "set a timer for two, softly"])
    ['set a timer for', 'softly']
    """
    words, phrases = [re.findall(SHAPES["<letters>"], line) for line in lines], list[str]()
    for word in (word for word in words[0] if all(word in others for others in words)):
        if phrases and all(f"{phrases[-1]} {word}" in line for line in lines):
            phrases[-1] += f" {word}"
        else:
            phrases.append(word)
    return phrases
