"""The front of size against error."""

from collections.abc import Iterator, Sequence

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer
from mirage.induction.result import FrontPoint
from mirage.interface import Grammar

_MOST_SIZES = 40  # to which the final grammar is cut down


def front_of(final: Grammar, earlier: Sequence[RuleSet], scorer: Scorer) -> list[FrontPoint]:
    """The best of the search's grammars, and of the final one less its least supported rules, at each size."""
    counts = scorer.examples.counts
    points = [
        FrontPoint(len(grammar.rules), int(counts[scorer.score(grammar).wrong].sum()), grammar)
        for grammar in (final, *map(Grammar.of, (*earlier, *_cut_down(Hypothesis.of(final)))))
    ]
    front: list[FrontPoint] = []
    for point in sorted(points, key=lambda point: point[:2]):
        if not front or point.errors < front[-1].errors or point.grammar is final:
            front.append(point)
    return front


def _cut_down(grammar: Hypothesis) -> Iterator[Hypothesis]:
    ranked = sorted(grammar.rules, key=lambda rule: -(rule.support or 0))
    for size in range(0, len(ranked), len(ranked) // _MOST_SIZES + 1):
        yield grammar.without(ranked[size:]).settled()
