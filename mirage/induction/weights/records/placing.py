"""Placing each value in its command: which of the fragments that could make it does, and from which tokens."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from mirage.induction.data import Extent
from mirage.induction.synthesis.holes import Fragment, Tokenised
from mirage.induction.synthesis.triggers import Phrases, free_phrases, is_like, triggers
from mirage.induction.weights.records.layout import HeldValue
from mirage.values.text import Words, read_text

_ROUNDS = 2  # of hard EM
_DEFAULT = 3  # cases that nothing explains, from which their value may need no words in other cases too
# a value of so many commands, so many of which have no phrase for it, is a default
_USUAL, _UNSAID = 0.15, 0.25
_ALWAYS = 0.9  # of the uses of a phrase
_OVERLAP = 6.0  # nats


class Placed(NamedTuple):
    """A value, which `fragment` makes from `words[start:stop]`."""

    value: HeldValue
    fragment: Fragment
    start: int
    stop: int

    @property
    def tokens(self) -> range:
        return range(self.start, self.stop)


Placements = Mapping[int, Sequence[Placed]]  # for each value, by its number


def placed(
    values: Sequence[HeldValue], options: Placements, commands: Sequence[Tokenised]
) -> dict[int, Placed]:
    """For each value that has one, the option whose neighbours are most usual, and that overlaps no other."""
    unsaid = Counter(
        (values[number].field, values[number].text) for number, some in options.items() if not some
    )
    is_default = {number: unsaid[values[number].field, values[number].text] >= _DEFAULT for number in options}
    rows = defaultdict[int, list[int]](list)
    for number in sorted(
        (n for n in options if options[n]),
        key=lambda n: (is_default[n], len(options[n]), -len(values[n].text)),
    ):
        rows[values[number].row].append(number)
    chosen = {number: some[0] for number, some in options.items() if len(some) == 1}
    open_rows = [some for some in rows.values() if any(is_default[n] or len(options[n]) > 1 for n in some)]
    for _ in range(_ROUNDS if open_rows else 0):
        usual = Counter(
            key for n, one in chosen.items() if not is_default[n] for key in _context(one, commands)
        )
        for numbers in open_rows:
            taken = set[int]()
            for number in numbers:
                chosen.pop(number, None)
                others = (
                    [chosen[other] for other in numbers if other in chosen] if values[number].items else []
                )
                scores = [
                    sum(math.log1p(usual[key]) for key in _context(one, commands))
                    - _OVERLAP * (not taken.isdisjoint(one.tokens))
                    - _OVERLAP * _is_astray(one, others)
                    for one in options[number]
                ]
                best = options[number][scores.index(max(scores))]
                is_beside = any(usual[key] for key in _context(best, commands)[1:3])
                if not is_default[number] or (is_beside and taken.isdisjoint(best.tokens)):
                    chosen[number] = best
                    taken.update(best.tokens)
    return chosen


def _is_astray(one: Placed, others: Sequence[Placed]) -> bool:
    """Whether a value of another item stands between a value and each other one of its own item."""
    own = [other.start for other in others if other.value.items[:1] == one.value.items[:1]]
    foreign = [other.start for other in others if other.value.items[:1] not in ((), one.value.items[:1])]
    spans = (sorted((start, one.start)) for start in own)
    return bool(own) and all(any(low <= start <= high for start in foreign) for low, high in spans)


def _context(one: Placed, commands: Sequence[Tokenised]) -> list[tuple[int, int, str]]:
    """The features of a placed value: its fragment alone, and with each token near it, the nearest first. All
    numerals count as one token.
    """
    command = commands[one.value.row]
    places = {-1: one.start - 1, 1: one.stop, -2: one.start - 2, 2: one.stop + 1}
    words = ((by, "9" if command.word(at).isdigit() else command.word(at)) for by, at in places.items())
    return [(id(one.fragment), by, word) for by, word in ((0, ""), *words)]


def triggered(
    values: Sequence[HeldValue],
    chosen: Mapping[int, Placed],
    commands: Sequence[Tokenised],
    rows_of: Mapping[str, set[int]],
) -> dict[int, Placed]:
    """The values that are not placed yet, and that a phrase stands for. `rows_of` has where each field could be.

    They are looked for again without the words that only complete a phrase, as `a` does before `couple`.
    """
    found = _by_phrases(values, chosen, commands, rows_of, ())
    spent = _completing(list(found.values()), commands)
    return _by_phrases(values, chosen, commands, rows_of, spent) if spent else found


def _completing(found: Sequence[Placed], commands: Sequence[Tokenised]) -> set[tuple[int, int]]:
    """The rows and positions of the words that nearly always stand beside some phrase, and are in none."""
    beside = defaultdict[tuple[Fragment, int, str], list[tuple[int, int]]](list)
    for one in found:
        for side, at in enumerate((one.start - 1, one.stop)):
            beside[one.fragment, side, commands[one.value.row].word(at)].append((one.value.row, at))
    uses = Counter(one.fragment for one in found)
    usual = (
        some
        for (fragment, _, _), some in beside.items()
        if len(some) >= max(_ALWAYS * uses[fragment], _DEFAULT)
    )
    return set().union(*usual) - {(one.value.row, at) for one in found for at in one.tokens}


def _by_phrases(
    values: Sequence[HeldValue], chosen: Mapping[int, Placed], commands: Sequence[Tokenised],
    rows_of: Mapping[str, set[int]], spent: Iterable[tuple[int, int]],
) -> dict[int, Placed]:  # fmt: skip
    taken, wanting = defaultdict[int, set[int]](set), defaultdict[tuple[str, str], list[int]](list)
    for row, at in spent:
        taken[row].add(at)
    having = defaultdict[str, set[int]](set)
    for number, value in enumerate(values):
        if number in chosen:
            taken[value.row].update(chosen[number].tokens)
        elif value.text:
            wanting[value.field, value.text].append(number)
            having[value.text].add(value.row)
    proposals = list[tuple[str, str, Words, list[int]]]()
    phrases = dict[int, Phrases]()
    for field in dict.fromkeys(field for field, _ in wanting):
        phrases |= {row: free_phrases(commands[row], taken[row]) for row in rows_of[field] - phrases.keys()}
        own = {row: phrases[row] for row in rows_of[field]}
        totals = Counter(phrase for some in own.values() for phrase in some)
        for text, numbers in ((text, numbers) for (its, text), numbers in wanting.items() if its == field):
            if not (rows := Counter(values[number].row for number in numbers if values[number].row in own)):
                continue
            anywhere = (
                having[text] if any(map(str.isalpha, text)) and values[numbers[0]].items else rows.keys()
            )
            found = list(triggers(rows, anywhere, own, totals, text))
            unsaid = len(rows.keys() - {row for _, some in found for row in some})
            is_default = unsaid >= max(_DEFAULT, _UNSAID * len(rows)) and len(rows) >= _USUAL * len(own)
            proposals += [(field, text, *one) for one in found if not is_default or is_like(one[0], text)]
    options = defaultdict[int, list[Placed]](list)
    for field, text, phrase, rows_with in proposals:
        fragment, known = Fragment(phrase, read_text(text), {}), set(rows_with)
        for number in (number for number in wanting[field, text] if values[number].row in known):
            places: list[Extent] = phrases[values[number].row][phrase]
            options[number] += [Placed(values[number], fragment, *place) for place in places]
    return placed(values, options, commands)
