"""Unfolding, the inverse of chunking: a slot that few rules ever fill gives way to their patterns."""

from collections import defaultdict
from dataclasses import replace
from typing import cast

import numpy as np

from mirage.grammar.rules import MAX_PATTERN, Rule, Schema
from mirage.grammar.ruleset import body
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import best_placed
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.values.expressions import Call
from mirage.values.slices import Ref
from mirage.values.templates import Part, Template, slots_used, with_refs
from mirage.values.text import GLUE, Tokens

_SLACK = 60.0  # bits that a grammar may grow by, if the commands then cost that much less
FEW_FILLERS = 3  # different rules in a slot, up to which it may be unfolded
CONSTANT = 5  # uses with one word in a slot and none other, which make it part of the pattern


def unfold(editor: Editor) -> None:
    """Unfold together the slots that have the same few fillers, and drop those fillers."""
    while any(_try(editor, fillers, slots) for fillers, slots in _narrow_slots(editor).items()):
        pass
    _inline(editor)


def _inline(editor: Editor) -> None:
    """Write a schema that fills few slots into their schemas; at first, with all others that fill the same."""
    fillers, places = editor.fillers(), defaultdict(list)
    for place, counts in fillers.items():
        for rule in counts:
            places[rule].append(place)
    schemas, children = {id(schema): schema for schema in editor.grammar.schemas}, defaultdict(list)
    for key, schema in schemas.items():
        parents = [parent for parent, _ in places[schema]]
        if (
            0 < len(parents) <= FEW_FILLERS
            and key not in parents
            and schema.slots
            and not (schema.fixed or schema.calls)
        ):
            children[tuple(places[schema])].append(schema)
    for slots, together in children.items():
        for group in dict.fromkeys([tuple(together), *((child,) for child in together)]):
            new = [unfolded(schemas[parent], slot, child) for parent, slot in slots for child in group]
            spent = [schemas[place[0]] for place in slots if fillers[place].keys() <= {*group}]
            if None not in new and {*map(id, (*group, *spent))} <= {*map(id, editor.grammar.schemas)}:
                focus = np.flatnonzero(editor.best.right & editor.examples.having(group[0].words))
                base, bound = editor.grammar.without((*group, *spent)), editor.best.bits + _SLACK
                editor.adopt_if_better(best_placed(editor, base, list(filter(None, new)), focus, bound))


def _narrow_slots(editor: Editor) -> dict[tuple[Rule, ...], dict[int, int]]:
    """The slots that only a few rules fill, grouped by those rules. Each group maps a schema's `id` to its slot's
    number.
    """
    found: dict[tuple[Rule, ...], dict[int, int]] = defaultdict(dict)
    idle = {id(schema) for schema in editor.grammar.schemas if schema.idle}  # half of a phrase, perhaps
    for (schema, slot), counts in editor.fillers().items():
        if len(counts) <= FEW_FILLERS and counts.total() >= (2 if schema in idle else CONSTANT) * len(counts):
            found[tuple(sorted(counts, key=str))][schema] = slot
    return found


def _try(editor: Editor, fillers: tuple[Rule, ...], slots: dict[int, int]) -> bool:
    grammar, levels = editor.grammar, []
    for level in grammar.levels:
        schemas: list[Schema | None] = []
        for schema in level.schemas:
            if id(schema) not in slots or schema.fixed:
                schemas.append(schema)
            else:
                schemas += (unfolded(schema, slots[id(schema)], filler) for filler in fillers)
        if None in schemas:
            return False
        levels.append(replace(level, schemas=tuple(filter(None, schemas))))
    changed: Hypothesis = grammar.with_levels(levels).without(rule for rule in fillers if not rule.fixed)
    constant = len(fillers) == 1 and not isinstance(fillers[0], Schema) and changed.schemas != grammar.schemas
    return editor.offer_if_harmless(changed) if constant else editor.offer(changed)


def unfolded(schema: Schema, slot: int, filler: Rule) -> Schema | None:
    """The schema with another rule's pattern in place of one slot, if a schema can say that."""
    at = [index for index, item in enumerate(schema.pattern) if not isinstance(item, str)][slot]
    pattern, inner = (*schema.pattern[:at], *filler.pattern, *schema.pattern[at + 1 :]), body(filler)
    pattern = tuple(item if isinstance(item, str) else replace(item, name="") for item in pattern)
    added = len(filler.pattern) - len(filler.words) - 1
    parts: list[Part] = []
    for part in schema.template:
        if isinstance(part, Call) and slot in slots_used((part,)):
            return None
        if isinstance(part, Ref) and part.slot == slot:
            value = inner if added >= 0 else part.evaluate(cast(Tokens, inner))
            if (added >= 0 and not part.whole) or (not value and GLUE in schema.template):
                return None
            parts += shifted(value, slot)
        else:
            parts += shifted((part,), added, after=slot)
    return replace(schema, pattern=pattern, template=tuple(parts)) if len(pattern) <= MAX_PATTERN else None


def shifted(template: Template, by: int, after: int = -1) -> Template:
    """The template with `by` added to the number of each slot after `after`.

    >>> [ref.slot for ref in shifted((Ref(0), Ref(1)), 2, after=0)]
    [0, 3]
    """
    return with_refs(template, lambda ref: replace(ref, slot=ref.slot + by) if ref.slot > after else ref)
