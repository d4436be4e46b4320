"""Each input's answer, beside the other outputs that the rule's rivals give it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirage.filling.programs import LineProgram, shape
from mirage.filling.rules import ColumnRules
from mirage.trust.answers import Answer

_AT_ONCE = 512  # inputs; so few that a rival finds the operators' results for them in the caches
_CONVINCING = 1000  # random inputs; a rival that differs on 1 in 200 shows it among them 99 times in 100
_SAMPLED = 4 * _CONVINCING  # inputs that come first, in random order; the rest are quicker to read in theirs
_RULE = -1  # the number of the rule itself, among those of its rivals


class Compared(NamedTuple):
    """`others` has the output of each rival that gives another, by its number."""

    text: str
    answer: Answer
    others: dict[int, str]


def compared(rules: ColumnRules, texts: Sequence[str]) -> Iterator[list[Compared]]:
    """Batches of the different inputs, in no order, each with its answer and those of the rivals.

    Of the programs that have answered very many inputs of a shape alike, only one is asked about the rest of them.
    """
    program, rivals = LineProgram(rules.grammar), list(map(LineProgram, rules.rivals))
    by_shape = defaultdict[str, list[str]](list)
    for text in texts:
        by_shape[shape(text) if rivals and len(texts) > _CONVINCING else ""].append(text)
    for alike in by_shape.values():
        first = random.Random(0).sample(alike, min(len(alike), _SAMPLED))
        alike = list(dict.fromkeys([*first, *alike]))
        answered, camps = 0, [list(range(_RULE, len(rivals)))]  # programs that have not differed yet
        for start in range(0, len(alike), _AT_ONCE):
            some = alike[start : start + _AT_ONCE]
            batch = [Compared(*pair, {}) for pair in zip(some, program.answers(some), strict=True)]
            solved = [one for one in batch if one.answer.output is not None]
            inputs, expected = [one.text for one in solved], [one.answer.output for one in solved]
            by_outputs = defaultdict[tuple[int, tuple[str | None, ...]], list[int]](list)
            for at, camp in enumerate(camps):
                for asked in [camp] if answered >= _CONVINCING else [[number] for number in camp]:
                    is_own = asked[0] == _RULE or not solved
                    outputs = expected if is_own else rivals[asked[0]].outputs(inputs, expected)
                    by_outputs[at, tuple(outputs)] += asked
            for (_, others), camp in by_outputs.items():
                for one, other in zip(solved, others, strict=True) if _RULE not in camp else ():
                    if other is not None and other != one.answer.output:
                        one.others.update(dict.fromkeys(camp, other))
            answered, camps = answered + len(solved), list(by_outputs.values())
            yield batch
