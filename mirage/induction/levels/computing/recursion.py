"""The learner, called on smaller pairs that it has drawn from its own examples."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.induction.data import Distinct
from mirage.induction.levels.encoding import encoded
from mirage.induction.levels.finishing import pruned
from mirage.induction.levels.registry import proposers_for
from mirage.induction.levels.scoring import Scorer
from mirage.induction.levels.search import Search
from mirage.induction.levels.usage import Usage
from mirage.induction.stop import Stop
from mirage.induction.thresholds import GOOD
from mirage.induction.tokenization import input_tokenizers


@dataclass(frozen=True)
class IntegerLearner:
    seed: int
    stopped: Stop

    def __call__(
        self, pairs: Sequence[tuple[Text, int]], start: RuleSet | None = None
    ) -> tuple[RuleSet, float]:
        """A grammar of integers, and the share of the distinct pairs that it explains without a rule of their own."""
        distinct = Distinct.of([text for text, _ in pairs], [str(number) for _, number in pairs], self.seed)
        found: list[tuple[RuleSet, float]] = []
        for tokenizer in input_tokenizers(distinct, False) if isinstance(pairs[0][0], str) else [Tokenizer()]:
            scorer = Scorer(encoded(distinct, tokenizer, Tokenizer(), "integer").examples)
            with ThreadPoolExecutor(1) as executor:
                search = Search(
                    proposers_for("arithmetic"), executor, self.seed, self.stopped, lambda *_: None
                )
                best = search.run(scorer, scorer.score(start or scorer.examples.blank()))
            usage = pruned(Usage(best.grammar, scorer), self.stopped)
            listed = sum(len(p.phrase) > 1 for p in usage.grammar.primitives)
            found.append((usage.grammar, float(usage.right.sum() - listed) / len(usage.right)))
            if found[-1][1] >= GOOD:
                break
        return max(found, key=lambda one: one[1])
