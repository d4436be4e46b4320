"""Templates and tables, spelled as Python."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from mirage.grammar.table_syntax import format_table
from mirage.notebook import visible
from mirage.report import standalone_templates as runtime
from mirage.report.excerpts import Excerpts
from mirage.values.expressions import Call, Expression, Subgrammar, Table, calls_in
from mirage.values.number import Term, format_sum
from mirage.values.operators import Operator
from mirage.values.phrases import called
from mirage.values.slices import Ref
from mirage.values.strings import escaped
from mirage.values.templates import Part, Template, is_arithmetic, read_result
from mirage.values.text import text_of

_ARGUMENTS = "xyzuvwst"
LOCALS = (*_ARGUMENTS, "tables", "grammars", "phrases")  # names that no copied function may have


class TemplateWriter:
    """Has each function that a template calls copied into `excerpts`.

    A table is an entry of a dict `tables`, and a sub-grammar one of `grammars`.
    """

    def __init__(self, excerpts: Excerpts) -> None:
        self.name = excerpts.add

    def function(self, template: Template, slots: int) -> str:
        """A lambda from the values of the slots to that of the template."""
        arguments = [_argument(number) for number in range(slots)]
        if is_arithmetic(template):
            body = format_sum(cast(Sequence[Term], template), arguments)
        else:
            body = self._tokens(template)
        function = f"lambda {', '.join(arguments)}".rstrip() + f": {body}"
        looks_up = any(isinstance(call.function, Table) for call in calls_in(template))
        return f"{self.name(runtime.counted)}({function})" if looks_up else function

    def output(self, table: Table) -> str:
        """A function from a text to the table's value for it."""
        return f"{self.name(runtime.counted)}(lambda x: {self._look_up(table.name, 'x')})"

    def read_by(self, book: str) -> str:
        """A function from a text to its value as one phrase of a book."""
        return f"lambda x: {self.name(read_result)}({self.name(called)}('phrases', {book}, x))"

    def table(self, table: Table) -> Iterator[str]:
        yield f"{table.name!r}: {self.name(runtime.Table)}({table.name!r}, {{"
        yield from (f"    {key!r}: {value!r}," for key, value in table.entries)
        yield "}, ["
        lines = list(format_table(table))[len(table.entries) :]
        for line, (template, test) in zip(lines, table.cases, strict=True):
            condition = "" if test is None else f", test=lambda x: {self._text(test)}"
            yield f"    {comment(line)}"
            yield f"    {self.name(runtime.Case)}(lambda x: {self._tokens(template)}{condition}),"
        yield "]),"

    def _tokens(self, template: Template) -> str:
        return tuple_of(map(self._part, template))

    def _part(self, part: Part) -> str:
        if isinstance(part, Ref):
            return f"*{self._slice(part)}"
        return f"*{self.name(read_result)}({self._text(part)})" if isinstance(part, Call) else repr(part)

    def _slice(self, ref: Ref) -> str:
        value = _argument(ref.slot)
        return (
            value
            if ref.whole
            else f"{self.name(runtime.sliced)}({value}, {ref.start}, {ref.stop}, {ref.step})"
        )

    def _text(self, expression: Expression) -> str:
        if isinstance(expression, str):
            return repr(expression)
        if isinstance(expression, Ref):
            return f"{self.name(text_of)}({self._slice(expression)})"
        function, arguments = expression.function, ", ".join(map(self._text, expression.arguments))
        if isinstance(function, Subgrammar):
            return f"{self.name(called)}({function.name!r}, grammars[{function.name!r}].apply, {arguments})"
        if not isinstance(function, Operator):
            return f"{self.name(text_of)}({self._look_up(function.name, arguments)})"
        call = f"{self.name(runtime.applied)}({self.name(function.function)}, {arguments})"
        return f"str({call})" if function.function is escaped else call  # whose result is safe already

    def _look_up(self, table: str, key: str) -> str:
        return f"{self.name(runtime.look_up)}(tables[{table!r}], {key})"


def _argument(number: int) -> str:
    return _ARGUMENTS[number] if number < len(_ARGUMENTS) else f"x{number}"


def tuple_of(items: Iterable[str]) -> str:
    items = list(items)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def comment(text: object) -> str:
    """A comment of one line, whatever the text holds."""
    return f"# {visible(str(text))}".rstrip(" ")
