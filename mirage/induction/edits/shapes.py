"""Slots that ask for a number."""

from collections.abc import Container
from dataclasses import replace
from itertools import count

from mirage.grammar.rules import NUMBER, Schema
from mirage.induction.edits.editor import Editor
from mirage.values.operators import Operator
from mirage.values.slices import Ref

_TAKE_NUMBERS = ("number", "times", "left", "right")  # names of parameters


def with_number_slots(schema: Schema, slots: Container[int]) -> Schema:
    numbers = count()
    pattern = tuple(
        item if isinstance(item, str) or next(numbers) not in slots else replace(item, shape=NUMBER)
        for item in schema.pattern
    )
    return schema if pattern == schema.pattern else replace(schema, pattern=pattern)


def ask_for_numbers(editor: Editor) -> None:
    """A slot that is calculated with says so, which lets its schema pass over what is no number."""
    for schema in editor.grammar.schemas:
        slots = {
            argument.slot
            for one in schema.calls
            if isinstance(one.function, Operator)
            for parameter, argument in zip(one.function.parameters, one.arguments, strict=False)
            if parameter in _TAKE_NUMBERS and isinstance(argument, Ref) and argument.whole
        }
        if not schema.fixed and (shaped := with_number_slots(schema, slots)) is not schema:
            editor.offer_if_harmless(editor.grammar.replacing({id(schema): shaped}))
