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
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from mirage.errors import SolveError
from mirage.grammar.contexts import END, NAMES, START, Condition, Letters, Words
from mirage.grammar.phrasebook import Phrasebook, PhraseRule
from mirage.values.expressions import Span
from mirage.values.operators import OPERATORS

_TAG = re.compile(r"[^\s;,|+()\[\]<>]+")
_RESERVED = re.compile(f"[{''.join(NAMES)}]")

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


class Change(NamedTuple):
    """A rule at work: what it took, and what it wrote."""

    rule: LetterRule | WordRule
    old: str
    new: str


@dataclass(frozen=True)
class LetterPass:
    """The text first goes through the operators `first`. If it is `spaced`, a space parts all that is written."""

    rules: tuple[LetterRule, ...]
    vowels: str = ""
    first: tuple[str, ...] = ()
    spaced: bool = False

    def prepared(self, text: str) -> str:
        """What its rules see, but for case."""
        if _RESERVED.search(text):
            raise SolveError("the command has a noncharacter of Unicode, which rules for letters cannot take")
        for name in self.first:
            text = OPERATORS[name].function(text)
        return re.sub(r"\S+", lambda word: START + word[0] + END, text)

    def rewritten(self, text: str, tags: Tags) -> tuple[str, list[Change]]:
        text, pieces, changes, at = self.prepared(text), list[str](), list[Change](), 0
        place = Letters(small(text), self.vowels, tags)
        while at < len(text):
            if rule := next(
                (one for one in self._by_letter.get(place.text[at], ()) if _fits(one, place, at)), None
            ):
                stop = at + len(rule.letters)
                pieces.append(_cased(rule.text, text, at, stop))
                changes.append(Change(rule, _RESERVED.sub("", text[at:stop]), pieces[-1]))
            else:
                pieces.append(_RESERVED.sub("", text[at : (stop := at + 1)]))
            at = stop
        return " ".join(" ".join(pieces).split()) if self.spaced else "".join(pieces), changes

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

    def rewritten(self, text: str, tags: Tags) -> tuple[str, list[Change]]:
        place, pieces, changes, done = Words(text, tags), list[str](), list[Change](), 0
        for start, matches in self._book.matches(text):
            for number, stop, values in matches() if start >= done else ():
                rule = self.rules[number]
                if all(condition.holds(place, start, stop) for condition in rule.conditions):
                    with suppress(SolveError):
                        changes.append(Change(rule, text[start:stop], rule.phrase.value(values)))
                        pieces += [text[done:start], changes[-1].new]
                        done = stop
                        break
        return "".join(pieces) + text[done:], changes

    @cached_property
    def _book(self) -> Phrasebook:
        return Phrasebook(tuple(rule.phrase for rule in self.rules), inner=self.inner)


@dataclass(frozen=True)
class Rewrites:
    """With `tags`, the first or the last word of a command is no part of its text, and holds tags for conditions."""

    passes: tuple[LetterPass | WordPass, ...]
    tags: TagPlace = ""

    def __call__(self, text: str) -> str:
        return self.traced(text)[0]

    def spans(self, text: str) -> Iterator[Span]:
        """To other grammars, all of a text is one phrase."""
        yield 0, len(text), self(text)

    def traced(self, command: str) -> tuple[str, list[Change]]:
        """The output, and each change that led to it."""
        (text, tags), changes = untagged(command, self.tags), list[Change]()
        for one in self.passes:
            text, more = one.rewritten(text, tags)
            changes += more
        return text, changes

    @property
    def rules(self) -> Sequence[LetterRule | WordRule]:
        return [rule for one in self.passes for rule in one.rules]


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


def _fits(rule: LetterRule, place: Letters, at: int) -> bool:
    stop = at + len(rule.letters)
    return place.text.startswith(rule.letters, at) and all(
        one.holds(place, at, stop) for one in rule.conditions
    )


def _cased(new: str, text: str, start: int, stop: int) -> str:
    """In capitals within a word that has only those, and with a capital first in place of one."""
    word = text[text.rfind(START, 0, start + 1) + 1 : text.find(END, start)]
    if word.isupper() and len(word) > 1:
        return new.upper()
    return new[:1].upper() + new[1:] if text[start:stop].lstrip(START)[:1].isupper() else new
