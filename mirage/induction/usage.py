"""Which rules each explained example uses."""

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.ragged import Ints
from mirage.induction.scoring import Scorer

_REMEMBERED = 30_000  # examples whose schemas are kept, beside the counts


class Usage:
    """Rules are numbered schemas first, then primitives, as `compiled.rules` lists them."""

    def __init__(self, grammar: Grammar, scorer: Scorer) -> None:
        self.grammar, self.compiled = grammar, scorer.compile(grammar)
        self.examples = examples = scorer.examples
        count = len(self.compiled.rules)
        self.right = np.zeros(len(examples), np.bool_)
        self.support = np.zeros(count, np.int64)  # distinct explained examples, for each rule
        self.repeats = np.zeros(count, np.int64)  # … counting their repeats
        self.witness = np.zeros(count, np.int64)  # one of them
        self.schemas = np.zeros((len(grammar.schemas), min(len(examples), _REMEMBERED)), np.bool_)
        for solved, right in scorer.check(self.compiled, scorer.everything):
            self.right[solved.chosen] = right
            owners = solved.rules.owners()
            codes = np.sort((owners * count + solved.rules.flat)[right[owners]])
            owners, rules = np.divmod(codes[np.diff(codes, prepend=-1) > 0], max(count, 1))
            rows = solved.chosen[owners]
            self.support += np.bincount(rules, minlength=count)
            self.repeats += np.bincount(rules, examples.counts[rows], count).astype(np.int64)
            self.witness[rules] = rows
            kept = (rules < len(self.schemas)) & (rows < _REMEMBERED)
            self.schemas[rules[kept], rows[kept]] = True

    def using(self, *schemas: int) -> Ints:
        """Explained examples that use all of these schemas."""
        return np.flatnonzero(self.schemas[list(schemas)].all(axis=0))

    def schemas_of(self, row: int) -> list[int]:
        """The schemas that one example uses."""
        rules = next(self.compiled.run(self.examples.inputs, np.array([row]))).rules.flat
        return sorted({rule for rule in rules.tolist() if rule < len(self.schemas)})

    def unchecked(self) -> Ints:
        """Examples that are the only support of some rule."""
        return np.unique(self.witness[self.support == 1])
