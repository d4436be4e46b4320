"""Deriving examples with the schemas found, to see which words and which results fill each slot."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from mirage.induction.categories.factoring import Rules, steps
from mirage.induction.categories.shapes import Shape
from mirage.induction.categories.vocabulary import Sentence

_DEAD_ENDS = 20  # for one shape, before it counts as underivable

Filler = str | Shape  # a word, or the result of a schema
Role = tuple[Shape, int]  # a schema, and a position in its pattern
Steps = tuple[tuple[Shape, int], ...]  # schemas, and where each one applies


@dataclass
class Roles:
    """How often each filler takes each role."""

    of: dict[Filler, Counter[Role]] = field(default_factory=lambda: defaultdict(Counter))
    support: Counter[Shape] = field(default_factory=Counter)  # the examples that use each schema
    roots: Counter[Shape] = field(default_factory=Counter)  # … and that end with it

    def record(self, derivation: Steps, sentences: list[str]) -> None:
        """Count one derivation, for all the sentences that have it."""
        items: list[int | Shape] = list(range(len(sentences[0])))
        for rule, start in derivation:
            for slot in rule.slots:
                item = items[start + slot]
                if isinstance(item, int):
                    for words in sentences:
                        self.of[words[item]][rule, slot] += 1
                else:
                    self.of[item][rule, slot] += len(sentences)
            items[start : start + len(rule.pattern)] = [rule]
        for rule in dict(derivation):
            self.support[rule] += len(sentences)
        self.roots[derivation[-1][0]] += len(sentences)

    def enclose(self, frame: Shape) -> None:
        """Count one more step, `frame`, at the end of every derivation."""
        for rule, count in self.roots.items():
            self.of[rule][frame, frame.slots[0]] += count
        self.support[frame] = self.roots[frame] = self.roots.total()


def find_roles(rules: Rules, sentences: Sequence[Sentence]) -> Roles:
    groups: dict[Shape, list[str]] = defaultdict(list)
    for words, shape in sentences:
        groups[shape].append(words)
    roles, deriver = Roles(), _Deriver(rules)
    for shape, group in groups.items():
        deriver.patience = _DEAD_ENDS
        if derivation := deriver.derive(shape):
            roles.record(derivation, group)
    return roles


class _Deriver:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.patience = rules, 0
        self.known: dict[Shape, Steps | None] = {}

    def derive(self, shape: Shape) -> Steps | None:
        """The first derivation, trying rules in their order."""
        if len(shape.pattern) == 1:
            return ()
        if shape not in self.known:
            for rule, context in islice(steps(self.rules, shape), _DEAD_ENDS):
                if (rest := self.derive(context.filled(self.rules[rule]))) is not None:
                    self.known[shape] = ((rule, len(context.before)), *rest)
                    break
                self.patience -= 1
                if self.patience < 0:
                    return None
        return self.known.setdefault(shape, None)
