"""Rules that induction must leave alone."""

from dataclasses import replace

import numpy as np

from mirage.grammar.rules import Primitive, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer


def keep_fixed(candidate: RuleSet, source: RuleSet) -> Hypothesis:
    """The candidate with every fixed rule of `source`, in place of any rule for the same pattern."""
    candidate, fixed = Hypothesis.of(candidate), {rule.pattern: rule for rule in source.rules if rule.fixed}
    if fixed:  # a proposer that cannot hold a fixed rule whole may have made a plainer copy
        candidate = candidate.without(r for r in candidate.rules if r.fixed and r.pattern not in fixed)
    if not fixed or set(candidate.rules).issuperset(fixed.values()):
        return candidate
    primitives = [p for p in candidate.primitives if p.phrase not in fixed]
    primitives += [rule for rule in fixed.values() if isinstance(rule, Primitive)]
    missing = {pattern: rule for pattern, rule in fixed.items() if isinstance(rule, Schema)}
    levels = []
    for level in candidate.levels:
        schemas = (missing.pop(s.pattern, None) if s.pattern in fixed else s for s in level.schemas)
        levels.append(replace(level, schemas=tuple(schema for schema in schemas if schema)))
    for rank, level in enumerate(source.precedence.levels):
        if absent := tuple(missing.pop(s.pattern) for s in level.schemas if s.pattern in missing):
            levels.insert(rank, replace(level, schemas=absent))
    return replace(candidate, primitives=tuple(primitives)).with_levels(levels).settled()


def fix_unexercised(grammar: Hypothesis, scorer: Scorer) -> Hypothesis:
    """Fix, for the length of a search, the rules that the corpus says nothing of, so that they are not lost.

    Those are the rules that no derivation uses, unless all their words are in one example that comes out wrong.
    """
    used, wrong = set[int](), np.zeros(len(scorer.examples), np.bool_)
    for batch, right in scorer.derivations(grammar, scorer.everything):
        used.update(np.unique(batch.rules.flat).tolist())
        wrong[batch.chosen] = ~right
    unexercised = {
        id(rule)
        for rule in grammar.rules
        if scorer.table.number(rule) not in used
        and not (rule.words and wrong[scorer.examples.having(rule.words)].any())
    }
    return grammar.mapped(
        lambda rule: replace(rule, fixed=rule.fixed or id(rule) in unexercised, support=None)
    )


def only_users_fixed(grammar: Hypothesis, start: RuleSet) -> Hypothesis:
    """Leave marked only the rules that the user fixed."""
    marked = {rule.pattern for rule in start.rules if rule.fixed}
    changed = grammar.mapped(lambda rule: replace(rule, fixed=rule.fixed and rule.pattern in marked))
    return replace(changed, precedence=replace(changed.precedence, evidence=grammar.precedence.evidence))
