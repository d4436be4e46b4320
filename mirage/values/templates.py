"""Templates: expressions that build a value from the values of a pattern's slots."""

from collections.abc import Sequence
from typing import cast

from mirage.values.number import Term, add
from mirage.values.operators import Operator
from mirage.values.text import Glue, Tokens, concatenate, render

Value = Tokens | int
Part = str | Glue | Operator | Term
Template = tuple[Part, ...]


def is_arithmetic(template: Template) -> bool:
    return any(isinstance(part, Term) for part in template)


def evaluate(template: Template, arguments: Sequence[Value]) -> Value:
    """The template, filled with one value for each slot."""
    if is_arithmetic(template):
        return add(term.evaluate(cast(Sequence[int], arguments)) for term in cast(Sequence[Term], template))
    texts = cast(Sequence[Tokens], arguments)
    return concatenate(
        part.evaluate(texts[part.slot]) if isinstance(part, Operator) else cast(Tokens, (part,))
        for part in template
    )


def outline(template: Template, slot: str = "x") -> str:
    """The text of a template, with `slot` for each operator.

    >>> from mirage.values.operators import Ref
    >>> outline(("not", Ref(0)))
    'not x'
    """
    return render([part if isinstance(part, str | Glue) else slot for part in template])


def slots_used(template: Template) -> set[int]:
    used = {part.slot for part in template if isinstance(part, Operator)}
    return used.union(*(part.slots for part in template if isinstance(part, Term)))
