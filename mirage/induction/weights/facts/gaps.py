"""Gaps, by a metarule (Gazdar et al. 1985): what was seen to move out of one clause may move out of any.

`$w did $x $v` gives the facts of `$x $v $y`, with `$w` for `$y`. So each rule for such a clause gets a version that
lacks a phrase and leaves an open argument for it, and `$w did $g -> $g($w)` fills that, however deep it lies.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from mirage.induction.weights.phrases.derivations import OPEN, Operation, Uncategorised
from mirage.induction.weights.phrases.rules import Production, standing_in
from mirage.values.facts import slot

_UNSEEN = -3.0  # added to the weight of a rule that only the metarule gives
_GAP = "?gap"
_HEADED = re.compile(r"\0\d \| ")  # a template that adds facts to those of one slot


class Extraction(NamedTuple):
    """A rule, `moved`, that is the rule `clause` less its slot number `gap`, with a slot and some words before it or
    after it.
    """

    moved: Production
    clause: Production
    gap: int
    filling: Production  # what remains of `moved`, with a slot for the clause, whose category is still 0


def with_gaps(rules: Sequence[Production]) -> list[Production]:
    phrasal = [rule for rule in rules if len(rule.accepts) > 1 and _HEADED.match(_template(rule))]
    found = [one for moved, clause in product(phrasal, repeat=2) for one in _extractions(moved, clause)]
    if not found:
        return list(rules)
    commonest = max(found, key=lambda one: one.moved.uses)
    clause, phrase = commonest.clause.category, commonest.clause.accepts[commonest.gap]
    found = [one for one in found if (one.clause.category, one.clause.accepts[one.gap]) == (clause, phrase)]
    gapped, added = 1 + max(rule.category for rule in rules), dict[object, Production]()
    for rule in (rule for rule in phrasal if rule.category == clause):
        versions = [_without(rule, gap) for gap in _gaps(rule) if rule.accepts[gap] == phrase]
        versions += [
            rule.accepting(n, gapped) for n, accepted in enumerate(rule.accepts) if accepted == clause
        ]
        added |= {
            one[:3]: one._replace(category=gapped, uses=0, weight=one.weight + _UNSEEN) for one in versions
        }
    for one in sorted(found, key=lambda one: one.moved.uses):
        filling = one.filling.accepting(one.filling.accepts.index(0), gapped)
        for rule in (filling, _without(one.clause, one.gap)._replace(category=gapped)):
            before = added.get(key := (rule.skeleton, clause if rule.category == gapped else 0, rule.accepts))
            added[key] = rule._replace(uses=one.moved.uses + (before.uses if before else 0))
        added |= {rule: rule for rule in _other_forms(one, phrasal)}
    replaced = {one.moved for one in found}
    return [*(rule for rule in rules if rule not in replaced), *added.values()]


def _template(rule: Production) -> str:
    return rule.skeleton.operation.template


def _head(rule: Production) -> int:
    """The number of the slot to whose facts a rule adds."""
    return int(_template(rule).partition(" | ")[0].removeprefix("\0"))


def _gaps(rule: Production) -> list[int]:
    """The numbers of a rule's slots that could be gaps: not the first, and not followed at once by another slot, so
    that their absence would show.
    """
    pattern = rule.skeleton.pattern
    places = [at for at, word in enumerate(pattern) if word is None]
    named = {int(n) for n in re.findall(r"(?<!\?)\0(\d)", _template(rule))}
    return [n for n, at in enumerate(places) if n and n not in named and pattern[at + 1 : at + 2] != (None,)]


def _renumbered(template: str, numbers: Sequence[int]) -> str:
    return re.sub(r"\0(\d)", lambda found: slot(numbers[int(found[1])]), template)


def _without(rule: Production, gap: int) -> Production:
    pattern, template = rule.skeleton.pattern, _template(rule)
    at = [at for at, word in enumerate(pattern) if word is None][gap]
    head, bar, facts = template.replace(f"?{slot(gap)}", _GAP).partition(" | ")
    template = _renumbered(f"{head} / {_GAP}{bar}{facts}", [n - (n > gap) for n in range(len(rule.accepts))])
    skeleton = Uncategorised((*pattern[:at], *pattern[at + 1 :]), Operation(template, OPEN))
    return rule._replace(skeleton=skeleton, accepts=(*rule.accepts[:gap], *rule.accepts[gap + 1 :]))


def _extractions(moved: Production, clause: Production) -> Iterator[Extraction]:
    pattern, count = moved.skeleton.pattern, len(clause.accepts)
    head, *facts = _template(moved).split(" | ")
    for gap, before in product(_gaps(clause) if len(moved.accepts) == count else (), (True, False)):
        inner, filler = _without(clause, gap).skeleton.pattern, 0 if before else count - 1
        cut = len(pattern) - len(inner) if before else len(inner)
        outer, rest = (pattern[:cut], pattern[cut:]) if before else (pattern[cut:], pattern[:cut])
        numbers = [filler if n == gap else n - (n > gap) + before for n in range(count)]
        main, *own = _renumbered(_template(clause), numbers).split(" | ")
        others = "".join(f" | {fact}" for fact in facts if fact not in own)
        kept = {slot(filler): slot(int(not before)), main: slot(int(before))}
        if (
            rest == inner
            and any(outer)
            and own
            and {*own} <= {*facts}
            and {head, *re.findall(r"\0\d", others)} <= {*kept}
        ):
            filled = f"{kept[main]}({kept[slot(filler)]})"
            text = filled if head == main else f"{kept[head]} ; {filled}"
            text += "".join(kept.get(part, part) for part in re.split(r"(\0\d)", others))
            skeleton = Uncategorised((*outer, None) if before else (None, *outer), Operation(text, OPEN))
            accepts = (moved.accepts[filler], 0)[:: 1 if before else -1]
            yield Extraction(moved, clause, gap, moved._replace(skeleton=skeleton, accepts=accepts))


def _other_forms(one: Extraction, rules: Sequence[Production]) -> Iterator[Production]:
    """Rules that let the category which heads the moved clause head any such clause, where it differs from the usual
    one, as for a verb after `did`.
    """
    head, before = _head(one.clause), one.filling.accepts[-1] == 0
    if (form := one.moved.accepts[head - (head > one.gap) + before]) != one.clause.accepts[head]:
        clauses = (rule for rule in rules if rule.category == one.clause.category)
        for category in {rule.accepts[_head(rule)] for rule in clauses} - {form}:
            yield standing_in(form, category, OPEN, 0, _UNSEEN)
