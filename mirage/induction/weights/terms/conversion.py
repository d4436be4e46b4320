"""From levels to weights, for a grammar that builds free text word by word.

With levels, a word of any pattern cannot stand in free text. With a slot for a run of words it can:

    $x $y -> $x $y
    go to $x -> go($x)        become        go to $x<words> -> go($x)
"""

from itertools import count

from mirage.grammar.rules import WORDS, Precedence, Primitive, Rule, Schema, Slot
from mirage.grammar.ruleset import RuleSet, body
from mirage.grammar.weights import MAX_SLOTS, Weights
from mirage.induction.levels.edits.editor import Fillers
from mirage.induction.weights.terms.learning import in_reading_order
from mirage.values.slices import Ref


def is_verbatim(rule: Rule) -> bool:
    """Whether it writes what it reads."""
    slots = count()
    return body(rule) == tuple(item if isinstance(item, str) else Ref(next(slots)) for item in rule.pattern)


def has_free_text(grammar: RuleSet) -> bool:
    joins = (schema for schema in grammar.schemas if len(schema.slots) > 1 and is_verbatim(schema))
    return grammar.copy_through and not grammar.tables and any(joins)


def with_free_text(grammar: RuleSet, fillers: Fillers) -> RuleSet | None:
    """The other rules with a weight of 1 for each of their words; None if a slot takes both free text and more."""
    schemas = []
    for rule in (rule for rule in grammar.rules if not is_verbatim(rule)):
        slots, pattern = count(), list[str | Slot]()
        for item in rule.pattern:
            if isinstance(item, Slot):
                kinds = set(map(is_verbatim, fillers.get((id(rule), next(slots)), ())))
                if len(kinds) != 1 or (item.shape and not any(kinds)):
                    return None
                item = Slot(name=item.name, shape=WORDS if any(kinds) else "")
            pattern.append(item)
        if not isinstance(rule, Primitive) and len(rule.slots) > MAX_SLOTS:
            return None
        schemas.append(
            Schema(tuple(pattern), body(rule), support=rule.support, weight=float(len(rule.words)))
        )
    precedence = Precedence((in_reading_order(schemas),), weights=Weights())
    return RuleSet(precedence=precedence, tokenizer=grammar.tokenizer)
