"""The formalism: rules, their file format, reduction, and random grammars."""

from mirage.grammar.grammar import Grammar
from mirage.grammar.reduction import Derivation
from mirage.grammar.rules import Level, Ordering, Precedence, Primitive, Ref, Schema, Slot, Term
from mirage.grammar.tokens import Tokenizer

__all__ = [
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
