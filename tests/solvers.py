"""Every way to solve: a function from a grammar and commands to their outputs, with None for each that it refuses."""

import __future__

from functools import cache
from unittest import mock

from mirage import Answer, SolveError, Solver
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


@cache
def _compiled(statements):
    return compile(statements, "rules.py", "exec", __future__.annotations.compiler_flag)


def _exec(statements, *namespaces):
    exec(_compiled(statements), *namespaces)


def module_of(grammar, **options):
    """The globals of its exported module. Most definitions are the same in all, and so are compiled only once, as
    are the methods that `dataclass` writes for them.
    """
    module = {"__name__": "rules"}
    with mock.patch("dataclasses.exec", _exec, create=True):
        for statements in to_python(grammar, **options).split("\n\n\n"):
            _exec(statements, module)
    return module


def exported(grammar, commands):
    module = module_of(grammar)
    return each(module["solve"], commands, module["SolveError"])


def exported_answers(grammar, commands):
    """Those of the module's `answer`, as the library's `Answer`s."""
    return [Answer(**vars(one)) for one in map(module_of(grammar, confidence=True)["answer"], commands)]


SOLVERS = (reference, compiled, cscg, dual, exported)
