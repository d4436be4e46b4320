"""Running templates that compute backwards: from a text to arguments that give it.

An operator's inverse only suggests arguments, and each is then checked. So what is found is right, and a search
that finds nothing proves nothing.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain, islice, permutations, product
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.parsing.date_fields import DateField, fields_in, moments_with, written_as
from mirage.parsing.goals import OutOfSteps
from mirage.values.dates import FIELDS, date, date_add, date_diff
from mirage.values.decimals import NUMERAL, add, subtract
from mirage.values.expressions import READ, Call, Expression, Recursion, Subgrammar, Table, calls_in
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.templates import Template, TemplateEvaluator, apply, evaluate, outline
from mirage.values.text import Tokens, Words, read_text, render

HOLE = "\0"
_COMBINED = 200  # choices of arguments that are checked for one way of cutting a text
_SHIFTED = 3  # numbers, to which the round ones of a table are added
_SMALL_FIELD = 32  # a field of a date that has fewer values is found by trying each
_VALUES = re.compile(r"[0-9]+(?:[.:][0-9]+)*|[^\W0-9][\w-]*")  # what a sub-grammar may have put into a text

Hints = dict[int | DateField, str]  # by slot: a text that it might hold, or some of one; and fields of dates
Inputs = Callable[[str, RuleSet, str], Sequence[str]]  # commands for which a sub-grammar gives a text


class ArgumentFinder:
    """`steps` bounds its work. `guesses` are tried for an argument that cannot be worked out."""

    def __init__(self, steps: int, inputs: Inputs = lambda name, grammar, text: ()) -> None:
        self.steps, self.inputs, self.guesses = steps, inputs, ["0"]
        self._keys: dict[tuple[str, str], list[str]] = {}
        self._named: dict[Call, dict[str, Hints]] = {}

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps

    def arguments(
        self, template: Template, slots: int, text: str, within: Table | None = None
    ) -> Iterator[Words]:
        """Texts for the slots with which a template gives this text."""
        parts = [part for part in template if isinstance(part, Ref | Call)]
        for pieces in self._cuts(outline(template, HOLE).split(HOLE), text, shortest=0 if within else 1):
            each = (self.hints(part, piece, within) for part, piece in zip(parts, pieces, strict=True))
            ways = (way for some in product(*each) for way in self._without_dates(some, within))
            for hints in islice(ways, _COMBINED):
                options = [_merged([h[n] for h in hints if n in h]) for n in range(slots)]
                options = [_shifted(options[0], template, within)] if within else options
                for arguments in islice(product(*(some or self.guesses[:1] for some in options)), _COMBINED):
                    self.spend(5 * len(template))
                    with suppress(SolveError):
                        values = [read_text(argument) for argument in arguments]
                        made = (
                            TemplateEvaluator().look_up(within, arguments[0])
                            if within
                            else evaluate(template, values)
                        )
                        yield from [arguments] * (render(cast(Tokens, made)) == text)

    def _without_dates(self, hints: Sequence[Hints], within: Table | None) -> Iterator[Sequence[Hints]]:
        """Each way to add, for the hints on the fields of a moment, hints on the slots that give such a moment."""
        moments: dict[Expression, dict[str, str]] = {}
        for key, text in (pair for some in hints for pair in some.items()):
            if isinstance(key, DateField):
                moments.setdefault(key.moment, {})[key.code] = text
        self.spend(100 * len(moments))
        each = (
            [way for value in moments_with(fields) for way in self.hints(moment, value, within)]
            for moment, fields in moments.items()
        )
        return ((*hints, *more) for more in product(*each))

    def _cuts(self, literals: Sequence[str], text: str, shortest: int) -> Iterator[Words]:
        """Each way to find some literal texts in a text, as what stands between them."""
        first, *rest = literals
        self.spend(1)
        if not rest:
            yield from [()] * (text == first)
        elif text.startswith(first):
            text = text[len(first) :]
            stops = [len(text) - len(rest[0])] if len(rest) == 1 else range(1, len(text) + 1)
            for stop in (stop for stop in stops if stop >= shortest and text.startswith(rest[0], stop)):
                yield from ((text[:stop], *later) for later in self._cuts(rest, text[stop:], shortest))

    def hints(self, expression: Expression, text: str, within: Table | None = None) -> list[Hints]:
        """Each way in which an expression might give a text."""
        self.spend(2)
        if isinstance(expression, Ref):
            return [{expression.slot: text}]
        if isinstance(expression, str):
            return [{}] * (expression == text)
        function, (first, *others) = expression.function, expression.arguments
        if (dated := self._of_dates(expression, text, within)) is not None:
            return dated
        if isinstance(function, Subgrammar):
            return [
                hints
                for one in self._unread(function, text, READ in others)
                for hints in self.hints(first, one, within)
            ]
        if not isinstance(function, Operator):
            keys = self.keys_for(cast(Table, within) if isinstance(function, Recursion) else function, text)
            return [hints for key in keys for hints in self.hints(first, key, within)]
        swapped = bool(function.binding) and isinstance(first, str)
        first, *others = expression.arguments[:: -1 if swapped else 1]
        found = []
        for given in product(
            *([one] if isinstance(one, str) else self.guesses[:_COMBINED] for one in others)
        ):
            known = [self.hints(one, value, within) for one, value in zip(others, given, strict=True)]
            for value in self._inverses(function, text, given, swapped):
                ways = product(self.hints(first, value, within), *known)
                found += [{slot: hint for hints in way for slot, hint in hints.items()} for way in ways]
        return found

    def _unread(self, function: Subgrammar, text: str, in_part: bool = False) -> list[str]:
        """Texts for which a sub-grammar may give this one: as a whole, or `in_part`, by a phrase for one value."""
        grammar = cast(RuleSet, function.rules)
        if (whole := self.inputs(function.name, grammar, text)) or not in_part:
            return list(whole)
        for found in sorted(_VALUES.finditer(text), key=lambda one: (":" not in one[0], len(one[0]))):
            if phrases := self.inputs(function.name, grammar, _plain(found[0])):
                return [text[: found.start()] + phrase + text[found.end() :] for phrase in phrases]
        return []

    def _of_dates(self, expression: Call, text: str, within: Table | None) -> list[Hints] | None:
        """As `hints`, for what reads or writes a date, or counts from a given one; None for anything else."""
        if named := self._by_field(expression).get(text):
            return [named]
        with suppress(ValueError, ArithmeticError):
            match expression.function.name, *expression.arguments:
                case "date_part", moment, str(part) if part in FIELDS:
                    return [{DateField(moment, FIELDS[part].code): text}] * text.isdecimal()
                case "format_date", moment, str(format):
                    fields = fields_in(text, format)
                    return [{DateField(moment, code): n for code, n in fields.items()}] if fields else []
                case "date", read, str(format):
                    return self._of_moment(read, format, text, within)
                case "date_of", *parts:
                    numbers = ([text, _plain(text)] for text in date(text, "%Y-%m-%d").split("-"))
                    each = (
                        [hints for text in dict.fromkeys(texts) for hints in self.hints(field, text, within)]
                        for field, texts in zip(parts, numbers, strict=True)
                    )
                    return [
                        {slot: hint for one in way for slot, hint in one.items()} for way in product(*each)
                    ]
                case "date_add", str(start), count, str(unit):
                    return self.hints(count, date_diff(start, text, unit), within)
                case "date_diff", str(start), moment, str(unit):
                    return self.hints(moment, date_add(start, text, unit), within)
                case "date_diff", moment, str(end), str(unit):
                    return self.hints(moment, date_add(end, subtract("0", text), unit), within)
        return None

    def _by_field(self, expression: Call) -> dict[str, Hints]:
        """Each text of an expression that depends only on a small field of a date, such as a month's name."""
        if expression not in self._named:
            named = self._named[expression] = {}
            for part in (one for one in calls_in(expression.arguments) if one.function.name == "date_part"):
                moment, name = part.arguments
                for number in map(str, range(_SMALL_FIELD if name in FIELDS else 0)):
                    with suppress(SolveError):
                        if isinstance(text := _folded(expression, {part: number}), str):
                            named.setdefault(text, {DateField(moment, FIELDS[str(name)].code): number})
        return self._named[expression]

    def _of_moment(self, read: Expression, format: str, moment: str, within: Table | None) -> list[Hints]:
        """Hints with which an expression gives a moment's text in a format.

        A sub-grammar in it that reads just the values 1 to 12 is taken to read the month.
        """
        for reader in (one for one in calls_in([read]) if isinstance(one.function, Subgrammar)):
            function = cast(Subgrammar, reader.function)
            if self._unread(function, "12") and not self._unread(function, "13"):
                names = self._unread(function, _plain(moment[5:7])) if "-" in moment else []
                texts = [text for name in names for text in written_as(moment, format, name)]
                read = _folded(read, {reader: reader.arguments[0]})
                break
        else:
            texts = written_as(moment, format)
        return [hints for text in texts for hints in self.hints(read, text, within)]

    def _inverses(self, operator: Operator, text: str, given: Words, swapped: bool) -> Iterator[str]:
        """Values for one argument, given the others. It is the first, or if `swapped` the second of two."""
        self.spend(5)
        # some of the argument, as a slice shows
        yield from [text] * (operator.name == "chars" and not swapped)
        tried: list[str] = []
        with suppress(ValueError, ArithmeticError, SolveError):
            tried += operator.inverse(text, *given) if operator.inverse else self.guesses
            tried += [apply(operator, [*given, text])] if swapped else []
        for value in dict.fromkeys(tried):
            with suppress(SolveError):
                yield from [value] * (
                    apply(operator, [*given, value] if swapped else [value, *given]) == text
                )

    def keys_for(self, table: Table, text: str) -> list[str]:
        if (key := (table.name, text)) not in self._keys:
            self._keys[key] = []  # a case may lead straight back here
            entries = (entry for entry, value in table.entries if render(value) == text)
            cases = (
                found[0] for case in table.cases for found in self.arguments(case.template, 1, text, table)
            )
            self._keys[key] = list(islice(chain(entries, cases), 1 if table.cases else None))
        return self._keys[key]


def with_known(template: Template, known: Mapping[Ref, str]) -> Template:
    """A template with values in place of some slots, and with what then can be worked out; or a `SolveError`."""
    given = cast(Mapping[Expression, Expression], known)
    return tuple(_folded(part, given) if isinstance(part, Ref | Call) else part for part in template)


def _folded(expression: Expression, known: Mapping[Expression, Expression]) -> Expression:
    if expression in known or not isinstance(expression, Call):
        return known.get(expression, expression)
    arguments = tuple(_folded(argument, known) for argument in expression.arguments)
    if all(isinstance(one, str) for one in arguments) and not isinstance(expression.function, Recursion):
        return TemplateEvaluator().call(expression.function, cast(Words, arguments))
    return Call(expression.function, arguments)


def _plain(numeral: str) -> str:
    return numeral.lstrip("0") or "0" if numeral.isdigit() else numeral


def _shifted(texts: list[str], template: Template, table: Table) -> list[str]:
    """Arguments for a case of a table, which may drop a number's sign, or its tens: `twenty-${name($n % 10)}`.

    If it shows nothing of its argument, the numbers in the table's tests are tried.
    """
    numbers, names = (
        list(filter(NUMERAL.fullmatch, texts)),
        {call.function.name for call in calls_in(template)},
    )
    bounds = (one for call in calls_in([case.test for case in table.cases]) for one in call.arguments)
    offsets = [one for one in (*table.values, *bounds) if isinstance(one, str) and NUMERAL.fullmatch(one)]
    round_ones = [one for one in dict.fromkeys(offsets) if one.endswith("0") and "%" in names]
    if not texts:
        return ["0", *dict.fromkeys(offsets)]
    return [
        *texts,
        *(f"-{n}" for n in numbers),
        *(add(n, one) for n in numbers[:_SHIFTED] for one in round_ones),
    ]


def _merged(hints: Sequence[str]) -> list[str]:
    """Texts to try for a slot, given several hints on it: each hint, their sum, and all of them in a row.

    >>> _merged(["20", "3"])[:5]
    ['20', '3', '23', '20 3', '20-3']
    """
    texts = list(dict.fromkeys(hints))
    if len(hints) < 2:
        return texts
    numbers = [reduce(add, hints)] if all(map(NUMERAL.fullmatch, texts)) else []
    rows = (
        gap.join(order)
        for order in islice(permutations(texts if len(texts) > 1 else hints), 24)
        for gap in (" ", "-", "", ".")
    )
    return [*texts, *numbers, *rows]
