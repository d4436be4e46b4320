"""A phrasebook: a context-free grammar over characters, which finds phrases in text and gives each a value.

    phrases
      $n:count $u:unit -> ${$n * $u}        "two hours" is 7200
      (one|an) -> 1 : count
      two -> 2 : count
      (hour|hours) -> 3600 : unit

Unlike weighted rules it skips nothing, and a rule whose template has no result does not apply. It is parsed from the
top down, with each category's readings at each position worked out once (Norvig 1991).
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple, cast

from mirage.errors import GrammarError, SolveError
from mirage.grammar.rules import DIGITS, NUMBER, Slot
from mirage.grammar.tokens import UNSPACED
from mirage.values.expressions import Span
from mirage.values.numerals import VULGAR, WRITTEN, in_digits
from mirage.values.templates import Template, evaluate
from mirage.values.text import Tokens, read_text, render

WHOLE = ""  # the category of the rules that read a whole phrase
_DEEPEST = 64  # categories within one another
_PREFIX = 3  # characters by which a category is ruled out at a glance
_LISTED_PREFIX = 40
_NO_GAP = re.compile(r"[^\s\-\u00ad\u2010\u2011]")
_SPACES, _GAP = re.compile(r"[^\S\n]*"), re.compile(r"(?:[^\S\n]|[-\u00ad\u200b\u2010\u2011])*")
_NUMERALS = {DIGITS: re.compile(r"[0-9]+"), NUMBER: WRITTEN}
_IN_NUMERAL = re.compile(r"(?<=[0-9])(?=[.,:]?[0-9])|(?<=[0-9][.,:])(?=[0-9])")
_TOUCHING = {(".",), (",",), (":",)}


class Match(NamedTuple):
    """A rule, by its number, with where its pattern stops and the values of its slots."""

    rule: int
    stop: int
    values: tuple[str, ...]


class OneOf(NamedTuple):
    """In a pattern, any of some words; or if it is `optional`, none."""

    words: tuple[str, ...]
    optional: bool = False


@dataclass(frozen=True)
class PhraseRule:
    pattern: tuple[OneOf | Slot, ...]
    template: Template
    category: str = WHOLE

    def value(self, texts: Sequence[str]) -> str:
        """What the template makes of the values of the slots."""
        return render(cast(Tokens, evaluate(self.template, [read_text(text) for text in texts])))

    @property
    def slots(self) -> list[Slot]:
        return [item for item in self.pattern if isinstance(item, Slot)]

    @property
    def words(self) -> list[str]:
        """The first of each choice that is not optional."""
        return [item.words[0] for item in self.pattern if isinstance(item, OneOf) and not item.optional]

    @property
    def openings(self) -> set[str]:
        """What a phrase of it may start with: all of it, if it has no choice; or a word; or for a slot, nothing."""
        if all(isinstance(item, OneOf) and item == OneOf(item.words[:1]) for item in self.pattern):
            return {" ".join(self.words)}
        return {word for item in self.openers for word in (item.words if isinstance(item, OneOf) else [""])}

    @property
    def openers(self) -> Iterator[OneOf | Slot]:
        """The items that may come first."""
        for item in self.pattern:
            yield item
            if isinstance(item, Slot) or not item.optional:
                return


@dataclass(frozen=True)
class Phrasebook:
    """A slot asks for a category of `rules`, or for a whole phrase of one of the `inner` phrasebooks.

    With `compounds`, the letters of two items may touch. The values of a book that is `listed` are the user's own
    text, and are kept in their place as copies are.
    """

    rules: tuple[PhraseRule, ...]
    compounds: bool = False
    listed: bool = False
    inner: Mapping[str, "Phrasebook"] = field(default_factory=dict, compare=False, repr=False)

    def __call__(self, text: str, category: str = WHOLE) -> str:
        """The value of a text which is one phrase, or else a `SolveError`."""
        text = text.strip()
        if (found := _Parser(self, folded(text), {}).readings(category, 0).get(len(text))) is None:
            raise SolveError(f"no rule reads {text[:60]!r} as one phrase")
        return found

    def spans(self, text: str) -> Iterator[Span]:
        """The longest phrases, from the left. Right after one, a minus sign or word is not part of the next."""
        parser, done = _Parser(self, text := folded(text), {}), 0
        for start in range(len(text)):
            if start >= done and self.may_start(WHOLE, text, start) and is_boundary(text, start):
                readings = parser.readings(WHOLE, start)
                if stops := [stop for stop in readings if is_boundary(text, stop)]:
                    is_difference = readings[max(stops)][:1] == "-" and done and not text[done:start].strip()
                    if not is_difference:
                        yield start, (done := max(stops)), readings[done]

    def matches(self, text: str) -> Iterator[tuple[int, Callable[[], list[Match]]]]:
        """Each place where a whole rule may start, with what finds the matches there: the longest first."""
        parser = _Parser(self, text := folded(text), {})
        for start in range(len(text)) if self.rules else ():
            if self.may_start(WHOLE, text, start) and is_boundary(text, start):
                yield start, partial(parser.whole_matches, start)

    def readings(self, text: str) -> Iterator[Span]:
        """Every phrase in a text, whatever it overlaps."""
        parser = _Parser(self, text := folded(text), {})
        for start in (
            at for at in range(len(text)) if self.may_start(WHOLE, text, at) and is_boundary(text, at)
        ):
            found = parser.readings(WHOLE, start).items()
            yield from ((start, stop, value) for stop, value in found if is_boundary(text, stop))

    def may_start(self, category: str, text: str, at: int) -> bool:
        starts = self._starts[category]
        return text[at : at + 1] in starts or text[at : at + 2] in starts or text[at : at + _PREFIX] in starts

    def check(self) -> None:
        """Raise a `GrammarError` if no rule reads a whole phrase, or if a category can start with itself."""
        if WHOLE not in self._starts:
            raise GrammarError("the section `phrases` needs a rule with no category, to read a whole phrase")

    @cached_property
    def categories(self) -> dict[str, list[PhraseRule]]:
        found = defaultdict[str, list[PhraseRule]](list)
        for rule in self.rules:
            found[rule.category].append(rule)
        return dict(found)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of its own patterns, in lower case."""
        items = (item for rule in self.rules for item in rule.pattern if isinstance(item, OneOf))
        return frozenset(folded(word) for item in items for word in item.words)

    @cached_property
    def _starts(self) -> dict[str, set[str]]:
        """For each category, the first few characters of everything that it reads."""
        found = dict[str, set[str]]()

        def starts(name: str, within: tuple[str, ...]) -> set[str]:
            if name in within:
                raise GrammarError(f"the category `{name}` can start with itself; put its other items first")
            if name not in self.categories:
                return self.inner[name]._starts[WHOLE]
            if name not in found:
                own = set[str]()
                for item in (item for rule in self.categories[name] for item in rule.openers):
                    if isinstance(item, OneOf):
                        own.update(folded(word)[:_PREFIX] for word in item.words)
                    else:
                        own.update(*(starts(inner, (*within, name)) for inner in item.accepts))
                        own.update(f"-0123456789{VULGAR}" if item.shape else "")
                found[name] = own
            return found[name]

        return {name: starts(name, ()) for name in self.categories}

    @cached_property
    def _reach(self) -> int:
        """The characters by which rules are looked up. The entries of a list, such as codes, may start alike."""
        return _LISTED_PREFIX if self.listed else _PREFIX

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[int]]:
        """The numbers of the rules, by their category and the start of what they read, less any gaps."""
        found = defaultdict[tuple[str, str], list[int]](list)
        for number, rule in enumerate(self.rules):
            for start in {_ahead(folded(text), 0, self._reach) for text in rule.openings}:
                found[rule.category, start].append(number)
        return dict(found)

    def rules_at(self, category: str, text: str, at: int) -> list[int]:
        """The numbers of a category's rules that may apply at a position, in their order."""
        ahead = _ahead(text, at, self._reach)
        keys = ((category, ahead[:size]) for size in range(len(ahead) + 1))
        return sorted({n for key in keys for n in self._index.get(key, ())})


def listing(entries: Iterable[tuple[str, str]]) -> Phrasebook:
    """The book that reads each of some phrases as its value.

    >>> listing([("living room", "LR")])("Living-Room")
    'LR'
    """

    def pattern(phrase: str) -> tuple[OneOf, ...]:
        words = [(word,) for word in phrase.split()]
        return tuple(map(OneOf, words if _TOUCHING.isdisjoint(words) else [(phrase,)]))

    rules = (PhraseRule(pattern(key), read_text(value)) for key, value in entries)
    return Phrasebook(tuple(rules), listed=True)


class _Parser:
    """One phrasebook on one text. `others` has the parsers of the inner books, by their names."""

    def __init__(self, book: Phrasebook, text: str, others: dict[str, "_Parser"]) -> None:
        self.book, self.text, self.others, self.depth = book, text, others, 0
        self._known: dict[tuple[str, int], dict[int, str]] = {}

    def readings(self, name: str, at: int) -> dict[int, str]:
        """Where a category or an inner book can stop, each with the value that its first rule gives."""
        if name not in self.book.categories:
            if name not in self.others:
                self.others[name] = _Parser(self.book.inner[name], self.text, self.others)
            return self.others[name].readings(WHOLE, at)
        if (name, at) not in self._known:
            found = self._known[name, at] = {}
            if self.depth < _DEEPEST and self.book.may_start(name, self.text, at):
                self.depth += 1
                for rule in map(self.book.rules.__getitem__, self.book.rules_at(name, self.text, at)):
                    for stop, texts in self._matches(rule, at):
                        if stop not in found and stop > at:
                            with suppress(SolveError):
                                found[stop] = rule.value(texts)
                self.depth -= 1
        return self._known[name, at]

    def whole_matches(self, at: int) -> list[Match]:
        found = (
            Match(number, stop, values)
            for number in self.book.rules_at(WHOLE, self.text, at)
            for stop, values in self._matches(self.book.rules[number], at)
            if stop > at and is_boundary(self.text, stop)
        )
        return sorted(found, key=lambda match: -match.stop)

    def _matches(self, rule: PhraseRule, at: int) -> list[tuple[int, tuple[str, ...]]]:
        """Where a pattern can stop, each with the values of its slots."""
        reached, touched = {(at, ()): None}, False  # type: dict[tuple[int, tuple[str, ...]], None], bool
        for item in rule.pattern:
            touches = isinstance(item, OneOf) and item.words in _TOUCHING
            further = dict(reached) if isinstance(item, OneOf) and item.optional else {}
            for stop, texts in reached:
                for start in (stop,) if stop == at or touches or touched else self._next(stop):
                    further |= {(end, texts + more): None for end, more in self._item(item, start)}
            if not further:
                return []
            reached, touched = further, touches and not cast(OneOf, item).optional
        return list(reached)

    def _next(self, stop: int) -> list[int]:
        """Where the next item may start: after the spaces, or after the hyphens too, unless they make a range."""
        spaced, past = (cast(re.Match[str], gap.match(self.text, stop)).end() for gap in (_SPACES, _GAP))
        is_numeric = self.text[stop - 1].isdigit() and self.text[past : past + 1].isdigit()
        if past == stop and (is_numeric or (not self.book.compounds and _is_in_word(self.text, stop))):
            return []
        return [spaced] if is_numeric or past == spaced else [spaced, past]

    def _item(self, item: OneOf | Slot, at: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        if isinstance(item, OneOf):
            words = map(folded, item.words)
            yield from ((at + len(word), ()) for word in words if self.text.startswith(word, at))
            return
        if item.shape and (numeral := _NUMERALS[item.shape].match(self.text, at)):
            yield numeral.end(), (in_digits(numeral[0]),)
        for name in sorted(item.accepts):
            yield from ((stop, (value,)) for stop, value in self.readings(name, at).items())


@lru_cache(maxsize=1 << 14)
def folded(text: str) -> str:
    """In lower case, with plain apostrophes and digits, and of the same length.

    >>> folded("٣ O’Clock İ")
    "3 o'clock i"
    """
    if text.isascii():
        return text.lower()
    small = "".join(str(unicodedata.decimal(letter, letter.lower()[0])) for letter in text)
    return small.replace("’", "'").replace("ς", "σ")


@lru_cache(maxsize=1 << 10)
def _ahead(text: str, at: int, count: int) -> str:
    """So many characters from a position on, but for spaces and hyphens."""
    return "".join(found[0] for found in islice(_NO_GAP.finditer(text, at), count))


def is_boundary(text: str, at: int) -> bool:
    """Whether a position lies neither within a word nor within a numeral.

    >>> [at for at in range(8) if is_boundary("at 3.5h", at)]
    [0, 2, 3, 6, 7]
    """
    return not (_is_in_word(text, at) or _IN_NUMERAL.match(text, at))


def _is_in_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and _is_spaced_letter(text[at - 1]) and _is_spaced_letter(text[at])


@lru_cache(maxsize=1 << 12)
def _is_spaced_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" and not UNSPACED.match(character)
