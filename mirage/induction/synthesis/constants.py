"""The constants that induction tries as an operator's later arguments, by the name of the parameter."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from mirage.induction.synthesis.pieces import PerCase
from mirage.values.strings import SHAPES, places_of

_MARKS = 10  # of each kind
_REACH = 16  # characters from either end, within which a position is tried
_INDICES = 5  # from either end
_PUNCTUATION = re.compile(r"[\W_]"), re.compile(r"[\W_]{2,4}")
_LABELS = re.compile(r"[^\W\d_]{2,}[\W_]?"), re.compile(r"[\W_]?[^\W\d_]{2,}"), re.compile(r"[^\W\d_]{2,}")

LaterArguments = tuple[str, ...]


class Constants:
    """Suggests an operator's later arguments, given its first argument in each case and the outputs wanted there.
    Each public method but `for_parameters` is named after the parameter that it serves.
    """

    def __init__(self, texts: PerCase, outputs: PerCase) -> None:
        self.texts, self.outputs = texts, outputs
        self._wanted = outputs[0].casefold()
        self._ways: dict[tuple[str, ...], list[LaterArguments]] = {(): [()]}

    def for_parameters(self, names: tuple[str, ...]) -> list[LaterArguments]:
        """Each way to give them arguments. There is none if a name is not a method here."""
        if names not in self._ways:
            suggest: Callable[[LaterArguments], Iterable[str]] = getattr(self, names[-1], lambda _: ())
            earlier = self.for_parameters(names[:-1])
            self._ways[names] = [(*chosen, constant) for chosen in earlier for constant in suggest(chosen)]
        return self._ways[names]

    @cached_property
    def _shapes(self) -> list[str]:
        return [shape for shape in SHAPES if any(places_of(text, shape) for text in self.texts)]

    @cached_property
    def _landmarks(self) -> list[str]:
        """Punctuation that any text has, and words that they all have."""
        labels = _commonest(_LABELS, self.texts, least=max(2, len(self.texts)))
        return [*_commonest(_PUNCTUATION, self.texts), *labels]

    @cached_property
    def _changes(self) -> dict[str, str]:
        """What is taken out of several texts on the way to their outputs, and what comes in its place."""
        found = Counter(
            change for changes in map(_changes_between, self.texts, self.outputs) for change in changes
        )
        return {old: new for (old, new), seen in found.items() if old and seen >= min(2, len(self.texts))}

    def shape(self, _: LaterArguments) -> list[str]:
        return self._shapes

    def kind(self, _: LaterArguments) -> list[str]:
        """The shapes that apply to characters one by one: all that the texts have but `<number>`."""
        return [shape for shape in self._shapes if shape != "<number>"]

    def mark(self, _: LaterArguments) -> list[str]:
        return [*self._landmarks, *self._shapes[1:]]

    def divider(self, _: LaterArguments) -> list[str]:
        return self._landmarks

    def old(self, _: LaterArguments) -> Iterable[str]:
        return dict.fromkeys([*self._landmarks, *self._shapes[1:], *self._changes])

    def new(self, chosen: LaterArguments) -> Iterable[str]:
        return dict.fromkeys([*_separators_in(self.outputs), self._changes.get(chosen[0], "")])

    def separator(self, _: LaterArguments) -> Iterable[str]:
        return dict.fromkeys([" ", *_separators_in(self.outputs)])

    def point(self, _: LaterArguments) -> list[str]:
        return [".", ","][: 1 + any(re.search(r"\d,\d", output) for output in self.outputs)]

    def index(self, chosen: LaterArguments) -> Iterable[str]:
        most = min(max(len(places_of(text, chosen[0])) for text in self.texts), _INDICES)
        return map(str, range(-most, most + 1))

    def place(self, _: LaterArguments) -> Iterable[str]:
        reach = min(len(self.texts[0]), _REACH)
        return (str(at) for at in range(-reach, reach) if self.texts[0][at].casefold() in self._wanted)

    start = place

    def stop(self, chosen: LaterArguments) -> Iterator[str]:
        """The ends of the slices that the first output holds."""
        text, start = self.texts[0].casefold(), int(chosen[0])
        for stop in range(start % len(text) + 1, len(text) + 1):
            if text[start:stop] not in self._wanted:
                return
            if start >= 0 and stop <= _REACH:
                yield str(stop)
            if len(text) - stop <= _REACH:
                yield str(stop - len(text) or "")

    def width(self, _: LaterArguments) -> set[str]:
        return {str(len(run)) for output in self.outputs for run in re.findall(r"(?<!\d)0\d+", output)}

    def places(self, _: LaterArguments) -> set[str]:
        return {str(len(run)) for output in self.outputs for run in re.findall(r"(?<=\d[.,])\d+", output)}

    def digits(self, _: LaterArguments) -> list[str]:
        """The greatest number of significant digits among the outputs' decimals, as a list of at most one."""
        numerals = (found for output in self.outputs for found in re.findall(r"\d+\.\d+", output))
        return sorted({str(len(numeral.replace(".", "").lstrip("0"))) for numeral in numerals}, key=int)[-1:]

    def step(self, _: LaterArguments) -> Iterable[str]:
        return dict.fromkeys(step for output in self.outputs[:2] for step in _steps(output))


@lru_cache(maxsize=1 << 12)
def _changes_between(text: str, output: str) -> list[tuple[str, str]]:
    """What is replaced, and by what, if one or two changes of words or of letters turn a text into an output.

    >>> _changes_between("to be", "to_be")
    [(' ', '_')]
    """
    changes: dict[tuple[str, str], None] = {}
    for cut in (re.compile(r"[^\W_]+|.").findall, list):
        ours, theirs = cut(text[:200]), cut(output[:200])
        steps = [step for step in SequenceMatcher(None, ours, theirs).get_opcodes() if step[0] != "equal"]
        for _, start, stop, first, last in steps if len(steps) <= 2 else ():
            changes["".join(ours[start:stop]), "".join(theirs[first:last])] = None
    return list(changes)


@lru_cache(maxsize=64)
def _separators_in(outputs: PerCase) -> list[str]:
    return ["", *_commonest(_PUNCTUATION, outputs)[:4]]


@lru_cache(maxsize=64)
def _steps(output: str) -> list[str]:
    """The steps that an output's numerals may be rounded to: 1, 2.5 or 5 in the last place that they use.

    >>> _steps("1.75")
    ['1', '0.01', '0.05', '0.25']
    """
    steps = {"1": None}
    for whole, fraction in re.findall(r"(\d+)(?:\.(\d+))?", output):
        zeros = len(whole) - len(whole.rstrip("0"))
        if fraction.endswith("0") and fraction.strip("0"):  # `1.30` may be rounded to tenths
            steps[f"0.{'1'.zfill(len(fraction.rstrip('0')))}"] = None
        for digits in ("1", "5", "25"):
            small = f"0.{digits.zfill(len(fraction))}"
            steps[small if fraction else digits + "0" * min(zeros, len(whole) - 1)] = None
    return list(steps)[:_MARKS]


def _commonest(kinds: Iterable[re.Pattern[str]], texts: Sequence[str], least: int = 1) -> list[str]:
    counts = Counter(found for kind in kinds for text in texts for found in dict.fromkeys(kind.findall(text)))
    return [found for found, number in counts.most_common(_MARKS) if number >= least]
