"""A program as one term: its tables, templates and sub-grammars, and the checks on its input."""

import inspect
from typing import NamedTuple, cast

from mirage.grammar.ruleset import RuleSet
from mirage.report.translation import moments, names, quantities, texts
from mirage.report.translation.alphabets import CASED, CLASSED, USUAL, alphabet_for, foreign
from mirage.report.translation.conversions import CellTerms, Converter, Operand, Test, spaced
from mirage.report.translation.moments import MomentTerms
from mirage.report.translation.numbers import Fractional, Precision
from mirage.report.translation.operators import TRANSLATIONS
from mirage.report.translation.program import Inexpressible, check_whole, program_of, runs_of
from mirage.report.translation.terms import (
    FAIL,
    EngineTerm,
    concat,
    first,
    needing,
    term,
    walk,
)
from mirage.values.expressions import Call, Case, Expression, Recursion, Subgrammar, Table, format_expression
from mirage.values.slices import Ref
from mirage.values.strings import SEPARATOR
from mirage.values.text import render

# The first is taken with which no whole number on the way passes what the engine holds exactly.
_PRECISIONS = [
    Precision(*one) for one in ((18, 12), (12, 6), (10, 4), (8, 6), (8, 4), (6, 4), (6, 2), (4, 2))
]


class Translation(NamedTuple):
    """The `code` of an export, and `notes` on where it may answer a row that the grammar refuses, or the reverse."""

    code: str
    notes: list[str]


class Refused(Inexpressible):
    """A refusal whose message already names the call that caused it."""


def lowered(rules: RuleSet, largest: int) -> tuple[EngineTerm, list[str]]:
    """The term over `column`s for an engine whose whole numbers are exact up to `largest`, and notes on its limits."""
    table = program_of(rules)
    columns = [term("column", at) for at in range(len(rules.columns) or 1)]
    cells = tuple(map(texts.cleaned, columns) if rules.columns else columns)
    for precision in _PRECISIONS:
        lowering = Lowering(precision)
        result = lowering.text(
            lowering.look_up(table, CellTerms(cells) if len(cells) > 1 else cells[0], True)
        )
        if lowering.peak <= largest:
            break
    else:
        raise Inexpressible("its numbers would have too many digits to stay exact")
    if lowering.joins_cells:
        result = term("if", texts.has(result, SEPARATOR), FAIL, result)
    alphabet = alphabet_for(result) or USUAL * bool(rules.columns)
    if alphabet and (odd := foreign(lowering.constants.replace(SEPARATOR, ""), alphabet)):
        raise Inexpressible(f"engines differ on the class or the case of the character {odd[0]!r}")
    if rules.columns:  # some cell is filled
        filled = first(concat(*columns), f"^[{alphabet}]+$")
        result = term("needing", first(filled, r"[^ \t\n\r\xa0]"), result)
    elif alphabet:
        result = term("needing", first(columns[0], f"^[{alphabet}]+$"), result)
    else:
        result = term("if", term("same", columns[0], ""), FAIL, result)
    return result, _notes(rules, result, alphabet, precision if lowering.reads_numbers else None)


def _notes(rules: RuleSet, result: EngineTerm, alphabet: str, precision: Precision | None) -> list[str]:
    scripts = "Latin and Cyrillic" if alphabet == CASED else "Latin, Greek, Cyrillic, Chinese and Japanese"
    size = precision and f"{precision.whole} digits before its point or {precision.places} after it"
    notes = {
        "the section `guards` is not carried, so a row that it refuses gets an answer": rules.guards,
        "`copies refuse` is not carried, so a row that it refuses gets an answer": rules.quoting,
        f"a cell with characters beyond common {scripts} text gets no answer": alphabet in (CASED, CLASSED),
        "a cell with a rare kind of space, such as U+200B, gets no answer": alphabet == USUAL,
        f"a number with more than {size} gets no answer": size,
        f"a date before {moments.FIRST_YEAR} gets no answer": any(one.name == "day" for one in walk(result)),
        "an index beyond 255 gets no answer": any(one.name == "rewrite_times" for one in walk(result)),
        "a fraction, an exponent, or digits grouped otherwise than by commas get no answer": any(
            call.function.name == "numeral" for call in rules.all_calls
        ),
        "a quantity gets an answer only as a plain numeral, a space and one unit, such as `2.5 km`": any(
            inner.source in quantities.QUANTITIES for inner in rules.all_grammars.values()
        ),
    }
    return [note for note, applies in notes.items() if applies]


class Lowering(Converter):
    """`constants` has the grammar's own text that operators may work on."""

    constants = ""

    def look_up(self, table: Table, key: Operand, is_answer: bool = False) -> Operand:
        results = [self.fill(case, key, is_answer) for case in table.cases]
        entries = {entry: render(value) for entry, value in table.entries}
        self.constants += "".join(entries) + ("" if is_answer else "".join(entries.values()))
        if len(results) == 1 and not entries and table.cases[0].test is None:
            return self._needing(key, results[0])
        result: EngineTerm = FAIL
        for case, value in reversed(list(zip(table.cases, results, strict=True))):
            test = None if case.test is None else self.truth(self.value(case.test, key))
            result = self.text(value) if test is None else term("if", test, self.text(value), result)
        if entries and isinstance(key, Fractional) and key.bottom == 1 and not results:
            wholes = [one for one in entries if one.isascii() and one.isdigit() and str(int(one)) == one]
            if len(wholes) == len(entries):
                return term("switch", key.top, *(part for one in wholes for part in (int(one), entries[one])))
        for entry, text in reversed(entries.items()):
            result = term("if", term("same", self.text(key), entry), text, result)
        return self._needing(key, result)

    def _needing(self, key: Operand, result: Operand) -> Operand:
        """A key with no result leaves its table with none, even where the table does not use it."""
        if isinstance(key, CellTerms) or (
            not isinstance(key, Fractional | MomentTerms | Test) and not needing(key, "")
        ):
            return result
        if isinstance(key, MomentTerms):
            return key.checked(self.text(result))
        needed = key.top if isinstance(key, Fractional) else key.truth if isinstance(key, Test) else key
        return needing(needed, self.text(result))

    def fill(self, case: Case, key: Operand, is_answer: bool) -> Operand:
        runs = [
            [part if is_answer and isinstance(part, str) else self.value(part, key) for part in run]
            for run in runs_of(case.template)
        ]
        if len(runs) == 1 and len(runs[0]) == 1:
            return runs[0][0]
        return concat(*(spaced([self.text(part) for part in run]) for run in runs))

    def value(self, expression: Expression, key: Operand) -> Operand:
        if isinstance(expression, str):
            self.constants += expression
            return expression
        if isinstance(expression, Ref):
            check_whole(expression)
            return key
        try:
            return self._call(expression, [self.value(one, key) for one in expression.arguments])
        except Refused:
            raise
        except Inexpressible as error:
            raise Refused(f"in `{format_expression(expression, ['x'])}`, {error}") from None

    def _call(self, call: Call, arguments: list[Operand]) -> Operand:
        function = call.function
        if isinstance(function, Recursion):
            raise Inexpressible("a table calls itself")
        if isinstance(function, Table):
            return self.look_up(function, arguments[0])
        if isinstance(function, Subgrammar):
            result = self._subgrammar(cast(RuleSet, function.rules), *arguments)
            return self.kept(result) if isinstance(result, Fractional) else result
        if function.name not in TRANSLATIONS:
            raise Inexpressible(f"the operator `{function.name}` has no translation")
        missing = len(function.parameters) - len(arguments)
        arguments += function.defaults[len(function.defaults) - missing :]
        translation, *readers = TRANSLATIONS[function.name]
        own = [self] * ("converter" in inspect.signature(translation).parameters)
        result = translation(*own, *(read(self, one) for read, one in zip(readers, arguments, strict=True)))
        return self.kept(result) if isinstance(result, Fractional) else cast(Operand, result)

    def _subgrammar(self, rules: RuleSet, key: Operand, way: Operand = "") -> Operand:
        if rules.phrases and rules.source in quantities.QUANTITIES and not way:
            self.reads_numbers = True
            return quantities.read(quantities.units_of(rules.phrases), self.text(key), self.precision)
        if rules.phrases:
            return names.called(rules.phrases, self.text(key), str(way))
        if way or rules.guards or rules.quoting:
            raise Inexpressible("a sub-grammar must be a list of words, or a program on all of a text")
        result = self.look_up(table := program_of(rules), key)
        if isinstance(key, Fractional) or not (table.cases or "" in table.values):
            return result
        return term("if", term("same", self.text(key), ""), FAIL, self.text(result))
