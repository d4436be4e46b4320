"""Edits to precedence: finding the level for a schema, and moving and merging schemas."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mirage.grammar.rules import Level, Pattern, Schema, Slot, untyped
from mirage.induction.levels.edits.editor import CHANCE, Editor
from mirage.induction.levels.hypothesis import Hypothesis, LevelPlace
from mirage.induction.levels.scoring import ROUNDING, Score, Scorer
from mirage.parsing.kernels import LEVEL, RIGHT
from mirage.parsing.ragged import Ints

_FOCUS, _PROBE = 8, 32  # examples that every place is tried on; and of each kind, for those that do well
_FINALISTS = 3  # places that are scored on all examples
_DERIVATIONS = 4  # derivations with each schema, and 20 times as many of any


def best_placed(
    editor: Editor,
    base: Hypothesis,
    schemas: Sequence[Schema],
    focus: Ints,
    bound: float,
    then: Sequence[Schema] = (),
) -> Score | None:
    """The score of `base` with the schemas at their best place, or None unless that is under `bound` bits. They are
    meant to explain the examples in `focus`.
    """
    scorer, right, first = (
        editor.scorer,
        editor.best.right,
        base.inserting(schemas, LevelPlace(0, "left"), then),
    )
    if scorer.size(first) >= bound or editor.stopped():
        return None
    placer, focus = _Placer(scorer, base, schemas, then), editor.any_of(focus, _FOCUS)
    at_stake = float(scorer.misses[focus].sum())
    if not (hopeful := placer.leaders(placer.places(), focus, at_stake - ROUNDING, at_stake / 3)):
        return None
    affected = scorer.affected(editor.grammar, first)
    probe = np.concatenate(
        [editor.any_of(np.flatnonzero(affected & kind), _PROBE) for kind in (right, ~right)]
    )
    allowed = bound - scorer.size(first) - editor.best.error
    now = float(scorer.misses[focus[~right[focus]]].sum() + scorer.misses[probe[~right[probe]]].sum())
    errors = placer.leaders(hopeful, probe, now + max(allowed, 0) + ROUNDING, ROUNDING)
    best = None
    for place in list(errors)[:_FINALISTS]:
        best = (
            editor.trial(base.inserting(schemas, place, then), best.bits - ROUNDING if best else bound)
            or best
        )
        if best and not (right & ~best.right).any():
            break
    return best


class _Placer:
    """Tries some schemas at many places, by changing a few numbers of one compiled program."""

    def __init__(
        self, scorer: Scorer, base: Hypothesis, schemas: Sequence[Schema], then: Sequence[Schema] = ()
    ) -> None:
        self.scorer, self.base, self.schemas = scorer, base, schemas
        self.program = scorer.table.program(base.inserting(schemas, LevelPlace(0, "left"), then))
        bounds = np.cumsum([len(schemas), len(then), len(base.schemas)])
        self.own, self.following, self.others, _ = np.split(self.program.order, bounds)
        self.ranks, self.sides = self.others[:, LEVEL] - (4 if then else 2), self.others[:, RIGHT].copy()
        self.others[:, LEVEL] = 2 * self.ranks  # which leaves a rank for `then` after each place

    def places(self) -> dict[LevelPlace, float]:
        """The places that can give different results, each with an error of 0. Associativity is idle in a level
        whose matches cannot overlap.
        """

        def matters(place: LevelPlace) -> bool:
            host = self.base.levels[place.rank // 2] if place.rank % 2 else Level(())
            both = (*self.schemas, *host.schemas)
            overlap = all(
                any(isinstance(s.pattern[end], Slot) or not s.slots for s in both) for end in (0, -1)
            )
            return overlap or place.associativity == host.associativity

        return dict.fromkeys(filter(matters, self.base.places()), 0.0)

    def leaders(
        self, errors: dict[LevelPlace, float], rows: Ints, most: float, margin: float
    ) -> dict[LevelPlace, float]:
        """The places whose error, with that on these rows added, is at most `most` and within `margin` of the least."""
        totals = {}
        for place, so_far in errors.items():
            totals[place] = so_far + self._error(place, rows, most - so_far)
            most = min(most, totals[place] + margin)
        return {place: total for place, total in totals.items() if total <= most}

    def harmless(self, rows: Ints) -> list[LevelPlace]:
        """The first, the middle and the last of the new levels at which these rows are all explained."""
        new = {place: 0.0 for place in self.places() if place == LevelPlace(place.rank & ~1, "left")}
        found = list(self.leaders(new, rows, 0, 0))
        return list(dict.fromkeys(found[:1] + found[len(found) // 2 :][:1] + found[-1:]))

    def _error(self, place: LevelPlace, rows: Ints, allowed: float) -> float:
        self.own[:, LEVEL], self.following[:, LEVEL] = 2 * place.rank, 2 * place.rank + 1
        self.own[:, RIGHT] = side = place.associativity == "right"
        self.others[:, RIGHT] = np.where(self.ranks == place.rank, side, self.sides)
        return self.scorer.error(self.program, rows, allowed)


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


def regroup(editor: Editor, schemas: Sequence[Schema]) -> None:
    """Where the outputs allow a schema several places, choose the one at which the commands cost least."""
    scorer = editor.scorer
    for schema in schemas if scorer.prior.strictness else ():
        if id(schema) not in map(id, editor.grammar.schemas) or not isinstance(schema.pattern[0], Slot):
            continue
        base, moved = editor.grammar.without([schema]), [replace(schema)]
        focus = editor.any_of(
            np.flatnonzero(editor.best.right & editor.examples.having(schema.words)), _PROBE
        )
        for place in _Placer(scorer, base, moved).harmless(focus)[::-1]:
            score = scorer.score_below(base.inserting(moved, place), editor.best.bits + ROUNDING, editor.best)
            if score and scorer.total(score) < scorer.total(editor.best) - CHANCE:
                editor.adopt(score)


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
        editor.shortest(np.flatnonzero(right & examples.having(s.words)), _DERIVATIONS)
        for s in editor.grammar.schemas
    ]
    rows = np.concatenate([editor.any_of(np.flatnonzero(right), 20 * _DERIVATIONS), *using])
    for node in editor.scorer.trees(editor.grammar, rows):
        while isinstance(node.rule, Schema) and node.rule.idle:
            node = node.arguments[0]
        outermost.add(id(node.rule))
    inner = [tuple(s for s in level.schemas if id(s) not in outermost) for level in editor.grammar.levels]
    for group in dict.fromkeys([*filter(None, inner), *((schema,) for some in inner for schema in some)]):
        grammar = editor.grammar
        earlier = (n for n, level in enumerate(grammar.levels) if outermost & {*map(id, level.schemas)})
        start = next(earlier, len(grammar.levels))
        for level in grammar.levels[start:]:
            if {*map(id, group)} <= {*map(id, level.schemas)}:
                place = LevelPlace(2 * start, level.associativity)
                editor.offer_if_harmless(grammar.without(group).inserting(list(map(replace, group)), place))


def _sides(level: Level) -> set[tuple[bool, ...]]:
    return {(isinstance(s.pattern[0], str), isinstance(s.pattern[-1], str)) for s in level.schemas}


def _groups(grammar: Hypothesis) -> Iterator[tuple[Schema, ...]]:
    alike: dict[Pattern, list[Schema]] = defaultdict(list)
    for schema in grammar.schemas:
        alike[untyped(schema.pattern)].append(schema)
    groups = [*map(tuple, alike.values()), *(level.schemas for level in grammar.levels)]
    yield from dict.fromkeys([*groups, *((schema,) for schema in grammar.schemas)])
