"""What a method enters in the race."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from mirage.corpus import Corpus, as_corpus, as_text
from mirage.induction.data import Distinct, Values, stride
from mirage.induction.escaping import escapes_of
from mirage.induction.options import Options
from mirage.induction.result import Pairs, Result, Trial, held_out_fit, standard_error
from mirage.induction.splitting import with_split
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import Library
from mirage.induction.thresholds import SURVEYED
from mirage.induction.values import values_of
from mirage.parsing.reduction import subgrammar
from mirage.values.quoting import Quoting


@dataclass
class Standing:
    """The leader's score, as the race goes on."""

    score: float = 0.0

    def is_out_of_reach(self, trials: Sequence[Trial]) -> bool:
        """Whether a check trails by over a standard error, so that its entry need not learn from all examples."""
        fit = held_out_fit(trials)
        return bool(fit and fit.share < self.score - standard_error(self.score, fit.total))


@dataclass(frozen=True)
class Job:
    """A corpus, with what all methods know of it, and the means to work on it."""

    corpus: Corpus
    options: Options
    executor: Executor
    is_sample: bool = False
    standing: Standing = field(default_factory=Standing)
    given_pairs: Distinct | None = None  # where the corpus is another's in a new form, and keeps its split

    @cached_property
    def pairs(self) -> Distinct:
        """The corpus's distinct pairs, with the held-out ones last. None is held out of a sample, or when there is a
        starting grammar, which may have seen any of them.
        """
        if self.given_pairs:
            return self.given_pairs
        pairs = Distinct.of(self.corpus.inputs, self.corpus.outputs, self.options.seed)
        return pairs if self.options.start or self.is_sample else with_split(pairs)

    @property
    def split(self) -> tuple[Pairs, Pairs]:
        """The pairs to learn from first, and those that are held out."""
        inputs, outputs, seen = self.pairs.inputs, self.pairs.outputs, self.pairs.seen
        return Pairs(inputs[:seen], outputs[:seen]), Pairs(inputs[seen:], outputs[seen:])

    @cached_property
    def glanced(self) -> Distinct:
        """An evenly spaced sample of the corpus, from which its habits are judged."""
        step = stride(len(self.corpus), SURVEYED)
        return Distinct.of(self.corpus.inputs[::step], self.corpus.outputs[::step], 0)

    @cached_property
    def guessed(self) -> float:
        """The share of the commonest output."""
        outputs = Counter(as_text(self.glanced.outputs[number]) for number in self.glanced.which.tolist())
        return max(outputs.values()) / outputs.total()

    @cached_property
    def values(self) -> Values:
        return values_of(self.corpus, self.options.values, self.options.start)

    @cached_property
    def escapes(self) -> Quoting:
        return (self.options.start and self.options.start.quoting) or escapes_of(self.corpus)

    @cached_property
    def library(self) -> Library:
        """The schemas that synthesis may call: the user's, the starting grammar's own, and the library's."""
        start, used = self.options.start, {one.name: one for one in self.options.use}
        held = {name: subgrammar(name, inner) for name, inner in start.own_grammars.items()} if start else {}
        sides = (self.glanced.inputs, self.glanced.outputs) if self.options.library else ()
        return Library(tuple((held | used).values()), *([*map(as_text, side)] for side in sides))

    def sample(self, size: int) -> "Job":
        """A job on the first `size` distinct pairs, which holds none out and reports no progress."""
        corpus = as_corpus(zip(self.pairs.inputs[:size], self.pairs.outputs, strict=False))
        return replace(
            self,
            corpus=corpus,
            options=replace(self.options, progress=None),
            is_sample=True,
            given_pairs=None,
        )


class Finish(NamedTuple):
    """An entry's result. One that `is_final` leaves nothing for another to do better; one not `is_clean` has rules
    that no person would write."""

    result: Result
    is_final: bool = False
    is_clean: bool = True


class Entry(NamedTuple):
    """A way to learn, which gives None where it has nothing to offer.

    `heat` is the share of a sample that it explains with little effort. Without one, it is run on a sample.
    """

    name: str
    run: Callable[[Job, Stop], Finish | None]
    heat: Callable[[Job, Stop], float] | None = None
