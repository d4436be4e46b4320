import gc
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import asdict, replace

import pytest
import threadpoolctl
from written import ARITHMETIC, CLAUSES, SCAN, grammar

from mirage.engine import SchemaGraph, SchemaLibrary
from mirage.engine.library import WalkedLibrary
from mirage.engine.solver import ENGINES, Solver
from mirage.errors import MirageError, SolveError
from mirage.generate import FORMAT_2, GrammarOptions, random_grammar
from mirage.grammar import Grammar
from mirage.neural.decomposer import Decomposer
from mirage.neural.devices import seeded
from mirage.neural.inference import Network
from mirage.neural.marking import Mark
from mirage.neural.options import Architecture
from mirage.neural.weights import FORMAT
from mirage.parsing.reduction import SchemaMatch, Workspace
from mirage.parsing.sampling import sample_examples


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "untrained.safetensors"
    with seeded(0):
        FORMAT.save(path, Decomposer(Architecture()).state_dict(), {"architecture": asdict(Architecture())})
    return path


def examples(rules, count=30, **bounds):
    return [list(side) for side in zip(*sample_examples(rules, count, **bounds), strict=True)]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rules", [SCAN, ARITHMETIC, CLAUSES, Grammar.load("pcfgset")])
def test_every_engine_solves_written_grammars(engine, rules):
    commands, outputs = examples(rules)
    solver = Solver(rules, engine)
    assert solver.solve_many(commands) == outputs
    assert solver.solve(commands[0]) == solver.trace(commands[0].split()).output == outputs[0]


def test_the_network_solves_grammars_that_it_has_never_seen():
    for seed in range(25):
        rules = random_grammar(seed, GrammarOptions(awkward=True))
        commands, outputs = examples(rules, 5, max_length=20)
        assert Solver(rules, "neural", seed=seed).solve_many(commands) == outputs


@pytest.mark.parametrize("engine", ["neural", "dual"])
def test_all_of_format_2_is_solved_and_refused_as_by_the_reducer(engine):
    for seed in range(40):
        rules = random_grammar(seed, FORMAT_2)
        commands, _ = examples(rules, 4)
        commands += [rules.tokenize(command)[::-1] for command in commands]
        found, exact = (list(Solver(rules, one).attempts(commands)) for one in (engine, "symbolic"))
        assert [(a.output, str(a.error)) for a in found] == [(a.output, str(a.error)) for a in exact]
        assert not any(attempt.overruled or attempt.fallback for attempt in found)


def test_the_network_solves_commands_twice_as_long_as_any_in_training():
    commands, outputs = examples(Grammar.load("pcfgset"), 2, min_length=120, max_length=128)
    assert Solver(Grammar.load("pcfgset"), "neural").solve_many(commands) == outputs


def test_the_network_orders_48_levels():
    levels = "".join(f"level left\n $x op{n} $y -> ( $x {n} $y )\n" for n in range(48))
    rules = grammar("copy-through\n" + levels)
    command = "a " + " ".join(f"op{n * 19 % 48} b" for n in range(48))
    assert Solver(rules, "neural").solve(command) == rules.solve(command)


def test_untrained_weights_fail_alone_and_stay_exact_when_checked(untrained):
    commands, outputs = examples(SCAN, min_length=6)
    unchecked = Solver(SCAN, "neural", untrained).solve_many(commands)
    assert sum(got == wanted for got, wanted in zip(unchecked, outputs, strict=True)) <= 3
    attempts = list(Solver(SCAN, "dual", untrained).attempts(commands))
    assert [attempt.output for attempt in attempts] == outputs
    assert "overruled" in str(max(attempts, key=lambda attempt: attempt.overruled).trace())


def test_dual_is_the_reducer_even_on_broken_commands(untrained):
    for rules in map(random_grammar, range(15)):
        commands, _ = examples(rules, 4)
        commands += [command.split()[::-1] for command in commands] + ["", "unheard-of"]
        checked = Solver(rules, "dual", untrained).attempts(commands)
        exact = Solver(rules, "symbolic").attempts(commands)
        assert [(a.output, str(a.error)) for a in checked] == [(a.output, str(a.error)) for a in exact]


@pytest.mark.parametrize("trained", [True, False])
def test_the_kernel_that_checks_a_large_batch_agrees_with_the_reducer(monkeypatch, untrained, trained):
    def passes(rules, commands, few):
        monkeypatch.setattr("mirage.engine.loop.FEW", few)
        attempts = Solver(rules, "dual", None if trained else untrained).attempts(commands)
        return [(a.output, str(a.error), [(p.shown, p.overruled) for p in a.passes]) for a in attempts]

    for seed in range(30):
        rules = random_grammar(seed, replace(FORMAT_2, brackets=0.5))
        commands, _ = examples(rules, 4, max_length=20)
        commands += [rules.tokenize(command)[::-1] for command in commands]
        assert passes(rules, commands, 0) == passes(rules, commands, len(commands))


def test_a_large_batch_asks_the_reducer_only_about_wrong_marks(monkeypatch):
    commands, outputs = examples(ARITHMETIC)
    monkeypatch.delattr(Workspace, "next_match")
    assert Solver(ARITHMETIC, "dual").solve_many(commands) == outputs


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_garbage_collector_is_left_as_it_was(monkeypatch, switch):
    try:
        switch()
        next(Solver(SCAN).attempts(["walk twice", "run twice"]))
        assert gc.isenabled() == (switch is gc.enable)
        monkeypatch.setattr(Network, "marks", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            Solver(SCAN).solve("walk twice")
        assert gc.isenabled() == (switch is gc.enable)
    finally:
        gc.enable()


AND, AFTER = SCAN.schemas[-2:]


@pytest.mark.parametrize(
    ("match", "cause"),
    [
        (None, "finds no schema"),
        (SchemaMatch(AFTER, 0), "does not fit"),
        (SchemaMatch(AND, -2), "does not fit"),
    ],
)
def test_a_wrong_mark_stops_neural_and_is_overruled_in_dual(monkeypatch, match, cause):
    monkeypatch.setattr("mirage.engine.loop.mark", lambda _, views, check: [Mark(match, 0.5)] * len(views))
    with pytest.raises(SolveError, match=f"in pass 1 the network .*{cause}"):
        Solver(SCAN, "neural").solve("walk and run")
    trace = Solver(SCAN, "dual").trace("walk and run")
    assert trace.output == "I_WALK I_RUN" and trace.passes[0].overruled
    assert "overruled: the network marked" in str(trace)


def test_neural_follows_a_mark_that_fits_though_precedence_forbids_it(monkeypatch):
    marks = iter([SchemaMatch(AND, 0), SchemaMatch(SCAN.schemas[3], 0)])
    monkeypatch.setattr("mirage.engine.loop.mark", lambda *_: [Mark(next(marks), 1.0)])
    assert Solver(SCAN, "neural").solve("walk and run twice") == "I_WALK I_RUN I_WALK I_RUN"


def test_neural_never_asks_the_reducer_and_resolves_through_the_graphs(monkeypatch):
    monkeypatch.delattr(Workspace, "next_match")
    monkeypatch.setattr(SchemaGraph, "apply", lambda self, arguments: ("graph",))
    assert Solver(SCAN, "neural").solve("walk left after run twice") == "graph"


def test_a_trace_shows_each_pass():
    trace = Solver(ARITHMETIC).trace("1 + 2 * ( 3 + 4 )")
    assert [step.shown for step in trace.passes] == ["( [3 + 4] )", "[( P1 )]", "1 + [2 * P2]", "[1 + P3]"]
    assert all(step.confidence > 0.9 and not step.overruled for step in trace.passes)
    assert " ".join(str(trace).split()).endswith("P4 = 1 + P3 $x + $y -> $x + $y 15")


def test_past_its_capacity_neural_refuses_and_dual_goes_on():
    command = " and ".join(["walk"] * 65)
    with pytest.raises(SolveError, match="129 tokens, past the network's limit of 128"):
        Solver(SCAN, "neural").solve(command)
    trace = Solver(SCAN, "dual").trace(command)
    assert trace.output == SCAN.solve(command) and "limit of 128" in trace.fallback


@pytest.mark.parametrize("engine", ENGINES)
def test_failures_are_none_in_a_batch_and_errors_alone(engine):
    failing = {
        "": "empty",
        "wlak": "did you mean 'walk'",
        "walk and": "stuck",
        "walk" + " twice" * 40: "limit",
    }
    solver = Solver(SCAN, engine)
    assert solver.solve_many([*failing, "run"]) == [None] * len(failing) + ["I_RUN"]
    assert solver.solve_many(iter([])) == []
    for command, cause in failing.items():
        with pytest.raises(SolveError, match=cause):
            solver.solve(command)
    with pytest.raises(SolveError, match="list of commands"):
        solver.solve_many("walk")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_used_solver_pickles_with_its_weights(engine, untrained, tmp_path):
    commands, _ = examples(SCAN)
    solver = Solver(SCAN, engine, shutil.copy(untrained, tmp_path), seed=3)
    before = [(a.output, [step.confidence for step in a.passes]) for a in solver.attempts(commands)]
    (tmp_path / untrained.name).unlink()
    after = pickle.loads(pickle.dumps(solver)).attempts(commands)
    assert [(a.output, [step.confidence for step in a.passes]) for a in after] == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_few_commands_load_neither_torch_nor_numba_and_a_used_solver_works_after_a_fork():
    script = """
import multiprocessing, sys, mirage
solver = mirage.Solver(mirage.Grammar.load("scan"))
commands = [" and ".join(["walk"] * count) for count in range(40, 44)]
outputs = solver.solve_many(commands)
assert not {"torch", "numba"} & set(sys.modules)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(solver.solve_many, [commands]).get(60) == outputs
"""
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"OMP_NUM_THREADS": "2"})


def test_the_network_runs_on_one_thread_and_gives_the_others_back(monkeypatch):
    def threads():
        return {
            pool["num_threads"] for pool in threadpoolctl.threadpool_info() if "numpy" in pool["filepath"]
        }

    seen, marks = [], Network.marks
    monkeypatch.setattr(Network, "marks", lambda *arguments: seen.append(threads()) or marks(*arguments))
    with threadpoolctl.threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("NumPy's BLAS has no threads to control")
        Solver(SCAN).solve("walk twice")
        assert (seen, threads()) == ([{1}], {2})


def test_walking_a_graph_gives_the_path_that_rebinding_and_decoding_give():
    for rules in (
        Grammar.load("timers"),
        *(random_grammar(n, GrammarOptions(awkward=True, glue=0.3)) for n in range(12)),
    ):
        walked, decoded = WalkedLibrary(rules), SchemaLibrary(rules)
        assert [graph.path for graph in walked.values()] == [graph.path for graph in decoded.values()]


def test_bad_arguments_are_named():
    with pytest.raises(MirageError, match="choose from dual, neural, symbolic"):
        Solver(SCAN, "magic")
    with pytest.raises(MirageError, match="needs a Grammar"):
        Solver("scan")
