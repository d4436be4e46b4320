"""Operators that work inside words. An exported module holds a copy of this code.

A mark is some text, or one of `SHAPES`. Indices count from 0, and back from -1.

>>> after("a/b/c.txt", "/", "-1"), find("v2 of 3.5", "<number>", "1"), capitalize("close"), char("Tina", "0")
('c.txt', '3.5', 'Close', 'T')
"""

import json
import re
import unicodedata
from functools import lru_cache

from mirage.values.decimals import read_count
from mirage.values.operators import operator

MAX_TEXT = 1 << 20  # characters that an operator may write
SEPARATOR = "\u241f"  # between the cells of a row
SHAPES = {
    "<word>": r"\S+",
    "<number>": r"(?:(?<![\w.])-)?[0-9]+(?:\.[0-9]+)?",
    "<digits>": r"[0-9]+",
    "<letters>": r"[^\W\d_]+",
    "<alphanumerics>": r"[^\W_]+",
    "<capital>": "[" + "".join(filter(str.isupper, map(chr, range(0x530)))) + "]",
    "<punctuation>": r"[^\w\s]|_",
    "<lowercase>": r"(?<!\S)[" + "".join(filter(str.islower, map(chr, range(0x530)))) + r"]\S*",
}


@lru_cache(maxsize=1 << 12)
def places_of(text: str, mark: str) -> list[tuple[int, int]]:
    """The start and the stop of each occurrence of a mark."""
    if not mark:
        raise ValueError("a mark cannot be empty")
    return [found.span() for found in re.finditer(SHAPES.get(mark) or re.escape(mark), text)]


def _place_of(text: str, mark: str, index: str) -> tuple[int, int] | None:
    places, at = places_of(text, mark), int(index)
    return places[at] if -len(places) <= at < len(places) else None


@lru_cache(maxsize=1 << 8)
def _pieces(text: str, mark: str) -> list[str]:
    """What lies between the marks."""
    bounds = [0, *(at for place in places_of(text, mark) for at in place), len(text)]
    return [text[start:stop] for start, stop in zip(bounds[::2], bounds[1::2], strict=True)]


def _within_limit(size: int) -> None:
    if size > MAX_TEXT:
        raise ValueError(f"the output would pass the limit of {MAX_TEXT:,} characters")


def _any_case(result: str) -> list[str]:
    return [result.lower(), result.title(), result.upper(), result]


@operator(4, inverse=_any_case)
def upper(text: str) -> str:
    return text.upper()


@operator(4, inverse=_any_case)
def lower(text: str) -> str:
    return text.lower()


@operator(4.5, inverse=_any_case)
def capitalize(text: str) -> str:
    """The text with a capital first, and the rest as it is."""
    return text[:1].upper() + text[1:]


@operator(6, inverse=_any_case)
def uncapitalize(text: str) -> str:
    """The text with a small letter first, and the rest as it is."""
    return text[:1].lower() + text[1:]


@operator(4.4, inverse=_any_case)
def title(text: str) -> str:
    """Each word with a capital first, and the rest small. After an apostrophe, one or two letters are no word.

    >>> title("ain't o'brien's we'll d'or")
    "Ain't O'Brien's We'll D'or"
    """
    return re.sub(r"[^\W\d_]+(?:['\u2019][^\W\d_]{1,2}\b)*", lambda word: word[0].capitalize(), text)


@operator(6, inverse=lambda result: [result])
def unaccented(text: str) -> str:
    """The text without its accents.

    >>> unaccented("Pão de Açúcar")
    'Pao de Acucar'
    """
    return unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))


@operator(4, inverse=lambda result: [result])
def trim(text: str) -> str:
    """The text with no space at either end, and single spaces inside."""
    return " ".join(text.split())


@operator(5, inverse=lambda result, place: [result * (abs(int(place)) + (int(place) >= 0))])
def char(text: str, place: str) -> str:
    at = read_count(place)
    return text[at : at + 1 or None]


@operator(5.5, inverse=lambda result, start, stop="": [result])
def chars(text: str, start: str, stop: str = "") -> str:
    """The characters `text[start:stop]`, as Python slices them."""
    return text[read_count(start) : read_count(stop) if stop else None]


@operator(2.5, inverse=lambda result, shape, index="0": [result])
def find(text: str, shape: str, index: str = "0") -> str:
    """Of the parts of the text that have a shape, the one at `index`; or nothing."""
    place = _place_of(text, shape, index)
    return text[place[0] : place[1]] if place else ""


@operator(3, inverse=lambda result, mark, index="0": [result, result + mark])
def before(text: str, mark: str, index: str = "0") -> str:
    """What stands before occurrence `index` of the mark; all of the text, if it lacks that."""
    place = _place_of(text, mark, index)
    return text[: place[0]] if place else text


@operator(3, inverse=lambda result, mark, index="0": [result, mark + result])
def after(text: str, mark: str, index: str = "0") -> str:
    """What stands after occurrence `index` of the mark; all of the text, if it lacks that."""
    place = _place_of(text, mark, index)
    return text[place[1] :] if place else text


@operator(6)
def unprefixed(text: str, prefix: str) -> str:
    """What follows a prefix, which the text must have.

    >>> unprefixed("Wshadow", "W")
    'shadow'
    """
    if not text.startswith(prefix):
        raise ValueError(f"{text[:40]!r} does not start with {prefix[:40]!r}")
    return text.removeprefix(prefix)


@operator(6)
def onset(text: str, vowels: str) -> str:
    """What comes before the first of some letters, in either case. It cannot be empty.

    >>> onset("String", "aeiou"), rime("String", "aeiou")
    ('Str', 'ing')
    """
    if not (found := text.removesuffix(rime(text, vowels))):
        raise ValueError(f"nothing stands before the first vowel of {text[:40]!r}")
    return found


@operator(6)
def rime(text: str, vowels: str) -> str:
    return next((text[at:] for at, letter in enumerate(text) if letter.lower() in vowels), "")


@operator(6, name="from", inverse=lambda result, mark, index="0": [result])
def starting(text: str, mark: str, index: str = "0") -> str:
    """The mark and what follows it, or nothing."""
    place = _place_of(text, mark, index)
    return text[place[0] :] if place else ""


@operator(6, inverse=lambda result, mark, index="0": [result])
def through(text: str, mark: str, index: str = "0") -> str:
    """Up to the end of the mark, or all of the text."""
    place = _place_of(text, mark, index)
    return text[: place[1]] if place else text


@operator(3.5, inverse=lambda result, divider, index: [divider * max(int(index), 0) + result])
def field(text: str, divider: str, index: str) -> str:
    """One of the pieces that a mark divides the text into, or nothing."""
    pieces, at = _pieces(text, divider), int(index)
    return pieces[at] if -len(pieces) <= at < len(pieces) else ""


@operator(0.5)
def cell(row: str, column: str) -> str:
    """One of the cells of a row."""
    cells = row.split(SEPARATOR)
    if not 0 <= int(column) < len(cells):
        raise ValueError(f"the rule needs column {int(column) + 1}, and the input has only {len(cells)}")
    return cells[int(column)].strip()


@operator(8)
def compact(row: str, separator: str) -> str:
    """The cells of a row that are not empty, with a separator between them."""
    cells = [cell.strip() for cell in row.split(SEPARATOR) if cell.strip()]
    _within_limit(len(separator) * len(cells))
    return separator.join(cells)


@operator(7, inverse=lambda result, wanted, divider=" ": [result])
def having(text: str, wanted: str, divider: str = " ") -> str:
    """The words, or the items between some other divider, that have a mark in them.

    >>> having("a1 b c2", "<digits>"), lacking("a.py, b, c", ".", ", ")
    ('a1 c2', 'b, c')
    """
    return divider.join(item for item in text.split(divider) if places_of(item, wanted))


@operator(7.5, inverse=lambda result, unwanted, divider=" ": [result])
def lacking(text: str, unwanted: str, divider: str = " ") -> str:
    return divider.join(item for item in text.split(divider) if not places_of(item, unwanted))


@operator(7, inverse=lambda result, mark: [result])
def holding(text: str, mark: str) -> str:
    """The first word that has the mark in it, or nothing."""
    return next((word for word in text.split() if places_of(word, mark)), "")


@operator(5, inverse=lambda result, kind: [result])
def only(text: str, kind: str) -> str:
    """All the parts that have a shape, run together."""
    return "".join(text[start:stop] for start, stop in places_of(text, kind))


@operator(6.5, inverse=lambda result, separator="": [" ".join(result.replace(separator, ""))])
def initials(text: str, separator: str = "") -> str:
    """The first character of each word."""
    _within_limit(len(separator) * (len(text.split()) - 1))
    return separator.join(word[0] for word in text.split())


@operator(4.5, inverse=lambda result, old, new: [result.replace(new, old) if new else result, result])
def replace(text: str, old: str, new: str) -> str:
    _within_limit(len(text) + len(new) * len(places_of(text, old)))
    return new.join(_pieces(text, old))


@operator(7, inverse=lambda result, mark, new: [result.replace(new + mark, mark), result.replace(new, "")])
def insert(text: str, mark: str, new: str) -> str:
    """The text with something new before each mark, but for one at the very start."""
    return _inserted(new, text, [start for start, _ in places_of(text, mark) if start])


@operator(12, inverse=lambda result, separator: [result.replace(separator, "")])
def parted(text: str, separator: str) -> str:
    """The text with a separator between the words that camel case runs together. An acronym is one word.

    >>> parted("useHTTP2ProxyID", "_"), parted("XMLFile.Name", " ")
    ('use_HTTP2_Proxy_ID', 'XML File.Name')
    """
    capitals = [start for start, _ in places_of(text, "<capital>") if text[start - 1 : start].isalnum()]
    starts = [at for at in capitals if not text[at - 1].isupper() or _goes_on_as_word(text[at + 1 : at + 3])]
    return _inserted(separator, text, starts)


def _goes_on_as_word(letters: str) -> bool:
    """Whether the letters after a capital are small, and not the ending of an acronym, as in `IDs` and `IPv6`."""
    return letters[:1].islower() and (letters[1:].islower() or letters[0] not in "sv")


def _inserted(new: str, text: str, starts: list[int]) -> str:
    _within_limit(len(text) + len(new) * len(starts))
    return new.join(text[start:stop] for start, stop in zip([0, *starts], [*starts, None], strict=True))


@operator(9, inverse=lambda result: [json.loads(f'"{result}"')])
def escaped(text: str) -> str:
    """The text as it stands between the quotes of a JSON string."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


@operator(9, inverse=lambda result, order: [result])
def arranged(text: str, order: str) -> str:
    """With the arguments between each pair of brackets in the order of their names. One with no such name stays
    behind the one before it."""
    ranks = {name: rank for rank, name in enumerate(order.split())}
    open_lists: list[list[str]] = [[""]]  # the arguments so far, with the commas between them
    for piece in re.findall(r'"(?:\\.|[^"\\])*"|\s*,\s*|[(\[{]\s*|\s*[)\]}]|.', text, re.DOTALL):
        items = open_lists[-1]
        if piece.strip() == "," and len(open_lists) > 1:
            items += [piece, ""]
        elif piece[-1] in ")]}" and len(open_lists) > 1:
            inner = _in_order(open_lists.pop(), ranks)
            open_lists[-1][-1] += inner + piece
        else:
            items[-1] += piece
            open_lists += [[""]] if piece[0] in "([{" else []
    return "".join(piece for items in open_lists for piece in items)


def _in_order(items: list[str], ranks: dict[str, int]) -> str:
    named: list[tuple[int, str]] = []
    commas: list[str] = []
    for comma, item in zip(["", *items[1::2]], items[::2], strict=True):
        name = re.match(r'"?([^\s"=:]+)"?\s*[=:]', item)
        if (name and name[1] in ranks) or not named:
            named.append((ranks.get(name[1], -1) if name else -1, item))
            commas.append(comma)
        else:
            named[-1] = named[-1][0], named[-1][1] + comma + item
    named = sorted(dict(named[::-1]).items())
    return "".join(comma + item for comma, (_, item) in zip(commas, named, strict=False))


def _one_of(result: str, times: str, separator: str = " ") -> list[str]:
    return [result[: (len(result) + len(separator)) // int(times) - len(separator)]]


@operator(4, inverse=_one_of)
def repeat(text: str, times: str, separator: str = " ") -> str:
    if (number := read_count(times)) < 0:
        raise ValueError(f"nothing can be repeated {times[:40]} times")
    _within_limit((len(text) + len(separator)) * number - len(separator))
    return separator.join([text] * number) if text else ""


@operator(7, numeric=True)
def length(text: str) -> str:
    """The number of characters."""
    return str(len(text))


@operator(7, numeric=True)
def count(text: str, mark: str) -> str:
    return str(len(places_of(text, mark)))


@operator(8, numeric=True)
def position(text: str, mark: str, index: str = "0") -> str:
    """How many characters stand before the mark."""
    if (place := _place_of(text, mark, index)) is None:
        raise ValueError(f"{text[:40]!r} has no such {mark[:40]!r}")
    return str(place[0])


# A test gives "true", or nothing.


@operator(2, name="not")
def negated(test: str) -> str:
    return "true" * (not test)


@operator(3)
def has(text: str, part: str) -> str:
    return "true" * bool(places_of(text, part))


@operator(4)
def starts(text: str, part: str) -> str:
    return "true" * any(start == 0 for start, _ in places_of(text, part)[:1])


@operator(4.5)
def ends(text: str, part: str) -> str:
    return "true" * any(stop == len(text) for _, stop in places_of(text, part)[-1:])
