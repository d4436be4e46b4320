import math
import pickle

import pytest
from weighted import GEOGRAPHY, W

import mirage
from mirage import Grammar, MirageError, Solver
from mirage.engine import SchemaLibrary

G = Grammar.parse(GEOGRAPHY)


def probability(graph, text):
    return math.exp(graph.model.log_likelihood([*text.split(), "->"]))


def test_the_wordings_of_a_meaning_share_a_graph_with_the_corpus_s_probabilities():
    library = SchemaLibrary(G)
    graphs = [library[schema] for schema in G.schemas if len(schema.slots) == 2]
    assert len({id(graph.model) for graph in graphs}) == 1
    chances = [probability(graphs[0], text) for text in ("$x $y", "$x of $y", "$y of $x")]
    assert chances == pytest.approx([0.6, 0.3, 0.1])
    assert len(list(library.distinct())) == len(G.wordings) < len(library)


def test_each_wording_binds_its_own_order_of_slots():
    library = SchemaLibrary(G)
    for schema in G.schemas:
        arguments = [("of",), ("$x",)][: len(schema.slots)]
        assert library[schema].apply(arguments) == schema.apply(arguments)


@pytest.mark.parametrize(
    ("rules", "chances"),
    [
        ("a -> A @weight 1\nb -> A", {"a": math.e / (1 + math.e), "b": 1 / (1 + math.e)}),
        ("a -> A @support 3\n(b|c) -> A @support 0", {"a": 0.75, "b": 0.125, "c": 0.125}),
        ("a -> A @weight 100\nb -> A @weight -100", {"a": 1, "b": math.exp(-200)}),
        ("a -> A\na -> A\na a -> A", {"a": 2 / 3, "a a": 1 / 3}),
        (
            "a x -> A @support 4\na x y -> A @support 1\nb x -> A @support 1\nb x y -> A @support 4",
            {"b x": 0.1},
        ),
    ],
)
def test_a_wording_has_its_share_of_the_support_or_else_of_the_weight(rules, chances):
    grammar = Grammar.parse(W + rules)
    library = SchemaLibrary(grammar)
    found = {text: probability(library[grammar.schemas[0]], text) for text in chances}
    assert found == pytest.approx(chances, rel=1e-9, abs=0)
    assert {library[schema].apply([]) for schema in grammar.schemas} == {("A",)}


def test_branches_meet_where_they_go_on_alike():
    grammar = Grammar.parse(W + "(turn|switch) on [the] $x<words> -> $x")
    clones = SchemaLibrary(grammar)[grammar.schemas[0]].model.clones
    assert dict(clones) == {"turn": 1, "switch": 1, "on": 1, "the": 1, "$x": 2, "->": 1, "@end": 1}


def test_dual_says_why_it_goes_on_symbolically_and_neural_refuses():
    commands = ["the states", "what"] * 10
    for engine in ("dual", "symbolic"):
        attempts = list(Solver(G, engine).attempts(commands))
        assert [attempt.output for attempt in attempts] == G.solve_many(commands)
        assert attempts[0].trace().skipped == (0,) and "no rules make" in str(attempts[1].error)
        assert all(("has weights" in (attempt.fallback or "")) == (engine == "dual") for attempt in attempts)
    with pytest.raises(MirageError, match="has weights instead; use the dual or the symbolic engine"):
        Solver(G, "neural")


def test_a_used_solver_pickles():
    solver = Solver(G, "dual")
    before = solver.trace("the states")
    after = pickle.loads(pickle.dumps(solver)).trace("the states")
    assert (after.output, after.fallback) == (before.output, before.fallback)


def test_a_result_gives_the_library():
    result = mirage.Result(G, [], "no_improvement", None, None, list)
    assert result.library is result.library and list(result.library) == list(G.schemas)
