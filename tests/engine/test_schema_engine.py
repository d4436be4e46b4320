from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from written import ARITHMETIC, CLAUSES, SCAN, grammar

from mirage.corpus import read_corpus
from mirage.engine import EpisodicMemory, SchemaLibrary
from mirage.errors import SolveError
from mirage.grammar import Ordering
from mirage.parsing.reduction import SchemaMatch, Workspace


def remembered(library, steps):
    memory = EpisodicMemory(library)
    for step in steps:
        memory.bind(step)
    return memory


def resolved(rules, command):
    """The value through the graphs. The reducer only chooses the steps."""
    workspace = Workspace(rules, rules.tokenize(command))
    while workspace.root is None:
        workspace.reduce(workspace.next_match())
    return remembered(SchemaLibrary(rules), workspace.steps).resolve(workspace.root)


def assert_equal_to_the_reducer(rules, commands):
    library = SchemaLibrary(rules)
    for derivation in map(rules.trace, commands):
        memory = remembered(library, derivation.steps)
        assert memory.resolve(derivation.root) == derivation.values[derivation.root]
        assert memory.resolved == derivation.values


def test_the_graphs_equal_the_reducer_on_all_of_scan():
    commands = read_corpus("scan").inputs
    assert len(set(commands)) == 20_910
    assert_equal_to_the_reducer(SCAN, commands)


def test_words_that_look_like_the_graph_s_own_symbols_stay_words():
    rules = grammar('copy-through\nlevel left\n "$x" $x "->" 0 -> "@end" $x "$x" "->" "@[0]" $x[0] end 0\n')
    assert resolved(rules, "$x a -> 0") == ("@end", "a", "$x", "->", "@[0]", "a", "end", "0")


def test_a_slot_has_a_clone_for_each_place():
    around = SchemaLibrary(SCAN)[SCAN.schemas[1]].model
    assert around.clones == {"$x": 5, "around": 1, "$d": 5, "->": 1, "@end": 1}
    assert " ".join(around.sample(100).symbols) == "$x around $d -> $d $x $d $x $d $x $d $x @end"


def test_the_graph_and_not_the_rule_decides_the_value():
    graph = SchemaLibrary(SCAN)[SCAN.schemas[-1]]
    assert graph.apply([("A",), ("B",)]) == ("B", "A")
    _, _, _, arrow, second_y, second_x, end = graph.to_networkx()
    transitions = np.array(graph.model.transitions[0])
    transitions[[arrow, second_x, second_y]] = np.eye(7)[[second_x, second_y, end]]
    rewired = replace(graph, model=replace(graph.model, transitions=transitions))
    assert rewired.apply([("A",), ("B",)]) == ("A", "B")


@pytest.mark.parametrize(
    ("rules", "index", "labels"),
    [
        (ARITHMETIC, 3, "$x - $y -> $x $y -1 * + end"),
        (CLAUSES, 2, "$x:noun|phrase $v:verb -> $v ( $x ) end"),
        (grammar("level left\n shift $x -> $x[1:] $x[0]"), 0, "shift $x -> $x [1:] $x [0] end"),
    ],
)
def test_the_view_reads_as_the_rule(rules, index, labels):
    view = SchemaLibrary(rules)[rules.schemas[index]].to_networkx()
    assert " ".join(label for _, label in view.nodes(data="label")) == labels
    nodes = list(view)
    assert list(view.edges(data="probability")) == [(i, j, 1) for i, j in pairwise(nodes)]


def test_precedence_joins_levels_and_carries_the_evidence():
    plus, minus = ARITHMETIC.schemas[2:]
    evidence = Ordering(plus.pattern, minus.pattern, 3, 3)
    rules = replace(ARITHMETIC, precedence=replace(ARITHMETIC.precedence, evidence=(evidence,)))
    graph = SchemaLibrary(rules).precedence
    assert set(graph.edges(data="evidence")) == {(0, 1, None), (1, 2, None), (1, 3, None), (2, 3, evidence)}
    assert [level for _, level in graph.nodes(data="level")] == [0, 1, 2, 2]


def test_memory_maps_placeholders_to_schemas_and_arguments():
    first, second = SCAN.trace("walk twice after jump").steps
    memory = remembered(SchemaLibrary(SCAN), [second])
    assert dict(memory) == {second: (SCAN.schemas[-1], (first, second.arguments[1]))}
    with pytest.raises(SolveError, match="P1 is not in memory"):
        memory.resolve(second)
    with pytest.raises(SolveError, match="`walk` is a primitive"):
        memory.bind(first.arguments[0])


def test_a_derivation_may_be_a_thousand_deep():
    rules = grammar("primitives\n a -> A B\nlevel left\n $x flipped -> $x[::-1]")
    workspace = Workspace(rules, ("a", *["flipped"] * 1001))
    steps = [workspace.reduce(SchemaMatch(rules.schemas[0], 0)) for _ in range(1001)]
    assert remembered(SchemaLibrary(rules), steps).resolve(workspace.root) == ("B", "A")


def test_limits_hold():
    with pytest.raises(SolveError, match="limit of 65,536 tokens"):
        resolved(SCAN, "walk" + " twice" * 40)
    squares = grammar("values integer\ncopy-through\nlevel left\n $x squared -> $x * $x")
    with pytest.raises(SolveError, match="limit of 4,000 digits"):
        resolved(squares, "9" + " squared" * 40)
    with pytest.raises(SolveError, match="limit of 4,096"):
        resolved(grammar("copy-through\nlevel left\n $x often ->" + " $x" * 4100), "a often")
