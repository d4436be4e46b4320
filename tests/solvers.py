"""Every way to solve: a function from a grammar and commands to their outputs, with None for each that it refuses."""

import runpy
import tempfile
from pathlib import Path

from mirage import SolveError, Solver
from mirage.engine import EpisodicMemory, SchemaLibrary
from mirage.parsing.reduction import solved
from mirage.report import to_python

REFUSED = None


def each(solve, commands, error=SolveError):
    def outcome(command):
        try:
            return solve(command)
        except error:
            return REFUSED

    return list(map(outcome, commands))


def reference(grammar, commands):
    """The plain parsers: `Grammar.solve` takes the compiled ones for weighted rules."""
    return each(lambda command: solved(grammar, command).output, commands)


def compiled(grammar, commands):
    return grammar.solve_many(commands)


def cscg(grammar, commands):
    """The reference chooses the steps, and each step's value comes from its schema's graph."""
    if grammar.records or grammar.rewrites:  # a head has no graph, and rewrites take no steps
        return dual(grammar, commands)
    library = SchemaLibrary(grammar)

    def solve(command):
        derivation, memory = grammar.trace(command), EpisodicMemory(library)
        for step in derivation.steps:
            memory.bind(step)
        return grammar.render(memory.resolve(derivation.root))

    return each(solve, commands)


def dual(grammar, commands):
    return Solver(grammar, engine="dual").solve_many(commands)


def exported(grammar, commands):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rules.py"
        path.write_text(to_python(grammar), encoding="utf-8")
        module = runpy.run_path(str(path))
    return each(module["solve"], commands, module["SolveError"])


SOLVERS = (reference, compiled, cscg, dual, exported)
