"""The template solver: the cheapest concatenation of operators and literal text that spells an output.

As in FlashFill (Gulwani 2011), each place where an operator's result occurs in the output is an edge between two
positions of the text, and a template is a path. Paths found in a few cases are then checked on all the others.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import cast

from mirage.induction.levels.examples import Examples
from mirage.induction.levels.prior import Prior
from mirage.induction.synthesis.pieces import SlotExample
from mirage.values.slices import SLICES, Ref
from mirage.values.templates import Part, Template, evaluate, outline
from mirage.values.text import GLUE, Tokens, read_text, render, words_of

_SEEDS = 6  # cases in a row that suggest no template for any other, before the rest are given up


class TemplateSolver:
    def __init__(self, examples: Examples, prior: Prior) -> None:
        self.examples, self.prior = examples, prior
        self._results: dict[tuple[int, str], tuple[str, int]] = {}  # by the `id` of one of `_variants`
        self._variants = cache(_variants)
        self.cheapest = cache(self._cheapest)
        self.read: Callable[[str], Tokens] = cache(examples.read)

    def solve(self, cases: Sequence[SlotExample], operators: bool) -> dict[Template, list[int]]:
        """Templates, and the cases that each explains. Without `operators`, slots are only ever used whole."""
        found: dict[Template, list[int]] = {}
        left, failures = sorted(range(len(cases)), key=lambda index: -_distinctness(cases[index])), 0
        while left and failures < _SEEDS:
            seed, count = cases[left.pop(0)], len(left)
            for template in dict.fromkeys(
                self.cheapest(seed, using) for using in (False, True)[: 1 + operators]
            ):
                if template not in found:
                    explained = self._explained(template, cases)
                    found[self._without_constants(template, [cases[n] for n in explained])] = explained
                    left = [n for n in left if n not in explained]
            failures = 0 if len(left) < count else failures + 1
        return {template: explained for template, explained in found.items() if explained}

    def _explained(self, template: Template, cases: Sequence[SlotExample]) -> list[int]:
        """The cases to which a template gives the right text."""
        operators = [part for part in template if isinstance(part, Ref)]
        form = outline(template, _MARK).replace("%", "%%").replace(_MARK, "%s")
        found = []
        for number, (arguments, output) in enumerate(cases):
            pieces = tuple([self._result(operator, arguments[operator.slot])[0] for operator in operators])
            if all(pieces):  # an empty one would take a gap with it
                text = form % pieces
            else:
                text = render(
                    cast(Tokens, evaluate(template, [self.read(argument) for argument in arguments]))
                )
            found += [number] * (text == output)
        return found

    def _result(self, operator: Ref, argument: str) -> tuple[str, int]:
        """The text that an operator makes of an argument, and its number of tokens."""
        if (known := self._results.get(key := (id(operator), argument))) is None:
            value = operator.evaluate(self.read(argument))
            known = self._results[key] = render(value), len(words_of(value))
        return known

    def _cheapest(self, case: SlotExample, operators: bool = False) -> Template:
        """The template for one case that saves most over spelling its output."""
        edges = sorted(self._edges(case, operators), key=lambda edge: edge[1])
        paths: list[tuple[int, float, tuple[tuple[int, int, Ref], ...]]] = [(0, 0.0, ())]
        for start, stop, operator, saving in edges:
            _, saved, path = next(known for known in reversed(paths) if known[0] <= start)
            saved += saving + self.prior.dropped * all(step[2].slot != operator.slot for step in path)
            if saved > paths[-1][1]:
                paths.append((stop, saved, (*path, (start, stop, operator))))
        return self._template(case.output, paths[-1][2])

    def _without_constants(self, template: Template, cases: Sequence[SlotExample]) -> Template:
        """The template with literal text in place of each operator that gives the same in all of several cases."""
        parts: list[Part] = []
        for part in template:
            results: set[Tokens] = set()
            if isinstance(part, Ref) and not part.whole and len(cases) > 2:
                results = {part.evaluate(self.read(case.arguments[part.slot])) for case in cases}
            parts += results.pop() if len(results) == 1 else (part,)
        return tuple(parts)

    def _edges(self, case: SlotExample, operators: bool) -> Iterator[tuple[int, int, Ref, float]]:
        """Each place where an operator's result stands in a case's output, as (start, stop, operator, bits saved)."""
        for slot, argument in enumerate(case.arguments):
            seen = set[str]()
            for operator in self._variants(slot)[: None if operators else 1]:
                piece, size = self._result(operator, argument)
                if piece not in seen and piece in case.output:
                    seen.add(piece)
                    saving = (self.prior.token + self.prior.literal) * size - self.prior.ref
                    for start in self.examples.occurrences(piece, case.output):
                        yield start, start + len(piece), operator, saving - operator.cost / 2

    def _template(self, output: str, path: Sequence[tuple[int, int, Ref]]) -> Template:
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


def _variants(slot: int) -> list[Ref]:
    """The slices of a slot that a template may use, starting with its whole value."""
    return [Ref(slot, *bounds) for bounds in SLICES]


def _distinctness(case: SlotExample) -> float:
    """A score for how well a case shows which operator made which part: long arguments that share no word score
    most.
    """
    words = [word for argument in case.arguments for word in argument.split()]
    return min(len(set(words)), 4 * len(case.arguments)) - 4 * (len(words) - len(set(words)))
