"""The ways in which a wanted text could be put together from pieces of a command that lie close together.

`2026-03-13` from `13/Mar/2026` is a copy, a dash, a word that is looked up, a dash and a copy. One case allows many
such sketches. Those that many cases share are real, and `fragments.py` picks them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN, NUMBER
from mirage.induction.data import Extent
from mirage.induction.synthesis.holes import Tokenised
from mirage.induction.synthesis.joint import TIME_OF_DAY, joints
from mirage.induction.synthesis.library import MEASURES, READERS
from mirage.values.dates import date_part
from mirage.values.decimals import divide, subtract
from mirage.values.operators import OPERATORS

COPY, TAIL, LOOKUP = "copy", "tail", "lookup"  # kinds of step, beside the names of operators
CASES = ("", "lower", "upper", "title", "capitalize")
SPACES = (" ", "_", "-", "+", "%20", "")  # what a copy may have for each space

_ATOMS = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_PAIRS = re.compile(r"[0-9]{1,2}|[^\W\d_]+|.", re.DOTALL)
_NUMERAL = re.compile(r"(?:(?<![\w.])-)?[0-9]+(?:\.[0-9]+)?")
_INSIDE = re.compile(r"(?<=(?<![0-9.])[0-9]\.)[0-9]+(?![0-9.])")
# sketches; pieces that they are built around; and tokens on either side of one
_BEAM, _ANCHORS, _REACH = 16, 4, 7
_LONGEST = 40  # atoms in a text that is no plain copy
_LONGEST_PREFIX, _SHORTEST_TAIL = 2, 4  # letters that a copy leaves off its first word; and that it then has
_SHORT = 4  # significant digits of a factor, and half as many of an offset
_COSTS = {
    COPY: 1.0,
    LOOKUP: 6.0,
    "*": 5.0,
    "+": 5.5,
    "char": 3.0,
    "chars": 4.5,
    "sum": 7.0,
    "/": 5.0,
    "over": 5.0,
    "date_part": 3.0,
    TAIL: 3.0,
}
_LITERALS = (10.0, 2.0)  # the cost of a word or numeral that is just written: a rare one, and a usual one
_SPLICE = 4.0  # … and of a step that only goes on with a numeral, as `0.$x` does, which fails at 100
_BETWEEN = 1.5  # … and of a token between two slots
_USUAL, _ALWAYS = 0.3, 0.9  # of the wanted texts
_CODE = 6  # digits, from which numerals that are all of one width may be several run together

# a way to write a result: an operator and its argument, or a change of case and of spaces
Style = tuple[str, str]


class Producer(NamedTuple):
    """Makes a piece of the wanted text from the tokens at `places`. Each of `forms` would write it as it is wanted."""

    kind: str
    places: tuple[Extent, ...]
    forms: frozenset[Style]
    constants: tuple[str, ...] = ()
    text: str = ""  # what a word that is looked up stands for
    reader: str = ""  # the sub-grammar that gives the value of its first place, or of both times

    @property
    def cost(self) -> float:
        """The price of this step. A sub-grammar is cheaper than what explains as much, since it knows words that no
        example has.
        """
        if self.kind == "chars":  # and of two slices, the narrower
            return _COSTS[self.kind] + (int(self.constants[1]) - int(self.constants[0])) / 100
        if not self.reader:
            return _COSTS[self.kind]
        rank = READERS.index(self.reader) if self.reader in READERS else 0
        return _COSTS[COPY] * len(self.places) - 0.5 + rank / 100


class Habits(NamedTuple):
    """What the other cases of a hole show: the `factors` that a sum's last term may have, the words and numerals that
    are `usual` in the wanted texts, and whether each of those `is_code`, to be taken two digits at a time."""

    factors: frozenset[str]
    usual: frozenset[str]
    is_code: bool

    @staticmethod
    def of(texts: Sequence[str]) -> "Habits":
        counts = Counter(atom for text in texts for atom in set(_ATOMS.findall(text)))
        widths = {len(text) for text in texts if text.isdigit()}
        usual = frozenset(atom for atom, count in counts.items() if count >= _usual_from(atom) * len(texts))
        return Habits(frozenset("1"), usual, len(widths) == 1 and min(widths) >= _CODE)


def _usual_from(atom: str) -> float:
    """The share of the wanted texts that must have an atom for it to count as usual. It is higher for a long
    numeral, such as a year, which is more likely worked out than written.
    """
    return _ALWAYS if atom.isdigit() and len(atom) >= _SHORT else _USUAL


class Sketch(NamedTuple):
    """One way to build a wanted text: literal text and producers in order, with the places that those read."""

    cost: float
    parts: tuple[str | Producer, ...]
    places: tuple[Extent, ...]  # in the order of the command


def copies(command: Tokenised, wanted: str) -> Iterator[Producer]:
    """The runs of tokens that are all of a text but for their case and spaces, or that are its number, as `½` is.

    Also its tails, the sub-grammars' phrases that give it in any unit, and the products and elapsed times that do.
    """
    folded = wanted.casefold()
    for place, number in command.shaped[NUMBER].items() if _NUMERAL.fullmatch(wanted) else ():
        if number == wanted != command.text(*place):
            yield Producer(COPY, (place,), _number_forms(number, wanted))
    for place, number in command.spelled.items():
        if place not in command.shaped[NUMBER] and (forms := _number_forms(number, wanted)):
            yield Producer(COPY, (place,), forms)
    for name, place, value in command.phrases:
        if forms := _copy_forms(value, wanted):
            yield Producer(COPY, (place,), forms, reader=name)
        if _NUMERAL.fullmatch(wanted) and len(wanted) < 20:
            yield from (
                step._replace(reader=name) for step in _from_phrase(place, value, wanted, name in MEASURES)
            )
    for start, word in enumerate(command.folded):
        if folded.startswith(word):
            stop, end = _longest(command, start, folded, 0)
            if end == len(folded) and (forms := _copy_forms(command.text(start, stop), wanted)):
                yield Producer(COPY, ((start, stop),), forms)
    yield from _tails(command, wanted) if len(wanted) >= _SHORTEST_TAIL else ()
    yield from _jointly(command, wanted) if _NUMERAL.fullmatch(wanted) and len(wanted) < 20 else ()


def _tails(command: Tokenised, wanted: str) -> Iterator[Producer]:
    """The copies that give `wanted` once a letter or two are left off, as `Wshadow` gives `shadow`."""
    folded = wanted.casefold()
    for start, word in enumerate(command.folded):
        for size in range(1, min(_LONGEST_PREFIX + 1, len(word))) if word.isalpha() else ():
            if folded.startswith(word[size:]):
                stop, end = _longest(command, start, word[:size] + folded, 0)
                typed = command.text(start, stop)
                if end == size + len(folded) and (forms := _copy_forms(typed[size:], wanted)):
                    yield Producer(TAIL, ((start, stop),), forms, (typed[:size],))


def _jointly(command: Tokenised, wanted: str) -> Iterator[Producer]:
    for kind, places, divisor, reader in joints(command, wanted):
        forms = _number_forms(OPERATORS["+"].function(wanted, "0"), wanted)
        yield Producer(kind, places, forms, (divisor,), reader=reader)


def _longest(command: Tokenised, start: int, folded: str, at: int) -> tuple[int, int]:
    """The ends, in the command and in the text, of the longest run of tokens from `start` that the text has from
    `at`.
    """
    stop, at = start + 1, at + len(command.folded[start])
    while stop < len(command.words):
        gaps = (command.gaps[stop], *SPACES) if command.gaps[stop] == " " else (command.gaps[stop],)
        if (
            gap := next((gap for gap in gaps if folded.startswith(gap + command.folded[stop], at)), None)
        ) is None:
            break
        stop, at = stop + 1, at + len(gap + command.folded[stop])
    return stop, at


@lru_cache(maxsize=1 << 14)
def _copy_forms(source: str, wanted: str) -> frozenset[Style]:
    cased = ((case, OPERATORS[case].function(source) if case else source) for case in CASES)
    forms = {(case, space) for case, text in cased for space in SPACES if text.replace(" ", space) == wanted}
    return frozenset(forms | (_number_forms(source, wanted) if _NUMERAL.fullmatch(source) else set()))


@lru_cache(maxsize=1 << 14)
def _number_forms(number: str, wanted: str) -> frozenset[Style]:
    """The ways to write a numeral as the wanted one."""
    if not _NUMERAL.fullmatch(wanted) or Decimal(number) != Decimal(wanted):
        return frozenset()
    whole, _, fraction = wanted.lstrip("-").partition(".")
    options = [("+", "0"), ("fixed", str(len(fraction))), *(("pad", str(n + 1)) for n in range(len(whole)))]
    forms = {(name, given) for name, given in options if OPERATORS[name].function(number, given) == wanted}
    return frozenset(forms | ({("", " ")} if number == wanted else set()))


def sketches(command: Tokenised, wanted: str, habits: Habits) -> list[Sketch]:
    """The cheapest few ways to build the wanted text, from the tokens around each long copied piece, number or
    phrase.
    """
    atoms = [found.span() for found in (_PAIRS if habits.is_code else _ATOMS).finditer(wanted)]
    if len(atoms) > _LONGEST:
        return []
    copied = {
        start: list(_copied_at(command, wanted, start, {stop for _, stop in atoms})) for start, _ in atoms
    }
    ranked = sorted((start - end, step.places[0]) for start, some in copied.items() for end, step in some)
    anchors = [place for size, place in ranked[:_ANCHORS] if size <= ranked[0][0] / 2]
    has_numerals = any(map(str.isdigit, wanted))
    anchors += [place for place in command.numbers if has_numerals and (not ranked or ranked[0][0] > -_SHORT)]
    anchors += [place for _, place, _ in command.phrases]
    found: dict[object, Sketch] = {}
    for low, high in _windows(anchors):
        options = {
            start: [
                *((end, step) for end, step in copied[start] if low <= step.places[0][0] < high),
                *_worked_out(command, wanted, start, stop, range(low, high), habits.factors),
                *_read_at(command, wanted, start, range(low, high), {stop for _, stop in atoms}),
            ]
            for start, stop in atoms
        }
        found |= {sketch.parts: sketch for sketch in _beam(wanted, dict(atoms), options, habits.usual)}
    return list(found.values())


def _windows(anchors: list[Extent]) -> Iterator[Extent]:
    """The tokens around each anchor, but none for an anchor that is near the middle of another's."""
    last = -_REACH
    for start, stop in sorted(anchors):
        if start - last > _REACH // 2 or stop - start > _REACH // 2:
            yield start - _REACH, stop + _REACH
            last = start


def _copied_at(command: Tokenised, wanted: str, at: int, ends: set[int]) -> Iterator[tuple[int, Producer]]:
    """The longest copy from each token that a text has at `at`, and where it ends. Only a whole copy ends in a mark."""
    folded = wanted.casefold()
    for start, word in enumerate(command.folded if len(folded) == len(wanted) else ()):
        if word.isalnum() and folded.startswith(word, at):
            stop, end = _longest(command, start, folded, at)
            while stop > start and (end not in ends or not command.folded[stop - 1].isalnum()):
                stop, end = (
                    stop - 1,
                    folded.rfind(command.folded[stop - 2], at, end - len(command.folded[stop - 1])),
                )
                end += len(command.folded[stop - 1])
            if stop > start and (forms := _copy_forms(command.text(start, stop), wanted[at:end])):
                yield end, Producer(COPY, ((start, stop),), forms)


def _read_at(
    command: Tokenised, wanted: str, at: int, window: range, ends: set[int]
) -> Iterator[tuple[int, Producer]]:
    """The steps from sub-grammars' phrases that could make the text from `at`, and where each ends."""
    found = _NUMERAL.match(wanted, at) if not wanted[at - 1 : at].isdigit() else None
    numeral = found[0] if found and len(found[0]) < 20 else ""
    for name, place, value in (phrase for phrase in command.phrases if phrase[1][0] in window):
        for end in ends & {at + len(value), at + len(numeral)}:
            if forms := _copy_forms(value, wanted[at:end]):
                yield end, Producer(COPY, (place,), forms, reader=name)
        steps = _from_phrase(place, value, numeral, name in MEASURES) if numeral else ()
        yield from ((at + len(numeral), step._replace(reader=name)) for step in steps)
    for step in _jointly(command, numeral) if numeral else ():
        yield from [(at + len(numeral), step)] * (step.places[0][0] in window)


def _from_phrase(place: Extent, value: str, wanted: str, is_measure: bool) -> Iterator[Producer]:
    """A measure in another unit, or a part of a time of day."""
    if (
        is_measure
        and _NUMERAL.fullmatch(value)
        and Decimal(value)
        and Decimal(wanted) not in (0, Decimal(value))
    ):
        forms = _number_forms(OPERATORS["+"].function(wanted, "0"), wanted)
        kind, factor = min(
            ("*", divide(wanted, value)), ("over", divide(value, wanted)), key=lambda way: len(way[1])
        )
        yield from [Producer(kind, (place,), forms, (factor,))] * (_digits(factor) <= _SHORT)
    for part in ("hour", "minute") if TIME_OF_DAY.fullmatch(value) else ():
        if forms := _number_forms(date_part(value, part), wanted):
            yield Producer("date_part", (place,), forms, (part,))


def _worked_out(
    command: Tokenised, wanted: str, start: int, stop: int, window: range, factors: frozenset[str]
) -> Iterator[tuple[int, Producer]]:
    """The other steps that could make the text from `start`, and where each ends."""
    atom, plain = wanted[start:stop], frozenset([("", " ")])
    for at in (
        at
        for at in window
        if atom.isalnum() and (command.word(at).isalpha() or not command.word(at).isascii())
    ):
        if len(atom) == 1 and command.word(at)[0] == atom.casefold() != command.word(at):
            yield stop, Producer("char", ((at, at + 1),), _copy_forms(command.words[at][0], atom))
        elif stop - start < len(wanted) and command.word(at) != atom.casefold():
            yield stop, Producer(LOOKUP, ((at, at + 1),), plain, text=atom)
    whole = _NUMERAL.match(wanted, start) if not wanted[start - 1 : start].isdigit() else None
    numbers = sorted(
        (place, text) for place, text in command.numbers.items() if place[0] in window and len(text) < 20
    )
    for end in {stop if atom.isdigit() else 0, whole.end() if whole else 0} - {0}:
        if len(numeral := wanted[start:end]) < 20:
            yield from ((end, step) for step in _calculations(numbers, numeral, factors))


def _calculations(
    numbers: list[tuple[Extent, str]], wanted: str, factors: frozenset[str]
) -> Iterator[Producer]:
    result, forms = Decimal(wanted), _number_forms(OPERATORS["+"].function(wanted, "0"), wanted)
    for at, (place, text) in enumerate(numbers):
        if same := _number_forms(text, wanted):
            yield Producer(COPY, (place,), same)
            continue
        yield from _slices(place, text, wanted)
        if result and Decimal(text) and _digits(factor := divide(wanted, text)) <= _SHORT:
            yield Producer("*", (place,), forms, (factor,))
        if _digits(offset := subtract(wanted, text)) <= _SHORT // 2 and "." not in offset:
            yield Producer("+", (place,), forms, (offset,))
        for size in (2, 3):
            places, texts = (
                zip(*run, strict=True) if len(run := _fraction(numbers, at, size)) == size else ((), ())
            )
            if (
                places
                and int(texts[-1])
                and Decimal(divide(*texts[-2:])) + sum(map(int, texts[:-2])) == result
            ):
                yield Producer("/", places, forms)
        for later, other in (
            one for one in numbers[at + 1 :] if 0 < one[0][0] - place[1] <= 3 and Decimal(text)
        ):
            for last in factors:
                first = (result - Decimal(last) * Decimal(other)) / Decimal(text)
                if first > Decimal(last) and not first % Decimal(last):
                    yield Producer("sum", (place, later), forms, (f"{first.normalize():f}", last))


def _slices(place: Extent, digits: str, wanted: str) -> Iterator[Producer]:
    """The parts of a run of digits that are the wanted number, as `12` and `60` are of `06012`."""
    for start, stop in (
        combinations(range(len(digits) + 1), 2) if digits.isdigit() and len(digits) >= _SHORT else ()
    ):
        if 1 < stop - start < len(digits) and (forms := _number_forms(digits[start:stop], wanted)):
            yield Producer("chars", (place,), forms, (str(start), str(stop)))


def _fraction(numbers: list[tuple[Extent, str]], at: int, size: int) -> list[tuple[Extent, str]]:
    """Whole numbers in a row, of which the last two have one token between them."""
    run = numbers[at : at + size]
    is_close = [b[0][0] - a[0][1] for a, b in pairwise(run)] in ([1], [0, 1], [1, 1])
    return run if is_close and all(text.isdigit() for _, text in run) else []


def _digits(numeral: str) -> int:
    """The number of significant digits in a numeral.

    >>> _digits("0.0250"), _digits("3600")
    (2, 2)
    """
    return len(numeral.replace(".", "").strip("-0"))


def _beam(
    wanted: str, stops: dict[int, int], options: dict[int, list[tuple[int, Producer]]], usual: frozenset[str]
) -> list[Sketch]:
    reached: dict[int, list[Sketch]] = {0: [Sketch(0.0, (), ())]}
    for start, stop in stops.items():
        for cost, parts, places in sorted(reached.pop(start, []), key=_total)[:_BEAM]:
            atom = wanted[start:stop]
            literal = (
                (*parts[:-1], parts[-1] + atom) if parts and isinstance(parts[-1], str) else (*parts, atom)
            )
            reached.setdefault(stop, []).append(
                Sketch(cost + _LITERALS[atom in usual] * atom.isalnum(), literal, places)
            )
            for end, step in options[start]:
                together = tuple(sorted((*places, *step.places)))
                gaps = [b[0] - a[1] for a, b in pairwise(together)]
                if min(gaps, default=0) >= 0 and len(together) + sum(gaps) <= MAX_PATTERN:
                    reached.setdefault(end, []).append(
                        Sketch(
                            cost + step.cost + _SPLICE * bool(_INSIDE.match(wanted, start)),
                            (*parts, step),
                            together,
                        )
                    )
    whole = [sketch._replace(cost=_total(sketch)) for sketch in reached.get(len(wanted), []) if sketch.places]
    return sorted(whole, key=lambda sketch: sketch.cost)[: 2 * _BEAM]


def _total(sketch: Sketch) -> float:
    """A sketch's cost, plus that of the tokens between its slots, which later steps may yet take."""
    places = sketch.places
    return sketch.cost + _BETWEEN * (
        places[-1][1] - places[0][0] - sum(b - a for a, b in places) if places else 0
    )
