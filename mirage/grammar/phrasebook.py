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
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import cast

from mirage.errors import GrammarError, SolveError
from mirage.grammar.characters import (
    all_folded,
    folded,
    is_boundary,
    is_in_code,
    is_in_word,
    joins_codes,
)
from mirage.grammar.enclosures import enclosed
from mirage.grammar.phrase_rules import FREE, WHOLE, OneOf, PhraseMatch, PhraseRule
from mirage.grammar.rules import DIGITS, NUMBER, WORD, Slot
from mirage.values.expressions import Span
from mirage.values.numerals import VULGAR, WRITTEN, in_digits
from mirage.values.text import read_text

# What a slot for a word takes: all between two spaces, but for outer marks.
WORD_RUN = re.compile(r"\w(?:\S*\w)?")
_DEEPEST = 64  # categories within one another
_PREFIX = 3  # characters by which a category is ruled out at a glance
_LISTED_PREFIX = 40
_REMEMBERED = 1 << 12  # answers to each kind of question
_WIDEST_GAP = 1000  # spaces and hyphens among those characters, which keeps the time linear
_NO_GAP = re.compile(r"[^\s\-\u00ad\u200b\u2010\u2011]")
_NOT_MID_WORD = re.compile(r"[^a-z]|(?<![a-z])[a-z]")
_SPACES, GAP = re.compile(r"[^\S\n]*"), re.compile(r"(?:[^\S\n]|[-\u00ad\u200b\u2010\u2011])*")
NUMERALS = {DIGITS: re.compile(r"[0-9]+"), NUMBER: WRITTEN}
_NUMBERS = "number"  # the name of the library's reader of numbers, in any language
_TOUCHING = {(".",), (",",), (":",)}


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
        if (found := self._value_of(text := text.strip(), category)) is None:
            raise SolveError(f"no rule reads {text[:60]!r} as one phrase")
        return found

    @cached_property
    def _value_of(self) -> Callable[[str, str], str | None]:
        def value_of(text: str, category: str) -> str | None:
            return Parser(self, folded(text), {}).readings(category, 0).get(len(text))

        return lru_cache(_REMEMBERED)(value_of)

    @cached_property
    def spans(self) -> Callable[[str], Sequence[Span]]:
        """Gives the longest phrases of a text, from the left."""
        return lru_cache(_REMEMBERED)(lambda text: tuple(Parser(self, folded(text), {}).spans()))

    def matches(
        self, text: str, others: dict[str, "Parser"] | None = None
    ) -> Iterator[tuple[int, Callable[[], list[PhraseMatch]]]]:
        """Each place where a whole rule may start, with what finds the matches there: the longest first.

        Books with the same inner ones may share the parsers of those, in `others`.
        """
        parser = Parser(self, folded(text), {} if others is None else others, text)
        text = parser.text
        for start in range(len(text)) if self.rules else ():
            if self.may_start(WHOLE, text, start) and is_boundary(text, start):
                yield start, partial(parser.whole_matches, start)

    def is_edge(self, text: str, at: int) -> bool:
        """Whether a phrase may start or stop at a position. An entry of a list is never a part of a longer code."""
        return is_boundary(text, at) and not (self._has_entries and is_in_code(text, at))

    def may_start(self, category: str, text: str, at: int) -> bool:
        starts = self._starts[category]
        return not starts.isdisjoint((text[at : at + 1], text[at : at + 2], text[at : at + _PREFIX], WORD))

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
    def numbers(self) -> "Phrasebook | None":
        """The reader of numbers, if it holds that at any depth."""
        deeper = (book.numbers for book in self.inner.values())
        return self.inner.get(_NUMBERS) or next(filter(None, deeper), None)

    @cached_property
    def conjunctions(self) -> frozenset[str]:
        """The optional words between two slots, as `and` is in `$h:hours [and] $m:minutes`."""
        return frozenset(
            folded(word)
            for pattern in (rule.pattern for rule in self.rules)
            for before, item, after in zip(pattern, pattern[1:], pattern[2:], strict=False)
            if isinstance(before, Slot)
            and isinstance(after, Slot)
            and isinstance(item, OneOf)
            and item.optional
            for word in item.words
            if word.isalpha()
        )

    @cached_property
    def opens_with_space(self) -> bool:
        """Whether some phrase starts with white space, and none with a word or free text, which never may."""
        starts = self._starts.get(WHOLE, set())
        return WORD not in starts and any(start[:1].isspace() for start in starts)

    @cached_property
    def _has_entries(self) -> bool:
        return self.listed or any(book._has_entries for book in self.inner.values())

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
                        own.update(
                            [WORD]
                            if item.shape in (WORD, *FREE)
                            else f"-0123456789{VULGAR}" * bool(item.shape)
                        )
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
        if not self.may_start(category, text, at):
            return []
        return self._rules_for(category, text[at : at + _PREFIX], _ahead(text, at, self._reach))

    @cached_property
    def _rules_for(self) -> Callable[[str, str, str], list[int]]:
        def rules_for(category: str, start: str, ahead: str) -> list[int]:
            keys = ((category, ahead[:size]) for size in range(len(ahead) + 1))
            numbers = sorted({n for key in keys for n in self._index.get(key, ())})
            return [n for n in numbers if any(self._may_open(item, start) for item in self.rules[n].openers)]

        return lru_cache(_REMEMBERED)(rules_for)

    def _may_open(self, item: OneOf | Slot, start: str) -> bool:
        """Whether an item may read a text that starts with these few characters."""
        if isinstance(item, OneOf):
            return any(start.startswith(word[:_PREFIX]) for word in all_folded(item.words))
        if item.shape and not (item.shape in NUMERALS and start[:1].isalpha()):
            return True
        return any(
            self.may_start(name, start, 0)
            if name in self.categories
            else self.inner[name].may_start(WHOLE, start, 0)
            for name in item.accepts
        )

    def __getstate__(self) -> dict[str, object]:
        """For pickling and copying: the fields, without what is cached."""
        return {"rules": self.rules, "compounds": self.compounds, "listed": self.listed, "inner": self.inner}


def listing(entries: Iterable[tuple[str, str]]) -> Phrasebook:
    """The book that reads each of some phrases as its value.

    A space also reads a hyphen. So of phrases that differ only in those, the ones that read fewest texts come first.

    >>> book = listing([("living room", "LR"), ("AB CD", "one"), ("AB-CD", "two")])
    >>> book("Living-Room"), book("AB CD"), book("AB-CD")
    ('LR', 'one', 'two')
    """

    def looseness(entry: tuple[str, str]) -> tuple[int, int]:
        words = entry[0].split()
        return -sum(map(len, words)), len(words)

    def pattern(phrase: str) -> tuple[OneOf, ...]:
        words = [(word,) for word in phrase.split()]
        return tuple(map(OneOf, words if _TOUCHING.isdisjoint(words) else [(phrase,)]))

    alike = defaultdict[str, list[tuple[str, str]]](list)
    for entry in entries:
        alike[GAP.sub("", folded(entry[0]))].append(entry)
    ordered = (entry for some in alike.values() for entry in sorted(some, key=looseness))
    rules = (PhraseRule(pattern(key), read_text(value)) for key, value in ordered)
    return Phrasebook(tuple(rules), listed=True)


class Parser:
    """One phrasebook on one text, which was `typed` before it was folded. `others` has the inner books' parsers."""

    def __init__(self, book: Phrasebook, text: str, others: dict[str, "Parser"], typed: str = "") -> None:
        self.book, self.text, self.others, self.depth, self.typed = book, text, others, 0, typed or text
        self._known: dict[tuple[str, int], dict[int, str]] = {}
        self._worded: dict[int, bool] = {}
        self._after: dict[int, list[int]] = {}

    def readings(self, name: str, at: int) -> dict[int, str]:
        """Where a category or an inner book can stop, each with the value that its first rule gives."""
        if name not in self.book.categories:
            if name not in self.others:
                self.others[name] = Parser(self.book.inner[name], self.text, self.others)
            return self.others[name].readings(WHOLE, at)
        if (found := self._known.get((name, at))) is None:
            found = self._known[name, at] = {}
            if self.depth < _DEEPEST and (numbers := self.rules_at(name, at)):
                self.depth += 1
                for rule in map(self.book.rules.__getitem__, numbers):
                    for stop, texts in self._matches(rule, at):
                        if stop not in found and stop > at and (value := rule.result(texts)) is not None:
                            found[stop] = value
                self.depth -= 1
        return found

    def rules_at(self, category: str, at: int) -> Sequence[int]:
        """The numbers of a category's rules that may apply at a position, in their order."""
        return self.book.rules_at(category, self.text, at)

    def phrases(self, at: int) -> dict[int, str]:
        """Where a whole phrase that starts at a position can stop, each with its value."""
        found = self.readings(WHOLE, at) if self.book.is_edge(self.text, at) else {}
        return {
            stop: value
            for stop, value in found.items()
            if self.book.is_edge(self.text, stop) and not joins_codes(self.text, at, stop)
        }

    def spans(self) -> Iterator[Span]:
        """The longest phrases, from the left. Right after one, a minus sign or word is not part of the next."""
        book, text, done = self.book, self.text, 0
        for start in map(re.Match.start, _NOT_MID_WORD.finditer(text)):
            if start >= done and book.may_start(WHOLE, text, start) and (found := self.phrases(start)):
                stop = max(found) if book.listed else self.best_stop(list(found))
                is_difference = found[stop][:1] == "-" and done and not text[done:start].strip()
                if not is_difference:
                    yield start, (done := stop), found[stop]

    def best_stop(self, stops: Sequence[int]) -> int:
        """The last of a phrase's stops, unless that takes the start of the next phrase and leaves the rest unread.

        So `two hours and ten hours` is two phrases, though `two hours and ten` is one.
        """
        last = max(stops)
        for start in range(min(stops), last):
            if self.book.may_start(WHOLE, self.text, start) and max(self.phrases(start), default=0) > last:
                is_rest_read = self.phrases(_end(GAP, self.text, last))
                return last if is_rest_read else max(stop for stop in stops if stop <= start)
        return last

    def whole_matches(self, at: int) -> list[PhraseMatch]:
        """A point that may end an abbreviation is left to its sentence."""
        found = [
            PhraseMatch(number, stop, values)
            for number in self.rules_at(WHOLE, at)
            if self._has_words_of(number)
            for stop, values in self._matches(self.book.rules[number], at)
            if stop > at and is_boundary(self.text, stop)
        ]
        pointed = {one._replace(stop=one.stop + 1) for one in found if self.text.startswith(".", one.stop)}
        return sorted((one for one in found if one not in pointed), key=lambda match: -match.stop)

    def _has_words_of(self, number: int) -> bool:
        """Whether the text has each word that a rule needs. Most rules of a learner fail here."""
        if number not in self._worded:
            needed = (i for i in self.book.rules[number].pattern if isinstance(i, OneOf) and not i.optional)
            self._worded[number] = all(any(w in self.text for w in all_folded(i.words)) for i in needed)
        return self._worded[number]

    def _matches(self, rule: PhraseRule, at: int) -> list[tuple[int, tuple[str, ...]]]:
        """Where a pattern can stop, each with the values of its slots."""
        if rule.frame:
            found = enclosed(rule.frame, self.text, at)
            return [(found[0], tuple(self.typed[a:b] for a, b in found[1]))] if found else []
        if len(rule.pattern) == 1:
            return self._item(rule.pattern[0], at)
        reached: dict[tuple[int, tuple[str, ...]], None] = {(at, ()): None}
        touched = False
        for item in rule.pattern:
            touches = isinstance(item, OneOf) and item.words in _TOUCHING
            further = dict(reached) if isinstance(item, OneOf) and item.optional else {}
            for stop, texts in reached:
                for start in (
                    (stop,)
                    if stop == at or touches or (touched and self._in_numeral(stop))
                    else self._next(stop)
                ):
                    for end, more in self._item(item, start):
                        further[end, texts + more] = None
            if not further:
                return []
            reached, touched = further, touches and not cast(OneOf, item).optional
        return list(reached)

    def _in_numeral(self, stop: int) -> bool:
        """Whether the mark before a position follows a digit, so that no space may follow it."""
        return self.text[stop - 2 : stop - 1].isdigit()

    def _next(self, stop: int) -> list[int]:
        """Where the next item may start."""
        if stop not in self._after:
            self._after[stop] = self._past_gap(stop)
        return self._after[stop]

    def _past_gap(self, stop: int) -> list[int]:
        """The positions after the spaces, and after the hyphens too, unless they make a range."""
        spaced, past = _end(_SPACES, self.text, stop), _end(GAP, self.text, stop)
        is_numeric = self.text[stop - 1].isdigit() and self.text[past : past + 1].isdigit()
        if past == stop and (is_numeric or (not self.book.compounds and is_in_word(self.text, stop))):
            return []
        return [spaced] if is_numeric or past == spaced else [spaced, past]

    def _item(self, item: OneOf | Slot, at: int) -> list[tuple[int, tuple[str, ...]]]:
        """Where one item can stop, each with its value if it is a slot."""
        found: list[tuple[int, tuple[str, ...]]] = []
        if isinstance(item, OneOf):
            for word in all_folded(item.words):
                if self.text.startswith(word, at):
                    found.append((at + len(word), ()))
            return found
        if item.shape == WORD:
            if run := WORD_RUN.match(self.typed, at):
                found.append((run.end(), (run[0],)))
        elif item.shape and (numeral := NUMERALS[item.shape].match(self.text, at)):
            found.append((numeral.end(), (in_digits(numeral[0]),)))
        for name in sorted(item.accepts):
            for stop, value in self.readings(name, at).items():
                found.append((stop, (value,)))
        return found


def _end(gap: re.Pattern[str], text: str, at: int) -> int:
    found = gap.match(text, at)
    return found.end() if found else at


@lru_cache(maxsize=1 << 10)
def _ahead(text: str, at: int, count: int) -> str:
    """So many characters from a position on, but for spaces and hyphens."""
    return "".join(found[0] for found in islice(_NO_GAP.finditer(text, at, at + count + _WIDEST_GAP), count))
