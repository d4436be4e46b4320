"""Templates: expressions that build a value from the values of a pattern's slots."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from mirage.errors import SolveError
from mirage.values.decimals import MAX_DIGITS, NUMERAL, read_number
from mirage.values.expressions import (
    Call,
    Case,
    Expression,
    Recursion,
    Subgrammar,
    Table,
    refs_in,
    substituted,
)
from mirage.values.number import Term, add
from mirage.values.operators import Operator
from mirage.values.phrases import called
from mirage.values.slices import Ref
from mirage.values.strings import MAX_TEXT
from mirage.values.text import GLUE, Copied, Glue, Tokens, concatenate, read_text, render, text_of

MAX_LOOKUPS = 100_000  # in filling one template
MAX_DEPTH = 100  # of lookups within lookups
_HOLE = "\0"

Value = Tokens | int
Part = str | Glue | Ref | Call | Term
Template = tuple[Part, ...]


def is_arithmetic(template: Template) -> bool:
    return Term in map(type, template)


def evaluate(template: Template, arguments: Sequence[Value]) -> Value:
    """The template, filled with one value for each slot."""
    if is_arithmetic(template):
        return add(term.evaluate(cast(Sequence[int], arguments)) for term in cast(Sequence[Term], template))
    return TemplateEvaluator().fill(template, cast("Sequence[Tokens]", arguments))


class TemplateEvaluator:
    """The work on one template. It always ends: a table calls itself only on less, and lookups are counted."""

    def __init__(self) -> None:
        self.lookups = 0
        self.within: list[tuple[Table, str]] = []  # the lookups that are under way

    def fill(self, template: Iterable[Part], arguments: Sequence[Tokens]) -> Tokens:
        return concatenate(
            part.evaluate(arguments[part.slot])
            if isinstance(part, Ref)
            else read_result(self.text(part, arguments))
            if isinstance(part, Call)
            else cast(Tokens, (part,))
            for part in template
        )

    def text(self, expression: Expression, arguments: Sequence[Tokens]) -> str:
        stack: list[str] = []  # not recursion: Python's own stack is needed for lookups within lookups
        for item in expression.postfix if isinstance(expression, Call) else (expression,):
            if isinstance(item, Call):
                first = len(stack) - len(item.arguments)
                stack[first:] = [self.call(item.function, stack[first:])]
            else:
                stack.append(item if isinstance(item, str) else text_of(item.evaluate(arguments[item.slot])))
        return stack[0]

    def call(self, function: Operator | Table | Recursion | Subgrammar, texts: Sequence[str]) -> str:
        if isinstance(function, Subgrammar):
            return called(function.name, function.apply, *texts)
        if isinstance(function, Operator):
            is_copied = function.name != "escaped" and Copied in map(type, texts)
            return Copied(apply(function, texts)) if is_copied else str(apply(function, texts))
        if isinstance(function, Recursion):
            function, outer = self.within[-1]
            if not is_smaller(texts[0], outer):
                cause = f"`{function.name}` of {outer[:40]!r} needs that of {texts[0][:40]!r}, which is no smaller"
                raise SolveError(cause)
        return text_of(self.look_up(function, texts[0]))

    def look_up(self, table: Table, key: str) -> Tokens:
        self.lookups += 1
        if self.lookups > MAX_LOOKUPS or len(self.within) >= MAX_DEPTH:
            limits = f"{MAX_LOOKUPS:,} lookups, or {MAX_DEPTH} within one another"
            raise SolveError(f"`{table.name}` would pass the limit of {limits}")
        if (value := table.values.get(key)) is not None:
            return value
        self.within.append((table, key))
        if (case := self.case_for(table, key)) is None:
            raise SolveError(f"the table `{table.name}` has nothing for {key[:40]!r}")
        value = self.fill(case.template, (read_text(key),))
        self.within.pop()
        return value

    def case_for(self, table: Table, key: str) -> Case | None:
        """The first case whose test a key passes."""
        argument = (read_text(key),)
        for case in table.cases:
            if case.test is None or self.text(case.test, argument):
                return case
        return None


def line_for(table: Table, key: str) -> int:
    """Which of a table's entries and then cases, counted from 0, gives its value for a key that has one."""
    if key in table.values:
        return list(table.values).index(key)
    evaluation = TemplateEvaluator()
    evaluation.within.append((table, key))
    return len(table.entries) + table.cases.index(cast(Case, evaluation.case_for(table, key)))


def read_result(text: str) -> Tokens:
    """The tokens that a call's result adds to a template."""
    if len(text) > MAX_TEXT:
        raise SolveError(f"the output would pass the limit of {MAX_TEXT:,} characters")
    return read_text(text)


def apply(operator: Operator, texts: Sequence[str]) -> str:
    """An operator's result, or a `SolveError` that says why it has none."""
    try:
        return operator.function(*texts)
    except ValueError as error:
        raise SolveError(f"`{operator.name}` has no result: {error}") from None
    except ArithmeticError:
        raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits") from None


def is_smaller(text: str, than: str) -> bool:
    """Whether it is shorter, or a number that is nearer to zero."""
    numbers = len(text) == len(than) <= MAX_DIGITS and NUMERAL.fullmatch(text) and NUMERAL.fullmatch(than)
    return read_number(text).copy_abs() < read_number(than).copy_abs() if numbers else len(text) < len(than)


def outline(template: Template, slot: str = "x") -> str:
    """The text of a template, with `slot` for each part that is not literal.

    >>> outline(("not", Ref(0)))
    'not x'
    """
    return render([part if isinstance(part, str | Glue) else slot for part in template])


def template_of(pieces: Sequence[Part]) -> Template:
    """The template that writes some texts and expressions in a row, with no space but what the texts hold."""

    def cut(word: str) -> list[str]:
        return [token for piece in word.split(_HOLE) for token in (_HOLE, piece) if token][1:]

    expressions = (piece for piece in pieces if not isinstance(piece, str))
    text = "".join(piece if isinstance(piece, str) else _HOLE for piece in pieces)
    return tuple(
        next(expressions) if part is not GLUE and part == _HOLE else part for part in read_text(text, cut)
    )


def with_refs(template: Template, change: Callable[[Ref], Expression]) -> Template:
    """The template with `change(ref)` in place of each reference to a slot, inside calls too."""
    return tuple(
        change(part)
        if isinstance(part, Ref)
        else substituted(part, change)
        if isinstance(part, Call)
        else part
        for part in template
    )


def slots_used(template: Template) -> set[int]:
    used = {ref.slot for ref in refs_in(template)}
    return used.union(*(part.slots for part in template if isinstance(part, Term)))
