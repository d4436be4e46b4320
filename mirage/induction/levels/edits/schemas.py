"""The edit that adds schemas. Each candidate is tried in several variants, each at its best level."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import NUMBER, Primitive, Schema, untyped, with_slots
from mirage.induction.levels.edits.candidates import Candidate, Freedom, Instance, candidates
from mirage.induction.levels.edits.categories import splits
from mirage.induction.levels.edits.chunking import using_chunk
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import best_placed
from mirage.induction.levels.edits.shapes import passing_over_numbers, with_shape
from mirage.induction.levels.edits.unfolding import CONSTANT, FEW_FILLERS, unfolded
from mirage.induction.levels.hypothesis import Hypothesis, as_schema, with_category
from mirage.induction.levels.scoring import ROUNDING, Score
from mirage.induction.levels.trees import copied
from mirage.parsing.ragged import Ints
from mirage.values.decimals import NUMERAL
from mirage.values.templates import slots_used

WHOLE = "c0"  # the category of a whole command; classes of words are numbered from 1

_SHORTLIST = 8  # candidates with any gain, before the best are adopted
_FOREMOST = 3  # candidates that may always split a category
_UNION = 2  # categories, past which a slot is left open
_MOST_TRIED = 24  # candidates in one round, the most promising
_SHARE = 0.3  # of the best efficiency, which any other must reach: the lesser ones are often accidents
_OVERHEAD = 40.0  # bits added to each cost, so that the cheapest rule does not win for that alone
_COVERED = 0.9  # a few words that fill a slot in this share of the examples may each have a schema instead


class Variant(NamedTuple):
    base: Hypothesis
    schemas: tuple[Schema, ...]


def add_schemas(editor: Editor, rows: Ints, freedom: Freedom) -> None:
    """Add the rules that these wrong examples ask for, by the bits that they save for each that they cost."""

    def promise(candidate: Candidate) -> float:
        return len(candidate.rows) / editor.scorer.prior.rule_bits(
            candidate.schema, editor.grammar.copy_through
        )

    def efficiency(score: Score) -> float:
        return (editor.best.bits - score.bits) / (_OVERHEAD + max(score.size - editor.best.size, 0))

    offered = {
        c.schema: c for c in map(partial(_constants_in_pattern, editor), candidates(editor, rows, freedom))
    }.values()
    found: list[tuple[float, Score, Candidate]] = []
    for rank, candidate in enumerate(sorted(offered, key=promise, reverse=True)[:_MOST_TRIED]):
        allowed = max(freedom, Freedom.SPLITS) if rank < _FOREMOST else freedom
        if len(found) < _SHORTLIST and (score := _best_variant(editor, candidate, allowed)):
            found.append((efficiency(score), score, candidate))
    found.sort(key=lambda one: -one[0])
    for most, score, _ in found[:1]:
        editor.adopt(score)
        for before, _, candidate in found[1:]:
            again = _best_variant(editor, candidate, freedom) if before >= _SHARE * most else None
            if again and efficiency(again) >= max(_SHARE * most, before / 2):
                editor.adopt(again)


def _best_variant(editor: Editor, candidate: Candidate, freedom: Freedom) -> Score | None:
    rule, bound = (
        with_category(candidate.schema, _result_category(editor, candidate)),
        editor.best.bits - ROUNDING,
    )
    focus = candidate.rows[~editor.best.right[candidate.rows]]
    fixed = any(p.fixed for word in rule.words if (p := editor.grammar.lexicon.get((word,))))
    if fixed or not len(focus):
        return None
    if isinstance(rule, Primitive):
        return editor.trial(editor.grammar.with_primitives([rule]), bound)
    if editor.computing and editor.examples.signs.spent_numbers and not rule.words:
        rule = passing_over_numbers(rule, candidate.instances)
    best = None
    for base, schemas in _variants(editor, rule, candidate.instances, freedom):
        base, then = _claiming_words(editor, base, schemas)
        best = (
            best_placed(editor, base, schemas, focus, best.bits - ROUNDING if best else bound, then) or best
        )
    return best


def _result_category(editor: Editor, candidate: Candidate) -> str | None:
    """The category for a candidate's result: one that its places need. If any will do, it is None, or with
    `editor.typed` that of whole commands.
    """
    serving = candidate.categories
    if isinstance(candidate.schema, Schema) and candidate.schema.idle and not editor.typed:
        # or its words would only relabel its argument, and another schema would take their meaning
        return None
    return next(filter(None, serving), WHOLE) if editor.typed else serving[0]


def _variants(
    editor: Editor, schema: Schema, instances: list[Instance], freedom: Freedom
) -> Iterator[Variant]:
    grammar = editor.grammar
    alike = [other for other in grammar.schemas if untyped(other.pattern) == untyped(schema.pattern)]
    if any(other.fixed and other.pattern == schema.pattern for other in alike):
        return
    kinds = Counter(tuple(filler.rule.categories for filler in instance.fillers) for instance in instances)
    every = tuple(frozenset[str]().union(*column) for column in zip(*kinds, strict=True))
    every = tuple(names if len(names) <= _UNION else frozenset() for names in every)
    if not (editor.typed and any(every)):
        yield Variant(grammar.without(o for o in alike if o.pattern == schema.pattern), (schema,))
    numbers = [
        n for n in range(len(schema.slots)) if all(NUMBER in i.fillers[n].rule.shapes for i in instances)
    ]
    if editor.computing and numbers:
        yield Variant(grammar, (with_shape(schema, numbers),))
    if schema.words and (rewritten := using_chunk(grammar, schema)) is not grammar:
        yield Variant(rewritten, (schema,))
    for accepts in dict.fromkeys((every, kinds.most_common(1)[0][0])):
        if any(accepts):
            yield Variant(grammar, (with_slots(schema, accepts),))
    for twin in (other for other in alike if other.template == schema.template and not other.fixed):
        wider = (
            slot.accepts and more and slot.accepts | more
            for slot, more in zip(twin.slots, every, strict=True)
        )
        yield Variant(grammar.without([twin]), (replace(with_slots(twin, wider)),))
    if freedom >= Freedom.SPLITS and (
        rivals := [other for other in alike if other.template != schema.template]
    ):
        for base, typed in splits(editor, schema, instances, rivals):
            others = [other for other in base.schemas if untyped(other.pattern) == untyped(schema.pattern)]
            yield Variant(base.without(others), (typed, *map(replace, others)))
    for slot in (
        n for n in range(len(schema.slots)) if not (editor.typed or (editor.computing and n in numbers))
    ):
        words = Counter(instance.fillers[slot].rule for instance in instances).most_common(FEW_FILLERS)
        if sum(count for _, count in words) >= _COVERED * len(instances) >= 2 * len(words):
            literal = [unfolded(schema, slot, rule) for rule, _ in words if isinstance(rule, Primitive)]
            if len(literal) == len(words) and None not in literal:
                yield Variant(grammar, tuple(filter(None, literal)))


def _claiming_words(
    editor: Editor, base: Hypothesis, schemas: Sequence[Schema]
) -> tuple[Hypothesis, list[Schema]]:
    """The base without primitives for the new schemas' words; and as schemas, those of them that are fixed or that
    explained examples use.
    """
    words = dict.fromkeys(word for schema in schemas for word in schema.words if word not in base.modifiers)
    former = [base.lexicon.get((w,)) or copied(w) for w in words if base.copy_through or (w,) in base.lexicon]
    needed = (
        p for p in former if p.fixed or np.any(editor.best.right[editor.examples.rows_with(p.phrase[0])])
    )
    return base.without(former) if former else base, list(map(as_schema, needed))


def _constants_in_pattern(editor: Editor, candidate: Candidate) -> Candidate:
    """The candidate with each slot that always holds one word replaced by that word, unless the word fills other
    slots too.
    """
    schema, instances = candidate
    for slot in reversed(range(len(instances[0].fillers))):
        rule, *others = {instance.fillers[slot].rule for instance in instances}
        if others or isinstance(schema, Primitive) or isinstance(rule, Schema) or len(schema.slots) == 1:
            continue
        if editor.computing and editor.examples.signs.spent_numbers and NUMERAL.fullmatch(rule.phrase[0]):
            continue  # an operator may yet do for every numeral what this does for one
        elsewhere = editor.best.right[editor.examples.rows_with(rule.phrase[0])].sum() >= CONSTANT
        sure = (
            len(candidate.rows) >= CONSTANT and not (elsewhere or (editor.typed and rule.categories))
        ) or slot not in slots_used(schema.template)
        if sure and (literal := unfolded(schema, slot, rule)):
            schema = literal
            instances = [i._replace(fillers=i.fillers[:slot] + i.fillers[slot + 1 :]) for i in instances]
    return Candidate(schema, instances)
