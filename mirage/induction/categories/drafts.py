"""A grammar under revision, as a few arrays, and its incremental scoring."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mirage.grammar import Grammar, Level, Precedence, Primitive, Schema, Slot
from mirage.grammar import kernels as k
from mirage.grammar.ragged import Flags, Ints, starts_of
from mirage.induction.costs import rule_bits
from mirage.induction.scoring import Scorer

NO_CLASS = 0  # fits any slot
DROPPED = -1  # the rank of a schema that is in no level

_FIRST_LOOK = 48  # examples; most edits have lost by then

Levels = tuple[
    tuple[tuple[int, ...], bool], ...
]  # the schemas of each level, and whether it is right-associative


@dataclass(frozen=True, eq=False)
class Rules:
    """What no revision changes: schemas and primitives without categories, numbered in that order."""

    schemas: tuple[Schema, ...]
    primitives: tuple[Primitive, ...]

    @cached_property
    def first_slots(self) -> Ints:
        return starts_of(np.array([len(schema.slots) for schema in self.schemas]))

    @cached_property
    def owners(self) -> Ints:
        """The schema of each slot."""
        return np.repeat(np.arange(len(self.schemas)), np.diff(self.first_slots))


@dataclass(frozen=True, eq=False)
class Draft:
    rules: Rules
    levels: Levels
    classes: Ints  # of each rule's result
    accepts: Flags  # [slot, class]

    @cached_property
    def ranks(self) -> Ints:
        """For each schema, its level, and whether that is right-associative."""
        ranks = np.full((len(self.rules.schemas), 2), DROPPED)
        for rank, (schemas, right) in enumerate(self.levels):
            ranks[list(schemas)] = rank, right
        return ranks

    @cached_property
    def live(self) -> Flags:
        """For each schema, whether it is in a level."""
        return np.asarray(self.ranks[:, 0] != DROPPED)

    @cached_property
    def fits(self) -> Flags:
        return self.accepts & self.live[self.rules.owners, None]

    @cached_property
    def relations(self) -> Ints:
        """For each two schemas: earlier (-1), later (1), or in one left (2) or right (3) level."""
        rank, right = self.ranks.T
        return np.asarray(np.where(rank[:, None] == rank, 2 + right, np.sign(rank[:, None] - rank)))

    @cached_property
    def used_classes(self) -> list[int]:
        results = np.concatenate((self.classes[: len(self.live)][self.live], self.classes[len(self.live) :]))
        return [kind for kind in np.unique(results).tolist() if kind != NO_CLASS]

    @property
    def typed_slots(self) -> list[int]:
        return np.flatnonzero(self.live[self.rules.owners] & ~self.accepts.all(axis=1)).tolist()

    def with_slot(self, slot: int, accepted: Flags | bool) -> "Draft":
        accepts = self.accepts.copy()
        accepts[slot] = accepted
        return replace(self, accepts=accepts)

    def without(self, schemas: Sequence[int]) -> "Draft":
        levels = ((tuple(s for s in level if s not in schemas), right) for level, right in self.levels)
        return replace(self, levels=tuple(level for level in levels if level[0]))

    def merged(self, kept: int, other: int) -> "Draft":
        """Two classes as one, which fits wherever either did."""
        accepts = self.accepts.copy()
        accepts[:, kept] |= accepts[:, other]
        return replace(self, accepts=accepts, classes=np.where(self.classes == other, kept, self.classes))

    def grammar(self, blank: Grammar, names: Iterable[str]) -> Grammar:
        """Classes take `names` in order of size."""
        kinds = sorted(self.used_classes, key=lambda kind: -np.count_nonzero(self.classes == kind))
        named = dict(zip(kinds, names, strict=False))
        levels = (
            Level(
                tuple(self._schema(number, named) for number in sorted(level)), "right" if right else "left"
            )
            for level, right in self.levels
        )
        categories = {kind: frozenset({name}) for kind, name in named.items()}
        primitives = (
            replace(primitive, categories=categories.get(kind, frozenset()))
            for primitive, kind in zip(
                self.rules.primitives, self.classes[len(self.live) :].tolist(), strict=True
            )
        )
        return replace(blank, primitives=tuple(primitives), precedence=Precedence(tuple(levels)))

    def _schema(self, number: int, named: dict[int, str]) -> Schema:
        schema, rows = self.rules.schemas[number], iter(self.accepts[self.rules.first_slots[number] :])

        def slot(accepted: Flags) -> Slot:
            names = frozenset(name for kind, name in named.items() if accepted[kind])
            return Slot(names if len(names) < len(named) else frozenset())

        pattern = tuple(item if isinstance(item, str) else slot(next(rows)) for item in schema.pattern)
        return replace(schema, pattern=pattern, category=named.get(int(self.classes[number])))


class Judge:
    """Holds a draft and which `rows` it explains. An edit re-examines only those that it can affect."""

    def __init__(self, scorer: Scorer, rows: Ints, draft: Draft) -> None:
        rules = draft.rules
        grammar = Grammar(rules.primitives, Precedence((Level(rules.schemas),)))
        self.scorer, self.rows, self.draft = scorer, rows, draft
        self.compiled = scorer.compile(grammar)
        self.tables = _with_numbered_slots(self.compiled.tables, rules)
        self.misses = scorer.misses[rows]
        self.schema_bits = [
            rule_bits(schema, scorer.costs) + scorer.costs.shared * bool(schema.modifiers)
            for schema in rules.schemas
        ]
        self.inputs = scorer.examples.inputs.take(rows)
        self.owners = self.inputs.owners()
        numbers = scorer.examples.numbers
        self.words = np.array([numbers[primitive.phrase[0]] for primitive in rules.primitives], np.int64)
        possible = np.ones((len(rows), len(rules.schemas)), np.bool_)
        for number, schema in enumerate(rules.schemas):
            for word in schema.modifiers:
                possible[:, number] &= self._having(np.array([numbers[word]]))
        # Examples with the same modifiers can use the same schemas.
        self.profiles, self.profile_of = np.unique(possible, axis=0, return_inverse=True)
        self.examined = 0
        self.right = self._explains(draft, np.arange(len(rows)))

    @property
    def error(self) -> float:
        return float(self.misses[~self.right].sum())

    def improves(self, draft: Draft) -> bool:
        """Adopt the draft if it explains more."""
        return self.adopts(draft, -1.0)

    def adopts(self, draft: Draft, allowance: float = 0.5) -> bool:
        """Adopt the draft if it adds fewer than `allowance` bits of error."""
        affected = self.affected(draft)
        wrong, right = np.flatnonzero(affected & ~self.right), np.flatnonzero(affected & self.right)
        mended = wrong[self._explains(draft, wrong)]
        allowance += self.misses[mended].sum()
        broken = []
        for block in np.split(right, [_FIRST_LOOK, 8 * _FIRST_LOOK]):
            if allowance <= 0:
                break
            broken.append(block[~self._explains(draft, block)])
            allowance -= self.misses[broken[-1]].sum()
        if allowance <= 0:
            return False
        self.draft = draft
        self.right[mended], self.right[np.concatenate(broken)] = True, False
        return True

    def affected(self, draft: Draft) -> Flags:
        """The examples that could use schemas whose order changes, or a slot and filler whose fit does."""
        old, count = self.draft, len(draft.live)
        affected = np.zeros(len(self.rows), np.bool_)
        if draft.levels != old.levels:
            reordered = (draft.relations != old.relations) & draft.live & draft.live[:, None]
            reordered |= np.diag(draft.live != old.live)
            affected |= ((self.profiles @ reordered) & self.profiles).any(axis=1)[self.profile_of]
        if draft.accepts is not old.accepts or draft.classes is not old.classes:
            refitted = draft.fits[:, draft.classes] != old.fits[:, old.classes]
            fillers, schemas = refitted.any(axis=0), draft.rules.owners[refitted.any(axis=1)]
            has_filler = self._could_use(np.flatnonzero(fillers[:count])) | self._having(
                self.words[fillers[count:]]
            )
            affected |= self._could_use(schemas) & has_filler
        return affected

    def _could_use(self, schemas: Ints) -> Flags:
        return np.asarray(self.profiles[:, schemas].any(axis=1))[self.profile_of]

    def _having(self, words: Ints) -> Flags:
        wanted, found = (
            np.zeros(len(self.scorer.examples.symbols), np.bool_),
            np.zeros(len(self.rows), np.bool_),
        )
        wanted[words] = True
        found[self.owners[wanted[self.inputs.flat]]] = True
        return found

    def _explains(self, draft: Draft, chosen: Ints) -> Flags:
        if not len(chosen):
            return np.zeros(0, np.bool_)
        self.examined += len(chosen)
        rules = self.tables.rules
        rules[:, k.YIELDS], rules[: len(draft.ranks), k.LEVEL : k.RIGHT + 1] = draft.classes, draft.ranks
        return self.scorer.explains(self.compiled, self.rows[chosen], self.tables._replace(fits=draft.fits))


def _with_numbered_slots(tables: k.Tables, rules: Rules) -> k.Tables:
    """Tables in which each slot has its own row of `fits`."""
    pool, patterns = tables.pool.copy(), tables.rules[:, k.PATTERN]
    slots = [
        patterns[number] + offset
        for number, schema in enumerate(rules.schemas)
        for offset, item in enumerate(schema.pattern)
        if isinstance(item, Slot)
    ]
    pool[slots] = ~np.arange(len(slots))
    return tables._replace(pool=pool, rules=tables.rules.copy())
