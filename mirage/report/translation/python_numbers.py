"""Calls of the operators on numbers as Python's own arithmetic, on `Decimal`s and within `CONTEXT`."""

import re
from collections.abc import Callable
from decimal import Decimal

from mirage.report.translation import python_helpers
from mirage.report.translation.python_idioms import literal, whole
from mirage.values.decimals import MAX_DIGITS, NUMERAL
from mirage.values.expressions import Call, Expression
from mirage.values.operators import Operator

CONTEXT = f"with decimal.localcontext(decimal.Context({MAX_DIGITS}, decimal.ROUND_HALF_UP)):"
_BASES = {2: "b", 8: "o", 16: "X"}
# The grammar cuts a quotient 40 digits past the dividend's. Rounding hides that cut if twice the length of the
# divisor, and the digits that are kept, are fewer than this.
_HIDDEN_CUT = 36


def arguments_of(expression: Expression) -> tuple[str, list[Expression]]:
    """The name of the operator that an expression calls, and all its arguments; or "" and none.

    >>> from mirage.values.expressions import call
    >>> arguments_of(call("round", "2.5"))
    ('round', ['2.5', '1'])
    """
    if not (isinstance(expression, Call) and isinstance(operator := expression.function, Operator)):
        return "", []
    missing = len(operator.parameters) - len(expression.arguments)
    return operator.name, [*expression.arguments, *operator.defaults[len(operator.defaults) - missing :]]


class DecimalWriter:
    """`text` gives the code for the text of any expression, and `copy` the name of a helper."""

    def __init__(
        self, text: Callable[[Expression], str], copy: Callable[[Callable[..., object]], str]
    ) -> None:
        self.text, self.copy, self.needs_context = text, copy, False

    def code(self, call: Call) -> str | None:
        """The code for the text of a call, if it is one on numbers that Python writes shortly."""
        match arguments_of(call):
            case "fixed", [number, places] if (count := whole(places, 0, 99)) is not None:
                self.needs_context = True
                return f'format({self._number(number, count)}, "z.{count}f")'
            case "significant", [number, digits] if count := whole(digits, 1, 99):
                rounded = f"decimal.Context({count}, decimal.ROUND_HALF_UP).normalize({self._number(number, count)})"
                return f'format({rounded}, "zf")'
            case "grouped", [number, separator, point]:
                marks = f'.translate({{ord(","): {self.text(separator)}, ord("."): {self.text(point)}}})'
                return f'format({self._read(number)}, ",f")' + marks * ((separator, point) != (",", "."))
            case "pad", [number, width] if (count := whole(width, 0, 99)) is not None:
                return f"{self.copy(python_helpers.pad)}({self.text(number)}, {count})"
            case "in_base", [number, base, width] if (letter := _BASES.get(whole(base, 2, 16) or 0)) and (
                count := whole(width, 1, 99)
            ):
                if count == 1:
                    return f'format({self.integer(number)}, "{letter}")'
                return f'format({self.integer(number)}, "+0{count + 1}{letter}").lstrip("+")'
            case "from_base", [digits, base] if count := whole(base, 2, 36):
                return f"{self.copy(python_helpers.from_base)}({self.text(digits)}, {count})"
            case ("<" | "<=" | ">" | ">=") as sign, [left, right]:
                return f'("true" * ({self._number(left)} {sign} {self._number(right)}))'
        value = self._computed(call)
        return value and f'format({value}.normalize(), "zf")'

    def integer(self, expression: Expression) -> str:
        """The code for an `int`, which raises a `ValueError` unless the expression gives a whole number."""
        if (count := whole(expression)) is not None:
            return str(count)
        if arguments_of(expression)[0] in ("from_base", "length", "count"):
            return f"int({self.text(expression)})"
        self.needs_context = True
        return f'int(format({self._number(expression)}.normalize(), "zf"))'

    def _number(self, expression: Expression, kept: int = _HIDDEN_CUT) -> str:
        """The code for a `Decimal`, of which the caller will keep only so many digits or places."""
        return self._computed(expression, kept) or self._read(expression)

    def _read(self, expression: Expression) -> str:
        if isinstance(expression, str) and NUMERAL.fullmatch(expression) and len(expression) < MAX_DIGITS:
            return f"decimal.Decimal({literal(expression)})"
        return f"{self.copy(python_helpers.number)}({self.text(expression)})"

    def _computed(self, expression: Expression, kept: int = _HIDDEN_CUT) -> str | None:
        code = self._arithmetic(expression, kept)
        self.needs_context |= bool(code)
        return code

    def _arithmetic(self, expression: Expression, kept: int) -> str | None:
        match arguments_of(expression):
            case ("+" | "-" | "*") as sign, [left, right]:
                return f"({self._number(left)} {sign} {self._operand(right)})"
            case "/", [left, str(right)] if 2 * len(right) + kept < _HIDDEN_CUT:
                return f"({self._number(left)} / {self._operand(right)})"
            case "/", [left, right]:
                context = f"decimal.Context(len({self.text(left)}) + 40)"
                return f"{context}.divide({self._number(left)}, {self._number(right)})"
            case "abs", [number]:
                return f"abs({self._number(number)})"
            case "round", [number, str(step)] if _is_step(step):
                value, size = self._number(number, len(step)), self._operand(step)
                if re.fullmatch(r"1|0\.0*1", step):
                    return f"{value}.quantize({size})"
                return f"(({value} / {size}).to_integral_value() * {size})"
            case ("%" | "floor" | "ceiling") as name, [number, str(step)] if _is_step(step):
                value, size = self._number(number), self._operand(step)
                if name == "%":
                    return f"(({value} % {size} + {size}) % {size})"
                return f"(({value} / {size}).to_integral_value(decimal.ROUND_{name.upper()}) * {size})"
        return None

    def _operand(self, expression: Expression) -> str:
        """As `_number`, or a plain `int` for a whole constant."""
        return self._number(expression) if (count := whole(expression)) is None else str(count)


def _is_step(text: str) -> bool:
    """Whether it is a positive numeral, short enough that rounding hides where a quotient by it is cut."""
    return bool(2 * len(text) < _HIDDEN_CUT and NUMERAL.fullmatch(text) and Decimal(text) > 0)
