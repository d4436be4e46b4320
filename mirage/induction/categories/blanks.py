"""Reading unknown values off an output."""

from collections.abc import Iterator, Set
from itertools import islice

_MAX_BLANKS = 4
_LONGEST_VALUE = 12
_SOLUTIONS = 40


def fill_blanks(text: str, blanks: Set[str], target: str) -> dict[str, str]:
    """What the blanks in `text` are in `target`: the only solution, or the only one of single tokens.

    fill_blanks("f(?,!)", {"?", "!"}, "f(ab,c)")  ==  {"?": "ab", "!": "c"}
    """
    present = [item for item in dict.fromkeys(text) if item in blanks]
    if not 0 < len(present) <= _MAX_BLANKS:
        return {}
    solutions = list(islice(_solutions(text, present, target), _SOLUTIONS))
    if len(solutions) > 1:
        solutions = [found for found in solutions if all(len(value) == 1 for value in found.values())]
    return solutions[0] if solutions else {}


def _solutions(text: str, blanks: list[str], target: str) -> Iterator[dict[str, str]]:
    """`blanks` are in order of first appearance."""
    blank, *later = blanks
    start = text.find(blank)
    if not target.startswith(text[:start]):
        return
    if not later:
        value = target[start : start + max((len(target) - len(text)) // text.count(blank) + 1, 0)]
        if len(value) <= _LONGEST_VALUE and text.replace(blank, value) == target:
            yield {blank: value}
        return
    for size in range(min(_LONGEST_VALUE, len(target) - start) + 1):
        value = target[start : start + size]
        for rest in _solutions(text.replace(blank, value), later, target):
            yield {blank: value, **rest}
