"""CLDR's rules for spelling numbers (RBNF), and a plain speller that gives each schema its examples.

The notation is that of Unicode Technical Standard 35, part 3, "Rule-Based Number Formatting".

>>> Rules("en").spell("spellout-ordinal", 121)
'one hundred twenty-first'
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from xml.etree import ElementTree

from babel import Locale
from babel.numbers import format_decimal

ENDLESS = 10**30
_PART = re.compile(r"→→→|←[^←]*←←?(?![%#0←])|←[^←]*←|→[^→]*→|=[^=]*=|\$\(.*?\)\$|[^←→=$]+")


@dataclass(frozen=True)
class Call:
    """The quotient (`←`), the remainder (`→`) or the number itself (`=`), spelled by a rule set.

    A target that starts with `#` or `0` is a pattern for digits. `tripled` is `→→→`, which spells digit by digit.
    """

    of: str
    target: str
    tripled: bool = False

    @property
    def in_digits(self) -> bool:
        return self.target[0] in "#0"


@dataclass(frozen=True)
class Plural:
    """One of several words, by the plural category of the quotient."""

    ordinal: bool
    forms: tuple[tuple[str, str], ...]


Part = str | Call | Plural


@dataclass(frozen=True)
class Rule:
    """For `low <= n < high`: `round` if the divisor divides n, and otherwise `parts`."""

    low: int
    high: int
    divisor: int
    parts: tuple[Part, ...]
    round: tuple[Part, ...]

    def argument(self, call: Call, number: int) -> int:
        return {"←": number // self.divisor, "→": number % self.divisor, "=": number}[call.of]


def _parts(text: str, owner: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    for piece in _PART.findall(text):
        if piece[0] in "←→=":
            parts.append(Call(piece[0], piece.strip("←→=%") or owner, tripled=piece == "→→→"))
        elif piece[0] == "$":
            parts.append(Plural(piece.startswith("$(ordinal"), tuple(re.findall(r"(\w+)\{(.*?)\}", piece))))
        else:
            parts.append(piece)
    return tuple(parts)


def _whole_rules(name: str, bodies: Sequence[tuple[int, int, str]]) -> Iterator[Rule]:
    previous: tuple[Part, ...] = ()
    for (low, radix, body), high in zip(bodies, [*(low for low, _, _ in bodies[1:]), ENDLESS], strict=True):
        divisor = 1
        while divisor * radix <= low:
            divisor *= radix
        parts = _parts(re.sub(r"[][]", "", body), name)
        if low % divisor == 0:
            previous = _parts(re.sub(r"\[.*\]", "", body), name)
        elif not any(isinstance(part, Call) and part.of == "→" for part in parts):
            previous = parts
        yield Rule(low, high, divisor, parts, previous)  # or else round numbers go back to the rule before


class Rules:
    """The rule sets of one language."""

    def __init__(self, code: str) -> None:
        self.locale = Locale.parse(code)
        self.sets: dict[str, list[Rule]] = {}
        self._special: dict[tuple[str, str], tuple[Part, ...]] = {}
        for source in ("root", code):
            root = ElementTree.fromstring((files("unicode_rbnf") / "rbnf" / f"{source}.xml").read_bytes())
            for element in root.iter("ruleset"):
                if source == code or element.attrib["type"] == "digits-ordinal":
                    self._add(element)

    def _add(self, element: ElementTree.Element) -> None:
        name, bodies = element.attrib["type"], []
        if name == "lenient-parse":
            return
        for rule in element:
            value, body = rule.attrib["value"], (rule.text or "").removesuffix(";").removeprefix("'")
            if value.isdigit():
                bodies.append((int(value), int(rule.get("radix", "10").replace(",", "")), body))
            else:
                self._special[name, value] = _parts(re.sub(r"[][]", "", body), name)
                self._special[name, f"{value} round"] = _parts(re.sub(r"\[.*\]", "", body), name)
        self.sets[name] = list(_whole_rules(name, bodies))

    def special(self, name: str, *values: str) -> tuple[Part, ...]:
        """The set's first rule of these kinds, such as `-x`; or that of the set to which it hands all numbers."""
        for value in values:
            if (name, value) in self._special:
                return self._special[name, value]
        match self.sets[name][-1].parts:
            case [Call("=", target) as call] if not call.in_digits:
                return self.special(target, *values)
        return ()

    def covering(self, name: str, low: int, high: int) -> Iterator[tuple[Rule, int, int]]:
        """The set's rules for `low <= n < high`, each with its share of that range."""
        for rule in self.sets[name]:
            if max(low, rule.low) < min(high, rule.high):
                yield rule, max(low, rule.low), min(high, rule.high)

    def before(self, name: str, rule: Rule) -> Rule:
        return self.sets[name][self.sets[name].index(rule) - 1]

    def category(self, plural: Plural, number: int) -> str:
        return str((self.locale.ordinal_form if plural.ordinal else self.locale.plural_form)(number))

    def form(self, plural: Plural, number: int) -> str:
        forms = dict(plural.forms)
        return forms.get(self.category(plural, number), forms["other"])

    def spell(self, name: str, number: int, rule: Rule | None = None) -> str:
        """A whole number that is not negative, with CLDR's soft hyphens."""
        rule = rule or next(self.covering(name, number, number + 1))[0]
        parts = rule.parts if number % rule.divisor else rule.round
        return "".join(self.spell_part(name, rule, part, number) for part in parts)

    def spell_part(self, name: str, rule: Rule, part: Part, number: int) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, Plural):
            return self.form(part, number // rule.divisor)
        argument = rule.argument(part, number)
        if part.in_digits:
            return format_decimal(argument, part.target, self.locale)
        return self.spell(part.target, argument, self.before(name, rule) if part.tripled else None)
