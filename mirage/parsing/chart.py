"""The reference chart parser: the meaning of a weighted grammar, written plainly.

`forests.py` is its kernel, and `best_chart.py` its fast form in plain Python.

This is the CKY algorithm (Younger 1967) over patterns of any length, which keeps the best few derivations of each
meaning for each span. A skipped word belongs to the next word or free text that a rule takes, or else to the end
of the command, so one choice of rules and words is one derivation. Of two that score the same, the first is kept:
that of the earlier rule, with its earlier items shorter.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.grammar.rules import COPYING, NUMBER, WORDS, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import (
    ANYWHERE,
    CLOSES,
    FILLS,
    HOLDS,
    MAX_CHART,
    NAMES,
    OPENS,
    OTHER,
    ROLES_AT,
    SCALE,
    SKIPPED,
    UNLISTED,
    WHOLE,
    WORDLESS_DEPTH,
    Meaning,
    Weights,
    keys_at,
)
from mirage.values.decimals import NUMERAL
from mirage.values.text import Words


class Branch(NamedTuple):
    """A schema with a branch for each item of its pattern; or with none, the words `start:stop` themselves."""

    score: int  # in hundredths
    schema: Schema | None
    start: int
    stop: int
    parts: tuple[Branch, ...] = ()


ChartCell = dict[Meaning, list[Branch]]


def best_derivations(grammar: RuleSet, words: Words, count: int = 1) -> list[Branch]:
    """Up to `count` derivations, the best first, or a `SolveError` if there is none."""
    check_length(words)
    if found := _Chart(grammar, words, count).derivations():
        return found
    raise no_derivation(grammar, words)


def check_length(words: Words) -> None:
    if not words:
        raise SolveError("the command is empty")
    if len(words) > MAX_CHART:
        raise SolveError(
            f"the command has {len(words):,} tokens, past the limit of {MAX_CHART} for weighted rules"
        )


def no_derivation(grammar: RuleSet, words: Words) -> SolveError:
    """The error for a command that has no derivation. It names the first unknown word, if there is one."""
    skips, named = (grammar.weights or Weights()).skips, set(map(grammar.tokenizer.key, grammar.vocabulary))
    copies = any(slot.shape in COPYING for schema in grammar.schemas for slot in schema.slots)
    for position, word in enumerate(words, 1):
        if not (copies or OTHER in skips or word.casefold() in skips or grammar.tokenizer.key(word) in named):
            return SolveError(f"unknown word {word!r} at position {position}")
    return SolveError("no rules make a whole command of these words")


def _hundredths(weight: float | None) -> int:
    return round((weight or 0) * SCALE)


class CommandScores:
    """The `schemas` whose words a command has, and what each thing that they can do in it scores, in hundredths."""

    def __init__(self, grammar: RuleSet, words: Words) -> None:
        self.words, self.weights = words, grammar.weights or Weights()
        self.key, self.keys = grammar.tokenizer.key, tuple(map(grammar.tokenizer.key, words))
        usable = {id(s) for s in grammar.schemas if {*map(self.key, s.words)} <= {*self.keys}}
        self.schemas = [s for group in grammar.wordings.values() for s in group if id(s) in usable]
        self.sums: dict[tuple[tuple[str, ...], int], list[int]] = {}
        self.unlisted = _hundredths(self._cues(FILLS, WHOLE).get(UNLISTED))
        self.own = {id(schema): self._own_score(schema) for schema in self.schemas}

    def _own_score(self, schema: Schema) -> int:
        present = dict.fromkeys(word.casefold() for word in self.words)
        cues = (self._cues(ANYWHERE, cue).get(word) for cue in schema.meaning.cues for word in present)
        return _hundredths(schema.weight) + sum(map(_hundredths, cues))

    def skipping(self, targets: tuple[str, ...], start: int, stop: int) -> int | None:
        """The score of skipping some words, if that is allowed."""
        skips = self.weights.skips
        weights = [skips.get(word.casefold(), skips.get(OTHER)) for word in self.words[start:stop]]
        return (
            None
            if None in weights
            else sum(map(_hundredths, weights)) + self.cued(targets, SKIPPED, start, stop)
        )

    def cued(self, targets: tuple[str, ...], action: int, start: int, stop: int) -> int:
        """The cues that count for these targets, where a rule does one thing at each position of a span."""
        if (targets, action) not in self.sums:
            self.sums[targets, action] = [
                sum(
                    _hundredths(self._cues(role, target).get(key))
                    for role, offset, wide in ROLES_AT[action]
                    for key in keys_at(self.words, at + offset, wide)
                    for target in targets
                )
                for at in range(len(self.words))
            ]
        return sum(self.sums[targets, action][start:stop])

    def filling(self, place: str, meaning: Meaning) -> int:
        """The score, in hundredths, that a place's cues give to a meaning that fills it."""
        listed = self._cues(FILLS, place)
        score = sum(_hundredths(listed.get(cue)) for cue in meaning.cues)
        return score + self.unlisted * (meaning.cues[0] not in listed)

    def _cues(self, role: str, target: str) -> Mapping[str, float]:
        return self.weights.cues.get((role, target), {})


class _Chart(CommandScores):
    def __init__(self, grammar: RuleSet, words: Words, count: int) -> None:
        super().__init__(grammar, words)
        self.count = count
        self.layers: dict[tuple[int, int], list[ChartCell]] = {}
        self.prefixes: dict[tuple[int, int, int, int], list[Branch]] = {}  # by schema, items, start and stop
        self.fillers: dict[tuple[Meaning, int, int, int], list[Branch]] = {}

    def derivations(self) -> list[Branch]:
        size = len(self.words)
        for stop in range(1, size + 1):
            for start in reversed(range(stop)):
                self._fill(start, stop)
        whole = Slot(self.weights.whole)
        return self._best(
            branch._replace(score=branch.score + rest)
            for stop in range(1, size + 1)
            if (rest := self.skipping((), stop, size)) is not None
            for branch in self._placed(self.layers[0, stop], whole, WHOLE)
        )

    def _fill(self, start: int, stop: int) -> None:
        """Apply the rules with words or several slots, and then over those the rules with one slot alone."""
        cell: ChartCell = defaultdict(list)
        for schema in self.schemas:
            if not schema.is_wordless_chain:
                cell[schema.meaning] += self._prefixes(schema, len(schema.pattern), start, stop)
        layers = self.layers[start, stop] = [self._finished(cell)]
        for _ in range(WORDLESS_DEPTH):
            cell = defaultdict(list)
            for schema in (schema for schema in self.schemas if schema.is_wordless_chain):
                below = self._best(self._placed(layers[-1:], schema.slots[0], schema.meaning.place(0)))
                cell[schema.meaning] += [Branch(one.score, schema, start, stop, (one,)) for one in below]
            layers.append(self._finished(cell))

    def _finished(self, cell: ChartCell) -> ChartCell:
        return {
            meaning: self._best(one._replace(score=one.score + self.own[id(one.schema)]) for one in branches)
            for meaning, branches in cell.items()
            if branches
        }

    def _prefixes(self, schema: Schema, count: int, start: int, stop: int) -> list[Branch]:
        """The ways in which a pattern's first `count` items cover a span."""
        if (key := (id(schema), count, start, stop)) not in self.prefixes:
            middles = range(start + count - 1, stop) if count > 1 else [start]
            self.prefixes[key] = self._best(
                Branch(first.score + last.score, schema, start, stop, (*first.parts, last))
                for middle in middles
                for first in (self._prefixes(schema, count - 1, start, middle) if count > 1 else [_NOTHING])
                for last in self._item(schema, count - 1, middle, stop)
            )
        return self.prefixes[key]

    def _item(self, schema: Schema, index: int, start: int, stop: int) -> list[Branch]:
        item, meaning = schema.pattern[index], schema.meaning
        if isinstance(item, str):
            gap = (
                self.skipping(meaning.cues, start, stop - 1)
                if self.keys[stop - 1] == self.key(item)
                else None
            )
            named = self.cued(meaning.cues, NAMES, stop - 1, stop)
            return [] if gap is None else [Branch(gap + named, None, stop - 1, stop)]
        rank = schema.ranks[sum(isinstance(other, Slot) for other in schema.pattern[:index])]
        if (key := (meaning, rank, start, stop)) not in self.fillers:
            self.fillers[key] = self._best(
                self._texts(meaning.labels(rank), item.shape, start, stop)
                if item.shape in COPYING
                else self._placed(self.layers[start, stop], item, meaning.place(rank))
            )
        return self.fillers[key]

    def _texts(self, labels: tuple[str, ...], shape: str, start: int, stop: int) -> Iterator[Branch]:
        for first in range(start if shape == WORDS else stop - 1, stop):
            gap = self.skipping(labels, start, first)
            if gap is not None and (shape != NUMBER or NUMERAL.fullmatch(self.words[first])):
                edges = self.cued(labels, OPENS, first, first + 1) + self.cued(labels, CLOSES, stop - 1, stop)
                yield Branch(gap + edges + self.cued(labels, HOLDS, first, stop), None, first, stop)

    def _placed(self, layers: Sequence[ChartCell], slot: Slot, place: str) -> Iterator[Branch]:
        """The branches that a slot accepts, each with the place's score for it added."""
        for cell in layers:
            for meaning, branches in cell.items():
                if slot.fits(frozenset(filter(None, [meaning.category]))):
                    score = self.filling(place, meaning)
                    yield from (branch._replace(score=branch.score + score) for branch in branches)

    def _best(self, branches: Iterable[Branch]) -> list[Branch]:
        return sorted(branches, key=lambda branch: -branch.score)[: self.count]


_NOTHING = Branch(0, None, 0, 0)
