"""From a schema to a CSCG, and from a decoded path to a value.

The graph is a chain that emits the pattern, an arrow, the template and an end mark. Each word, slot or
operator is a group with one clone for each place where it occurs. Operators follow their operands:

    shift $x -> $x[1:] $x[0]      shift $x -> $x @[1:] $x @[0] @end
    $x hundred -> 100 * $x        $x hundred -> $x @100 @* @end
    call $x -> f($x)              call $x -> f( @glue $x @glue ) @end
    at $x -> ${pad($x // 60, 2)}  at $x -> $x @60 @// @2 @pad/2 @end

A function's symbol says how many arguments it takes. A table is a function of one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

import cscg
from mirage.errors import SolveError
from mirage.grammar.rules import Schema, Slot, format_pattern, slot_names
from mirage.grammar.spelling import quote
from mirage.values.expressions import Call, Expression, format_expression
from mirage.values.number import Term, add
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.templates import Evaluation, Value, read_result
from mirage.values.text import GLUE, Tokens, concatenate, render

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


@dataclass(frozen=True, eq=False)
class SchemaGraph:
    """A schema's CSCG, and the meaning of each symbol that it emits."""

    schema: Schema
    model: cscg.CSCG
    meanings: dict[str | int, Emission]

    @cached_property
    def path(self) -> tuple[Emission, ...]:
        """What the graph emits after the arrow, once its slots are rebound to a span's arguments.

        The prompt shows each argument as its number, so one decoded path serves every span.
        """
        numbers = iter(range(len(self.schema.slots)))
        span = [next(numbers) if isinstance(item, Slot) else quote(item) for item in self.schema.pattern]
        prompt = [*span, ARROW.symbol]
        bound = cscg.rebind(
            self.model, prompt, slots=[f"${name}" for name in slot_names(self.schema.pattern)]
        )
        return tuple(
            Emission("slot", str(symbol), symbol) if isinstance(symbol, int) else self.meanings[symbol]
            for symbol in bound.complete(prompt, END.symbol)
        )

    def apply(self, arguments: Sequence[Value]) -> Value:
        """The value of a span whose slots hold these values."""
        stack: list[Value | str] = []  # a constant, or a call's result, is text
        evaluation = Evaluation()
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
                texts = [v if isinstance(v, str) else render(cast(Tokens, v)) for v in stack[first:]]
                stack[first:] = [evaluation.call(call.function, texts)]
            else:
                stack.append(cast(Value | str, emission.meaning))
        if self.schema.arithmetic:
            return add(cast(list[int], stack))
        return concatenate(read_result(v) if isinstance(v, str) else cast(Tokens, v) for v in stack)

    def to_networkx(self) -> nx.DiGraph[int]:
        """The clones in the order of the graph's path, and the transitions with their `probability`.

        A node has a readable `label`, a `kind` (see `Emission`), the `group` that it shares with the other
        clones of its symbol, and a `side`: "pattern", "template", or None for the arrow and the end.
        """
        import networkx as nx

        view = self.model.to_networkx()
        graph: nx.DiGraph[int] = nx.DiGraph()
        side, slots = "pattern", iter(self.schema.slots)
        for state in nx.topological_sort(view):
            emission = self.meanings[self.model.groups[state]]
            label, side = emission.label, "template" if emission == ARROW else side
            if emission.kind == "slot" and side == "pattern":
                label += format_pattern((replace(next(slots), name="x"),)).removeprefix("$x")
            place = None if emission in (ARROW, END) else side
            graph.add_node(state, label=label, kind=emission.kind, group=emission.symbol, side=place)
        graph.add_weighted_edges_from(view.edges(data="probability"), weight="probability")
        return graph


def compile_schema(schema: Schema) -> SchemaGraph:
    chain = list(_chain(schema))
    if len(chain) > MAX_CLONES:
        raise SolveError(
            f"the graph of `{format_pattern(schema.pattern)}` would have {len(chain):,} clones, past the "
            f"limit of {MAX_CLONES:,}; shorten its template, or use the symbolic engine"
        )
    clones = Counter[str | int](emission.symbol for emission in chain)
    order = {symbol: number for number, symbol in enumerate(clones)}
    states = np.argsort(np.argsort([order[emission.symbol] for emission in chain], kind="stable"))
    transitions = np.zeros((len(chain), len(chain)))
    transitions[states[:-1], states[1:]] = 1
    model = cscg.CSCG(clones, transitions, initial=np.arange(len(chain)) == states[0])
    return SchemaGraph(schema, model, {emission.symbol: emission for emission in chain})


def _chain(schema: Schema) -> Iterator[Emission]:
    slots = [Emission("slot", f"${name}", number) for number, name in enumerate(slot_names(schema.pattern))]
    unplaced = iter(slots)
    yield from (next(unplaced) if isinstance(item, Slot) else _word(item) for item in schema.pattern)
    yield ARROW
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
