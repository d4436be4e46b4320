"""Fields that are worked out from another field, as `${$count * $total_by}` is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mirage.grammar.records import Form
from mirage.induction.synthesis.relations import KNOWN, relations
from mirage.induction.weights.records.layout import HeldValue
from mirage.induction.weights.records.reading import Outputs
from mirage.values.expressions import Call, Expression, substituted
from mirage.values.slices import Ref
from mirage.values.templates import with_refs


class DerivedField(NamedTuple):
    """The field `name` is `expression` of the field `known` and of a new one, whose values are `operands`."""

    name: str
    known: str
    expression: Call
    operands: list[HeldValue]


def derivations(
    name: str, values: Sequence[HeldValue], others: Mapping[str, Sequence[HeldValue]], operand: str
) -> Iterator[DerivedField]:
    """The ways to get a field's values from those of another, which stands beside it in each of its examples."""
    for other, known in others.items():
        beside = {(one.row, one.items): one.text for one in known}
        if texts := [beside.get((one.row, one.items), "") for one in values]:
            for expression, operands in relations(texts, [one.text for one in values]) if all(texts) else ():
                pairs = zip(values, operands, strict=True)
                new = [one._replace(field=operand, text=text or one.text) for one, text in pairs]
                yield DerivedField(name, other, expression, new)


def write_derived(derived: DerivedField, outputs: Outputs) -> None:
    """Put its expression in place of the field, in each form that has that."""
    outputs.change_forms(lambda form: _with(form, derived))


def _with(form: Form, derived: DerivedField) -> Form:
    if derived.name not in form.names:
        return form
    parts = derived.known, derived.operands[0].field
    names = tuple(
        dict.fromkeys(new for old in form.names for new in (parts if old == derived.name else [old]))
    )

    def replaced(ref: Ref) -> Expression:
        if form.names[ref.slot] != derived.name:
            return Ref(names.index(form.names[ref.slot]))
        return substituted(derived.expression, lambda part: Ref(names.index(parts[part != KNOWN])))

    return Form(with_refs(form.template, replaced), names)
