"""The edit that finds a grammar among the constants of schemas that differ only in a phrase and a number.

thousands digit of $x -> ${char($x, -4)}                 $p digit of $x -> ${char($x, $p)}
ten thousands digit of $x -> ${char($x, -5)}    become   thousands -> -4,  ten -> -1,  $x $y -> ${$x + $y}
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from mirage.grammar.rules import NUMBER, Pattern, Schema, Slot
from mirage.induction.levels.computing.numbers import NumberLearner, with_numerals
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.unfolding import shifted
from mirage.induction.levels.tilings import spans
from mirage.values.expressions import Call, Expression
from mirage.values.number import read_integer
from mirage.values.slices import Ref
from mirage.values.templates import Template, with_refs
from mirage.values.text import Words

_FEWEST = 4  # schemas
# constants to try for a schema unlike the rest
_OTHERS = [
    *range(-40, 41),
    *(10**power for power in range(2, 20)),
]
_NEW = Ref(-1)  # stands for the constant, until its slot has a number


def factor_constants(editor: Editor, learn: NumberLearner) -> None:
    groups: dict[tuple[Pattern, Pattern], dict[Words, Schema]] = defaultdict(dict)
    for schema in (schema for schema in editor.grammar.schemas if schema.calls and not schema.fixed):
        for start, stop in spans(len(schema.pattern)):
            if all(isinstance(item, str) for item in schema.pattern[start:stop]):
                phrase = cast(Words, schema.pattern[start:stop])
                groups[schema.pattern[:start], schema.pattern[stop:]][phrase] = schema
    for (left, right), group in sorted(
        groups.items(), key=lambda item: (-len(item[1]), -len(sum(item[0], ())))
    ):
        compound = any(phrase[1:] in group or phrase[:-1] in group for phrase in group)
        if len(group) >= _FEWEST and compound and _factor(editor, left, right, group, learn):
            return


def _factor(
    editor: Editor, left: Pattern, right: Pattern, group: dict[Words, Schema], learn: NumberLearner
) -> bool:
    shapes = Counter(shape for schema in group.values() for shape in _with_one_open(schema.template))
    if not shapes:
        return False
    shape = shapes.most_common(1)[0][0]
    constants = {phrase: _constant(editor, schema, shape) for phrase, schema in group.items()}
    pairs = [(phrase, constant) for phrase, constant in constants.items() if constant is not None]
    if len(pairs) < _FEWEST:
        return False
    numbers, slot = with_numerals(learn(pairs, None)[0]), sum(isinstance(item, Slot) for item in left)
    template = _filled(shifted(shape, 1, after=slot - 1), Ref(slot))
    first, *others = (group[phrase] for phrase, _ in pairs)
    general = replace(first, pattern=(*left, Slot(shape=NUMBER), *right), template=template)
    base = editor.grammar.replacing({id(first): general}).without(others).with_primitives(numbers.primitives)
    return editor.offer(base.with_levels((*numbers.levels, *base.levels)))


def _with_one_open(template: Template) -> dict[Template, int]:
    """The template with each whole number among its constants left open in turn, and that number."""
    return {
        (*template[:at], opened, *template[at + 1 :]): number
        for at, part in enumerate(template)
        if isinstance(part, Call)
        for opened, number in _opened(part)
    }


def _opened(part: Expression) -> Iterator[tuple[Ref | Call, int]]:
    if isinstance(part, str) and (number := read_integer(part)) is not None:
        yield _NEW, number
    arguments: Sequence[Expression] = part.arguments if isinstance(part, Call) else ()
    for at, argument in enumerate(arguments):
        for opened, number in _opened(argument):
            yield Call(cast(Call, part).function, (*arguments[:at], opened, *arguments[at + 1 :])), number


def _filled(shape: Template, value: Expression) -> Template:
    return with_refs(shape, lambda ref: value if ref == _NEW else ref)


def _constant(editor: Editor, schema: Schema, shape: Template) -> int | None:
    """The number with which the common template does a schema's work, though the schema may do it otherwise."""
    rows = np.flatnonzero(editor.best.right & editor.examples.having(schema.words))
    own = _with_one_open(schema.template).get(shape)
    for number in _OTHERS if own is None else [own, *_OTHERS]:
        changed = editor.grammar.replacing(
            {id(schema): replace(schema, template=_filled(shape, str(number)))}
        )
        if not editor.scorer.error(editor.scorer.table.program(changed), rows, 0) and (number or own is None):
            return number
    return own
