"""Reading what stands between `${` and `}`, or after `if`: by precedence climbing, with no fixed list of operators."""

import difflib
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mirage.errors import GrammarError
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import WAYS, Call, Expression, Recursion, Subgrammar, Table, call
from mirage.values.operators import OPERATORS
from mirage.values.slices import SUBSCRIPT, Ref
from mirage.values.strings import SHAPES

NamedFunctions = Mapping[str, Table | Recursion | Subgrammar]

_MOST_TOKENS = 200  # which bounds the depth of every walk over an expression
_TOKEN = re.compile(rf'"(?:\\.|[^"\\])*"|\$\w+(?:{SUBSCRIPT})?|<\w+>|[0-9]*\.?[0-9]+|\w+|//|[<>=!]=|\S')


def parse_expression(text: str, names: Sequence[str], tables: NamedFunctions) -> Expression:
    """The expression that `text` spells, given the names of the slots and the tables.

    >>> parse_expression("60 * $x", ["x"], {}) == call("*", "60", Ref(0))
    True
    """
    tokens = [token[0] for token in _TOKEN.finditer(text)]
    if len(tokens) > _MOST_TOKENS:
        raise GrammarError(f"an expression has at most {_MOST_TOKENS} parts; move some into a table")
    parser = _Parser(tokens[::-1], names, tables)
    expression = parser.expression(1)
    parser.expect("")
    return expression


def parse_ref(text: str, names: Sequence[str]) -> Ref | None:
    """The reference that is written `$text`, if any is."""
    if (found := Ref.parse(text)) is None:
        return None
    name, ref = found
    if name not in names:
        raise GrammarError(f"the pattern has no slot ${name}" + _advice(name, names))
    return replace(ref, slot=names.index(name))


def parse_string(text: str) -> str:
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        raise GrammarError('text in `${"…"}` is a JSON string: write a backslash as \\\\') from None


def _advice(name: str, names: Sequence[str]) -> str:
    if known := max((known for known in names if name.startswith(known)), key=len, default=None):
        return f"; for text right after a slot, write `${{{known}}}{name[len(known) :]}`"
    return f", only {', '.join(f'${known}' for known in names)}" if names else ""


class _Parser:
    """`rest` holds the tokens that are left, the next one last."""

    def __init__(self, rest: list[str], names: Sequence[str], tables: NamedFunctions) -> None:
        self.rest, self.names, self.tables = rest, names, tables

    @property
    def next(self) -> str:
        return self.rest[-1] if self.rest else ""

    def take(self) -> str:
        return self.rest.pop() if self.rest else ""

    def expect(self, wanted: str) -> None:
        if (token := self.take()) != wanted:
            raise _unexpected(token, f"`{wanted}`" if wanted else "an operator such as `+`")

    def expression(self, binding: int) -> Expression:
        left = self.operand()
        while (operator := OPERATORS.get(self.next)) and operator.binding >= binding:
            left = call(self.take(), left, self.expression(operator.binding + 1))
        return left

    def operand(self) -> Expression:
        token = self.take()
        if token == "(":
            inner = self.expression(1)
            self.expect(")")
            return inner
        if token in ("-", "+") and NUMERAL.fullmatch(self.next):
            return token + self.take()
        if token == "-":
            return call("-", "0", self.operand())
        if token in SHAPES or NUMERAL.fullmatch(token):
            return token
        if token[:1] == '"' and len(token) > 1:
            return unicodedata.normalize("NFC", parse_string(token))
        if token[:1] == "$" and (ref := parse_ref(token[1:], self.names)):
            return ref
        if token.isidentifier() and self.next == "(":
            return self.application(token)
        if token[:1] == "<" and len(token) > 2:
            raise _unexpected(token, f"a shape: {', '.join(SHAPES)}")
        raise _unexpected(token, 'a slot such as `$x`, a number, "text" or a call such as `upper($x)`')

    def subgrammar(self) -> Subgrammar:
        """The sub-grammar that is named as a call's last argument. Also takes the closing bracket."""
        if not isinstance(function := self.tables.get(name := self.take()), Subgrammar):
            raise _unexpected(name, 'the name of a sub-grammar, a shape such as `<number>`, or "text"')
        self.expect(")")
        return function

    def application(self, name: str) -> Call:
        arguments: list[Expression] = []
        while not arguments or self.next == ",":
            self.take()
            if (
                name in WAYS
                and len(arguments) == 1
                and self.rest[-2:-1] == [")"]
                and self.next.isidentifier()
            ):
                return Call(self.subgrammar(), (*arguments, name))
            arguments.append(self.expression(1))
        self.expect(")")
        if name in self.tables:
            if len(arguments) > 1:
                raise GrammarError(f"`{name}` takes one argument")
            return Call(self.tables[name], tuple(arguments))
        if (operator := OPERATORS.get(name)) is None or operator.binding:
            near = difflib.get_close_matches(name, [*self.tables, *OPERATORS], n=1)
            advice = f"; did you mean `{near[0]}`?" if near else ""
            raise GrammarError(
                f"`{name}` is no operator, no sub-grammar, and no table of that name is defined above{advice}"
            )
        if not 0 <= len(operator.parameters) - len(arguments) <= len(operator.defaults):
            raise GrammarError(f"it is written `{name}({', '.join(operator.parameters)})`")
        return call(name, *arguments)


def _unexpected(token: str, wanted: str) -> GrammarError:
    return GrammarError(f"found {f'`{token}`' if token else 'the end of the expression'}, expected {wanted}")
