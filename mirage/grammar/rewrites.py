"""Rewrites: the output is the command, with local changes.

    rewrite words
      $e:number euros -> €$e
    rewrite letters
      y<end> -> ied  @after <consonant> @if PST

Each section is one pass over the text, from the left, and gets what the one before it wrote. At each place the longest
match whose conditions hold is replaced, and of equals the first rule's. What a pass writes it does not read again, so
solving always ends.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from itertools import chain, groupby
from typing import Literal, NamedTuple

from mirage.errors import SolveError
from mirage.grammar.characters import folded, is_boundary
from mirage.grammar.contexts import END, NAMES, START, Condition, LetterContext, WordContext
from mirage.grammar.enclosures import takes_line
from mirage.grammar.phrase_rules import FREE, WHOLE, PhraseRule
from mirage.grammar.phrasebook import Parser, Phrasebook
from mirage.grammar.rules import TEXT, WORD
from mirage.grammar.tokens import Text
from mirage.values.expressions import Span
from mirage.values.operators import OPERATORS
from mirage.values.quoting import StrayMark, has_mark, open_quote
from mirage.values.templates import apply

_TAG = re.compile(r"[^\s;,|+()\[\]<>]+")
_RESERVED = re.compile(f"[{''.join(NAMES)}]")
_SPACES, _PIECE = re.compile(r"(\s+)"), re.compile(r"\s|\S+")
_OUTSIDE_WORD = re.compile(r"(?!(?<=[a-z])[a-z]|(?<=[0-9])[0-9])\S")  # at a glance, in folded text
_OUTSIDE_WORD_OR_SPACE = re.compile(rf"{_OUTSIDE_WORD.pattern}|\s")
_REMEMBERED = 1 << 16  # words whose results a pass keeps: more than a book has
_LONGEST_WORD = 64  # letters of such a word
_DEEPEST = 16  # matches within one another; text that lies deeper stays as it is

Tags = frozenset[str]
TagPlace = Literal["", "first", "last"]


@dataclass(frozen=True)
class LetterRule:
    """`letters` are in lower case, and may have edges. What replaces a capital starts with one."""

    letters: str
    text: str
    conditions: tuple[Condition, ...] = ()
    support: int | None = None


@dataclass(frozen=True)
class WordRule:
    phrase: PhraseRule
    conditions: tuple[Condition, ...] = ()
    support: int | None = None

    @property
    def takes_line(self) -> bool:
        return bool(self.phrase.frame) and takes_line(self.phrase.frame)


class Change(NamedTuple):
    """A rule at work: what it took, and what it wrote."""

    rule: LetterRule | WordRule
    old: str
    new: str

    @property
    def own_text(self) -> str:
        """What it took, less any that it may have copied."""
        phrase = self.rule.phrase if isinstance(self.rule, WordRule) else None
        is_copying = phrase and any(slot.shape in (WORD, *FREE) for slot in phrase.slots)
        return "".join(phrase.words) if phrase and is_copying else self.old

    @property
    def own_output(self) -> str:
        """What it wrote, less any that it copied."""
        if isinstance(self.rule, LetterRule) or not self.rule.phrase.frame:
            return self.new
        return self.rule.phrase.result(("x",) * len(self.rule.phrase.slots)) or self.new


@dataclass(frozen=True)
class LetterPass:
    """The text first goes through the operators `first`. If it is `spaced`, a space parts all that is written."""

    rules: tuple[LetterRule, ...]
    vowels: str = ""
    first: tuple[str, ...] = ()
    spaced: bool = False

    def __getstate__(self) -> dict[str, object]:
        """For pickling and copying: the fields, without the words that it remembers."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def prepared(self, text: str) -> str:
        """What its rules see, but for case."""
        return _with_edges(self._operated(text))

    def rewritten(self, text: str, tags: Tags) -> tuple[str, list[Change]]:
        """Unless a rule looks beyond its word, each different word is worked out only once."""
        if self.is_local:
            pieces, changes = _SPACES.split(self._operated(text)), list[Change]()
            for at in range(0, len(pieces), 2):
                scan = self._remembered if len(pieces[at]) <= _LONGEST_WORD else self._scanned
                pieces[at], more = scan(pieces[at], tags)
                changes += more
            text = "".join(pieces)
        else:
            text, changes = self._scanned(self._operated(text), tags)
        return " ".join(text.split()) if self.spaced else text, changes

    @cached_property
    def is_local(self) -> bool:
        """Whether no rule takes or looks at white space, and so at another word."""
        values = (value for rule in self.rules for one in rule.conditions for value in one.values)
        return not _SPACES.search("".join([*values, *(rule.letters for rule in self.rules)]))

    def _operated(self, text: str) -> str:
        if _RESERVED.search(text):
            raise SolveError("the command has a noncharacter of Unicode, which rules for letters cannot take")
        for name in self.first:
            text = operated(name, text)
        return text

    def _scanned(self, text: str, tags: Tags) -> tuple[str, list[Change]]:
        text, pieces, changes, done = _with_edges(text), list[str](), list[Change](), 0
        place, casing, between = (
            LetterContext(small(text), self.vowels, tags),
            _Casing(text),
            " " * self.spaced,
        )
        for found in self._openings.finditer(place.text):
            at = found.start()
            for rule in self._by_letter[place.text[at]] if at >= done else ():
                if place.text.startswith(rule.letters, at) and _holds(
                    rule, place, at, at + len(rule.letters)
                ):
                    untouched, done = text[done:at], at + len(rule.letters)
                    pieces += (between.join(untouched), casing.applied(rule.text, at, done))
                    changes.append(Change(rule, _without_edges(text[at:done]), pieces[-1]))
                    break
        return _without_edges(between.join([*pieces, between.join(text[done:])])), changes

    @cached_property
    def _remembered(self) -> Callable[[str, Tags], tuple[str, list[Change]]]:
        return lru_cache(_REMEMBERED)(self._scanned)

    @cached_property
    def _openings(self) -> re.Pattern[str]:
        return re.compile(f"(?={_any_of(rule.letters for rule in self.rules)})")

    @cached_property
    def _by_letter(self) -> dict[str, list[LetterRule]]:
        found = defaultdict[str, list[LetterRule]](list)
        for rule in sorted(self.rules, key=lambda rule: -len(rule.letters)):
            found[rule.letters[0]].append(rule)
        return dict(found)


@dataclass(frozen=True)
class WordPass:
    """Its patterns are those of a phrasebook, and their slots may ask for one of the `inner` books."""

    rules: tuple[WordRule, ...]
    inner: Mapping[str, Phrasebook] = field(default_factory=dict, compare=False, repr=False)

    def rewritten(self, text: str, tags: Tags, depth: int = 0) -> tuple[str, list[Change]]:
        """`depth` is the number of matches that hold the text in a slot."""
        pieces, changes, done = list[str](), list[Change](), 0
        parser, starts = self.scanned(text)
        for start in starts:
            if start < done or not is_boundary(parser.text, start):
                continue
            for number, stop, values in parser.whole_matches(start):
                rule = self.rules[number]
                if _holds(rule, WordContext(text, tags, "".join(values[:1])), start, stop) and not (
                    depth and rule.takes_line
                ):
                    with suppress(SolveError):
                        changes += self._applied(rule, text[start:stop], values, tags, depth)
                        low, high = (start, stop) if changes[-1].new else _with_space(text, start, stop)
                        pieces += [text[done:low], changes[-1].new]
                        done = high
                        break
        return "".join(pieces) + text[done:], changes

    def _applied(
        self, rule: WordRule, old: str, values: Sequence[str], tags: Tags, depth: int
    ) -> list[Change]:
        """The changes within a match's slots for text, and then its own."""
        inner = [
            self.rewritten(value, tags, depth + 1) if slot.shape == TEXT and depth < _DEEPEST else (value, [])
            for slot, value in zip(rule.phrase.slots, values, strict=True)
        ]
        own = Change(rule, old, rule.phrase.value([value for value, _ in inner]))
        return [*(change for _, changes in inner for change in changes), own]

    def scanned(self, text: str) -> tuple[Parser, Iterable[int]]:
        """A parser of the text, and the positions at which a rule may start."""
        seen = folded(text)
        places = _OUTSIDE_WORD_OR_SPACE if self.book.opens_with_space else _OUTSIDE_WORD
        starts = map(re.Match.start, places.finditer(seen if self.rules else ""))
        return Parser(self.book, seen, {}, text), (
            at for at in starts if self.book.may_start(WHOLE, seen, at)
        )

    @cached_property
    def book(self) -> Phrasebook:
        """Its rules without their conditions."""
        return Phrasebook(tuple(rule.phrase for rule in self.rules), inner=self.inner)


@dataclass(frozen=True)
class Rewrites:
    """With `tags`, the first or the last word of a command is no part of its text, and holds tags for conditions.

    `refused` has for each quote, and for none, the marks that text may not bring there unless a rule takes them.
    """

    passes: tuple[LetterPass | WordPass, ...]
    tags: TagPlace = ""
    refused: tuple[tuple[str, str], ...] = ()

    def __call__(self, text: str) -> str:
        return self.traced(text)[0]

    def spans(self, text: str) -> Iterator[Span]:
        """To other grammars, all of a text is one phrase."""
        yield 0, len(text), self(text)

    def traced(self, command: Text) -> tuple[str, list[Change]]:
        """The output, and each change that led to it. Rules see form NFC, but an untouched word stays as typed."""
        normal = unicodedata.normalize("NFC", typed := as_line(command))
        output, changes = self.by_pass(normal)
        for _, mark in stray_marks(self.refused, normal, changes):
            raise StrayMark(normal, mark, None)
        return output if normal == typed else _as_typed(output, typed), list(chain(*changes))

    def by_pass(self, command: str) -> tuple[str, list[list[Change]]]:
        """The output, whatever is refused, and the changes of each pass."""
        (text, tags), changes = untagged(command, self.tags), list[list[Change]]()
        for one in self.passes:
            text, more = one.rewritten(text, tags)
            changes.append(more)
        return text, changes

    @property
    def rules(self) -> Sequence[LetterRule | WordRule]:
        return [rule for one in self.passes for rule in one.rules]

    @cached_property
    def named_tags(self) -> Tags:
        conditions = (one for rule in self.rules for one in rule.conditions if one.kind == "if")
        return frozenset(tag for one in conditions for tag in one.values)


def stray_marks(
    refused: Iterable[tuple[str, str]], text: str, passes: Sequence[Sequence[Change]]
) -> Iterator[tuple[str, str]]:
    """Each quote with a mark that is refused there, and that a text has more often than rules took it.

    A quote counts if a rule leaves it open, or if a rule that writes it took text with that mark.
    """
    for quote, marks in refused:
        for mark in (mark for mark in marks if has_mark(text, mark)):
            quoting = (
                quote in (own := one.own_output) and (mark in one.old or open_quote(own))
                for one in chain(*passes)
            )
            if (not quote or any(quoting)) and text.count(mark) > _times_taken(mark, passes):
                yield quote, mark


def _times_taken(mark: str, passes: Sequence[Sequence[Change]]) -> int:
    """Up to the first pass that writes it, since a later one may take what that wrote."""
    count = 0
    for changes in passes:
        count += sum(one.own_text.count(mark) for one in changes)
        if any(mark in one.new for one in changes):
            break
    return count


def as_line(command: Text) -> str:
    """A list of tokens is a text with a space between each two."""
    if isinstance(command, str):
        return command
    words = list(command) if isinstance(command, Iterable) else [command]
    if not all(isinstance(word, str) for word in words):
        raise SolveError(f"a command is text or a list of tokens, and {command!r} is neither")
    return " ".join(words)


def operated(name: str, text: str) -> str:
    return apply(OPERATORS[name], [text])


def single_tags(tags: Iterable[str]) -> set[str]:
    """With its parts in place of a word of several."""
    return {part for tag in tags for part in _TAG.findall(tag)}


def untagged(command: str, place: TagPlace) -> tuple[str, Tags]:
    """A command's text and its tags, of which the whole word is one too.

    >>> untagged("take up V;PST", "last") == ("take up", {"V", "PST", "V;PST"})
    True
    """
    if not place:
        return command, frozenset()
    if len(parts := command.split(None, 1)[::-1] if place == "first" else command.rsplit(None, 1)) < 2:
        raise SolveError(f"the command needs a text, and its tags as the {place} word")
    return parts[0], frozenset([*_TAG.findall(parts[1]), *[parts[1]] * (len(_TAG.findall(parts[1])) > 1)])


def small(text: str) -> str:
    """In lower case, and of the same length."""
    return text.lower() if len(text.lower()) == len(text) else "".join(letter.lower()[0] for letter in text)


def _any_of(texts: Iterable[str]) -> str:
    """An expression that matches each of some texts. They are grouped by their first character, for speed.

    >>> _any_of(["two", "one", "ten"])
    'o(?:ne)|t(?:en|wo)'
    """
    groups = groupby(sorted(set(texts)), lambda text: text[0])
    choices = (f"{re.escape(first)}(?:{'|'.join(re.escape(t[1:]) for t in some)})" for first, some in groups)
    return "|".join(choices) or "(?!)"


def _holds(rule: LetterRule | WordRule, place: LetterContext | WordContext, start: int, stop: int) -> bool:
    return not rule.conditions or all(one.holds(place, start, stop) for one in rule.conditions)


def _with_space(text: str, start: int, stop: int) -> tuple[int, int]:
    """Words that are dropped take one space along: that after them if they stand alone, or else that before them."""
    if text[stop : stop + 1] == " " and not text[start - 1 : start].strip():
        return start, stop + 1
    return start - (text[start - 1 : start] == " " and not text[stop : stop + 1].isalnum()), stop


def _with_edges(text: str) -> str:
    return START + text + END if text.isalnum() else re.sub(r"\S+", lambda word: START + word[0] + END, text)


def _without_edges(text: str) -> str:
    return text.replace(START, "").replace(END, "")


def _as_typed(output: str, command: str) -> str:
    """With each word and space that is the normal form of one in the command as it was there."""
    typed = defaultdict[str, deque[str]](deque)
    for piece in _PIECE.findall(command):
        typed[unicodedata.normalize("NFC", piece)].append(piece)
    return _PIECE.sub(lambda piece: typed[piece[0]].popleft() if typed[piece[0]] else piece[0], output)


class _Casing:
    """The case of a text with edges. A word is looked at once, however long it is and however often it changes."""

    def __init__(self, text: str) -> None:
        self.text, self.has_capitals = text, any(map(str.isupper, text))
        self._starts = [0, *(edge.end() for edge in re.finditer(START, text))] if self.has_capitals else []
        self._stops = (
            [*(edge.start() for edge in re.finditer(END, text)), len(text)] if self.has_capitals else []
        )
        self._word, self._is_upper = (0, 0), False

    def applied(self, new: str, start: int, stop: int) -> str:
        """In capitals within a word that has only those, and with a capital first in place of one."""
        if not self.has_capitals:
            return new
        low = self._starts[bisect_right(self._starts, start + 1) - 1]
        high = self._stops[bisect_left(self._stops, start)]
        if (low, high) != self._word:
            self._word, self._is_upper = (low, high), self.text[low:high].isupper() and high - low > 1
        if self._is_upper:
            return new.upper()
        return new[:1].upper() + new[1:] if self.text[start:stop].lstrip(START)[:1].isupper() else new
