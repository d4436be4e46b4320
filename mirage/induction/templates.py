"""The template solver: the cheapest concatenation of operators and literal text that spells an output.

As in FlashFill (Gulwani 2011), each place where an operator's result occurs in the output is an edge between two
positions of the text, and a template is a path. Paths found in a few cases are then checked on all the others.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.induction.examples import Examples
from mirage.induction.prior import Prior
from mirage.values.operators import OPERATORS, Operator, Ref
from mirage.values.templates import Part, Template, evaluate
from mirage.values.text import GLUE, Tokens, read_text, render, words_of

_SEEDS = 6  # cases in a row that suggest no template for any other, before the rest are given up


class Case(NamedTuple):
    """The text in each slot of a pattern, and the text that its template should make of them."""

    arguments: tuple[str, ...]
    output: str


class TemplateSolver:
    def __init__(self, examples: Examples, prior: Prior) -> None:
        self.prior, self.by_letter = prior, examples.tokenizer.tokens == "chars"
        self.read: Callable[[str], Tokens] = cache(examples.read)

    def solve(self, cases: Sequence[Case], operators: bool) -> dict[Template, list[int]]:
        """Templates, and the cases that each explains. Without `operators`, slots are only ever used whole."""
        found: dict[Template, list[int]] = {}
        left, failures = sorted(range(len(cases)), key=lambda index: -_distinctness(cases[index])), 0
        while left and failures < _SEEDS:
            seed = cases[left.pop(0)]
            options = dict.fromkeys(self.cheapest(seed, using) for using in (False, True)[: 1 + operators])
            for template in options.keys() - found.keys() if len(options) == 1 else options:
                found[template] = [n for n, case in enumerate(cases) if self.explains(template, case)]
            explained = {index for template in options for index in found[template]}
            left, failures = (
                [n for n in left if n not in explained],
                0 if len(explained) > 1 else failures + 1,
            )
        return found

    def explains(self, template: Template, case: Case) -> bool:
        if not all(part in case.output for part in template if isinstance(part, str)):
            return False
        try:
            value = evaluate(template, [self.read(argument) for argument in case.arguments])
        except SolveError:
            return False
        return not isinstance(value, int) and render(value) == case.output

    def cheapest(self, case: Case, operators: bool = False) -> Template:
        """The template for one case that saves most over spelling its output."""
        edges = sorted(self._edges(case, operators), key=lambda edge: edge[1])
        paths: list[tuple[int, float, tuple[tuple[int, int, Operator], ...]]] = [(0, 0.0, ())]
        for start, stop, operator, saving in edges:
            _, saved, path = next(known for known in reversed(paths) if known[0] <= start)
            saved += saving + self.prior.dropped * all(step[2].slot != operator.slot for step in path)
            if saved > paths[-1][1]:
                paths.append((stop, saved, (*path, (start, stop, operator))))
        return self._template(case.output, paths[-1][2])

    def occurrences(self, piece: str, text: str) -> Iterator[int]:
        """Where a piece starts in a text, other than inside a word or a number."""
        start = text.find(piece) if piece else -1
        while start >= 0:
            if self.by_letter or (_is_boundary(text, start) and _is_boundary(text, start + len(piece))):
                yield start
            start = text.find(piece, start + 1)

    def _edges(self, case: Case, operators: bool) -> Iterator[tuple[int, int, Operator, float]]:
        """Each (start, stop, operator, bits saved)."""
        for slot, argument in enumerate(case.arguments):
            value, seen = self.read(argument), set[str]()
            for operator in _variants(slot) if operators else (Ref(slot),):
                result = operator.evaluate(value)
                if (piece := render(result)) not in seen:
                    seen.add(piece)
                    spelled = (self.prior.token + self.prior.literal) * len(words_of(result))
                    saving = spelled - self.prior.ref - operator.cost / 2  # one case of many pays its share
                    for start in self.occurrences(piece, case.output):
                        yield start, start + len(piece), operator, saving

    def _template(self, output: str, path: Sequence[tuple[int, int, Operator]]) -> Template:
        """The operators of a path, and the output's own text and spacing between them."""
        marked, end = "", 0
        for start, stop, _ in path:
            marked, end = marked + output[end:start] + _MARK, stop
        operators = (operator for _, _, operator in path)
        parts: Iterator[Part] = iter(read_text(marked + output[end:], self._cut))
        return tuple(next(operators) if part == _MARK else part for part in parts)

    def _cut(self, word: str) -> list[str]:
        pieces = [token for piece in word.split(_MARK) for token in (_MARK, *self.read(piece))]
        return [token for token in pieces[1:] if token is not GLUE]


_MARK = "\0"


def _variants(slot: int) -> list[Operator]:
    return [operator for kind in OPERATORS for operator in kind.variants(slot)]


def _distinctness(case: Case) -> float:
    """Long arguments that share no word leave least doubt about which operator made which part."""
    words = [word for argument in case.arguments for word in argument.split()]
    return min(len(set(words)), 4 * len(case.arguments)) - 4 * (len(words) - len(set(words)))


def _is_boundary(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return not (0 < at < len(text) and (pair.isalpha() or pair.isdigit()))
