"""Edits to the spacing of templates."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from mirage.grammar.rules import Rule, Schema
from mirage.grammar.ruleset import body
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer
from mirage.induction.levels.trees import RuleTree
from mirage.values.slices import Ref
from mirage.values.templates import Part, Template
from mirage.values.text import GLUE, with_gaps

Gap = tuple[int, int]  # a rule's `id`, and the part of its template that the gap comes before


def respaced(grammar: Hypothesis, scorer: Scorer) -> Hypothesis:
    """A grammar that has the right tokens, with each gap in its templates glued if most examples glue it."""
    votes: dict[Gap | None, Counter[bool]] = defaultdict(Counter)
    for row, tree in enumerate(scorer.trees(grammar, scorer.everything)):
        wanted = list(with_gaps(scorer.examples.read(scorer.examples.texts[row])))
        if len(found := _gaps(tree, 4 * len(wanted))) == len(wanted):
            for gap, (_, glued) in zip(found[1:], wanted[1:], strict=True):
                votes[gap][glued] += 1

    def changed(rule: Rule) -> Rule:
        parts = _parts(rule)
        glued = [votes[id(rule), at][True] > votes[id(rule), at][False] for at in range(1, len(parts))]
        return rule if rule.fixed or not any(glued) else _with_body(rule, _joined(parts, glued))

    return grammar.mapped(changed)


def whole_literals(rule: Rule) -> Rule:
    """The rule with literal tokens that are glued together made one, as a file spells them. Only a slice can tell
    the difference.
    """
    parts: list[Part] = []
    for part in body(rule):
        if len(parts) > 1 and parts[-1] is GLUE and _is_word(part) and _is_word(parts[-2]):
            parts[-2:] = [f"{parts[-2]}{part}"]
        else:
            parts.append(part)
    return rule if rule.fixed or len(parts) == len(body(rule)) else _with_body(rule, tuple(parts))


def in_format_2(grammar: Hypothesis, examples: Examples) -> Hypothesis:
    """A grammar of format 1, with what its tokenizer put between output tokens written into its templates."""
    old = grammar.tokenizer

    def changed(rule: Rule) -> Rule:
        parts = body(rule)
        if grammar.values == "integer" or len(parts) < 2:
            return rule
        spaced: list[Part] = [parts[0]]
        for left, right in pairwise(parts):
            joiner = "" if left in old.glue_after or right in old.glue_before else old.joiner
            spaced += [right] if joiner == " " else [GLUE, joiner, GLUE, right] if joiner else [GLUE, right]
        return _with_body(rule, tuple(spaced))

    return replace(grammar.mapped(changed) if old.joins else grammar, tokenizer=examples.tokenizer)


def _gaps(node: RuleTree, most: int) -> list[Gap | None]:
    """For each token of a node's value, the gap before it. The first has none."""
    arguments, found = [_gaps(argument, most) for argument in node.arguments], list[Gap | None]()
    for at, part in enumerate(_parts(node.rule)):
        inner: list[Gap | None] = [None]
        if isinstance(part, Ref):
            inner = [arguments[part.slot][index] for index in sorted(part.kept(len(arguments[part.slot])))]
        found += [(id(node.rule), at) if found else None, *inner[1:]][: len(inner)]
    return found[:most]


def _parts(rule: Rule) -> Template:
    return tuple(part for part in body(rule) if part is not GLUE)


def _joined(parts: Template, glued: list[bool]) -> Template:
    return (
        parts[0],
        *(item for part, tight in zip(parts[1:], glued, strict=True) for item in (GLUE, part)[not tight :]),
    )


def _with_body(rule: Rule, parts: Template) -> Rule:
    return replace(rule, template=parts) if isinstance(rule, Schema) else replace(rule, value=parts)  # type: ignore[arg-type]


def _is_word(part: Part) -> bool:
    return isinstance(part, str) and part.split() == [part]
