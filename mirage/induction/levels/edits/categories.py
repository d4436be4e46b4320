"""Edits to categories: splitting and merging them, as in Petrov et al. 2006, and choosing what slots accept."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from mirage.grammar.rules import OPEN, Primitive, Rule, Schema, untyped, with_slots
from mirage.induction.levels.edits.candidates import Instance
from mirage.induction.levels.edits.editor import Editor, Fillers
from mirage.induction.levels.edits.levels import best_placed
from mirage.induction.levels.hypothesis import Hypothesis, with_category
from mirage.induction.levels.scoring import ROUNDING

_DECISIVE = 0.7  # of a candidate's instances must have a filler that the rival schemas seldom have


def splits(
    editor: Editor, schema: Schema, instances: Sequence[Instance], rivals: Sequence[Schema]
) -> Iterator[tuple[Hypothesis, Schema]]:
    """Ways to tell a schema from rivals with its pattern: a grammar with a new category for the fillers of one slot,
    and the schema asking for it.
    """
    fillers, options = editor.fillers(), []
    for slot in range(len(schema.slots)):
        wanted = Counter(instance.fillers[slot].rule for instance in instances)
        others = sum((fillers.get((id(rival), slot), Counter()) for rival in rivals), Counter[Rule]())
        # The instances are a sample of the wrong examples, so one counts for several that are right by luck.
        members = [
            rule for rule in wanted if wanted[rule] * others.total() > 3 * others[rule] * len(instances)
        ]
        purity = sum((wanted[rule] - 1) * wanted[rule] / (wanted[rule] + others[rule]) for rule in members)
        if sum(wanted[rule] for rule in members) >= _DECISIVE * len(instances):
            options.append((purity, slot, members, others))
    for _, slot, members, others in sorted(options, key=lambda option: -option[0])[:2]:
        names = editor.grammar.unused_categories()
        new, rest = next(names), next(names)
        changes = {rule: rest for rule in others if not rule.categories} | dict.fromkeys(members, new)
        accepts = [frozenset([new] if index == slot else []) for index in range(len(schema.slots))]
        yield _recategorised(editor.grammar, changes, fillers), with_slots(schema, accepts)


def _recategorised(grammar: Hypothesis, changes: Mapping[Rule, str], fillers: Fillers) -> Hypothesis:
    """The grammar with new categories for some rules. A slot that took one of them still does."""

    def changed(rule: Rule) -> Rule:
        new = with_category(rule, changes[rule]) if rule in changes else rule
        if not isinstance(new, Schema) or new.fixed:
            return new
        accepts = []
        for index, slot in enumerate(new.slots):
            seen = fillers.get((id(rule), index), ())
            more = {name for r, name in changes.items() if r in seen or r.categories & slot.accepts}
            accepts.append(slot.accepts and slot.accepts | more)
        return with_slots(new, accepts)

    copies = (r for r in changes if isinstance(r, Primitive) and r.phrase not in grammar.lexicon)
    return grammar.with_primitives(copies).mapped(changed)


def simplify_categories(editor: Editor) -> None:
    """Join schemas that differ only in categories, open slots, and merge or drop categories, while nothing is lost.

    Schemas with one pattern open a slot together, so that each goes on naming the category that chooses it.
    """
    if not editor.grammar.categories:
        return
    _join_twins(editor)
    for pattern in dict.fromkeys(untyped(schema.pattern) for schema in editor.grammar.schemas):
        for slot in range(pattern.count(OPEN)):
            typed = [
                s for s in editor.grammar.schemas if untyped(s.pattern) == pattern and s.slots[slot].accepts
            ]
            opened = {
                id(s): with_slots(s, (frozenset() if n == slot else o.accepts for n, o in enumerate(s.slots)))
                for s in typed
                if not s.fixed
            }
            if opened and not editor.offer(editor.grammar.replacing(opened)) and len(typed) == 1:
                focus = np.flatnonzero(editor.best.right & editor.examples.having(typed[0].words))
                base, bound = editor.grammar.without(typed), editor.best.bits - ROUNDING
                editor.adopt(best_placed(editor, base, list(opened.values()), focus, bound))
    for kept, merged in combinations(editor.grammar.categories, 2):
        if any({kept, merged} <= slot.accepts for schema in editor.grammar.schemas for slot in schema.slots):
            editor.offer(renamed(editor.grammar, {merged: kept}))
    for name in editor.grammar.categories:
        if not any(name in slot.accepts for schema in editor.grammar.schemas for slot in schema.slots):
            editor.offer(renamed(editor.grammar, {name: None}))
    _drop_idle_results(editor)


def _drop_idle_results(editor: Editor) -> None:
    """Drop the category of each result that fills no slot which asks for one; or if that fails, give it one that no
    slot accepts.
    """
    schemas = {id(schema): schema for schema in editor.grammar.schemas}
    asked = {
        rule
        for (key, slot), seen in editor.fillers().items()
        if schemas[key].slots[slot].accepts
        for rule in seen
    }
    mentioned = {name for schema in schemas.values() for slot in schema.slots for name in slot.accepts}
    mentioned.update(*(primitive.categories for primitive in editor.grammar.primitives))
    rest = min({*editor.grammar.categories} - mentioned, default=next(editor.grammar.unused_categories()))
    for schema in schemas.values():
        if schema.category and schema not in asked:
            plain, other = (
                editor.grammar.replacing({id(schema): with_category(schema, n)}) for n in (None, rest)
            )
            if not editor.offer(plain) and schema.category in mentioned:
                editor.offer_if_harmless(other)


def _join_twins(editor: Editor) -> None:
    for one, other in combinations(editor.grammar.schemas, 2):
        present = {id(schema) for schema in editor.grammar.schemas if not schema.fixed}
        if {id(one), id(other)} <= present and (one.template, untyped(one.pattern)) == (
            other.template,
            untyped(other.pattern),
        ):
            accepts = [
                a.accepts and b.accepts and a.accepts | b.accepts
                for a, b in zip(one.slots, other.slots, strict=True)
            ]
            for kept, dropped in ((other, one), (one, other)):
                if editor.offer(
                    editor.grammar.replacing(
                        {id(kept): replace(with_slots(kept, accepts)), id(dropped): None}
                    )
                ):
                    return _join_twins(editor)
    return None


def renamed(grammar: Hypothesis, names: Mapping[str, str | None]) -> Hypothesis:
    """The grammar with other names for some categories. None drops one, and with it any primitive that then only
    copies.
    """

    def new(old: frozenset[str]) -> frozenset[str]:
        return frozenset(filter(None, (names.get(name, name) for name in old)))

    def changed(rule: Rule) -> Rule | None:
        if rule.fixed:
            return rule
        if isinstance(rule, Schema):
            rule = with_slots(rule, (new(slot.accepts) for slot in rule.slots))
            return (
                rule
                if rule.categories.isdisjoint(names)
                else with_category(rule, names[min(rule.categories)])
            )
        if rule.categories.isdisjoint(names):
            return rule
        rule = replace(rule, categories=new(rule.categories))
        return None if grammar.copies(rule) else rule

    return grammar.mapped(changed)
