"""Rules and their file format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mirage.grammar.rules import Level, Ordering, Precedence, Primitive, Schema, Slot
from mirage.grammar.tokens import Tokenizer
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.text import GLUE

if TYPE_CHECKING:
    from mirage.interface import Derivation, Grammar

__all__ = [
    "GLUE",
    "Derivation",
    "Grammar",
    "Level",
    "Ordering",
    "Precedence",
    "Primitive",
    "Ref",
    "Schema",
    "Slot",
    "Term",
    "Tokenizer",
]


def __getattr__(name: str) -> Any:
    """`Grammar` and `Derivation` are offered here too, but are built on the parsers, which import this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("mirage.interface"), name)
