"""A rule set of CLDR as tables that spell whole numbers.

Tables cannot call each other in a circle, and rule sets do: German's `numbering` calls `masculine` for the `ein` of
`einundzwanzig`, and `masculine` calls `numbering` for `zwei`. So each set is cut into bands (below 10, below 20,
below 100, ...), between which calls only go down, and neighbouring bands are joined again where that makes no circle.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from scripts.library.rbnf import Call, Part, Plural, Rule, Rules
from scripts.library.schema import below, table, visible

_BOUNDS = [10, 20, *(10**power for power in range(2, 19))]
_LISTED = 10  # a rule for so few numbers is easier to read as entries

Band = tuple[str, int]  # a rule set, and the place in `_BOUNDS` of the number below which the band lies
Row = tuple[object, str]


def _band(name: str, largest: int) -> Band:
    return name, next(place for place, bound in enumerate(_BOUNDS) if largest < bound)


def _start(place: int) -> int:
    return _BOUNDS[place - 1] if place else 0


def _listed(rule: Rule) -> bool:
    count = rule.high - rule.low
    return count == 1 or (count < _LISTED and rule.parts == rule.round)


def _largest(rule: Rule, call: Call, low: int, high: int) -> int:
    """The largest argument that a call gets for `low <= n < high`."""
    if call.of == "→" and low // rule.divisor != (high - 1) // rule.divisor:
        return rule.divisor - 1
    return rule.argument(call, high - 1)


class SpellingTables:
    """The tables that spell the numbers below `limit` by each of the named sets."""

    def __init__(self, rules: Rules, names: Sequence[str], limit: int) -> None:
        self.rules = rules
        self.calls: dict[Band, list[Band]] = {}
        self.plurals: dict[str, list[Row]] = {}
        for name in names:
            self._explore(_band(name, limit - 1))
        self.table_of = {band: band for band in self.calls}  # a table is known by its highest band
        self._join()

    def _explore(self, band: Band) -> None:
        if band in self.calls:
            return
        name, place = band
        called = self.calls[band] = [(name, place - 1)] if place else []
        for rule, _, high in self.rules.covering(name, _start(place), _BOUNDS[place]):
            for part in () if _listed(rule) else (*rule.parts, *rule.round):
                if isinstance(part, Call) and not part.in_digits:
                    called.append(_band(part.target, _largest(rule, part, rule.low, high)))
        for other in called:
            self._explore(other)

    def _order(self, table_of: dict[Band, Band]) -> list[Band]:
        graph: dict[Band, list[Band]] = {}
        for band, called in self.calls.items():
            own = table_of[band]
            graph.setdefault(own, []).extend(table_of[other] for other in called if table_of[other] != own)
        return list(TopologicalSorter(graph).static_order())

    def _join(self) -> None:
        for name, place in sorted(self.calls, key=lambda band: (band[1], band[0])):
            joined = {b: (name, place) if t == (name, place - 1) else t for b, t in self.table_of.items()}
            try:
                self._order(joined)
            except CycleError:
                continue
            self.table_of = joined

    def name(self, name: str, largest: int) -> str:
        """That of the table which spells numbers up to `largest` by a set."""
        _, place = self.table_of[_band(name, largest)]
        short = name.removeprefix("spellout-").replace("-", "_").replace("2d_", "two_digit_")
        return f"{short}_{below(_BOUNDS[place])}" if (name, place + 1) in self.calls else short

    def lines(self) -> list[str]:
        tables = [
            (self.name(n, _start(place)), list(self._rows(n, place)))
            for n, place in self._order(self.table_of)
        ]
        return [line for name, rows in [*self.plurals.items(), *tables] for line in table(name, rows)]

    def _rows(self, name: str, place: int) -> Iterator[Row]:
        first = min(band[1] for band, own in self.table_of.items() if own == (name, place))
        cases: list[Row] = []
        if first:
            cases.append((f"$n if $n < {_start(first)}", f"${{{self.name(name, _start(first) - 1)}($n)}}"))
        for rule, low, high in self.rules.covering(name, _start(first), _BOUNDS[place]):
            if _listed(rule):
                yield from ((n, visible(self.rules.spell(name, n))) for n in range(low, high))
                continue
            tests = [f"$n < {high}"] if high < _BOUNDS[place] else []
            multiples = range(low + -low % rule.divisor, high, rule.divisor)
            if rule.round != rule.parts and len(multiples) == 1:
                yield multiples[0], visible(self.rules.spell(name, multiples[0]))
            elif rule.round != rule.parts and multiples:
                text = self._template(name, rule, rule.round, low, high)
                cases.append((f"$n if {' and '.join([*tests, f'$n % {rule.divisor} == 0'])}", text))
            cases.append((" if ".join(["$n", *tests]), self._template(name, rule, rule.parts, low, high)))
        yield from cases

    def _template(
        self, name: str, rule: Rule, parts: tuple[Part, ...], low: int, high: int, n: str = "$n"
    ) -> str:
        text = ""
        for part in parts:
            fixed = low // rule.divisor == (high - 1) // rule.divisor
            if isinstance(part, str) or (fixed and (isinstance(part, Plural) or part.of == "←")):
                text += visible(self.rules.spell_part(name, rule, part, low))
                continue
            quotient = f"{n} // {rule.divisor}" if rule.divisor > 1 else n
            if isinstance(part, Plural):
                forms = self.plural(part, f"word_for_{rule.divisor}")
                text += f"${{{forms}({quotient})}}"
                continue
            argument = {"←": quotient, "→": f"$n % {rule.divisor}", "=": n}[part.of]
            if part.in_digits:
                text += self._digits(part.target, argument)
            elif part.tripled:
                earlier = self.rules.before(name, rule)
                text += self._template(name, earlier, earlier.parts, 0, rule.divisor, argument)
            else:
                text += f"${{{self._callee(rule, part, low, high)}({argument})}}"
        return text

    def _callee(self, rule: Rule, call: Call, low: int, high: int) -> str:
        return self.name(call.target, _largest(rule, call, low, high))

    def _digits(self, pattern: str, argument: str) -> str:
        if "," not in pattern:
            return f"${{{argument}}}"
        separator = self.rules.locale.number_symbols["latn"]["group"]
        escaped = separator.encode("unicode_escape").decode().replace("\\x", "\\u00")
        return f"${{grouped({argument})}}" if separator == "," else f'${{grouped({argument}, "{escaped}")}}'

    def plural(self, plural: Plural, name: str) -> str:
        """Adds a table for the forms. In these languages a form depends on the last two digits, or on the whole."""
        name = "ending" if plural.ordinal else name
        forms = [self.rules.form(plural, 100 + n) for n in range(100)]
        usual = Counter(forms).most_common(1)[0][0]
        by_last = [Counter(forms[digit::10]).most_common(1)[0][0] for digit in range(10)]
        rows: list[Row] = [(n, f) for n in range(100) if (f := self.rules.form(plural, n)) != forms[n]]
        rows += [(f"$n if $n % 100 == {n}", f) for n, f in enumerate(forms) if f != by_last[n % 10]]
        rows += [(f"$n if $n % 10 == {n}", f) for n, f in enumerate(by_last) if f != usual]
        rows.append(("$n", usual))
        while self.plurals.setdefault(name, rows) != rows:
            name += "_other"
        return name
