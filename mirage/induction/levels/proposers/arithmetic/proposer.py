"""The proposer for integer values: it chooses the examples to work on, and turns drafts into grammars."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from statistics import median
from typing import ClassVar, cast

from mirage.induction.levels.examples import Examples
from mirage.induction.levels.proposers.arithmetic.alphabet import Alphabet
from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample, WorkingSet
from mirage.induction.levels.proposers.arithmetic.leftovers import with_leftovers
from mirage.induction.levels.proposers.arithmetic.restarts import search
from mirage.induction.levels.proposers.arithmetic.trials import Effort
from mirage.induction.levels.task import Task
from mirage.induction.stop import Stop
from mirage.interface import Grammar

_WITNESSES = 4  # examples that a working set holds of each word, if the corpus has them
_PASSES = 3  # searches, each with more of the wrong examples in its working set
_USUAL_LENGTH = 14  # tokens; longer examples are evaluated less often
_CHECKED = 20_000  # examples, in looking for those that the working set did not cover


@dataclass(frozen=True)
class ArithmeticProposer:
    """Induces rules that add, subtract and multiply, by solving for their constants."""

    name: ClassVar[str] = "arithmetic"

    effort: int = 170_000  # evaluations of an example
    working_set: int = 300  # examples, besides those that bring rare words

    def attempts(self, task: Task) -> int:
        return int(task.examples.values == "integer" and task.round == 0 and len(task.wrong) > 0)

    def propose(self, task: Task) -> Iterator[Grammar]:
        if task.examples.values != "integer":
            return
        alphabet, random = Alphabet(), Random(task.seed)
        cases = _cases(task.examples, alphabet)
        length = max(_USUAL_LENGTH, len(task.examples.inputs.flat) / max(len(task.examples), 1))
        effort = Effort(int(self.effort * _USUAL_LENGTH / length), task.stopped)
        draft = alphabet.draft(task.grammar)
        random.shuffle(cases)
        chosen, rest = self._choose(cases, alphabet)
        for again in range(_PASSES):
            before = draft
            evidence = WorkingSet(chosen)
            for fit in search(before, evidence, alphabet.numerals, effort, random):
                draft = fit.draft
                yield alphabet.grammar(with_leftovers(draft, evidence), task.grammar)
            if effort.exhausted or not draft.keys or (again and draft is before):
                return
            wrong = _wrong(draft, rest[:_CHECKED], self.working_set // 3, task.stopped)
            if not wrong:
                return
            chosen, taken = chosen + wrong, set(wrong)
            rest = [case for case in rest if case not in taken]

    def _choose(
        self, cases: Sequence[NumberExample], alphabet: Alphabet
    ) -> tuple[list[NumberExample], list[NumberExample]]:
        """The shortest examples, some at random and some for each word; and all the others."""
        chosen = {*sorted(cases, key=lambda case: len(case.text))[: self.working_set // 3]}
        seen = Counter[str]()
        for case in cases:
            if len(chosen) >= 4 * self.working_set:
                break
            rare = any(seen[word] < _WITNESSES and word not in alphabet.numerals for word in case.text)
            if rare or len(chosen) < self.working_set:
                chosen.add(case)
                seen.update(set(case.text))
        return [case for case in cases if case in chosen], [case for case in cases if case not in chosen]


def _cases(examples: Examples, alphabet: Alphabet) -> list[NumberExample]:
    """The examples, less any whose input more often has another output."""
    counts = examples.counts.tolist()
    pairs = [(alphabet.encode(words), cast(int, value)) for words, value in examples]
    most = Counter[str]()
    for (text, _), count in zip(pairs, counts, strict=True):
        most[text] = max(most[text], count)
    usual = median(counts or [1])
    return [
        NumberExample(text, value, count > usual)
        for (text, value), count in zip(pairs, counts, strict=True)
        if text and count == most[text]
    ]


def _wrong(
    draft: IntegerDraft, cases: Sequence[NumberExample], limit: int, stopped: Stop
) -> list[NumberExample]:
    wrong: list[NumberExample] = []
    for case in cases:
        if len(wrong) == limit or stopped():
            break
        if draft.value(case.text) != case.value:
            wrong.append(case)
    return wrong
