"""One induction with weights for π: learn, check on held-out examples, and learn from those too."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from mirage.corpus import Corpus
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import LARGE, checked, held_out_last, result_of
from mirage.induction.encoding import Distinct
from mirage.induction.options import Options
from mirage.induction.result import Result
from mirage.induction.task import Stop
from mirage.induction.weighting.learning import Learner
from mirage.induction.weighting.reading import read_pairs, tokenizer_for
from mirage.induction.weighting.survey import Pair
from mirage.interface import Grammar

_ONE_IN = 5  # of so many examples one is held out: with fewer, the calibration would be luck


def by_weights(
    corpus: Corpus, pairs: Distinct, options: Options, executor: Executor, stop: Stop
) -> Result | None:
    """None if no example can be read, or if there was no time to learn anything."""
    start = (
        replace(options.start, history=()) if options.start else RuleSet(tokenizer=_tokenizer(pairs, options))
    )
    seen, held = held_out_last(pairs, start.tokenizer, options, _ONE_IN)
    first, rest = (read_pairs(part.inputs, part.outputs, start.tokenizer) for part in (seen, held))
    if not first or stop():
        return None
    again = bool(rest) and (len(first) < LARGE or bool(_heads(rest) - _heads(first)))
    parts = [first, [*first, *rest]][: 1 + again]
    trainings = [executor.submit(_learned, part, start, options.seed, stop) for part in parts]
    grammar = Grammar.of(trainings[0].result())
    trials, final = checked(grammar, seen, held, options, stop), trainings[-1].result()
    return result_of(grammar if stop() else Grammar.of(final), corpus, options.start, trials, executor, stop)


def _learned(pairs: Sequence[Pair], start: RuleSet, seed: int, stop: Stop) -> RuleSet:
    return Learner(pairs, seed, stop).learn(start)


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    return tokenizer_for(pairs) if options.tokens == "auto" else Tokenizer(options.tokens, ignore_case=True)


def _heads(pairs: Sequence[Pair]) -> set[str]:
    return {term.name or term.pieces[0] for pair in pairs for term in pair.term.walk() if term.children}
