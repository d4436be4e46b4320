"""The proposer for integer values: which examples to work on, which drafts to climb from, and when to stop."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from statistics import median
from typing import ClassVar, cast

from mirage.grammar import Grammar
from mirage.induction.arithmetic.alphabet import Alphabet
from mirage.induction.arithmetic.climbing import Climber
from mirage.induction.arithmetic.drafts import Draft
from mirage.induction.arithmetic.evidence import Case, Evidence
from mirage.induction.arithmetic.starts import starts
from mirage.induction.arithmetic.suspects import suspects
from mirage.induction.arithmetic.trials import Effort, Exhausted, Fit
from mirage.induction.examples import Examples
from mirage.induction.task import Task


@dataclass(frozen=True)
class ArithmeticProposer:
    """Induces rules that add, subtract and multiply, by solving for their constants."""

    name: ClassVar[str] = "arithmetic"

    effort: int = 250_000  # evaluations of an example, for each working set
    working_set: int = 300  # examples

    def attempts(self, task: Task) -> int:
        return int(task.examples.values == "integer" and task.round == 0 and len(task.wrong) > 0)

    def propose(self, task: Task) -> Iterator[Grammar]:
        if task.examples.values != "integer":
            return
        alphabet, random = Alphabet(), Random(task.seed)
        cases = _cases(task.examples, alphabet)
        draft = alphabet.draft(task.grammar)
        evidence = Evidence(cases)
        for fit in _search(draft, evidence, alphabet, Effort(self.effort, task.stopped), random):
            yield alphabet.grammar(fit.draft, task.grammar)


def _search(
    given: Draft, evidence: Evidence, alphabet: Alphabet, effort: Effort, random: Random
) -> Iterator[Fit]:
    best, seen = Fit.of(given, evidence), []
    for start in starts(given, evidence, alphabet.numerals):
        if start in seen:
            continue
        seen.append(start)
        climber = Climber(start, evidence, effort, random)
        with suppress(Exhausted):
            climber.climb()
        if climber.fit.merit > best.merit:
            best = climber.fit
            yield best
        if effort.left < 0 or effort.stopped() or _is_settled(best, evidence):
            return


def _is_settled(fit: Fit, evidence: Evidence) -> bool:
    """Whether what is still wrong looks like noise: it is little, and no word or phrase accounts for it."""
    wrong = (evidence.all & ~fit.right).bit_count()
    found = suspects(fit, evidence)
    return wrong <= 0.15 * len(evidence.cases) and not (found and found[0].blame > 2.5)


def _cases(examples: Examples, alphabet: Alphabet) -> Sequence[Case]:
    """The examples, less any whose input more often has another output."""
    counts = examples.counts.tolist()
    texts = [(alphabet.encode(words), cast(int, value)) for words, value in examples]
    most = Counter[str]()
    for (text, _), count in zip(texts, counts, strict=True):
        most[text] = max(most[text], count)
    usual = median(counts or [1])
    return [
        Case(text, value, count > usual)
        for (text, value), count in zip(texts, counts, strict=True)
        if text and count == most[text]
    ]
