"""Each input's answer, beside the other outputs that the rule's rivals give it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirage.filling.programs import LineProgram, shape
from mirage.filling.rules import ColumnRules
from mirage.trust.answers import Answer

_AT_ONCE = 512  # inputs; so few that a rival finds the operators' results for them in the caches
_CONVINCING = 1000  # random inputs; a rival that differs on 1 in 200 shows it among them 99 times in 100


class Compared(NamedTuple):
    """`others` has the output of each rival that gives another, by its number."""

    text: str
    answer: Answer
    others: dict[int, str]


def compared(rules: ColumnRules, texts: Sequence[str]) -> Iterator[list[Compared]]:
    """The inputs in batches, and in no order.

    A rival that has agreed on very many inputs of a shape, and differed on none, is not asked about more of them.
    """
    program, rivals = LineProgram(rules.grammar), list(map(LineProgram, rules.rivals))
    by_shape = defaultdict[str, list[str]](list)
    for text in texts:
        by_shape[shape(text) if rivals and len(texts) > _CONVINCING else ""].append(text)
    for alike in by_shape.values():
        random.Random(0).shuffle(alike)
        answered, dissents = 0, Counter[int]()
        for start in range(0, len(alike), _AT_ONCE):
            some = alike[start : start + _AT_ONCE]
            batch = [Compared(*pair, {}) for pair in zip(some, program.answers(some), strict=True)]
            solved = [one for one in batch if one.answer.output is not None]
            inputs, expected = [one.text for one in solved], [one.answer.output for one in solved]
            for number, rival in enumerate(rivals):
                if solved and (answered < _CONVINCING or dissents[number]):
                    for one, other in zip(solved, rival.outputs(inputs, expected), strict=True):
                        if other is not None and other != one.answer.output:
                            one.others[number] = other
                            dissents[number] += 1
            answered += len(solved)
            yield batch
