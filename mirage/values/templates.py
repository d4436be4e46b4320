"""Templates: expressions that build a value from the values of a pattern's slots."""

from collections.abc import Iterable, Sequence
from typing import cast

from mirage.errors import SolveError
from mirage.values.decimals import MAX_DIGITS, NUMERAL, read_number
from mirage.values.expressions import Call, Expression, Recursion, Table, refs_in
from mirage.values.number import Term, add
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.text import Glue, Tokens, concatenate, read_text, render

MAX_LOOKUPS = 100_000  # in filling one template
MAX_DEPTH = 100  # of lookups within lookups

Value = Tokens | int
Part = str | Glue | Ref | Call | Term
Template = tuple[Part, ...]


def is_arithmetic(template: Template) -> bool:
    return any(isinstance(part, Term) for part in template)


def evaluate(template: Template, arguments: Sequence[Value]) -> Value:
    """The template, filled with one value for each slot."""
    if is_arithmetic(template):
        return add(term.evaluate(cast(Sequence[int], arguments)) for term in cast(Sequence[Term], template))
    return Evaluation().fill(template, cast(Sequence[Tokens], arguments))


class Evaluation:
    """The work on one template. It always ends: a table calls itself only on less, and lookups are counted."""

    def __init__(self) -> None:
        self.lookups = 0
        self.within: list[tuple[Table, str]] = []  # the lookups that are under way

    def fill(self, template: Iterable[Part], arguments: Sequence[Tokens]) -> Tokens:
        return concatenate(
            part.evaluate(arguments[part.slot])
            if isinstance(part, Ref)
            else read_text(self.text(part, arguments))
            if isinstance(part, Call)
            else cast(Tokens, (part,))
            for part in template
        )

    def text(self, expression: Expression, arguments: Sequence[Tokens]) -> str:
        if isinstance(expression, str):
            return expression
        if isinstance(expression, Ref):
            return render(expression.evaluate(arguments[expression.slot]))
        function, texts = expression.function, [self.text(one, arguments) for one in expression.arguments]
        if isinstance(function, Operator):
            return apply(function, texts)
        if isinstance(function, Recursion):
            function, outer = self.within[-1]
            if not _is_smaller(texts[0], outer):
                cause = f"`{function.name}` of {outer[:40]!r} needs that of {texts[0][:40]!r}, which is no smaller"
                raise SolveError(cause)
        return render(self.look_up(function, texts[0]))

    def look_up(self, table: Table, key: str) -> Tokens:
        self.lookups += 1
        if self.lookups > MAX_LOOKUPS or len(self.within) >= MAX_DEPTH:
            limits = f"{MAX_LOOKUPS:,} lookups, or {MAX_DEPTH} within one another"
            raise SolveError(f"`{table.name}` would pass the limit of {limits}")
        if (value := table.values.get(key)) is not None:
            return value
        self.within.append((table, key))
        argument = (read_text(key),)
        for template, test in table.cases:
            if test is None or self.text(test, argument):
                value = self.fill(template, argument)
                self.within.pop()
                return value
        raise SolveError(f"the table `{table.name}` has nothing for {key[:40]!r}")


def apply(operator: Operator, texts: Sequence[str]) -> str:
    """An operator's result, or a `SolveError` that says why it has none."""
    try:
        return operator.function(*texts)
    except ValueError as error:
        raise SolveError(f"`{operator.name}` has no result: {error}") from None
    except ArithmeticError:
        raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits") from None


def _is_smaller(text: str, than: str) -> bool:
    """Whether it is shorter, or a number that is nearer to zero."""
    numbers = len(text) == len(than) <= MAX_DIGITS and NUMERAL.fullmatch(text) and NUMERAL.fullmatch(than)
    return read_number(text).copy_abs() < read_number(than).copy_abs() if numbers else len(text) < len(than)


def outline(template: Template, slot: str = "x") -> str:
    """The text of a template, with `slot` for each part that is not literal.

    >>> outline(("not", Ref(0)))
    'not x'
    """
    return render([part if isinstance(part, str | Glue) else slot for part in template])


def slots_used(template: Template) -> set[int]:
    used = {ref.slot for ref in refs_in(template)}
    return used.union(*(part.slots for part in template if isinstance(part, Term)))
