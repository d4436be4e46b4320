"""The edit that adds schemas. Each candidate is tried in several variants, each at its best level."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import MAX_PATTERN, Primitive, Schema
from mirage.induction.edits.candidates import Candidate, Instance, candidates
from mirage.induction.edits.categories import splits
from mirage.induction.edits.editor import Editor
from mirage.induction.edits.levels import best_placed
from mirage.induction.hypothesis import Hypothesis, as_schema, untyped, with_category, with_slots
from mirage.induction.scoring import ROUNDING, Score
from mirage.induction.usage import copied
from mirage.parsing.ragged import Ints
from mirage.values.operators import Operator
from mirage.values.templates import Part
from mirage.values.text import GLUE, Tokens

_SHORTLIST = 8  # candidates with any gain, before the best are adopted
_MOST_TRIED = 24
_SHARE = 0.3  # of the greatest gain, which any other must reach: the lesser ones are often accidents
_CONSTANT = 5  # examples with one word in a slot and none other, which make it part of the pattern
_CLOSED, _COVERED = 3, 0.9  # so few words, in this share of the examples, may each have a schema instead


class Variant(NamedTuple):
    base: Hypothesis
    schemas: tuple[Schema, ...]


def add_schemas(editor: Editor, rows: Ints) -> None:
    """Add the rules that these wrong examples ask for, where they save bits."""
    adopt(editor, list({c.schema: c for c in map(_constants_in_pattern, candidates(editor, rows))}.values()))


def adopt(editor: Editor, offered: Sequence[Candidate]) -> None:
    """Add the best of these candidates, then each other that gains as much as it did before."""
    gains: list[tuple[float, Score, Candidate]] = []
    for candidate in offered[:_MOST_TRIED]:
        if len(gains) < _SHORTLIST and (score := _best_variant(editor, candidate, ROUNDING)):
            gains.append((editor.best.bits - score.bits, score, candidate))
    gains.sort(key=lambda found: -found[0] / len(found[2].schema.pattern))
    for gain, score, candidate in gains[:1]:
        editor.adopt(score)
        for lesser, _, other in gains[1:]:
            if lesser >= _SHARE * gain and len(other.schema.pattern) <= len(candidate.schema.pattern) + 1:
                editor.adopt(_best_variant(editor, other, lesser / 2))


def _best_variant(editor: Editor, candidate: Candidate, least_gain: float) -> Score | None:
    rule, bound = with_category(candidate.schema, candidate.category), editor.best.bits - least_gain
    focus = candidate.rows[~editor.best.right[candidate.rows]]
    if not len(focus):
        return None
    if isinstance(rule, Primitive):
        return editor.trial(editor.grammar.with_primitives([rule]), bound)
    best = None
    for base, schemas in _variants(editor, rule, candidate.instances):
        base, then = _claiming_words(editor, base, schemas)
        best = (
            best_placed(editor, base, schemas, focus, best.bits - ROUNDING if best else bound, then) or best
        )
    return best


def _variants(editor: Editor, schema: Schema, instances: list[Instance]) -> Iterator[Variant]:
    grammar = editor.grammar
    alike = [other for other in grammar.schemas if untyped(other.pattern) == schema.pattern]
    if any(other.fixed and other.pattern == schema.pattern for other in alike):
        return
    yield Variant(grammar.without(o for o in alike if o.pattern == schema.pattern), (schema,))
    if not instances[0].fillers:
        return
    kinds = Counter(tuple(filler.rule.categories for filler in instance.fillers) for instance in instances)
    every = tuple(frozenset[str]().union(*column) for column in zip(*kinds, strict=True))
    for accepts in dict.fromkeys((every, kinds.most_common(1)[0][0])):
        if any(accepts):
            yield Variant(grammar, (with_slots(schema, accepts),))
    for twin in (other for other in alike if other.template == schema.template and not other.fixed):
        wider = (slot.accepts and slot.accepts | more for slot, more in zip(twin.slots, every, strict=True))
        yield Variant(grammar.without([twin]), (replace(with_slots(twin, wider)),))
    if rivals := [other for other in alike if other.template != schema.template]:
        yield from (Variant(base, (typed,)) for base, typed in splits(editor, schema, instances, rivals))
    for slot in range(len(schema.slots)):
        words = Counter(instance.fillers[slot].rule for instance in instances).most_common(_CLOSED)
        if sum(count for _, count in words) >= _COVERED * len(instances) >= 2 * len(words):
            literal = [_spelled_out(schema, slot, rule) for rule, _ in words if isinstance(rule, Primitive)]
            if len(literal) == len(words) and None not in literal:
                yield Variant(grammar, tuple(filter(None, literal)))


def _claiming_words(
    editor: Editor, base: Hypothesis, schemas: Sequence[Schema]
) -> tuple[Hypothesis, list[Schema]]:
    """The words of new schemas stop being primitives. One that explained examples use keeps its value, as a schema."""
    words = dict.fromkeys(word for schema in schemas for word in schema.words if word not in base.modifiers)
    former = [base.lexicon.get((w,)) or copied(w) for w in words if base.copy_through or (w,) in base.lexicon]
    needed = (
        p for p in former if p.fixed or np.any(editor.best.right[editor.examples.rows_with(p.phrase[0])])
    )
    return base.without(former) if former else base, list(map(as_schema, needed))


def _constants_in_pattern(candidate: Candidate) -> Candidate:
    """A slot that always holds the same word is no slot."""
    schema, instances = candidate
    for slot in reversed(range(len(instances[0].fillers) if len(candidate.rows) >= _CONSTANT else 0)):
        rule, *others = {instance.fillers[slot].rule for instance in instances}
        if isinstance(schema, Schema) and isinstance(rule, Primitive) and not others:
            if len(schema.slots) > 1 and (literal := _spelled_out(schema, slot, rule)):
                schema = literal
                instances = [i._replace(fillers=i.fillers[:slot] + i.fillers[slot + 1 :]) for i in instances]
    return Candidate(schema, instances)


def _spelled_out(schema: Schema, slot: int, filler: Primitive) -> Schema | None:
    """The schema with a primitive in place of one slot."""
    at = [index for index, item in enumerate(schema.pattern) if not isinstance(item, str)][slot]
    pattern = (*schema.pattern[:at], *filler.phrase, *schema.pattern[at + 1 :])
    if isinstance(value := filler.value, int) or not value or len(pattern) > MAX_PATTERN:
        return None

    def filled(part: Part) -> Tokens | tuple[Part]:
        if not isinstance(part, Operator) or part.slot < slot:
            return (part,)
        return part.evaluate(value) if part.slot == slot else (replace(part, slot=part.slot - 1),)

    parts = [filled(part) for part in schema.template]
    if GLUE in schema.template and not all(parts):
        return None
    return replace(schema, pattern=pattern, template=tuple(item for part in parts for item in part))
