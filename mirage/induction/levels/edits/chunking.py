"""Chunking (Stolcke and Omohundro 1994): a part that several schemas share becomes a schema of its own.

Each schema is cut, in every way, into a chunk and the context around it. Schemas with the same context are
anti-unified (Plotkin 1970), and those with the same chunk are rewritten to use it:

    the $x ran -> ran ( * $x )     become     $x ran -> ran ( $x )
    $x ran -> ran ( $x )                      the $x -> * $x
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import OPEN, Pattern, Rule, Schema, Slot, untyped
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import best_placed
from mirage.induction.levels.edits.unfolding import shifted
from mirage.induction.levels.hypothesis import Hypothesis, as_primitive
from mirage.induction.levels.prior import Prior
from mirage.induction.levels.scoring import ROUNDING, Score
from mirage.induction.levels.tilings import spans
from mirage.values.expressions import Call
from mirage.values.slices import Ref
from mirage.values.templates import Part, Template, outline, slots_used
from mirage.values.text import GLUE, is_balanced

_MARGIN = 7  # parts of literal text that a chunk may take on either side of its slots
_LOOK_ALIKES = 3  # schemas that differ only in words, before those words become primitives
_WITNESSES = 4  # examples of each schema that a place is first tried on
# Rewritings at each step: the most that are tried, and that are needed to choose from.
_TRIED, _COMPARED = 12, 3
# bits: a rewriting that looks longer by less may yet be shorter, by giving rules words of their own
_HOPE = 12.0


@dataclass(frozen=True)
class BareSchema:
    """A schema, without the checks and the result's category, which make one slow to build."""

    pattern: Pattern
    template: Template

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.pattern, self.template))

    @cached_property
    def untyped(self) -> "BareSchema":
        return BareSchema(untyped(self.pattern), self.template)


class Chunking(NamedTuple):
    schema: Schema
    context: BareSchema
    chunk: BareSchema
    slot: int  # the context's slot that takes the chunk


def chunk(editor: Editor) -> None:
    """Apply the best of the rewritings that look likeliest, until none saves bits."""
    while not editor.stopped():
        found: list[Score] = []
        for cuts in islice(
            (cuts for cuts in _rewritings(editor) if tuple(cuts) not in editor.refuted), _TRIED
        ):
            score = _rewritten(editor, editor.grammar, cuts)
            if score is None or editor.scorer.total(score) >= editor.scorer.total(editor.best):
                editor.refuted.add(tuple(cuts))
            elif len(found := [*found, score]) == _COMPARED:
                break
        if not editor.adopt(min(found, key=editor.scorer.total, default=None)):
            return


def declare_brackets(editor: Editor) -> None:
    """Let a schema between two words that come in pairs override precedence. Schemas that spell it out then use it."""
    examples = editor.examples
    for schema in editor.grammar.schemas:
        grammar, (opener, *_), closer = editor.grammar, schema.pattern, schema.pattern[-1]
        if not (schema.slots and isinstance(opener, str) and isinstance(closer, str) and opener != closer):
            continue
        free = {opener, closer}.isdisjoint(word for pair in grammar.brackets for word in pair)
        if free and np.array_equal(examples.rows_with(opener), examples.rows_with(closer)):
            editor.offer(
                using_chunk(replace(grammar, brackets=(*grammar.brackets, (opener, closer))), schema)
            )


def using_chunk(grammar: Hypothesis, chunk: Schema) -> Hypothesis:
    """The grammar with a slot in place of each part of a schema that spells out the chunk."""
    form = _form(chunk).untyped
    for schema in (schema for schema in grammar.schemas if {*chunk.words} <= {*schema.words}):
        if cut := next((cut for cut in cuts_of(schema) if cut.chunk.untyped == form), None):
            known = any(_form(other) == cut.context for other in grammar.schemas)
            context = None if known else _schema(cut.context, schema.category)
            return using_chunk(grammar.replacing({id(schema): context}), chunk)
    return grammar


def _rewritings(editor: Editor) -> list[list[Chunking]]:
    """Groups of cuts with one context or one chunk, whatever their categories, by the bits that they would save.

    Text that every output has exactly once belongs to the whole command, so a chunk never starts or ends with it.
    """
    grammar, bits = editor.grammar, partial(_bits, editor.scorer.prior, editor.grammar.copy_through)
    present = {_form(schema).untyped for schema in grammar.schemas}
    groups: dict[tuple[BareSchema, int], dict[int, Chunking]] = defaultdict(dict)
    for schema in grammar.schemas:
        for cut in cuts_of(schema):
            if not editor.examples.constants.isdisjoint(_margins(cut.chunk.template)):
                continue
            groups[cut.context.untyped, cut.slot].setdefault(id(schema), cut)
            if len(cut.chunk.pattern) > 1 or cut.chunk in present:
                groups[cut.chunk.untyped, -1].setdefault(id(schema), cut)
            if cut.chunk.untyped in present:  # sometimes these only work if all are rewritten at once
                groups[_form(grammar.schemas[0]).untyped, -2].setdefault(id(schema), cut)
    savings = {}
    for (form, slot), group in groups.items():
        if len(group) == 1 and form not in present:
            continue
        words_only = slot >= 0 and not any(OPEN in cut.chunk.untyped.pattern for cut in group.values())
        if form in present or not words_only or len(group) >= _LOOK_ALIKES:
            new = {part.untyped for cut in group.values() for part in (cut.context, cut.chunk)} - present
            savings[form, slot] = sum(bits(_form(cut.schema).untyped) for cut in group.values()) - sum(
                map(bits, new)
            )
    ranked = sorted(savings, key=lambda key: -savings[key])
    return [list(groups[key].values()) for key in ranked if savings[key] > -_HOPE]


def _rewritten(editor: Editor, grammar: Hypothesis, cuts: Sequence[Chunking]) -> Score | None:
    """The score of the grammar with these cuts made, or None if that saves no bits. The contexts first take the
    places of their schemas and the chunks go wherever is best, and then the other way round.
    """
    using = (np.flatnonzero(editor.best.right & editor.examples.having(cut.schema.words)) for cut in cuts)
    focus, bound = (
        np.concatenate([editor.any_of(rows, _WITNESSES) for rows in using]),
        editor.best.bits - ROUNDING,
    )
    for contexts, chunks, typed in _typings(cuts):
        for staying, moving in ((contexts, chunks), (chunks, contexts)):
            present = {_key(schema, typed) for schema in grammar.schemas}
            changes: dict[int, Rule | None] = {}
            for cut, schema in zip(cuts, staying, strict=True):
                changes[id(cut.schema)] = None if _key(schema, typed) in present else schema
                present.add(_key(schema, typed))
            forms = {
                _key(schema, typed): schema.category
                for schema in moving
                if _key(schema, typed) not in present
            }
            new = [_schema(form, category) for form, category in forms.items()]
            base = grammar.replacing(changes).with_primitives(as_primitive(s) for s in new if _is_phrase(s))
            new = [schema for schema in new if not _is_phrase(schema)]
            if score := best_placed(editor, base, new, focus, bound) if new else editor.trial(base, bound):
                return score
    return None


@lru_cache(maxsize=1 << 13)
def _bits(prior: Prior, copy_through: bool, form: BareSchema) -> float:
    return prior.rule_bits(_schema(form), copy_through)


def _margins(template: Template) -> Template:
    """The parts of a template before its first slot and after its last.

    >>> _margins(("f", Ref(0), "and", Ref(1), "end"))
    ('f', 'end')
    """
    slots = [at for at, part in enumerate(template) if isinstance(part, Ref | Call)]
    return template[: slots[0]] + template[slots[-1] + 1 :] if slots else template


def _key(schema: Schema, typed: bool) -> BareSchema:
    return _form(schema) if typed else _form(schema).untyped


def _typings(cuts: Sequence[Chunking]) -> Iterator[tuple[list[Schema], list[Schema], bool]]:
    """The contexts and the chunks as schemas: joined by an open slot, or else by the category of a chunk's own slot."""
    yield (
        [_schema(cut.context, cut.schema.category) for cut in cuts],
        [_schema(cut.chunk) for cut in cuts],
        False,
    )
    heads = [{name for i in cut.chunk.pattern if isinstance(i, Slot) for name in i.accepts} for cut in cuts]
    if all(heads):
        contexts = []
        for cut, names in zip(cuts, heads, strict=True):
            at = [n for n, item in enumerate(cut.context.pattern) if isinstance(item, Slot)][cut.slot]
            pattern = (
                *cut.context.pattern[:at],
                Slot(frozenset([min(names)])),
                *cut.context.pattern[at + 1 :],
            )
            contexts.append(Schema(pattern, cut.context.template, cut.schema.category))
        yield contexts, [_schema(cut.chunk, min(names)) for cut, names in zip(cuts, heads, strict=True)], True


def cuts_of(schema: Schema) -> Iterator[Chunking]:
    """Each way to cut a schema into a chunk and its context."""
    return (Chunking(schema, *parts) for parts in (() if schema.fixed else _cuts(_form(schema))))


@lru_cache(maxsize=512)
def _cuts(form: BareSchema) -> list[tuple[BareSchema, BareSchema, int]]:
    found, pattern, template = [], form.pattern, form.template
    regions = cache(partial(_regions, template))
    for start, stop in spans(len(pattern))[:-1]:
        first, count = (
            sum(isinstance(item, Slot) for item in part) for part in (pattern[:start], pattern[start:stop])
        )
        if count == 1 == stop - start:
            continue
        for region in regions(range(first, first + count)):
            if (outer := _around(template, region, first, count)) is not None:
                if outer == (Ref(0),) and any(isinstance(part, Call) for part in region):
                    continue  # the words that name a calculation stay with it
                inner = shifted(region, -first)
                context = BareSchema((*pattern[:start], OPEN, *pattern[stop:]), outer)
                found.append((context, BareSchema(pattern[start:stop], inner), first))
    return found


def _regions(template: Template, slots: range) -> list[Template]:
    """Stretches of a template that could be the value of a chunk with these slots."""
    used = [slots_used((part,)) for part in template]
    uses = [at for at, some in enumerate(used) if some.intersection(slots)]
    others = [at for at, some in enumerate(used) if some.difference(slots)]
    if not slots:
        bounds = [(start, start + size) for start in range(len(template)) for size in range(1, _MARGIN + 1)]
    else:
        lasts = dict.fromkeys((*uses[len(slots) - 1 : len(slots)], *uses[-1:]))
        starts = range(max(0, uses[0] - _MARGIN), uses[0] + 1) if uses else ()
        bounds = [
            (start, last + size) for last in lasts for start in starts for size in range(1, _MARGIN + 2)
        ]
    return [
        template[start:stop]
        for start, stop in bounds
        if stop <= len(template)
        and template[start] is not GLUE
        and template[stop - 1] is not GLUE
        and not any(start <= at < stop for at in others)
        and is_balanced(outline(template[start:stop]))
    ]


def _around(template: Template, region: Template, first: int, count: int) -> Template | None:
    """The template with slot `first` wherever the region is; None if the chunk's slots are also used elsewhere."""
    parts: list[Part] = []
    at = 0
    while at < len(template):
        part, step = template[at], 1
        if part == region[0] and template[at : at + len(region)] == region:
            part, step = Ref(first), len(region)
        elif isinstance(part, Ref | Call):
            if slots_used((part,)).intersection(range(first, first + count)):
                return None
            (part,) = shifted((part,), 1 - count, after=first - 1)
        parts.append(part)
        at += step
    return tuple(parts)


def _form(schema: Schema) -> BareSchema:
    return BareSchema(schema.pattern, schema.template)


def _schema(form: BareSchema, category: str | None = None) -> Schema:
    return Schema(form.pattern, form.template, category)


def _is_phrase(schema: Schema) -> bool:
    return not schema.slots and len(schema.pattern) > 1
