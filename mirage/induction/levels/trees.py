"""Derivations as trees, rebuilt from the compiled reducer's log."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from mirage.grammar.rules import Primitive, Rule
from mirage.induction.levels.examples import Examples
from mirage.parsing.compiled import Batch


class RuleTree:
    """A rule, the trees in its slots, and how many words it covers."""

    __slots__ = ("arguments", "rule", "size")

    def __init__(self, rule: Rule, arguments: Sequence["RuleTree"], size: int) -> None:
        self.rule, self.arguments, self.size = rule, arguments, size


def trees_of(batch: Batch, examples: Examples, rules: Sequence[Rule]) -> Iterator[RuleTree]:
    """For each example of a batch its derivation; or if it got stuck, that of its first item."""
    numbers, places, starts = (
        batch.rules.flat.tolist(),
        batch.positions.flat.tolist(),
        batch.rules.starts.tolist(),
    )
    for index, row in enumerate(batch.chosen.tolist()):
        items = list(map(_leaf, examples.command(row) or ("",)))
        for step in range(starts[index], starts[index + 1]):
            rule, at = rules[numbers[step]], places[step]
            if isinstance(rule, Primitive):
                items[at : at + len(rule.phrase)] = (RuleTree(rule, (), len(rule.phrase)),)
                continue
            span = items[at : at + len(rule.pattern)]
            inner = [tree for tree, item in zip(span, rule.pattern, strict=True) if not isinstance(item, str)]
            items[at : at + len(span)] = (RuleTree(rule, inner, sum([tree.size for tree in span])),)
        yield items[0]


def steps(trees: Iterable[RuleTree]) -> Iterator[RuleTree]:
    """Each subtree whose rule has slots."""
    waiting = list(trees)
    while waiting:
        if (tree := waiting.pop()).arguments:
            waiting += tree.arguments
            yield tree


@lru_cache(maxsize=1 << 16)
def copied(word: str) -> Primitive:
    """The rule of a word that copies through."""
    return Primitive((word,), (word,))


@lru_cache(maxsize=1 << 16)
def _leaf(word: str) -> RuleTree:
    return RuleTree(copied(word), (), 1)
