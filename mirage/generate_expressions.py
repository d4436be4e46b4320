"""Random expressions and tables, for `mirage.generate`.

Operators come from `OPERATORS`, and each argument is chosen by the name of its parameter, so a new operator is
drawn with no change here. Most calls have a result; some have none, as in a grammar that a person wrote.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from mirage.grammar.rules import NUMBER, Slot
from mirage.interface import Grammar
from mirage.values import dates, numerals
from mirage.values.expressions import OUTPUT, Call, Case, Expression, Recursion, Table, call
from mirage.values.operators import OPERATORS, Operator
from mirage.values.slices import Ref
from mirage.values.strings import SHAPES
from mirage.values.text import GLUE, Glue, Tokens

_NUMBERS = ("number", "left", "right")  # the parameters that want a number, and may be given a slot for one
_SHAPES = tuple(shape for shape in SHAPES if shape != "<lowercase>")
_MARKS = (" ", ",", "-", "A", *_SHAPES)
_SELDOM = (
    "within", "unaccented", "unprefixed", "parted", "onset", "rime", "cell", "compact", "having", "lacking",
    "position", "not",
)  # fmt: skip
_CONSTANTS = {  # by the name of the parameter; any other is given a small count, which is also a text
    **dict.fromkeys(("mark", "divider", "old", "part"), _MARKS),
    **dict.fromkeys(("shape", "kind"), _SHAPES),
    **dict.fromkeys(("new", "separator", "point"), ("", " ", ", ", "_", '"')),
    **dict.fromkeys(("index", "place", "start", "stop"), ("0", "1", "2", "-1")),
    **dict.fromkeys((*_NUMBERS, "step"), ("1", "2", "10", "60", "0.5", "-3")),
}
_COUNTS = ("1", "2", "3")
_NESTED = 0.25  # the chance that a call's result is the argument of another


def drawn_operators() -> list[Operator]:
    """All but those for dates, notations and the like, which seldom have a result on random text."""
    picky = (dates.__name__, numerals.__name__)
    return [
        one for one in OPERATORS.values() if one.function.__module__ not in picky and one.name not in _SELDOM
    ]


class Expressions:
    """Draws calls, and the tables that they may look things up in. `outputs` are words for tables to give."""

    def __init__(self, rng: random.Random, outputs: Sequence[str]) -> None:
        self.rng, self.outputs = rng, outputs
        self.tables: list[Table] = []
        self._output: Table | None = None

    def around(self, argument: Ref | Call, slots: Sequence[Slot]) -> Call:
        """A call on `argument`, in a template for these slots. Only a number is calculated with."""
        numbers = [Ref(number) for number, slot in enumerate(slots) if slot.shape == NUMBER]
        numeric = argument.numeric if isinstance(argument, Call) else argument in numbers
        if self.tables and self.rng.random() < 0.3:
            result = Call(self.rng.choice(self.tables), (argument,))
        else:
            suited = [one for one in drawn_operators() if (one.parameters[0] in _NUMBERS) == numeric]
            result = self._call(self.rng.choice(suited), argument, numbers)
        return self.around(result, slots) if self.rng.random() < _NESTED else result

    def add_tables(self, output: bool) -> None:
        """One to three tables, of which each may call those before it; and `output`, if that is asked for."""
        for number in range(self.rng.randint(1, 3) - output):
            self.tables.append(self._table(f"t{number + 1}"))
        self._output = self._table(OUTPUT) if output else None

    def with_tables(self, grammar: Grammar) -> Grammar:
        """The grammar with `output`, and with the tables that nothing in it calls."""
        for table in filter(None, (self._output, *reversed(self.tables))):
            if table not in grammar.all_tables:
                grammar = replace(grammar, tables=(table, *grammar.tables))
        return grammar

    def _call(self, operator: Operator, first: Expression, numbers: Sequence[Ref]) -> Call:
        given = len(operator.parameters) - self.rng.randint(0, len(operator.defaults))
        others = (
            self.rng.choice(numbers)
            if name in _NUMBERS and numbers and self.rng.random() < 0.5
            else self.rng.choice(_CONSTANTS.get(name, _COUNTS))
            for name in operator.parameters[1:given]
        )
        return call(operator.name, first, *others)

    def _table(self, name: str) -> Table:
        keys = self.rng.sample([*dict.fromkeys(self.outputs), *_COUNTS], self.rng.randint(0, 4))
        cases = [Case(self._template(), self.around(Ref(0), ())) for _ in range(self.rng.randint(0, 2))]
        if (
            self.rng.random() < 0.3
        ):  # it calls itself on all but the first token, for as long as there are more
            rest = Ref(0, 1)
            cases.append(Case((Call(Recursion(name), (rest,)), Ref(0, 0, 1)), rest))
        if not keys or name == OUTPUT or self.rng.random() < 0.8:  # otherwise some arguments have no result
            cases.append(Case(self._template()))
        return Table(name, tuple((key, self._entry()) for key in keys), tuple(cases))

    def _entry(self) -> Tokens:
        return tuple(self.rng.choices([*self.outputs, *_COUNTS], k=self.rng.choice((0, 1, 1, 1, 2))))

    def _template(self) -> tuple[str | Glue | Ref | Call, ...]:
        value, word = self.rng.choice((Ref(0), self.around(Ref(0), ()))), self.rng.choice(self.outputs)
        return self.rng.choice(((value,), (word, value), (value, GLUE, word)))
