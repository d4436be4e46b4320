"""From a schema to a CSCG, and from a decoded path to a value.

The graph is a chain that emits the pattern, an arrow, the template and an end mark. Each word, slot or
operator is a group with one clone for each place where it occurs. Operators follow their operands:

    shift $x -> $x[1:] $x[0]      shift $x -> $x @[1:] $x @[0] @end
    $x hundred -> 100 * $x        $x hundred -> $x @100 @* @end
    call $x -> f($x)              call $x -> f( @glue $x @glue ) @end
    at $x -> ${pad($x // 60, 2)}  at $x -> $x @60 @// @2 @pad/2 @end

A function's symbol says how many arguments it takes. A table is a function of one.

In a weighted grammar, the wordings of one meaning share a graph. It branches where they differ, with the probability
of each way on, and the branches meet at the arrow.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

import numpy as np

import cscg
from mirage.engine.branching import merge_paths, shares
from mirage.errors import SolveError
from mirage.grammar.rules import Schema, Slot, format_pattern, slot_names
from mirage.grammar.spelling import quote
from mirage.values.expressions import Call, Expression, format_expression
from mirage.values.number import Term, add
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.templates import TemplateEvaluator, Value, read_result
from mirage.values.text import GLUE, Tokens, concatenate, text_of

if TYPE_CHECKING:
    import networkx as nx

MAX_CLONES = 4096  # in one graph, whose transitions are a square matrix


@dataclass(frozen=True)
class Emission:
    """A symbol of a schema's graph, and what the engine needs to act on it."""

    kind: Literal["word", "slot", "slice", "number", "operator", "constant", "call", "glue", "arrow", "end"]
    label: str
    meaning: Tokens | int | Expression | None = None

    @property
    def symbol(self) -> str:
        """Its name in the CSCG. A word that starts with `$` or `@` is quoted, so names never clash."""
        return self.label if self.kind in ("word", "slot", "arrow") else f"@{self.label}"


ARROW, END = Emission("arrow", "->"), Emission("end", "end")
GLUED = Emission("glue", "glue", (GLUE,))
PLUS, TIMES = Emission("operator", "+"), Emission("operator", "*")


class WordingRoute(NamedTuple):
    """A wording, its probability, and the clones that emit it, up to and with the arrow."""

    schema: Schema
    probability: float
    states: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class SchemaGraph:
    """A schema's CSCG, and the meaning of each symbol that it emits.

    `routes` has each wording that shares the graph, the likeliest first. Slots are named as in that one.
    """

    schema: Schema
    model: cscg.CSCG
    meanings: dict[str | int, Emission]
    routes: tuple[WordingRoute, ...]

    @cached_property
    def path(self) -> tuple[Emission, ...]:
        """What the graph emits after the arrow, once its slots are rebound to a span's arguments.

        The prompt shows each argument as its number, so one decoded path serves every span.
        """
        numbers = iter(range(len(self.schema.slots)))
        span = [next(numbers) if isinstance(item, Slot) else quote(item) for item in self.schema.pattern]
        prompt = [*span, ARROW.symbol]
        slots = [symbol for symbol, emission in self.meanings.items() if emission.kind == "slot"]
        bound = cscg.rebind(self._given_wording(), prompt, slots=slots)
        return tuple(
            Emission("slot", str(symbol), symbol) if isinstance(symbol, int) else self.meanings[symbol]
            for symbol in bound.complete(prompt, END.symbol)
        )

    def _given_wording(self) -> cscg.CSCG:
        """The model held to this schema's branch: a prompt cannot tell `$x of $y` from `$y of $x`."""
        if len(self.routes) == 1:
            return self.model
        states = list(next(route.states for route in self.routes if route.schema == self.schema))
        identity, transitions = np.eye(self.model.size), self.model.transitions.copy()
        transitions[0, states[:-1]] = identity[states[1:]]
        return self.model.updated(initial=identity[states[0]], transitions=transitions)

    def apply(self, arguments: Sequence[Value]) -> Value:
        """The value of a span whose slots hold these values."""
        stack: list[Value | str] = []  # a constant, or a call's result, is text
        evaluation = TemplateEvaluator()
        for emission in self.path:
            if emission.kind == "slot":
                stack.append(arguments[cast(int, emission.meaning)])
            elif emission.kind == "slice":
                stack.append(cast(Ref, emission.meaning).evaluate(cast(Tokens, stack.pop())))
            elif emission.kind == "operator":
                right, left = cast(int, stack.pop()), cast(int, stack.pop())
                stack.append(left + right if emission == PLUS else left * right)
            elif isinstance(call := emission.meaning, Call):
                first = len(stack) - len(call.arguments)
                texts = [v if isinstance(v, str) else text_of(cast(Tokens, v)) for v in stack[first:]]
                stack[first:] = [evaluation.call(call.function, texts)]
            else:
                stack.append(cast(Value | str, emission.meaning))
        if self.schema.arithmetic:
            return add(cast(list[int], stack))
        return concatenate(read_result(v) if isinstance(v, str) else cast(Tokens, v) for v in stack)

    def to_networkx(self) -> nx.DiGraph[int]:
        """The clones in the order of the graph's path, and the transitions with their `probability`.

        A node has a readable `label`, a `kind` (see `Emission`), the `group` that it shares with the other
        clones of its symbol, a `side` ("pattern", "template", or None for the arrow and the end), and the
        probability that it is the `initial` one.
        """
        import networkx as nx

        view = self.model.to_networkx(threshold=0)
        graph: nx.DiGraph[int] = nx.DiGraph()
        side, slots = "pattern", self.routes[0].schema.slots
        for state in nx.topological_sort(view):
            emission = self.meanings[self.model.groups[state]]
            label, side = emission.label, "template" if emission == ARROW else side
            if emission.kind == "slot" and side == "pattern":
                slot = replace(slots[cast(int, emission.meaning)], name="x")
                label += format_pattern((slot,)).removeprefix("$x")
            place = None if emission in (ARROW, END) else side
            graph.add_node(state, label=label, kind=emission.kind, group=emission.symbol, side=place)
            graph.nodes[state]["initial"] = float(self.model.initial[state])
        graph.add_weighted_edges_from(view.edges(data="probability"), weight="probability")
        return graph


class WalkedGraph(SchemaGraph):
    """The graph of a single wording is a chain, so following its transitions gives the path that decoding would."""

    @cached_property
    def path(self) -> tuple[Emission, ...]:
        following, state, path = self.model.transitions[0].argmax(1), self.routes[0].states[-1], []
        while (emission := self.meanings[self.model.groups[state := following[state]]]) != END:
            path.append(
                replace(emission, label=str(emission.meaning)) if emission.kind == "slot" else emission
            )
        return tuple(path)


def compile_wordings(wordings: Sequence[Schema]) -> SchemaGraph:
    """One graph for schemas that have one meaning. It is named for the likeliest of them."""
    ranked = sorted(zip(wordings, shares(wordings), strict=True), key=lambda pair: -pair[1])
    first = ranked[0][0]
    slots = [Emission("slot", f"${name}", number) for number, name in enumerate(slot_names(first.pattern))]
    by_rank = dict(zip(first.ranks, slots, strict=True))
    merged = merge_paths([(_pattern(schema, by_rank), share) for schema, share in ranked])
    emissions = [*merged.labels, *_template(first, slots)]
    if (size := len(emissions)) > MAX_CLONES:
        raise SolveError(
            f"the graph of `{format_pattern(first.pattern)}` would have {size:,} clones, past the limit of "
            f"{MAX_CLONES:,}; {'use fewer wordings' if ranked[1:] else 'shorten its template'}, or use the "
            "symbolic engine"
        )
    clones = Counter[str | int](emission.symbol for emission in emissions)
    order = {symbol: number for number, symbol in enumerate(clones)}
    states = np.argsort(np.argsort([order[emission.symbol] for emission in emissions], kind="stable"))
    initial, transitions = np.zeros(size), np.zeros((size, size))
    initial[states[list(merged.initial)]] = list(merged.initial.values())
    for (source, target), probability in merged.transitions.items():
        transitions[states[source], states[target]] = probability
    chain = states[[merged.paths[0][-1], *range(len(merged.labels), size)]]
    transitions[chain[:-1], chain[1:]] = 1
    routes = tuple(
        WordingRoute(schema, share, tuple(states[path].tolist()))
        for (schema, share), path in zip(ranked, merged.paths, strict=True)
    )
    meanings: dict[str | int, Emission] = {emission.symbol: emission for emission in emissions}
    return SchemaGraph(first, cscg.CSCG(clones, transitions, initial), meanings, routes)


def _pattern(schema: Schema, slots_by_rank: Mapping[int, Emission]) -> tuple[Emission, ...]:
    ranks = iter(schema.ranks)
    return *(slots_by_rank[next(ranks)] if isinstance(i, Slot) else _word(i) for i in schema.pattern), ARROW


def _template(schema: Schema, slots: Sequence[Emission]) -> Iterator[Emission]:
    for index, item in enumerate(schema.template):
        if isinstance(item, str):
            yield _word(item)
        elif item is GLUE:
            yield GLUED
        elif isinstance(item, Term):
            yield from _product(item, slots)
            yield from [PLUS] * (index > 0)
        else:
            for step in item.postfix if isinstance(item, Call) else (item,):
                yield from _step(step, slots)
    yield END


def _step(step: Expression, slots: Sequence[Emission]) -> Iterator[Emission]:
    """What one item of an expression in postfix order emits."""
    if isinstance(step, Ref):
        yield slots[step.slot]
        yield from [Emission("slice", step.format(""), step)] * (not step.whole)
    elif isinstance(step, str):
        yield Emission("constant", format_expression(step, ()), step)
    else:
        infix = isinstance(step.function, Operator) and step.function.binding
        yield Emission("call", step.function.name + f"/{len(step.arguments)}" * (not infix), step)


def _product(term: Term, slots: Sequence[Emission]) -> Iterator[Emission]:
    factors = [slots[slot] for slot in term.slots]
    if term.coefficient != 1 or not factors:
        factors.append(Emission("number", str(term.coefficient), term.coefficient))
    yield factors[0]
    for factor in factors[1:]:
        yield from (factor, TIMES)


def _word(word: str) -> Emission:
    return Emission("word", quote(word), (word,))
