"""The rules of a grammar of records as arrays for the compiled lattice, and running it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from mirage.grammar.encoding import CHOICE, FIELD, TOKENS, WHOLE
from mirage.grammar.record_cues import (
    END,
    KEYS,
    LAST,
    NEW,
    START,
    VALUE_CUES,
    WORD,
    command_keys,
    head_key,
    token_keys,
    value_targets,
)
from mirage.grammar.records import Choice, Records
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, FOLLOWS, SCALE, Weights
from mirage.parsing import lattice as k
from mirage.parsing.encoder import Vectors, encoder_of
from mirage.parsing.matching import FindPhrases, PieceMatch
from mirage.parsing.ragged import Flags, Floats, Ints, ints, starts_of
from mirage.parsing.tagging import CLOSING, Pass, Reading, Taken, likeliest, passes_of, taken_by
from mirage.values.text import Words

ROLES = (*dict.fromkeys(role for _, role, _, _ in VALUE_CUES), ANYWHERE)
_CUES = np.array([(where, ROLES.index(role), offset, key) for where, role, offset, key in VALUE_CUES])

Cues = Mapping[tuple[str, str], Mapping[str, float]]


class LatticeLayout:
    """Numbers for the rules of one pass, for the pairs of fields that `follows` lists, and for targets and keys.

    The weights are those of the rules, and then those of the pairs. Only the `cued` targets have a number.
    """

    def __init__(
        self, rules: Pass, follows: Iterable[tuple[str, str]], cued: Iterable[str], keys: Iterable[str]
    ) -> None:
        self.rules, self.fields = rules, {field: number for number, field in enumerate(rules.fields)}
        self.labels = {
            targets: n for n, targets in enumerate(dict.fromkeys(map(value_targets, rules.schemas)))
        }
        known = {target for targets in self.labels for target in targets}
        self.targets = {target: n for n, target in enumerate(t for t in dict.fromkeys(cued) if t in known)}
        self.rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        ends = self.fields | dict.fromkeys((START, END), len(self.fields))
        pairs = (pair for pair in follows if pair[0] != START and pair[1] != END and {*pair} <= ends.keys())
        self.pairs = sorted(pairs, key=lambda pair: ends[pair[0]])
        self.uses = [use for piece in range(rules.matcher.count) for use in rules.uses[piece]]
        numbers = {id(schema): number for number, schema in enumerate(rules.schemas)}
        uses = [
            (
                kind,
                self.labels[value_targets(s)],
                ends[s.category or ""],
                state,
                k.NONE if kind == CLOSING else numbers[id(s)],
            )
            for kind, s, state in self.uses
        ]
        self.tables = k.LatticeTables(
            _table(uses, k.WEIGHT + 1),
            starts_of(ints(len(rules.uses[piece]) for piece in range(rules.matcher.count))),
            _padded([[self.targets[t] for t in some if t in self.targets] for some in self.labels]),
            _table([(self.labels[value_targets(s)], ends[s.category or ""]) for s in rules.states], 2),
            _table([(ends[a], ends[b], len(numbers) + n) for n, (a, b) in enumerate(self.pairs)], 3),
            _CUES,
            len(self.fields),
        )
        self._margins = [
            [self.rows.get(key, k.NONE), *[k.NONE] * (len(KEYS) - 1)] * k.MARGIN for key in (START, END)
        ]

    def allowed(self, fields: frozenset[str]) -> Flags:
        return np.array([*(field in fields for field in self.fields), True])

    def keys(self, words: Words, gaps: Sequence[str]) -> Ints:
        row, (before, after) = self.rows.get, self._margins
        rows = [row(key, k.NONE) for keys in token_keys(words, gaps) for key in keys]
        new = row(NEW, k.NONE)
        rows[WORD :: len(KEYS)] = [new if found == k.NONE else found for found in rows[WORD :: len(KEYS)]]
        return _table(before + rows + after, len(KEYS))

    def dense(self, arrays: Mapping[str, Floats], width: int) -> Floats:
        """An encoder's weights, as `[where, target, component]`."""
        dense: Floats = np.zeros((LAST + 1, len(self.targets), width), cast(Any, np.float32))
        for target, number in self.targets.items():
            dense[:, number] = arrays.get(FIELD + target, 0)
        return dense

    @staticmethod
    def encoded(tokens: Floats, dense: Floats) -> Floats:
        """What those add to the cues, given a vector for each token."""
        return (
            (tokens @ dense.reshape(-1, dense.shape[2]).T)
            .reshape(len(tokens), *dense.shape[:2])
            .astype(np.float64)
        )

    def weights(self, cues: Cues) -> tuple[Floats, Floats]:
        """Those of the rules and pairs, and those of the cues, as the kernel takes them."""
        weights = [schema.weight or 0 for schema in self.rules.schemas]
        weights += [cues.get((FOLLOWS, field), {}).get(last, 0) for field, last in self.pairs]
        matrix = np.zeros((len(self.rows), len(ROLES), len(self.targets)))
        for (role, target), listed in cues.items():
            if role in ROLES and target in self.targets:
                known = [key for key in listed if key in self.rows]
                rows = [self.rows[key] for key in known]
                matrix[rows, ROLES.index(role), self.targets[target]] = [listed[key] for key in known]
        return np.array(weights, np.float64), matrix


def encode_matches(matches: Sequence[PieceMatch]) -> Ints:
    """Each with the bounds that `value_bounds` gives it as a whole rule, as an opening, and as a closing."""
    flat: list[int] = []
    for piece, start, stop, slots in matches:
        if slots:
            flat += piece, start, stop, slots[0][0], slots[-1][1], slots[0][0], stop, start, slots[-1][1]
        else:
            flat += piece, start, stop, start, stop, stop, stop, start, start
    return _table(flat, k.BOUNDS + 6)


def _table(rows: Sequence[object], width: int) -> Ints:
    return np.array(rows, np.int64).reshape(-1, width)


def _padded(rows: Sequence[Sequence[int]]) -> Ints:
    width = max([1, *map(len, rows)])
    return _table([[*row, *[k.NONE] * (width - len(row))] for row in rows], width)


class _Chooser:
    """The scores of some choices, in hundredths, given the keys of a command."""

    def __init__(
        self,
        choices: Sequence[Choice],
        targets: Sequence[Sequence[str]],
        cues: Cues,
        arrays: Mapping[str, Floats],
    ) -> None:
        columns: dict[str, list[int]] = {}
        for number, some in enumerate(targets):
            for target in some:
                columns.setdefault(target, []).append(number)
        listed = {target: cues[ANYWHERE, target] for target in columns if (ANYWHERE, target) in cues}
        self.rows = {key: row for row, key in enumerate({key: 0 for some in listed.values() for key in some})}
        self.base = np.round(SCALE * np.array([choice.weight for choice in choices]))
        self.matrix = np.zeros((len(self.rows), len(choices)), np.float32)
        for target, weights in listed.items():
            block = np.ix_([self.rows[key] for key in weights], columns[target])
            self.matrix[block] += np.round(SCALE * np.array([*weights.values()]))[:, None]
        self.dense = np.zeros((len(choices), len(arrays.get(WHOLE, ()))))
        for target in (target for target in columns if CHOICE + target in arrays):
            self.dense[columns[target]] += SCALE * arrays[CHOICE + target]

    def scores(self, keys: Sequence[str], vectors: Vectors | None) -> Floats:
        rows = [self.rows[key] for key in keys if key in self.rows]
        scores = np.asarray(self.base + self.matrix[rows].sum(axis=0) if rows else self.base)
        return scores + self.dense @ vectors.whole if vectors else scores


def _chance(scores: Floats, chosen: int) -> float:
    return (
        float(1 / np.exp(np.minimum((scores - scores[chosen]) / SCALE, 100)).sum())
        if len(scores) > 1
        else 1.0
    )


class CompiledTagger:
    """As a `Tagger` that gives chances."""

    def __init__(self, grammar: RuleSet, phrases: FindPhrases) -> None:
        self.records, cues = grammar.records or Records(), (grammar.weights or Weights()).cues
        self.phrases, heads, implied = phrases, self.records.heads, self.records.implied
        self._encoding, arrays = grammar.encoding, grammar.encoding.arrays if grammar.encoding else {}
        self._heads = _Chooser(heads, [head.head_targets for head in heads], cues, arrays)
        self._implied = _Chooser(implied, [[choice.implied_target] for choice in implied], cues, arrays)
        self._options: dict[str, list[int]] = {}
        for number, choice in enumerate(implied):
            if not choice.condition:
                self._options.setdefault(choice.name, []).append(number)
        follows = [
            (field, last) for (role, field), listed in cues.items() if role == FOLLOWS for last in listed
        ]
        keys = [key for (role, _), listed in cues.items() if role in ROLES[:-1] for key in listed]
        keys += [head_key(head.name) for head in heads]
        cued = [target for role, target in cues if role in ROLES]
        self._layouts = [
            LatticeLayout(rules, follows, cued, keys)
            for rules in passes_of(grammar, phrases)
            if rules.schemas
        ]
        self._weights = [
            [np.round(SCALE * some) for some in layout.weights(cues)] for layout in self._layouts
        ]
        self._dense = [layout.dense(arrays, len(arrays.get(TOKENS, ()))) for layout in self._layouts]
        self._allowed: dict[int, list[Flags]] = {}

    def readings(self, words: Words, gaps: Sequence[str]) -> Iterator[Reading]:
        keys, vectors = command_keys(words), self._vectors(words, gaps)
        scores = self._heads.scores(keys, vectors)
        for number in likeliest(scores.tolist()):
            head, chance, taken = self.records.heads[number], _chance(scores, number), list[Taken]()
            fields = self.records.fields_of(head.form)
            if number not in self._allowed:
                self._allowed[number] = [layout.allowed(fields) for layout in self._layouts]
            for layout, (weights, cues), dense, allowed in zip(
                self._layouts, self._weights, self._dense, self._allowed[number], strict=True
            ):
                matches = layout.rules.matcher.matches(words, gaps)
                command = k.LatticeCommand(
                    layout.keys(words, gaps),
                    encode_matches(matches),
                    layout.rows[head_key(head.name)],
                    allowed,
                    SCALE * layout.encoded(vectors.tokens, dense) if vectors else k.NOT_ENCODED,
                )
                steps, sure = k.decode(layout.tables, command, weights, cues, float(SCALE))
                taken += taken_by(
                    [(layout.uses[use], matches[match]) for use, match in steps.tolist()], words, gaps
                )
                chance = min(chance, sure)
            said = {one.schema.category for one in taken}
            implied, sure = self._chosen(fields, said, [*keys, head_key(head.name)], vectors)
            yield Reading(head, implied, sorted(taken, key=lambda one: one.start), min(chance, sure))

    def _vectors(self, words: Words, gaps: Sequence[str]) -> Vectors | None:
        if not (
            self._encoding and (encoder := encoder_of(self._encoding)) and TOKENS in self._encoding.arrays
        ):
            return None
        (tokens, whole), arrays = encoder.vectors([(words, gaps)])[0], self._encoding.arrays
        return Vectors(tokens - arrays[TOKENS], whole - arrays[WHOLE])

    def _chosen(
        self, fields: frozenset[str], said: set[str | None], keys: Sequence[str], vectors: Vectors | None
    ) -> tuple[list[Choice], float]:
        """The implied values, and the least chance of such a choice for a field that no rule gave."""
        if fields.isdisjoint(self._options):
            return [], 1.0
        scores, chosen, chance = self._implied.scores(keys, vectors).tolist(), [], 1.0
        for field, numbers in self._options.items():
            if field in fields:
                options = [0.0, *(scores[number] for number in numbers)]
                best = options.index(max(options))
                chosen += [self.records.implied[numbers[best - 1]]] if best else []
                chance = chance if field in said else min(chance, _chance(np.array(options), best))
        return chosen, chance
