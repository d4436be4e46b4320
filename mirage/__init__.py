"""Find the small, readable grammar behind example pairs, and solve new commands with it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mirage.errors import CorpusError, GrammarError, MirageError, ModelError, SolveError

if TYPE_CHECKING:
    from mirage.corpus import read_corpus
    from mirage.engine.solver import Solver
    from mirage.filling.frames import FilledFrame, fill
    from mirage.induction import Proposer, Result, induce
    from mirage.induction.asking import ask
    from mirage.induction.estimator import SchemaInducer
    from mirage.interface import Grammar
    from mirage.parsing.inversion import Inverter
    from mirage.trust.answers import Answer

__all__ = [
    "Answer",
    "CorpusError",
    "FilledFrame",
    "Grammar",
    "GrammarError",
    "Inverter",
    "MirageError",
    "ModelError",
    "Proposer",
    "Result",
    "SchemaInducer",
    "SolveError",
    "Solver",
    "ask",
    "fill",
    "induce",
    "read_corpus",
]

_HOMES = {
    "Answer": "trust.answers",
    "FilledFrame": "filling.frames",
    "Grammar": "interface",
    "Inverter": "parsing.inversion",
    "Proposer": "induction",
    "Result": "induction",
    "SchemaInducer": "induction.estimator",
    "Solver": "engine.solver",
    "ask": "induction.asking",
    "fill": "filling.frames",
    "induce": "induction",
    "read_corpus": "corpus",
}


def __getattr__(name: str) -> Any:
    """Import each part on first use, so that `import mirage` is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'mirage' has no attribute {name!r}")
    return getattr(import_module(f"mirage.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
