"""Teaching a grammar of records some more examples, while its own rules and weights stay as they are.

The examples and the rehearsal are analysed afresh, and what the news need of that is grafted onto the grammar.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import cast

from mirage.corpus import as_text
from mirage.errors import GrammarError, SolveError
from mirage.grammar.record_cues import command_keys
from mirage.grammar.records import Choice, Listing, Member, Records
from mirage.grammar.rules import Level, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.induction.entries import Job
from mirage.induction.lessons import Lesson
from mirage.induction.rarities import Rarities
from mirage.induction.result import Pairs
from mirage.induction.stop import Stop
from mirage.induction.synthesis.explaining import Synthesis
from mirage.induction.variants import keywords, varied
from mirage.induction.weights.records.descent import Nameable
from mirage.induction.weights.records.drafting import UNKNOWN, RecordDraft, drafted
from mirage.induction.weights.records.method import ANALYSERS, Analyser, IntegerLearners
from mirage.induction.weights.records.weighing import Weigher
from mirage.interface import Grammar
from mirage.values.text import Tokens, render

_SHOWN = 24  # times in all that the news are shown, and each at least three


def extensions(lesson: Lesson, job: Job, stop: Stop, integers: IntegerLearners) -> Iterator[Grammar]:
    """Candidate grammars for a lesson, learned from variants of its new examples in each way to read their outputs."""
    times, synthesis = (
        max(3, _SHOWN // len(lesson.news.inputs)),
        Synthesis(stop, job.library, integers(job.options.seed, stop)),
    )
    variants = varied(lesson, times)
    is_in_place = bool(lesson.grammar.records and lesson.grammar.records.in_place)
    analysers = (one for name, one in ANALYSERS.items() if (name == "spans") == is_in_place)
    taught = (_taught(lesson, variants, analyser, synthesis) for analyser in analysers)
    for grammar in chain([lesson.grammar], *taught):
        yield grammar
        yield from _with_wider_defaults(grammar, lesson)


def _with_wider_defaults(grammar: Grammar, lesson: Lesson) -> Iterator[Grammar]:
    """For each conditional default, the grammar in which it also applies to the new items of the examples that are
    still missed.
    """
    records, said = grammar.records or Records(), defaultdict[str | None, set[str]](set)
    for command in lesson.missed_by(grammar).inputs if any(one.condition for one in records.implied) else ():
        with suppress(SolveError):
            parse = grammar.compiled.parse(command)
            for step in parse.steps[:-1]:
                if any(map(lesson.grammar.answerer.doubter.is_new, parse.words[step.start : step.stop])):
                    said[min(step.rule.categories)].add(render(cast(Tokens, parse.values[step])))
    for choice in records.implied:
        if (condition := choice.condition) and condition.texts and (new := said[condition.field]):
            wider = replace(
                choice, condition=condition._replace(texts=tuple(sorted({*condition.texts, *new})))
            )
            implied = tuple(wider if one is choice else one for one in records.implied)
            yield replace(grammar, records=replace(records, implied=implied))


def _taught(lesson: Lesson, news: Pairs, analyser: Analyser, synthesis: Synthesis) -> Iterator[Grammar]:
    """The given grammar with what the new examples need: first with cues only for words that it never met, and then
    for any word or pair that the rehearsal lacks.
    """
    given, count, unmet = lesson.grammar, len(news.inputs), keywords(lesson)
    pairs = Pairs(*([*new, *old] for new, old in zip(news, lesson.rehearsal, strict=True)))
    if not (analysis := analyser(pairs, given, synthesis)):
        return
    fresh, outputs = drafted(analysis, list(map(as_text, pairs.outputs)), given), analysis.outputs
    heads = {outputs.heads[head].name for row, head in outputs.head_of.items() if row < count}
    implied = {
        (v.field, v.text) for n, v in enumerate(analysis.values) if v.row < count and n not in analysis.chosen
    }
    commands = {id(command) for command in analysis.commands[:count]}
    used = [
        f.schema for some in fresh.tagged for one in some if id(one.command) in commands for f in one.found
    ]
    if not (draft := _grafted(given, fresh, heads, implied, used, count // len(lesson.news.inputs))):
        return
    said, rehearsed = (
        {key for command in some.inputs for key in command_keys(given.tokenize(command))}
        for some in (news, lesson.rehearsal)
    )
    nameable = Nameable(_Private(Rarities(pairs, given.tokenizer), unmet))
    readings = (given.compiled.parse(command).reading for command in lesson.rehearsal.inputs)
    old_heads = {row: reading.head.name for row, reading in enumerate(readings, count) if reading}
    about_new_words = frozenset(key for key in said if not unmet.isdisjoint(key.split()))
    for keys in dict.fromkeys([about_new_words, frozenset(said - rehearsed)]):
        yield Grammar.of(
            Weigher(analysis, nameable, lesson.seed, synthesis.stopped, given, keys, old_heads).weighed(draft)
        )


class _Private:
    """The rare values, less the new words that the lesson is about."""

    def __init__(self, rare: Rarities, taught: set[str]) -> None:
        self.rare, self.taught = rare, taught

    def __contains__(self, word: object) -> bool:
        return word in self.rare and word not in self.taught


def _grafted(
    given: RuleSet,
    fresh: RecordDraft,
    heads: set[str],
    implied: set[tuple[str, str]],
    used: Sequence[Schema],
    times: int,
) -> RecordDraft | None:
    """The given grammar with the heads, implied values and rules of a fresh one that the news use.

    Each of the news was shown so many `times`.
    """
    old, new = given.records or Records(), fresh.grammar.records or Records()
    known = {_bare(schema): schema for schema in given.schemas}
    added = [schema for schema in dict.fromkeys(used) if _bare(schema) not in known]
    known |= {_bare(schema): replace(schema, support=max(used.count(schema) // times, 1)) for schema in added}
    listed = {(choice.name, str(choice.form)) for choice in old.implied}
    values = [c for c in new.implied if c.weight != UNKNOWN and (c.name, str(c.form)) in implied - listed]
    fields = {schema.category for schema in known.values()} | {
        choice.name for choice in (*old.implied, *values)
    }
    records = replace(old, implied=(*old.implied, *values))
    for head in (head for head in new.heads if head.name in heads):
        records = _with_head(
            records, new, replace(head, support=max((head.support or 0) // times, 1)), fields
        )
    if any(not fields.issuperset(records.fields_of(head.form)) for head in records.heads):
        return None
    precedence = replace(given.precedence, levels=(Level(tuple(known.values())),))
    needed = {name for schema in added for slot in schema.slots for name in slot.accepts}
    grammars = {name: inner for name, inner in fresh.grammar.grammars if name in needed} | dict(
        given.grammars
    )
    try:
        grammar = replace(
            given, precedence=precedence, records=records, grammars=tuple(sorted(grammars.items()))
        )
    except GrammarError:  # the fresh reading gave an old name to something else
        return None
    examples = [one for one in fresh.tagged[0] if all(_bare(found.schema) in known for found in one.found)]
    tagged = [
        [
            one._replace(
                found=[
                    f._replace(schema=known[_bare(f.schema)])
                    for f in one.found
                    if old.pass_of(f.schema.category or "") == number
                ]
            )
            for one in examples
        ]
        for number in range(len(old.apart) + 1)
    ]
    return RecordDraft(grammar, tagged, {})


def _bare(schema: Schema) -> object:
    return schema.pattern, schema.template, schema.category


def _with_head(records: Records, fresh: Records, head: Choice, fields: set[str | None]) -> Records:
    """The records with a new head; or with the members that an old head of that name lacks, or else with its new
    form.
    """
    members = [m for one in fresh.lists for m in one.members if fields.issuperset(fresh.fields_of(m.form))]
    for listing in fresh.lists:
        records = replace(
            records, lists=tuple(_with_members(one, listing, members, records) for one in records.lists)
        )
    own = next((one for one in records.heads if one.name == head.name), None)
    if own and records.fields_of(own.form) >= fresh.fields_of(head.form) & fields:
        return records
    lists = [replace(one, members=tuple(m for m in one.members if m in members)) for one in fresh.lists]
    needed = {*head.form.names}
    for listing in lists:
        needed.update(name for m in listing.members if listing.name in needed for name in m.form.names)
    lists = [one for one in lists if one.name in needed and one.name not in records.listed]
    head = replace(own, form=head.form) if own else head
    heads = tuple(head if one is own else one for one in records.heads) if own else (*records.heads, head)
    return replace(records, heads=heads, lists=(*lists, *records.lists))


def _with_members(old: Listing, fresh: Listing, usable: Sequence[Member], records: Records) -> Listing:
    """The old list with the fresh one's members that no form has yet, each after its neighbour there. It is
    unchanged if the two are different lists.
    """
    forms = [member.form for member in old.members]
    if fresh.name != old.name and not any(member.form in forms for member in fresh.members):
        return old
    members, at = list(old.members), 0
    for member in fresh.members:
        if member.form in forms:
            at = [one.form for one in members].index(member.form) + 1
        elif member in usable and {*member.form.names}.isdisjoint(
            n for form in records.forms for n in form.names
        ):
            members.insert(at, member)
            at += 1
    return replace(old, members=tuple(members))
