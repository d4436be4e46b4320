"""Small changes to one rule, in its template or its categories, that a few examples may fail to rule out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from mirage.grammar.rules import Rule, Schema, with_slots
from mirage.induction.levels.hypothesis import Hypothesis, with_category
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.templates import Template

_MOST_SLOTS, _LONGEST = 3, 12  # of a schema whose template is varied
_FACTORS = (1, 2, -1)


def variations(grammar: Hypothesis) -> Iterator[Hypothesis]:
    """The grammars that differ from this one by a small change to one rule, starting with the rules of least
    support.
    """
    for rule in sorted(grammar.rules, key=lambda rule: rule.support or 0):
        for varied in () if rule.fixed else (*_templates(rule, grammar), *_categories(rule, grammar)):
            if varied != rule:
                yield grammar.replacing({id(rule): varied})


def _templates(rule: Rule, grammar: Hypothesis) -> Iterator[Schema]:
    if isinstance(rule, Schema) and 0 < len(rule.slots) <= _MOST_SLOTS and len(rule.template) <= _LONGEST:
        vary = _polynomials if grammar.values == "integer" else _rearranged
        yield from (replace(rule, template=template) for template in vary(rule))


def _polynomials(schema: Schema) -> Iterator[Template]:
    """Sums of one or two products of slots, with small factors or those that the schema has."""
    slots = range(len(schema.slots))
    products = [(), *((n,) for n in slots), *combinations(slots, 2), *[(0, 0)] * (len(slots) == 1)]
    factors = sorted({*_FACTORS, *(term.coefficient for term in schema.template if isinstance(term, Term))})
    for chosen in (*combinations(products, 1), *combinations(products, 2)):
        if {*sum(chosen, ())} == {*slots}:
            yield from (tuple(map(Term, some, chosen)) for some in product(factors, repeat=len(chosen)))


def _rearranged(schema: Schema) -> Iterator[Template]:
    """The templates with a slot in place of one item of a schema's, or with two items exchanged."""
    items, refs = list(schema.template), [Ref(n) for n in range(len(schema.slots))]
    places = [at for at, item in enumerate(items) if isinstance(item, str | Ref)]
    for at, ref in product(places, refs):
        yield (*items[:at], ref, *items[at + 1 :])
    for first, second in combinations(places, 2):
        exchanged = {first: items[second], second: items[first]}
        yield tuple(exchanged.get(at, item) for at, item in enumerate(items))


def _categories(rule: Rule, grammar: Hypothesis) -> Iterator[Rule]:
    """The rule with another category for what it makes, or with one more or one fewer for what a slot takes."""
    yield from (with_category(rule, name) for name in grammar.categories)
    if isinstance(rule, Schema):
        for name, changed in product(grammar.categories, range(len(rule.slots))):
            accepts = (s.accepts ^ {name} if n == changed else s.accepts for n, s in enumerate(rule.slots))
            yield with_slots(rule, accepts)
