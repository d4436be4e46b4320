"""Description length: the bits that a grammar takes, and the bits of an output that it leaves unexplained.

The charges beyond plain size are the prior. Each one settles cases where the shortest grammar is wrong or unreadable.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mirage.grammar import Grammar, Primitive, Ref, Schema, Term
from mirage.grammar.ragged import Floats, Ints
from mirage.grammar.rules import Pattern, Rule, Words
from mirage.induction.examples import Examples

_EDGE_BITS, _MOST_EDGE_BITS = 2.0, 16.0
_FREE_LOOK_ALIKES = 4


@dataclass(frozen=True)
class Costs:
    word: float  # naming an input word; a rule's first is free, unless words copy through and need none
    token: float  # naming an output token
    rule: float = 4.0
    slot: float = 1.0
    ref: float = 1.5
    cut: float = 6.0  # a slice
    literal: float = 2.0  # a token in the template of a schema with slots, on top of naming it
    dropped: float = 6.0  # a slot that the template ignores
    empty: float = 6.0  # a rule with no output
    idle: float = 5.0  # a template that is its one slot
    synonym: float = 6.0  # a second primitive with one meaning: mutual exclusivity
    wordless: float = 4.0  # a pattern with no modifier
    shuffle: float = 5.0  # … whose template does not just concatenate; more for three untyped slots
    shared: float = 26.0  # a rule with no word of its own: an exception, which one example must not pay for
    look_alike: float = 6.0  # one more schema like several others but for its words: a category in disguise
    category: float = 3.0  # each mention of one
    miss: float = 24.0  # an unexplained example, on top of spelling its output

    # A pattern that starts with a word says that commands may. These charge for words with which none does.
    # Only an untyped schema with slots pays in full, since it could take one more; `$x + $y` for `$x +`.
    edge: float = 4.0  # the most that another rule pays at each end
    no_start: Mapping[str, float] = field(default_factory=dict)
    no_end: Mapping[str, float] = field(default_factory=dict)

    @staticmethod
    def of(examples: Examples) -> "Costs":
        words, tokens = np.count_nonzero(examples.word_counts), np.count_nonzero(examples.token_counts)
        flat, starts = examples.inputs
        filled = examples.inputs.lengths > 0
        return Costs(
            word=1 + math.log2(1 + words),
            token=1 + math.log2(1 + tokens),
            no_start=_never_among(flat[starts[:-1][filled]], examples),
            no_end=_never_among(flat[starts[1:][filled] - 1], examples),
        )


def _never_among(edges: Ints, examples: Examples) -> dict[str, float]:
    """How surprising it is that a word never stands at the edge, if it could as well as any other."""
    share = len(edges) / (1 + len(examples.inputs.flat))
    bits = np.minimum(examples.word_counts * share * _EDGE_BITS, _MOST_EDGE_BITS)
    bits[edges] = 0
    return {examples.symbols[word]: float(bits[word]) for word in np.flatnonzero(bits)}


def grammar_bits(grammar: Grammar, costs: Costs) -> float:
    worded = [rule for rule in grammar.rules if words_of(rule)]
    meanings = {primitive.value for primitive in grammar.primitives}
    outlines = Counter(outline(schema) for schema in grammar.schemas if _has_literal(schema))
    return (
        sum(rule_bits(rule, costs) for rule in grammar.rules)
        + len(grammar.brackets)
        + costs.word * len(worded) * grammar.copy_through
        + costs.shared * owners(worded).count(None)
        + costs.synonym * (len(grammar.primitives) - len(meanings))
        + costs.look_alike * sum(max(0, count - _FREE_LOOK_ALIKES) for count in outlines.values())
    )


def outline(schema: Schema) -> tuple[object, ...]:
    """What is left of a schema without its words and tokens."""
    return tuple(None if isinstance(item, str) else item for item in (*schema.pattern, 0, *schema.template))


def _has_literal(schema: Schema) -> bool:
    return bool(schema.slots) and any(isinstance(item, str) for item in schema.template)


def owners(rules: Sequence[Rule]) -> list[str | None]:
    """For each rule a word of its own, as far as they go round. Short rules choose first, and take rare words."""
    words = [words_of(rule) for rule in rules]
    uses = Counter(word for phrase in words for word in phrase)
    owned: list[str | None] = [None] * len(rules)
    taken: set[str | None] = set()
    for index in sorted(range(len(rules)), key=lambda index: len(words[index])):
        owned[index] = min(
            (word for word in words[index] if word not in taken), key=uses.__getitem__, default=None
        )
        taken.add(owned[index])
    return owned


def rule_bits(rule: Rule, costs: Costs) -> float:
    words = len(words_of(rule))
    bits = costs.rule + costs.word * max(words - 1, 0) + costs.category * len(rule.categories)
    first, last = left_side(rule)[0], left_side(rule)[-1]
    if not (isinstance(rule, Primitive) and rule.categories):  # or its category says where it stands
        untyped = isinstance(rule, Schema) and rule.slots and not any(slot.accepts for slot in rule.slots)
        for word, charges in ((first, costs.no_start), (last, costs.no_end)):
            charge = charges.get(word, 0) if isinstance(word, str) else 0
            bits += charge if untyped else min(charge, costs.edge)
    if isinstance(rule, Primitive):
        value = rule.value
        return bits + (
            integer_bits(value) if isinstance(value, int) else costs.token * len(value) or costs.empty
        )
    bits += sum(costs.slot + costs.category * len(slot.accepts) for slot in rule.slots)
    return bits + (0 if words else costs.wordless) + _template_bits(rule, costs)


def miss_bits(examples: Examples, costs: Costs) -> Floats:
    """What each example costs, with its repeats, if it is left unexplained."""
    if examples.values == "integer":
        spelling = np.array([integer_bits(int(examples.symbols[token])) for token in examples.outputs.flat])
    else:
        spelling = costs.token * examples.outputs.lengths
    return np.asarray((costs.miss + spelling) * examples.counts, np.float64)


def integer_bits(number: int) -> float:
    """Its significant digits, and how many zeros follow them."""
    digits = str(abs(number))
    significant = len(digits.rstrip("0"))
    return 2 + (number < 0) + math.log2(10) * significant + math.log2(1 + len(digits) - significant)


def left_side(rule: Rule) -> Pattern:
    return rule.phrase if isinstance(rule, Primitive) else rule.pattern


def words_of(rule: Rule) -> Words:
    return rule.phrase if isinstance(rule, Primitive) else rule.modifiers


def _template_bits(schema: Schema, costs: Costs) -> float:
    bits, used = 0.0, set[int]()
    for item in schema.template:
        if isinstance(item, Term):
            # With no slot, as in `mil -> 1000`, it refers to a scale that another schema has spelled out.
            constant = integer_bits(item.coefficient) if schema.slots else costs.ref
            bits += costs.ref * len(item.slots) + (0 if item.coefficient == 1 else constant)
            used.update(item.slots)
        elif isinstance(item, Ref):
            bits += costs.ref + (0 if item.whole else costs.cut)
            used.add(item.slot)
        else:
            bits += costs.token + (costs.literal if schema.slots else 0)
    bits = bits if schema.template else costs.empty
    if not schema.slots:
        return bits
    joins = schema.template == tuple(Ref(slot) for slot in range(len(schema.slots)))
    if not schema.modifiers and not joins and not schema.arithmetic:
        bits += costs.shuffle * max(1, sum(not slot.accepts for slot in schema.slots) - 1) ** 3
    return bits + costs.dropped * (len(schema.slots) - len(used)) + costs.idle * (joins and len(used) == 1)
