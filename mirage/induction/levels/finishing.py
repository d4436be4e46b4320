"""From the search's best grammar to the one that a person reads."""

from dataclasses import replace

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.consensus import by_consensus, is_thin
from mirage.induction.levels.edits.categories import renamed
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.pruning import drop_unsupported, phrases_as_primitives
from mirage.induction.levels.edits.spacing import whole_literals
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.precedence import order_by_evidence
from mirage.induction.levels.scoring import Score
from mirage.induction.levels.usage import Usage
from mirage.induction.stop import Stop
from mirage.parsing.ragged import Flags

_SINGLY = 100  # the last rules, whose literals are also joined one rule at a time


def pruned(usage: Usage, stop: Stop) -> Usage:
    """The usage of the grammar without the rules that nothing supports, and with each other rule in its plainest
    form.
    """
    scorer, grammar = usage.scorer, usage.grammar
    score = Score(grammar, scorer.size(grammar), float(scorer.misses[~usage.right].sum()), usage.right)
    editor = Editor(scorer, score, np.random.default_rng(0), stop.with_grace())
    drop_unsupported(editor, usage)
    phrases_as_primitives(editor)
    if (plainer := editor.grammar.mapped(whole_literals).settled()) != editor.grammar:
        editor.offer_if_harmless(plainer)
    for rule in editor.grammar.rules[-_SINGLY:]:  # a slice may need the tokens of some
        if (whole := whole_literals(rule)) is not rule and not editor.stopped():
            editor.offer_if_harmless(editor.grammar.replacing({id(rule): whole}))
    return usage if editor.grammar == grammar else Usage(editor.grammar, scorer)


def finished(usage: Usage, start: RuleSet | None, seed: int, stop: Stop) -> tuple[Hypothesis, Flags]:
    """The grammar with the levels and the counts that the evidence gives, and which examples it explains."""
    scorer = usage.scorer
    if (numbered := _numbered(usage.grammar, start)) is not usage.grammar:
        usage = Usage(numbered, scorer)
    grammar = order_by_evidence(usage, stop.with_grace(), start)
    thin = not start and is_thin(grammar, usage.right)
    if thin or not usage.right.all():  # the new order may explain more
        usage = Usage(grammar, scorer)
    if thin and (agreed := by_consensus(usage, scorer, seed, stop)):
        usage = Usage(agreed, scorer)
        grammar = order_by_evidence(usage, stop.with_grace(), keep_levels=True)
    counted = with_support(grammar, usage)
    primitives = tuple(sorted(counted.primitives, key=lambda primitive: primitive.phrase))
    precedence = replace(counted.precedence, evidence=grammar.precedence.evidence)
    return replace(counted, primitives=primitives, precedence=precedence), usage.right


def with_support(grammar: Hypothesis, usage: Usage) -> Hypothesis:
    support = dict(zip(map(id, usage.rules), usage.support.tolist(), strict=True))
    return grammar.mapped(lambda rule: replace(rule, support=support[id(rule)]))


def _numbered(grammar: Hypothesis, start: RuleSet | None) -> Hypothesis:
    """The grammar with the categories that the search made called c1, c2 and so on, or dropped if no slot asks for
    any.
    """
    given = Hypothesis.of(start or Hypothesis())
    made = [name for name in grammar.categories if name not in given.categories]
    idle = not any(slot.accepts for schema in grammar.schemas for slot in schema.slots)
    names: dict[str, str | None] = (
        dict.fromkeys(made)
        if idle
        else {old: new for old, new in zip(made, given.unused_categories(), strict=False) if old != new}
    )
    return renamed(grammar, names) if names else grammar
