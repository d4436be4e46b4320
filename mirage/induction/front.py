"""The front of size against error."""

from collections.abc import Iterator, Sequence

from mirage.grammar import Grammar
from mirage.induction.fixed import rebuild
from mirage.induction.result import FrontPoint
from mirage.induction.scoring import Scorer

_MOST_SIZES = 40


def front_of(final: Grammar, earlier: Sequence[Grammar], scorer: Scorer) -> list[FrontPoint]:
    """The best of the search's grammars, and of the final one less its least supported rules, at each size."""
    counts = scorer.examples.counts
    points = [
        FrontPoint(len(grammar.rules), int(counts[scorer.score(grammar).wrong].sum()), grammar)
        for grammar in (final, *earlier, *_cut_down(final))
    ]
    front: list[FrontPoint] = []
    for point in sorted(points, key=lambda point: point[:2]):
        if not front or point.errors < front[-1].errors or point.grammar is final:
            front.append(point)
    return front


def _cut_down(grammar: Grammar) -> Iterator[Grammar]:
    ranked = sorted(grammar.rules, key=lambda rule: -(rule.support or 0))
    for size in range(0, len(ranked), len(ranked) // _MOST_SIZES + 1):
        kept = set(ranked[:size])
        yield rebuild(grammar, lambda rule, kept=kept: rule if rule in kept else None)  # type: ignore[misc]
