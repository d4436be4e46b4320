"""A fast path for the usual rule of a column: one program on the whole line, run on strings with no parsing.

Its reference is `Grammar.answer`, which also takes whatever is unusual.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

from mirage.errors import SolveError
from mirage.grammar.guards import Guards
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.weights import WHOLE
from mirage.interface import Grammar
from mirage.shapes import shape_of
from mirage.trust.answers import Answer
from mirage.trust.doubts import quoted
from mirage.trust.guarding.values import odd_forms
from mirage.values.expressions import Call, Expression, Recursion, Subgrammar, Table
from mirage.values.operators import Operator
from mirage.values.phrases import called
from mirage.values.slices import Ref
from mirage.values.strings import SEPARATOR, SHAPES
from mirage.values.templates import Template, apply
from mirage.values.text import MAX_OUTPUT, Glue, concatenate, read_text, render

LineFunction = Callable[[str], str]

_KINDS = bytes.maketrans(
    (ascii_uppercase + ascii_lowercase + digits).encode(), b"A" * 26 + b"a" * 26 + b"9" * 10
)
_HOLE = "\0"
_INDEX = re.compile("-?[0-9]{1,4}")


def shape(text: str) -> str:
    """The same as `shape_of`, with one cache entry for all texts with the same kind of character in each place."""
    return _shape_of_kinds(text.encode().translate(_KINDS)) if text.isascii() else shape_of(text)


@lru_cache(maxsize=1 << 14)
def _shape_of_kinds(kinds: bytes) -> str:
    return shape_of(kinds.decode())


class LineProgram:
    """Answers as its grammar does."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self._guards = grammar, grammar.guards or Guards()
        self._run = _table(grammar.output) if grammar.output and _is_a_program(grammar) else None
        on_input = replace(self._guards, forms=frozenset(), once=False)
        self._is_plain = None if on_input == Guards() else replace(grammar, guards=on_input).guard.is_plain
        self._by_shape: dict[str, tuple[str, Answer]] = {}  # an input as a doubt quotes it, and its answer

    def outputs(self, texts: Sequence[str], expected: Sequence[str | None]) -> list[str | None]:
        """As `solve_many`, except that an output which is the `expected` one is spared the guards."""
        if not self._run:
            return self.grammar.solve_many(texts)
        outputs: list[str | None] = []
        for text, usual in zip(texts, expected, strict=True):
            try:
                output = self._output(text, usual)
                outputs.append(self.grammar.solve(text) if output is None else output)
            except SolveError:
                outputs.append(None)
        return outputs

    def answers(self, texts: Sequence[str]) -> list[Answer]:
        return list(map(self._answer, texts)) if self._run else self.grammar.answer_many(texts)

    def _output(self, text: str, unchecked: str | None = None) -> str | None:
        """The output, or None if only the reference can give it. One that is `unchecked` skips the guards."""
        if not self._run or len(text) > MAX_OUTPUT or (self._is_plain and not self._is_plain(text)):
            return None
        if (output := self._run(text)) == unchecked:
            return output
        if len(output) > MAX_OUTPUT or SEPARATOR in output:
            return None
        if (quoting := self.grammar.quoting) and quoting.touches(output + " "):
            return None
        for refusal in odd_forms(self._guards, text, output) if output and self.grammar.guards else ():
            raise SolveError(str(refusal))  # raising the local itself would leave a cycle through this frame
        return output

    def _answer(self, text: str) -> Answer:
        """The answer. Lines of one shape share their confidence, but for examples and what a sub-grammar reads."""
        try:
            output = self._output(text)
        except SolveError as error:
            return Answer(None, 0.0, (str(error),))
        familiarity = self.grammar.answerer.doubter.familiarity
        if output is None or text in familiarity.experience.slots.get(WHOLE, ()):
            return self.grammar.answer(text)
        if (known := self._by_shape.get(key := shape(text))) is None:
            answer = self.grammar.answer(text)
            if answer.output is not None and (
                not self.grammar.own_grammars or key in familiarity.shapes(WHOLE)
            ):
                self._by_shape[key] = quoted(text), answer
            return answer
        other, doubts = known[0], known[1].doubts
        if doubts and doubts[0] != self.grammar.answerer.general_doubt:
            own = quoted(text)
            doubts = tuple([doubt.replace(other, own) for doubt in doubts])
        return Answer(output, known[1].confidence, doubts)


def _is_a_program(grammar: Grammar) -> bool:
    """Whether the whole line goes straight to the table `output`, and no table calls itself."""
    others = grammar.rules or grammar.weights or grammar.rewrites or grammar.phrases or grammar.only_json
    is_copied = grammar.tokenizer == Tokenizer("line") and grammar.copy_through and grammar.values == "tokens"
    return (
        is_copied and not others and not any(isinstance(one.function, Recursion) for one in grammar.all_calls)
    )


def _table(table: Table) -> LineFunction:
    entries = {key: render(value) for key, value in table.values.items()}
    cases = [(None if test is None else _expression(test), _template(parts)) for parts, test in table.cases]
    if not entries and cases and cases[0][0] is None:
        return cases[0][1]

    def look_up(key: str) -> str:
        if key in entries:
            return entries[key]
        for test, fill in cases:
            if test is None or test(key):
                return fill(key)
        raise SolveError(f"the table `{table.name}` has nothing for {key[:40]!r}")

    return look_up


def _template(template: Template) -> LineFunction:
    functions = [_expression(part) for part in template if isinstance(part, Ref | Call)]
    holed = tuple(part if isinstance(part, str | Glue) else _HOLE for part in template)
    outline = render(concatenate([holed])).replace("%", "%%").replace(_HOLE, "%s")

    def fill(key: str) -> str:
        pieces = tuple([function(key) for function in functions])
        if all(pieces) and pieces == tuple(map(str.strip, pieces)):
            return outline % pieces
        rest = iter(pieces)  # an empty piece, or one with a space at its end, changes the spaces around it
        return render(concatenate(read_text(next(rest)) if part == _HOLE else (part,) for part in holed))

    return fill


def _finder(text_of: LineFunction, pattern: re.Pattern[str], index: int) -> LineFunction:
    """The operator `find`, which most rules call, without the list of spans that it keeps for induction."""

    def find(key: str) -> str:
        found: list[str] = pattern.findall(text_of(key))
        return found[index] if -len(found) <= index < len(found) else ""

    return find


def _expression(expression: Expression) -> LineFunction:
    if isinstance(expression, str):
        return lambda key: expression
    if isinstance(expression, Ref):
        return str if expression.whole else lambda key: render(expression.evaluate(read_text(key)))
    function, (first, *rest) = expression.function, map(_expression, expression.arguments)
    if isinstance(function, Table):
        look_up = _table(function)
        return lambda key: look_up(first(key))
    if isinstance(function, Subgrammar):
        return lambda key: called(function.name, function.apply, first(key), *(one(key) for one in rest))
    assert isinstance(function, Operator)
    if all(isinstance(one, str) for one in expression.arguments[1:]):
        constants = [one("") for one in rest]
        if (
            function.name == "find"
            and constants[0] in SHAPES
            and _INDEX.fullmatch(index := [*constants, "0"][1])
        ):
            return _finder(first, re.compile(SHAPES[constants[0]]), int(index))
        return lambda key: apply(function, (first(key), *constants))
    return lambda key: apply(function, (first(key), *[one(key) for one in rest]))
