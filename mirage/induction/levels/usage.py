"""How a grammar's rules are used in the examples that it explains."""

import numpy as np

from mirage.grammar.rules import Rule
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer
from mirage.parsing.ragged import Ints, ints

_REMEMBERED = 30_000  # examples whose schemas are kept, beside the counts


class Usage:
    """How often a grammar's rules are used in the examples that it explains. The counts follow `rules`: its schemas,
    then its primitives.
    """

    def __init__(self, grammar: RuleSet, scorer: Scorer) -> None:
        self.grammar, self.scorer, self.examples = Hypothesis.of(grammar), scorer, scorer.examples
        self.rules: tuple[Rule, ...] = (*grammar.schemas, *grammar.primitives)
        count, examples = len(self.rules), scorer.examples
        self.right = np.zeros(len(examples), np.bool_)
        self.support = np.zeros(count, np.int64)  # distinct explained examples
        self.repeats = np.zeros(count, np.int64)  # … counting their repeats
        self.witness = np.zeros(count, np.int64)  # one of them
        self.schemas = np.zeros((len(grammar.schemas), min(len(examples), _REMEMBERED)), np.bool_)
        numbers = ints(map(scorer.table.number, self.rules))
        for batch, right in scorer.derivations(grammar, scorer.everything):
            self.right[batch.chosen] = right
            index = np.full(len(scorer.table.rules), -1)  # a numeral that copies through is no rule
            index[numbers] = np.arange(count)
            owners, rules = batch.rules.owners(), index[batch.rules.flat]
            codes = np.sort((owners * count + rules)[right[owners] & (rules >= 0)])
            owners, rules = np.divmod(codes[np.diff(codes, prepend=-1) > 0], max(count, 1))
            rows = batch.chosen[owners]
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
        (batch, _), numbered = (
            next(self.scorer.derivations(self.grammar, np.array([row]))),
            self.scorer.table.rules,
        )
        used = {id(numbered[number]) for number in batch.rules.flat.tolist()}
        return [number for number, schema in enumerate(self.grammar.schemas) if id(schema) in used]

    def unchecked(self) -> Ints:
        """Examples that are the only support of some rule."""
        return np.unique(self.witness[self.support == 1])
