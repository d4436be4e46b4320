"""Edits to the shapes that slots ask for."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import count, product

import numpy as np

from mirage.grammar.rules import MAX_PATTERN, NUMBER, TEXT, Schema
from mirage.induction.levels.edits.candidates import Instance
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import best_placed
from mirage.induction.levels.scoring import ROUNDING
from mirage.values.operators import Operator
from mirage.values.slices import Ref

_TAKE_NUMBERS = ("number", "times", "left", "right")  # names of parameters


def with_shape(schema: Schema, slots: Container[int], shape: str = NUMBER) -> Schema:
    numbers = count()
    pattern = tuple(
        item if isinstance(item, str) or next(numbers) not in slots else replace(item, shape=shape)
        for item in schema.pattern
    )
    return schema if pattern == schema.pattern else replace(schema, pattern=pattern)


def ask_for_numbers(editor: Editor) -> None:
    """Make each slot that is calculated with ask for a number, so that its schema passes over anything else."""
    for schema in editor.grammar.schemas:
        if not schema.fixed and (shaped := _asking(schema)) is not schema:
            editor.offer_if_harmless(editor.grammar.replacing({id(schema): shaped}))


def passing_over_numbers(schema: Schema, instances: Sequence[Instance]) -> Schema:
    """The schema with `<text>` for each slot that the instances never fill with a number, which may be for another
    schema to take.
    """
    numbers = {n for one in instances for n, filler in enumerate(one.fillers) if NUMBER in filler.rule.shapes}
    return with_shape(schema, set(range(len(schema.slots))) - numbers, TEXT)


def admit_numbers(editor: Editor, only_for_a_gain: bool = False) -> None:
    """Drop each `<text>` that does no good; or only each that does harm."""
    offer = editor.offer if only_for_a_gain else editor.offer_if_harmless
    for slot in range(MAX_PATTERN):
        for schema in editor.grammar.schemas:
            if slot < len(schema.slots) and schema.slots[slot].shape == TEXT and not schema.fixed:
                offer(editor.grammar.replacing({id(schema): with_shape(schema, {slot}, "")}))


def keep_numbers_apart(editor: Editor) -> None:
    """Let a schema with no words pass over numbers, so that one that calculates with them can come after it."""
    admit_numbers(editor, only_for_a_gain=True)
    schemas = [schema for schema in editor.grammar.schemas if not schema.fixed]
    for wordless, computing in product((s for s in schemas if not s.words), (s for s in schemas if s.calls)):
        focus = np.flatnonzero(~editor.best.right & editor.examples.having(computing.words))
        for slots in (
            ({0, 1}, {0}, {1}) if computing.words and not any(s.shape for s in wordless.slots) else ()
        ):
            if {id(wordless), id(computing)} <= {*map(id, editor.grammar.schemas)}:
                changes = {id(wordless): with_shape(wordless, slots, TEXT), id(computing): None}
                base, moved = editor.grammar.replacing(changes), [replace(_asking(computing))]
                editor.adopt(best_placed(editor, base, moved, focus, editor.best.bits - ROUNDING))


def _asking(schema: Schema) -> Schema:
    slots = {
        argument.slot
        for one in schema.calls
        if isinstance(one.function, Operator)
        for parameter, argument in zip(one.function.parameters, one.arguments, strict=False)
        if parameter in _TAKE_NUMBERS and isinstance(argument, Ref) and argument.whole
    }
    return with_shape(schema, slots)
