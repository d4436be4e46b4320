"""How sure the chart is of its best derivation, with only the standard library, so that an export can hold it.

This is the plain reference of `forests.py`, `forest_passes.py` and `CompiledChart.parse`. It makes the kernel's edges
in the kernel's order, because a derivation is drawn with one random number for each edge.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.grammar.rules import COPYING, NUMBER, WORDS, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import CLOSES, FILLS, HOLDS, NAMES, OPENS, SCALE, SKIPPED, WHOLE, WORDLESS_DEPTH
from mirage.parsing.chart import Branch, CommandScores, check_length, no_derivation
from mirage.parsing.reduction import parse_of
from mirage.values.decimals import NUMERAL
from mirage.values.text import Words

DRAWS = 8  # derivations, to tell how likely a rival output is
UNRIVALLED = 0.99  # a probability of the best derivation, from which no others are drawn
_NONE, _ONE = -1, 0  # no rule, position or action; and the node, and the factor, that stand for nothing
_PCG_STATE, _PCG_STEP = 35399562948360463058890781895381311971, 87136372517582989555478159403783844777
_PCG_FACTOR = 0x2360ED051FC65DA44385DF649FCCF645

_MadeNodes = dict[int, int]  # over one span: for the number of a meaning, its node


class _PresentSchema(NamedTuple):
    """A schema whose words the command has. `is_outermost` if no slot takes it, so that it must start the command."""

    schema: Schema
    meaning: int
    factor: int
    is_outermost: bool


def best_with_chance(grammar: RuleSet, words: Words) -> tuple[Branch, float]:
    """The best derivation and the chance of its least sure choice, or a `SolveError` if there is no derivation."""
    check_length(words)
    forest = PlainForest(grammar, words)
    if (root := forest.root) is None:
        raise no_derivation(grammar, words)
    best, factors = forest.viterbi(root)
    probability, expected = forest.marginals(root, best)
    shortfalls = (
        times - expected[factor]
        for factor, times in Counter(factors).items()
        if forest.steps[factor][0] == _NONE and forest.steps[factor][2] in (_NONE, OPENS, CLOSES)
    )
    chance = 1 - max([0.0, *shortfalls])

    def output(factors: Sequence[int]) -> str | None:
        with suppress(SolveError, ValueError):
            return parse_of(grammar, forest.branch(factors), words, grammar.tokenizer.gaps(words)).output
        return None

    if not forest.cued_places and probability < UNRIVALLED:
        numbers = uniforms()
        drawn = [output(forest.drawn(root, numbers)) for _ in range(DRAWS)]
        chance = min(chance, max(probability, drawn.count(output(factors)) / DRAWS))
    return forest.branch(factors), chance


def branch_of(schemas: Sequence[Schema], steps: Sequence[Sequence[int]]) -> Branch:
    """The derivation with these steps. Each is the number of a schema or else -1, a position, and an action."""
    stack, opened = list[Branch](), 0
    for rule, position, action in steps:
        if rule != _NONE:
            width = len(schemas[rule].pattern)
            parts = tuple(stack[-width:])
            stack[-width:] = [Branch(0, schemas[rule], parts[0].start, parts[-1].stop, parts)]
        elif action == OPENS:
            opened = position
        elif action in (CLOSES, NAMES):
            stack.append(Branch(0, None, opened if action == CLOSES else position, position + 1))
    return stack[0]


def uniforms() -> Iterator[float]:
    """The numbers that `numpy.random.default_rng(0).random()` gives: PCG64, from the state of that seed.

    >>> next(uniforms())
    0.6369616873214543
    """
    state = _PCG_STATE
    while True:
        state = (state * _PCG_FACTOR + _PCG_STEP) % 2**128
        bits, turn = (state >> 64 ^ state) % 2**64, state >> 122
        yield ((bits >> turn | bits << 64 - turn) % 2**64 >> 11) / 2**53


class PlainForest(CommandScores):
    """All derivations of a command. An edge makes its head of two nodes and a factor, which has a score and a step."""

    def __init__(self, grammar: RuleSet, words: Words) -> None:
        super().__init__(grammar, words)
        self.edges, self.nodes = list[tuple[int, int, int, int]](), 1
        self.scores, self.steps = [0], [(_NONE, _NONE, _NONE)]
        self.cued_places = {target for role, target in self.weights.cues if role == FILLS}
        self._meanings = list(grammar.wordings)
        self._factors: dict[Hashable, int] = {}
        self._nodes: dict[Hashable, int | None] = {}
        self._made: dict[tuple[int, int], list[_MadeNodes]] = {}
        self._wordings = list(self._present())
        self._texts = {
            (one.meaning, rank): (one.schema.meaning.labels(rank), shape)
            for one in self._wordings
            for rank, (_, shape) in enumerate(one.schema.meaning.slots)
            if shape in COPYING
        }
        self._places = {
            (one.meaning, rank): (one.schema.meaning.place(rank), accepts)
            for one in self._wordings
            for rank, (accepts, shape) in enumerate(one.schema.meaning.slots)
            if shape not in COPYING
        }
        self.root = self._build()

    def viterbi(self, root: int) -> tuple[list[float], list[int]]:
        """The best score of each node, and the factors of the root's best derivation."""
        best, chosen = [0.0] + [-math.inf] * self.nodes, dict[int, tuple[int, int, int]]()
        for head, left, right, factor in self.edges:
            if (score := best[left] + best[right] + self.scores[factor]) > best[head]:
                best[head], chosen[head] = score, (left, right, factor)
        return best, _unfolded(root, chosen)

    def marginals(self, root: int, best: Sequence[float]) -> tuple[float, list[float]]:
        """The probability of the best derivation, and how often a derivation has each factor on average."""
        inside, outside, expected = [1.0] + [0.0] * self.nodes, [0.0] * self.nodes, [0.0] * len(self.scores)
        values = [
            math.exp((best[a] + best[b] + self.scores[f] - best[h]) / SCALE) for h, a, b, f in self.edges
        ]
        for (head, left, right, _), value in zip(self.edges, values, strict=True):
            inside[head] += value * inside[left] * inside[right]
        outside[root] = 1 / inside[root]
        for (head, left, right, factor), value in zip(reversed(self.edges), reversed(values), strict=True):
            if above := value * outside[head]:
                outside[left] += above * inside[right]
                outside[right] += above * inside[left]
                expected[factor] += above * inside[left] * inside[right]
        return outside[root], expected

    def drawn(self, root: int, numbers: Iterator[float]) -> list[int]:
        """The factors of a derivation that is drawn by its probability. It takes one of the numbers for each edge."""
        inside, chosen = [0.0] + [-math.inf] * self.nodes, dict[int, tuple[int, int, int]]()
        for (head, left, right, factor), number in zip(self.edges, numbers, strict=False):
            score = inside[left] + inside[right] + self.scores[factor] / SCALE
            inside[head] = max(inside[head], score) + math.log1p(math.exp(-abs(inside[head] - score)))
            if number <= math.exp(score - inside[head]):
                chosen[head] = left, right, factor
        return _unfolded(root, chosen)

    def branch(self, factors: Sequence[int]) -> Branch:
        return branch_of(self.schemas, [self.steps[factor] for factor in factors])

    def _present(self) -> Iterator[_PresentSchema]:
        """The schemas whose words the command has in their order."""
        asked = {accepts for one in self._meanings for accepts, shape in one.slots if shape not in COPYING}
        if any(one.slots and one.place(0) == WHOLE for one in self._meanings):
            asked.add(self.weights.whole)
        numbers = {meaning: number for number, meaning in enumerate(self._meanings)}
        for rule, schema in enumerate(self.schemas):
            rest = iter(self.keys)
            if all(any(isinstance(i, Slot) or key == self.key(i) for key in rest) for i in schema.pattern):
                factor = self._factor(rule, self.own[id(schema)], (rule, _NONE, _NONE))
                is_inner = any(Slot(accepts).fits(schema.categories) for accepts in asked)
                yield _PresentSchema(schema, numbers[schema.meaning], factor, not is_inner)

    def _build(self) -> int | None:
        size, root = len(self.words), None
        for stop in range(1, size + 1):
            for start in reversed(range(stop)):
                self._fill_texts(start, stop)
                self._fill(start, stop)
        ends = [
            (self._gap((), stop, size), self._placed(self._made[0, stop], WHOLE, self.weights.whole, True))
            for stop in range(1, size + 1)
        ]
        for rest, whole in ends:
            if rest is not None and whole is not None:
                root = self._edge(root, whole, rest)
        return root

    def _fill_texts(self, start: int, stop: int) -> None:
        """Make the node of each slot for free text. An open text is one that may yet go on."""
        last = stop - 1
        for slot, (labels, shape) in self._texts.items():
            node = self._nodes.get(("open", slot, start, last)) if shape == WORDS else None
            node = node and self._edge(None, node)
            may_open = shape != NUMBER or NUMERAL.fullmatch(self.words[last])
            if may_open and (gap := self._gap(labels, start, last)) is not None:
                node = self._edge(node, gap, factor=self._action(labels, last, OPENS))
            if node:
                node = self._edge(None, node, factor=self._action(labels, last, HOLDS))
                self._nodes["open", slot, start, stop] = node
                closes = self._action(labels, last, CLOSES)
                self._nodes["text", slot, start, stop] = self._edge(None, node, factor=closes)

    def _fill(self, start: int, stop: int) -> None:
        """Apply the rules with words or several slots, and then over those the rules with one slot alone."""
        wordings = [one for one in self._wordings if not (start and one.is_outermost)]
        layers = self._made[start, stop] = []
        for depth in range(WORDLESS_DEPTH + 1):
            made: _MadeNodes = {}
            for one in (one for one in wordings if one.schema.is_wordless_chain == bool(depth)):
                if depth:
                    node = self._placed(layers[-1:], *self._places[one.meaning, 0])
                else:
                    node = self._pattern(one, start, stop)
                if node:
                    made[one.meaning] = self._edge(made.get(one.meaning), node, factor=one.factor)
            layers.append(made)

    def _pattern(self, wording: _PresentSchema, start: int, stop: int) -> int | None:
        """Make the node of each prefix of a pattern over a span, and return that of the whole pattern."""
        pattern, cues, nodes = wording.schema.pattern, wording.schema.meaning.cues, self._nodes
        opens_with_slot, last = isinstance(pattern[0], Slot), stop - 1
        for index, item in enumerate(pattern[: stop - start]):
            is_word, node = isinstance(item, str), None
            if self.keys[last] != self.key(item) if isinstance(item, str) else index == 0 < len(pattern) - 1:
                continue
            for middle in range(start + index, stop if index else start + 1):
                if index == 1 and opens_with_slot:
                    left = self._slot(wording, 0, start, middle)
                else:
                    left = nodes.get((wording.factor, index - 1, start, middle)) if index else _ONE
                if left is None:
                    continue
                right = self._gap(cues, middle, last) if is_word else self._slot(wording, index, middle, stop)
                if right is not None:
                    node = self._edge(node, left, right, self._action(cues, last, NAMES) if is_word else _ONE)
            nodes[wording.factor, index, start, stop] = node
        return nodes.get((wording.factor, len(pattern) - 1, start, stop))

    def _slot(self, wording: _PresentSchema, index: int, start: int, stop: int) -> int | None:
        """The node for all that an item of a pattern takes in a span. Slots that score alike share it."""
        schema = wording.schema
        slot = wording.meaning, schema.ranks[sum(isinstance(item, Slot) for item in schema.pattern[:index])]
        if slot in self._texts:
            return self._nodes.get(("text", slot, start, stop))
        place, accepts = self._places[slot]
        if (key := (place if place in self.cued_places else None, accepts, start, stop)) not in self._nodes:
            self._nodes[key] = self._placed(self._made[start, stop], place, accepts)
        return self._nodes[key]

    def _placed(
        self, layers: Sequence[_MadeNodes], place: str, accepts: frozenset[str], is_root: bool = False
    ) -> int | None:
        """A new node for the meanings that a place accepts, if there are any."""
        node, slot = None, Slot(accepts)
        for number, made in (one for layer in layers for one in layer.items()):
            meaning = self._meanings[number]
            if slot.fits(frozenset(filter(None, [meaning.category]))):
                key = place if place in self.cued_places else None, accepts, is_root, number
                factor = self._factors.get(key) or self._factor(key, self.filling(place, meaning))
                node = self._edge(node, made, factor=factor)
        return node

    def _gap(self, targets: tuple[str, ...], start: int, stop: int) -> int | None:
        """The node for skipping some words, if that is allowed."""
        if start == stop:
            return _ONE
        if (key := ("gap", targets, start, stop)) not in self._nodes:
            node, score = self._gap(targets, start, stop - 1), self.skipping(targets, stop - 1, stop)
            if node is None or score is None:
                self._nodes[key] = None
            else:
                factor = self._factor((targets, stop - 1, SKIPPED), score, (_NONE, stop - 1, SKIPPED))
                self._nodes[key] = self._edge(None, node, factor=factor)
        return self._nodes[key]

    def _action(self, targets: tuple[str, ...], at: int, action: int) -> int:
        """The factor for doing something at a position."""
        return self._factor(
            (targets, at, action), self.cued(targets, action, at, at + 1), (_NONE, at, action)
        )

    def _factor(self, key: Hashable, score: int, step: tuple[int, int, int] = (_NONE, _NONE, _NONE)) -> int:
        if key not in self._factors:
            self._factors[key] = len(self.scores)
            self.scores.append(score)
            self.steps.append(step)
        return self._factors[key]

    def _edge(self, head: int | None, left: int, right: int = _ONE, factor: int = _ONE) -> int:
        """Add an edge, to a new node if there is no `head`, and return its head."""
        if head is None:
            head, self.nodes = self.nodes, self.nodes + 1
        self.edges.append((head, left, right, factor))
        return head


def _unfolded(root: int, chosen: dict[int, tuple[int, int, int]]) -> list[int]:
    """The factors of the derivation that takes each node's chosen edge, each after those below it."""
    factors, waiting = list[int](), [root]
    while waiting:
        if (node := waiting.pop()) != _ONE:
            left, right, factor = chosen[node]
            factors += [factor] * (factor != _ONE)
            waiting += left, right
    return factors[::-1]
