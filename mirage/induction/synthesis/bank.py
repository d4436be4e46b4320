"""Bottom-up enumeration of expressions, which keeps one for each behaviour on the cases (Udupa et al. 2013).

It tries each operator of `OPERATORS`. A parameter called `number` or `times` takes what is a number in every case,
and `constants.py` suggests the others. The library's readers are tried on whole texts, and its writers on any piece.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import permutations, product

from mirage.errors import SolveError
from mirage.induction.synthesis.columns import across_columns, columns_of
from mirage.induction.synthesis.constants import Constants, LaterArguments
from mirage.induction.synthesis.date_formats import moments
from mirage.induction.synthesis.date_steps import measures
from mirage.induction.synthesis.fits import arithmetic, with_products
from mirage.induction.synthesis.items import filtered
from mirage.induction.synthesis.library import Library, may_take
from mirage.induction.synthesis.notations import from_bases, in_notations
from mirage.induction.synthesis.pieces import TIE, PerCase, Piece, SlotExample, applied
from mirage.induction.synthesis.rounding import rounded_fits
from mirage.values.bits import LETTER
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import FIND, READ, Call, Expression, call, constant_bits, refs_in
from mirage.values.operators import OPERATORS, Operator
from mirage.values.slices import Ref
from mirage.values.templates import TemplateEvaluator

_FRONTIER = 48  # expressions that are built on at a step, the cheapest
_NUMBERS = 4  # … and that arithmetic is tried on
_PART_OF_A_NUMBER = 5.0  # bits, for digits taken by their position: a whole numeral is likelier to be meant
_REWRITTEN = 14.0  # bits, up to which a number may change its form twice, as by `grouped(fixed(…))`
_SCHEMA, _SHALLOW = 4.0, 9.0  # bits: for a call of a sub-grammar; and of a piece that may be in another base
_WAYS: list[tuple[str, ...]] = [(), (FIND,), (READ,)]  # to call a reader, the strictest first
_UNHYPHENATED = 2.0  # bits, for spaces in place of a name's hyphens
_LOOKUP, _CONVERSION = 20, 200  # calls that a writer is worth, and trying units or notations on one number
_CODE = 6  # digits, from which runs of one width are taken for a code
_LONG = 8  # expressions that also change their form, the longest for their cost
_MOST_DIGITS = 60  # characters in a numeral that is calculated with
_MOST_TIMES = 200  # the largest count by which a text is repeated


class Bank:
    """The expressions found so far for some cases, one for each behaviour. `shown` holds those whose result each
    output has, with some dearer ones of the same behaviour. Only with `extracting` is a text searched for marks
    and numbers: a pattern's slots have been cut already.
    """

    def __init__(self, cases: Sequence[SlotExample], extracting: bool, library: Library) -> None:
        self.extracting, self.library = extracting, library
        self.cases, self.outputs = cases, tuple(case.output for case in cases)
        self.shown: dict[tuple[PerCase, int], list[Piece]] = defaultdict(list)
        self.calls = 0  # of operators so far
        self._folded = tuple(output.casefold() for output in self.outputs)
        self._known: dict[tuple[PerCase, int], Piece] = {}
        self._built_on: set[tuple[PerCase, int]] = set()
        self._written, self._looked_up = set[Piece](), set[Piece]()
        slots = list(zip(*(case.arguments for case in cases), strict=True))
        self.columns = columns_of(slots[0]) if len(slots) == 1 else []
        for whole in self.columns or [Piece(0.0, texts, Ref(n), 1 << n) for n, texts in enumerate(slots)]:
            self._add(whole)
        self._wholes = list(self._known.values())
        self.numbers: list[Piece] = []  # those that are calculated with
        self.moments = sorted(
            (one for whole in self._wholes for one in moments(whole, library.readers)), key=_cost
        )
        for whole, reader, ways in product(
            list(self._wholes), library.readers.values(), _WAYS[: 1 + 2 * extracting]
        ):
            piece = applied(reader, whole, *ways, bits=_SCHEMA + _WAYS.index(ways) / 2)
            if piece and (piece.texts, piece.slots) not in self._known:
                self._add(piece)
                self._wholes.append(piece)

    @property
    def cheapest_shown(self) -> list[Piece]:
        return [min(pieces, key=_cost) for pieces in self.shown.values()]

    def deepen(self) -> None:
        """Apply one more operator to text; then calculate with the numbers, and write the results in each form."""
        first = not self._built_on
        fresh = [p for key, p in self._known.items() if key not in self._built_on and self._is_hopeful(p)]
        on_text = [
            o
            for o in OPERATORS.values()
            if o.parameters[0] == "text" and (self.extracting or not _extracts(o))
        ]
        for piece in self._wholes if first else _cheapest(fresh, _FRONTIER):
            self._built_on.add((piece.texts, piece.slots))
            self._extend(piece, on_text, last=not first)
        numbers = [piece for piece in self._wholes if _is_number(piece)]
        if first:
            if self.extracting and not any(isinstance(piece.expression, Ref) for piece in numbers):
                numbers = _cheapest(
                    filter(self._is_taken_number, self._known.values()), _NUMBERS + len(numbers)
                )
            self.numbers = numbers = [piece for piece in numbers if not _is_count(piece)] or numbers[:2]
            if numbers[:1] == self._wholes[:1] or not self._copies_numerals():
                self._calculate(numbers)
            self._repeat(numbers)
            self._convert(numbers)
            self._cut_at_vowels()
            self._select()
        self.write_out()

    def write_out(self) -> None:
        """Try the writers on what there is so far, and the changes of form."""
        self._look_up()
        for _ in range(2):
            self._write()

    def _is_hopeful(self, piece: Piece) -> bool:
        return len(piece.texts[0]) > 1 and any(
            letter in self._folded[0] for letter in piece.texts[0].casefold()
        )

    def _is_taken_number(self, piece: Piece) -> bool:
        """Whether it is a whole numeral of the text, and not some of the digits of one."""
        function = piece.expression.function if isinstance(piece.expression, Call) else None
        if isinstance(function, Operator) and _counts_characters(function):
            return False
        return _is_number(piece) and not (self._is_dotted and any("." in text for text in piece.texts))

    @cached_property
    def _is_dotted(self) -> bool:
        """Whether points stand between whole numbers, as in `5.2.6`."""
        return all(re.search(r"\d\.\d+\.\d", " ".join(case.arguments)) for case in self.cases)

    def _extend(self, piece: Piece, operators: Iterable[Operator], last: bool) -> None:
        """Add the result of each operator on a piece. With `last`, keep only the results that a change of form could
        make part of the output.
        """
        constants, (first, *others) = Constants(piece.texts, self.outputs), piece.texts
        is_code = _is_code(piece.texts)
        for operator in operators:
            function, ways = operator.function, constants.for_parameters(operator.parameters[1:])
            may_cut_a_number = _counts_characters(operator) and not is_code
            self.calls += len(ways)
            for given in ways:
                try:
                    text = function(first, *given)
                    if last and not self._is_near(text, 0):
                        continue
                    texts = (text, *[function(other, *given) for other in others])
                except (ValueError, ArithmeticError):
                    continue
                written, bits = _as_written(operator.name, given)
                cost = piece.cost + operator.cost + bits
                cost += _PART_OF_A_NUMBER * (may_cut_a_number and text.isdigit())
                known = self._known.get(key := (texts, piece.slots))
                if any(texts) and (known is None or cost < known.cost or key in self.shown):
                    self._add(Piece(cost, texts, Call(operator, (piece.expression, *written)), piece.slots))

    def _is_near(self, text: str, case: int) -> bool:
        return text.casefold().strip() in self._folded[case]

    def _add(self, piece: Piece) -> None:
        key = piece.texts, piece.slots
        if key not in self._known or piece.cost < self._known[key].cost:
            self._known[key] = piece
        if piece.is_in(self.outputs):
            self.shown[key].append(piece)

    def _evaluate(self, expression: Call) -> None:
        self.calls += 4 * len(self.cases)
        try:
            texts = tuple(
                TemplateEvaluator().text(expression, [(a,) for a in case.arguments]) for case in self.cases
            )
        except SolveError:
            return
        cells = (one.slots for one in self.columns if one.expression in expression.postfix)
        slots = sum(cells) or sum({1 << ref.slot for ref in refs_in([expression])})
        self._add(Piece(expression.cost, texts, expression, slots))

    def _copies_numerals(self) -> bool:
        """Whether the outputs' numerals all stand in their cases' arguments, so that none needs working out."""
        runs = re.compile(r"\d+").findall
        return all({*runs(output)} <= {*runs(" ".join(arguments))} for arguments, output in self.cases)

    def _calculate(self, numbers: Sequence[Piece]) -> None:
        columns: dict[Expression, tuple[Fraction, ...]] = {
            piece.expression: tuple(map(Fraction, piece.texts)) for piece in numbers[:_NUMBERS]
        }
        if columns and all(any(map(str.isdigit, output)) for output in self.outputs):
            for terms in (columns, *with_products(columns)) if self.columns else (columns,):
                for expression in arithmetic(terms, self.outputs):
                    self._evaluate(expression)

    def _convert(self, numbers: Sequence[Piece]) -> None:
        """Add the numbers in other units and notations, and those that words in other bases and spans of time give."""
        runs = (p for p in self._known.values() if p.cost < _SHALLOW and all(map(str.isalnum, p.texts)))
        others = [*from_bases(_cheapest(runs, 2)), *measures(self.moments[:_NUMBERS], self.outputs)]
        for piece in others:
            self._add(piece)
        for number in (*numbers[:_NUMBERS], *others):
            self.calls += _CONVERSION
            for piece in in_notations(number, self.outputs):
                self._add(piece)
        if not self._copies_numerals():
            pairs = (applied(name, *two) for two in permutations(numbers[:2], 2) for name in "*/")
            spans = [
                piece
                for piece in others
                if isinstance(piece.expression, Call) and "date" in piece.expression.function.name
            ]
            for span, number in product(spans, numbers[:_NUMBERS] if self.columns else ()):
                for total in (applied(name, span, number) for name in "+-*" if not span.slots & number.slots):
                    if total and total.is_in(self.outputs):
                        self._add(total)
            for number in filter(None, (*numbers[:_NUMBERS], *pairs, *_cheapest(spans, _NUMBERS))):
                self.calls += _CONVERSION
                for piece in rounded_fits(number, self.outputs, self.library.ratios):
                    self._add(piece)

    def _select(self) -> None:
        """Add the pieces that keep some items of a list, or take the part of a cell that another cell points to."""
        rows = tuple(case.arguments[0] for case in self.cases)
        found = [*across_columns(rows, self.columns, self.outputs)] if self.columns else []
        for whole in self.columns or self._wholes[: self.extracting]:
            found += (piece for piece in filtered(whole, self.outputs) if piece.is_in(self.outputs))
        self.calls += len(found)
        for piece in found:
            self._add(piece)

    def _cut_at_vowels(self) -> None:
        """Add a word's onset and rime, if each output has all the letters of the word but not the word itself."""
        for whole in self._wholes[:1]:
            pairs = zip(map(str.casefold, whole.texts), self._folded, strict=True)
            is_moved = all(
                word.isalpha() and {*word} <= {*output} and word not in output for word, output in pairs
            )
            for (rank, vowels), name in product(
                enumerate(self.library.vowels if is_moved else ()), ("onset", "rime")
            ):
                if piece := applied(name, whole, vowels, bits=_SCHEMA + TIE * rank):
                    self._add(piece)

    def _look_up(self) -> None:
        """Try the writers on the cheapest pieces; and the user's readers, since a list may hold any part of a text."""
        fresh = _cheapest(
            (piece for piece in self._known.values() if piece not in self._looked_up), _FRONTIER
        )
        self._looked_up.update(fresh)
        fresh = [piece for piece in fresh if not _is_number(piece) or self._is_taken_number(piece)]
        for rank, writer in enumerate(dict.fromkeys([*self.library.own, *self.library.writers])):
            for piece in (piece for piece in fresh if may_take(writer, piece.texts[0])):
                self.calls += _LOOKUP
                first = applied(writer, piece._replace(texts=piece.texts[:1]))
                is_near = first and any(self._is_near(first.texts[0].replace("-", gap), 0) for gap in "- ")
                if is_near and (whole := applied(writer, piece, bits=_SCHEMA + TIE * rank)):
                    self._add(whole)
                    unhyphenated = applied("replace", whole, "-", " ", bits=_UNHYPHENATED)
                    self._add(unhyphenated or whole)

    def _repeat(self, numbers: Sequence[Piece]) -> None:
        """Try the operators that take a count, on pieces that the outputs show and on text that the first output
        repeats.
        """
        counts = [p for p in numbers if all(t.isdigit() and int(t) <= _MOST_TIMES for t in p.texts)]
        separators = Constants(self.outputs, self.outputs).separator(())
        for operator in (o for o in OPERATORS.values() if o.parameters[1:2] == ("times",)):
            for times in counts:
                units: list[Expression] = [
                    pieces[0].expression
                    for (_, slots), pieces in self.shown.items()
                    if not slots & times.slots
                ]
                for unit in [*units[:_NUMBERS], *_repeated(self.outputs[0], int(times.texts[0]))]:
                    for separator in separators:
                        self._evaluate(call(operator.name, unit, times.expression, separator))

    def _write(self) -> None:
        """Change the form of what is nearly part of the outputs: its case, its spaces, or how a number is written."""
        plain = [o for o in OPERATORS.values() if o.parameters == ("text",) and not o.numeric]
        numeric = [o for o in OPERATORS.values() if o.parameters[0] == "number"]
        fresh = [piece for piece in self._known.values() if piece not in self._written]
        near = [p for p in fresh if all(map(self._is_near, p.texts, range(len(self.cases))))]
        hidden = [piece for piece in near if (piece.texts, piece.slots) not in self.shown]
        numbers = [p for p in fresh if self._is_taken_number(p) and self._may_be_written(p)]
        self._written.update(fresh)
        longest = sorted(hidden, key=lambda piece: piece.cost - LETTER * min(map(len, piece.texts)))[:_LONG]
        for piece in dict.fromkeys([*_cheapest(hidden, _FRONTIER), *longest]):
            self._extend(piece, plain, last=False)
        for piece in _cheapest(numbers, _FRONTIER):
            self._extend(piece, numeric, last=piece.cost > _REWRITTEN)

    def _may_be_written(self, piece: Piece) -> bool:
        """Whether each output has a numeral of about its size, and some output may have it in another form."""
        shown = (piece.texts, piece.slots) in self.shown
        return (not shown or self._has_forms) and all(
            any(abs(abs(float(text)) - size) <= size / 2 + 0.5 for size in sizes)
            for text, sizes in zip(piece.texts, self._sizes, strict=True)
        )

    @cached_property
    def _has_forms(self) -> bool:
        return any(re.search(r"\d[.,]\d|(?<!\d)0\d", output) for output in self.outputs)

    @cached_property
    def _sizes(self) -> list[set[float]]:
        """For each output, what its numerals may stand for, whichever marks group their digits."""
        runs = [re.findall(r"\d{1,30}(?:[., ']\d{1,30}){0,6}", output) for output in self.outputs]
        groups = [[re.findall(r"\d+", run) for run in found] for found in runs]
        return [
            {float(text) for g in found for text in (*g, "".join(g), f"{''.join(g[:-1])}.{g[-1]}")}
            for found in groups
        ]


@lru_cache(maxsize=1 << 13)
def _as_written(name: str, given: LaterArguments) -> tuple[LaterArguments, float]:
    """An operator's later arguments without its defaults, and their bits."""
    written = given[: len(call(name, Ref(0), *given).arguments) - 1]
    return written, sum(map(constant_bits, written))


def _cheapest(pieces: Iterable[Piece], count: int) -> list[Piece]:
    return sorted(pieces, key=_cost)[:count]


def _cost(piece: Piece) -> float:
    return piece.cost


def _extracts(operator: Operator) -> bool:
    return operator.numeric or operator.parameters[1:2] in (("shape",), ("kind",), ("mark",), ("divider",))


def _is_count(piece: Piece) -> bool:
    """Whether it only counts characters or marks. Some sum of counts fits any few cases."""
    return isinstance(piece.expression, Call) and piece.expression.function.name in (
        "count",
        "length",
        "position",
    )


def _counts_characters(operator: Operator) -> bool:
    return operator.parameters[1:2] in (("place",), ("start",), ("separator",))


def _is_code(texts: PerCase) -> bool:
    """Whether each has a long run of digits, all of one width, as a date or a serial number does."""
    widths = {max(map(len, re.findall(r"\d+", text)), default=0) for text in texts}
    return len(texts) > 1 and len(widths) == 1 and min(widths) >= _CODE


def _is_number(piece: Piece) -> bool:
    return all(len(text) <= _MOST_DIGITS and NUMERAL.fullmatch(text) for text in piece.texts)


def _repeated(output: str, times: int) -> list[str]:
    """The short texts that stand so many times in a row in an output.

    >>> _repeated("ab ab ab!", 3)
    ['ab']
    """
    units = dict.fromkeys(output[at : at + size] for size in range(1, 9) for at in range(len(output)))
    runs = (unit for unit in units if any(gap.join([unit] * times) in output for gap in ("", " ")))
    return [unit for unit in runs if times > 1 and unit == unit.strip()][:_NUMBERS]
