"""Choosing among the graphs' rules, and ordering them, by score. Nothing here makes a template."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from mirage.grammar import Grammar, Level, Precedence, Schema
from mirage.grammar.rules import Rule
from mirage.induction.cscg_templates import Finding
from mirage.induction.fixed import rebuild
from mirage.induction.scoring import Score, Scorer
from mirage.induction.task import Stop

_ROUNDING = 1e-6  # bits
_SHARE = 0.3  # of the greatest gain in a pass, which any other finding must reach


def adopt(best: Score, findings: Iterable[Finding], scorer: Scorer, stopped: Stop) -> Score:
    """The grammar with the findings that save the most bits. The lesser ones wait: many are accidents."""
    gains = {
        finding: best.bits - _best(best, _adding(best.grammar, finding), scorer).bits
        for finding in dict.fromkeys(takewhile(lambda _: not stopped(), findings))
        if not stopped()
    }
    enough = max(_ROUNDING, _SHARE * max(gains.values(), default=0))
    for finding in sorted(gains, key=lambda finding: -gains[finding]):
        if gains[finding] >= enough and not stopped():
            trial = _best(best, _adding(best.grammar, finding), scorer)
            best = trial if trial.bits <= best.bits - enough else best
    return best


def tidy(best: Score, scorer: Scorer, stopped: Stop) -> Score:
    """The grammar without rules that it can spare, and with each schema in its best level."""
    for rule in best.grammar.rules:
        if not rule.fixed and not stopped():
            best = _best(best, [_without(best.grammar, [rule])], scorer)
    for schema in best.grammar.schemas:
        if not schema.fixed and len(best.wrong) and not stopped():
            best = _best(best, _placing(_without(best.grammar, [schema]), schema), scorer)
    return _best(best, _turning(best.grammar), scorer)


def afresh(grammar: Grammar) -> Grammar:
    """The grammar with only its fixed rules, so that an attempt can leave a poor start behind."""
    return _without(grammar, [rule for rule in grammar.rules if not rule.fixed])


def _best(best: Score, candidates: Iterable[Grammar], scorer: Scorer) -> Score:
    for grammar in candidates:
        best = scorer.score_below(grammar, best.bits - _ROUNDING) or best
    return best


def _adding(grammar: Grammar, finding: Finding) -> Iterator[Grammar]:
    """The grammar with the finding in place of the rules that it contradicts, at each level."""
    schema = finding.schema
    new = tuple(primitive for primitive in finding.primitives if primitive not in grammar.primitives)
    modifiers = {(word,) for word in schema.modifiers} if schema else set()
    phrases = {primitive.phrase for primitive in new}
    rivals: list[Rule] = [p for p in grammar.primitives if p.phrase in phrases | modifiers]
    rivals += [
        other
        for other in grammar.schemas
        if (schema and other.pattern == schema.pattern) or any((w,) in phrases for w in other.modifiers)
    ]
    reserved = modifiers | {(mark,) for pair in grammar.brackets for mark in pair}
    if any(rule.fixed for rule in rivals) or any(p.phrase in reserved for p in finding.primitives):
        return
    if not new and (schema is None or schema in grammar.schemas):
        return
    grammar = _without(grammar, rivals)
    grammar = replace(grammar, primitives=grammar.primitives + new)
    yield from _placing(grammar, schema) if schema else [grammar]


def _placing(grammar: Grammar, schema: Schema) -> Iterator[Grammar]:
    """The schema in each level, and alone between each two."""
    levels = grammar.precedence.levels
    for at, level in enumerate(levels):
        joined = replace(level, schemas=(*level.schemas, schema))
        yield _with_levels(grammar, (*levels[:at], joined, *levels[at + 1 :]))
    for at in reversed(range(len(levels) + 1)):
        yield _with_levels(grammar, (*levels[:at], Level((schema,)), *levels[at:]))


def _turning(grammar: Grammar) -> Iterator[Grammar]:
    """Each level with the other associativity."""
    levels = grammar.precedence.levels
    for at, level in enumerate(levels):
        turned = replace(level, associativity="right" if level.associativity == "left" else "left")
        yield _with_levels(grammar, (*levels[:at], turned, *levels[at + 1 :]))


def _without(grammar: Grammar, rules: list[Rule]) -> Grammar:
    return rebuild(grammar, lambda rule: None if rule in rules else rule)


def _with_levels(grammar: Grammar, levels: tuple[Level, ...]) -> Grammar:
    return replace(grammar, precedence=Precedence(levels))
