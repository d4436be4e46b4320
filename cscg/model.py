"""The model: a hidden Markov model whose states, the clones, each belong to one symbol."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cscg import checks, inference
from cscg.arrays import CloneBlocks, Floats, logarithm, normalise
from cscg.checks import Symbol
from cscg.errors import UnknownSymbolError, ZeroProbabilityError
from cscg.inference import SymbolSequence

if TYPE_CHECKING:
    import networkx as nx

Seed = int | np.random.Generator | None


class BestPath(NamedTuple):
    """A state for each step, and the log probability of those states together with the sequence."""

    states: tuple[int, ...]
    log_probability: float


class SampledWalk(NamedTuple):
    symbols: tuple[Symbol, ...]
    states: tuple[int, ...]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class CSCG:
    """A clone-structured cognitive graph. It never changes: training and rebinding return a new one.

    `clones` gives each group's name and size; states are numbered group by group, in that order.
    `transitions[action, i, j]` is P(j | i, action). A model without actions has one such matrix, which may
    be given as `[i, j]`. A row of zeros is a dead end. `initial[i]` is uniform unless given.
    A clone emits the name of its group, unless `emissions[i, k]` gives P(`symbols[k]` | i).
    """

    clones: Mapping[Symbol, int]
    transitions: Floats
    initial: Floats
    actions: tuple[Symbol, ...]
    symbols: tuple[Symbol, ...]
    emissions: Floats

    def __init__(
        self,
        clones: Mapping[Symbol, int],
        transitions: ArrayLike,
        initial: ArrayLike | None = None,
        actions: SymbolSequence = (),
        symbols: SymbolSequence | None = None,
        emissions: ArrayLike | None = None,
    ) -> None:
        clones, actions = checks.clone_counts(clones), checks.labels(actions, "actions")
        symbols = checks.labels(clones if symbols is None else symbols, "symbols")
        size = sum(clones.values())
        shape = (max(len(actions), 1), size, size)
        transitions = checks.numbers(transitions, "transitions")
        given = shape[1:] if shape[0] == 1 and transitions.ndim == 2 else shape
        if initial is None:
            initial = np.full(size, 1 / size)
        if emissions is None:
            emissions = np.repeat(np.eye(len(clones)), list(clones.values()), axis=0)
        vars(self).update(
            clones=clones,
            transitions=checks.distributions(transitions, "transitions", given, True).reshape(shape),
            initial=checks.distributions(initial, "initial", (size,)),
            actions=actions,
            symbols=symbols,
            emissions=checks.distributions(emissions, "emissions", (size, len(symbols))),
        )

    @staticmethod
    def random(clones: Mapping[Symbol, int], actions: SymbolSequence = (), seed: Seed = 0) -> CSCG:
        """A model with random transitions, to start training from."""
        actions, size = checks.labels(actions, "actions"), sum(checks.clone_counts(clones).values())
        weights = np.random.default_rng(seed).random((max(len(actions), 1), size, size))
        return CSCG(clones, normalise(weights), actions=actions)

    def __repr__(self) -> str:
        return f"<CSCG: {self.size} clones of {len(self.clones)} symbols, {len(self.actions)} actions>"

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.initial)

    @cached_property
    def groups(self) -> tuple[Symbol, ...]:
        """For each state, the name of the group that it is a clone in."""
        return tuple(name for name, count in self.clones.items() for _ in range(count))

    @cached_property
    def emitted(self) -> tuple[Symbol, ...]:
        """For each state, the symbol that it is likeliest to emit."""
        return tuple(self.symbols[number] for number in self.emissions.argmax(axis=1))

    @property
    def bindings(self) -> dict[Symbol, Symbol]:
        """The groups that now emit another symbol than their name, and that symbol."""
        return {group: new for group, new in zip(self.groups, self.emitted, strict=True) if new != group}

    def log_likelihood(self, sequence: SymbolSequence, actions: SymbolSequence | None = None) -> float:
        """The natural logarithm of P(sequence | actions). `actions[t]` leads from step t to the next."""
        _, scales = inference.filtered(self, inference.encode_one(self, sequence, actions))
        return float(np.log(scales).sum())

    def posteriors(self, sequence: SymbolSequence, actions: SymbolSequence | None = None) -> Floats:
        """P(state at a step | the whole sequence), as `[step, state]`."""
        stream = inference.encode_one(self, sequence, actions)
        return inference.spread(self, stream, inference.expect(self, stream, transitions=False).posteriors)

    def decode(self, sequence: SymbolSequence, actions: SymbolSequence | None = None) -> BestPath:
        """The likeliest path that emits the sequence."""
        states, scores = inference.best_path(self, inference.encode_one(self, sequence, actions))
        return BestPath(tuple(states.tolist()), float(scores[-1].max()))

    def sample(self, length: int, actions: SymbolSequence | None = None, seed: Seed = 0) -> SampledWalk:
        """Draw `length` steps under the given actions, or fewer if the walk comes to a dead end."""
        rng = np.random.default_rng(seed)
        moves = inference.encode_actions(self, actions, checks.whole(length, "length", 1), "the sample")
        states = [_draw(self.initial, rng)]
        for action in moves:
            if not (row := self.transitions[action, states[-1]]).any():
                break
            states.append(_draw(row, rng))
        return SampledWalk(tuple(self.symbols[_draw(self.emissions[s], rng)] for s in states), tuple(states))

    def complete(
        self, prompt: SymbolSequence, stop: Symbol, actions: SymbolSequence | None = None
    ) -> tuple[Symbol, ...]:
        """What follows the prompt on the likeliest path to a `stop` symbol, which is left out.

        `actions` are those within the prompt. After it, the path may take any.
        """
        stream = inference.encode_one(self, prompt, actions)
        if checks.label(stop, "stop") not in self.symbols:
            raise UnknownSymbolError(f"the stop symbol {stop!r} is not one of the model's")
        scores = inference.spread(self, stream, inference.best_path(self, stream)[1], -np.inf)[-1]
        steps = self.log_blocks.transitions.max(axis=0) + self.log_blocks.emissions.max(axis=0)
        route = _best_route(scores, steps, [symbol == stop for symbol in self.emitted])
        if route is None:
            raise ZeroProbabilityError(f"no path leads from the end of the prompt to {stop!r}")
        return tuple(self.emitted[state] for state in route[:-1])

    def to_networkx(
        self,
        sequences: Iterable[SymbolSequence] | None = None,
        actions: Iterable[SymbolSequence] | None = None,
        threshold: float = 0.01,
    ) -> nx.MultiDiGraph[int]:
        """The transitions that the sequences' best paths use, or else all those above `threshold`.

        Nodes are states, with `group` and `symbol`. Edges have `action` and `probability`.
        """
        import networkx as nx

        threshold = checks.amount(threshold, "threshold")
        if sequences is None:
            edges = self.transitions > threshold
            nodes = edges.any(axis=(0, 1)) | edges.any(axis=(0, 2)) | (self.initial > threshold)
        else:
            _, counts = inference.count_best_path(self, inference.encode(self, sequences, actions))
            edges, nodes = counts.transitions > 0, counts.emissions.sum(axis=0) > 0
        graph: nx.MultiDiGraph[int] = nx.MultiDiGraph()
        for state in np.flatnonzero(nodes).tolist():
            graph.add_node(state, group=self.groups[state], symbol=self.emitted[state])
        for action, i, j in np.argwhere(edges).tolist():
            name = self.actions[action] if self.actions else None
            graph.add_edge(i, j, action=name, probability=float(self.transitions[action, i, j]))
        return graph

    # The rest serves the library's other modules.

    @cached_property
    def symbol_numbers(self) -> dict[Symbol, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def pooled(self, counts: Floats) -> Floats:
        """Counts `[state, ...]`, with each state given the sum over its group."""
        sizes = np.array(list(self.clones.values()))
        return np.repeat(np.add.reduceat(counts, sizes.cumsum() - sizes), sizes, axis=0)

    def updated(self, **arrays: Floats) -> CSCG:
        """The model with new `initial`, `transitions` or `emissions`, taken as they are: for inner loops."""
        model = object.__new__(CSCG)
        vars(model).update({field.name: getattr(self, field.name) for field in fields(self)}, **arrays)
        for array in arrays.values():
            array.flags.writeable = False
        if "emissions" not in arrays:
            vars(model)["blocks"] = self.blocks._replace(initial=model.initial, transitions=model.transitions)
        return model

    @cached_property
    def blocks(self) -> CloneBlocks:
        emissions = self.emissions.T.copy()
        able = emissions > 0
        low = able.argmax(axis=1)
        high = np.where(able.any(axis=1), self.size - able[:, ::-1].argmax(axis=1), low)
        return CloneBlocks(
            self.initial, self.transitions, emissions, low.astype(np.int64), high.astype(np.int64)
        )

    @cached_property
    def log_blocks(self) -> CloneBlocks:
        initial, transitions, emissions, low, high = self.blocks
        return CloneBlocks(logarithm(initial), logarithm(transitions), logarithm(emissions), low, high)


def _draw(probabilities: Floats, rng: np.random.Generator) -> int:
    totals = probabilities.cumsum()
    return int(totals.searchsorted(rng.random() * totals[-1], side="right"))


def _best_route(scores: Floats, steps: Floats, goals: list[bool]) -> list[int] | None:
    """Dijkstra's search for the best states to follow those with `scores`, up to and with a goal."""
    best = (scores[:, None] + steps).max(axis=0)
    previous, waiting = np.full(len(best), -1), np.ones(len(best), dtype=bool)
    while (frontier := np.where(waiting, best, -np.inf)).max() > -np.inf:
        route = [state := int(frontier.argmax())]
        if goals[state]:
            while previous[route[-1]] >= 0:
                route.append(int(previous[route[-1]]))
            return route[::-1]
        waiting[state] = False
        better = waiting & (best[state] + steps[state] > best)
        best[better], previous[better] = best[state] + steps[state, better], state
    return None
