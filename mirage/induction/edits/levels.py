"""Edits to precedence: finding the level for a schema, moving schemas, and declaring brackets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mirage.grammar.rules import Level, Pattern, Schema
from mirage.induction.edits.editor import Editor
from mirage.induction.hypothesis import Hypothesis, Place, untyped
from mirage.induction.scoring import ROUNDING, Score
from mirage.induction.usage import derivations
from mirage.parsing.kernels import LEVEL, RIGHT
from mirage.parsing.ragged import Ints
from mirage.values.operators import Ref

_FOCUS, _PROBE = 8, 32  # examples that every place is tried on; and of each kind, for those that do well
_FINALISTS = 3  # places that are scored on all examples
_SURVEYED = 4  # derivations with each schema, and 20 times as many of any


def best_placed(
    editor: Editor,
    base: Hypothesis,
    schemas: Sequence[Schema],
    focus: Ints,
    bound: float,
    then: Sequence[Schema] = (),
) -> Score | None:
    """`base` with the schemas at their best place, if that is under `bound` bits. They are meant to explain `focus`."""
    scorer, right, first = editor.scorer, editor.best.right, base.inserting(schemas, Place(0, "left"), then)
    if scorer.size(first) >= bound or editor.stopped():
        return None
    program, new, added = scorer.table.program(first), len(schemas), len(schemas) + len(then)
    order = program.order[: len(first.schemas)]
    ranks, sides = order[added:, LEVEL] - (4 if then else 2), order[added:, RIGHT].copy()
    order[added:, LEVEL] = 2 * ranks  # which leaves a rank for `then` after each place

    def error(place: Place, rows: Ints, allowed: float) -> float:
        order[:new, LEVEL], order[new:added, LEVEL] = 2 * place.rank, 2 * place.rank + 1
        order[:new, RIGHT] = side = place.associativity == "right"
        order[added:, RIGHT] = np.where(ranks == place.rank, side, sides)
        return scorer.error(program, partial(base.inserting, schemas, place, then), rows, allowed)

    def leaders(errors: dict[Place, float], rows: Ints, most: float, margin: float) -> dict[Place, float]:
        """The places whose total error is within `margin` of the least, and at most `most`."""
        totals = {}
        for place, so_far in errors.items():
            totals[place] = so_far + error(place, rows, most - so_far)
            most = min(most, totals[place] + margin)
        return {place: total for place, total in totals.items() if total <= most}

    focus = editor.any_of(focus, _FOCUS)
    at_stake = float(scorer.misses[focus].sum())
    hopeful = leaders(dict.fromkeys(_places(base, schemas), 0.0), focus, at_stake - ROUNDING, at_stake / 3)
    if not hopeful:
        return None
    affected = scorer.affected(editor.grammar, first)
    probe = np.concatenate(
        [editor.any_of(np.flatnonzero(affected & kind), _PROBE) for kind in (right, ~right)]
    )
    allowed = bound - scorer.size(first) - editor.best.error
    now = float(scorer.misses[focus[~right[focus]]].sum() + scorer.misses[probe[~right[probe]]].sum())
    errors = leaders(hopeful, probe, now + max(allowed, 0) + ROUNDING, ROUNDING)
    best = None
    for place in list(errors)[:_FINALISTS]:
        best = (
            editor.trial(base.inserting(schemas, place, then), best.bits - ROUNDING if best else bound)
            or best
        )
        if best and not (right & ~best.right).any():
            break
    return best


def _places(base: Hypothesis, schemas: Sequence[Schema]) -> list[Place]:
    """Those that can differ. Associativity cannot matter to a level whose matches never overlap."""

    def overlap(schemas: Sequence[Schema]) -> bool:
        return all(
            any(not isinstance(s.pattern[end], str) or not s.slots for s in schemas) for end in (0, -1)
        )

    def matters(place: Place) -> bool:
        host = base.levels[place.rank // 2] if place.rank % 2 else Level(())
        return place.associativity == host.associativity or overlap([*schemas, *host.schemas])

    return list(filter(matters, base.places()))


def move_schemas(editor: Editor) -> None:
    """Move a schema, all with one pattern, or a whole level, to where it explains more."""
    for group in list(_groups(editor.grammar)):
        if not editor.best.wrong.size:
            return
        if {*map(id, group)} <= {*map(id, editor.grammar.schemas)}:
            concerned = np.any([editor.examples.having(schema.words) for schema in group], axis=0)
            focus = editor.shortest(np.flatnonzero(concerned & ~editor.best.right), 2 * _FOCUS)
            copies = [replace(schema) for schema in group]  # new objects, so that the scorer sees a change
            base = editor.grammar.without(group)
            editor.adopt(best_placed(editor, base, copies, focus, editor.best.bits - ROUNDING))


def merge_levels(editor: Editor) -> None:
    """Let schemas that take their arguments on the same sides share a level, where that loses nothing."""
    index = 1
    while index < len(editor.grammar.levels):
        index += not any(map(editor.offer_if_harmless, _joined_to_earlier(editor.grammar, index)))


def _joined_to_earlier(grammar: Hypothesis, index: int) -> Iterator[Hypothesis]:
    level = grammar.levels[index]
    for at in reversed(range(index)):
        host = grammar.levels[at]
        for side in (
            dict.fromkeys((host.associativity, level.associativity)) if _sides(host) == _sides(level) else ()
        ):
            changed = {at: Level((*host.schemas, *map(replace, level.schemas)), side), index: Level(())}
            yield grammar.with_levels(changed.get(n, other) for n, other in enumerate(grammar.levels))


def phrases_first(editor: Editor) -> None:
    """Apply each schema that never makes a whole output before those that do, so it works in all their slots."""
    examples, right, outermost = editor.examples, editor.best.right, set[int]()
    using = [
        editor.shortest(np.flatnonzero(right & examples.having(s.words)), _SURVEYED)
        for s in editor.grammar.schemas
    ]
    rows = np.concatenate([editor.any_of(np.flatnonzero(right), 20 * _SURVEYED), *using])
    for *_, node in derivations(editor.grammar, editor.scorer, rows):
        while isinstance(node.rule, Schema) and node.rule.template == (Ref(0),):
            node = node.arguments[0]
        outermost.add(id(node.rule))
    for schema in editor.grammar.schemas:
        grammar = editor.grammar
        earlier = (n for n, level in enumerate(grammar.levels) if outermost & {*map(id, level.schemas)})
        start = next(earlier, len(grammar.levels))
        for level in grammar.levels[start:] if id(schema) not in outermost else ():
            if id(schema) in map(id, level.schemas):
                place = Place(2 * start, level.associativity)
                editor.offer_if_harmless(grammar.without([schema]).inserting([replace(schema)], place))


def _sides(level: Level) -> set[tuple[bool, ...]]:
    return {(isinstance(s.pattern[0], str), isinstance(s.pattern[-1], str)) for s in level.schemas}


def _groups(grammar: Hypothesis) -> Iterator[tuple[Schema, ...]]:
    alike: dict[Pattern, list[Schema]] = defaultdict(list)
    for schema in grammar.schemas:
        alike[untyped(schema.pattern)].append(schema)
    groups = [*map(tuple, alike.values()), *(level.schemas for level in grammar.levels)]
    yield from dict.fromkeys([*groups, *((schema,) for schema in grammar.schemas)])
