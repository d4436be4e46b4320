"""Regular expressions that find where a rule may start, so that a pass of rewrites can leap over all other text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from mirage.grammar.phrasebook import WHOLE, OneOf, Phrasebook, PhraseRule, folded
from mirage.grammar.rules import WORD, Slot
from mirage.values.numerals import WRITTEN

_NUMERAL, _NOTHING = "<Numeral>", "<Nothing>"  # among words, which are in lower case
_APART = "(?!(?<=[a-z])[a-z])"  # rules out most places within a word, and no others
_OUTSIDE_NUMERAL = "(?!(?<=[0-9])[0-9]|(?<=[0-9][.,:])[0-9])"
_BETWEEN = r"[\s\-\u00ad\u200b\u2010\u2011]*"
_MOST_GROUPS = 200  # of words with the same followers; more, as in a long list, cost more than they save


def any_of(texts: Iterable[str]) -> str:
    """An expression that matches each of some texts. They are grouped by their first character, for speed.

    >>> any_of(["two", "one", "ten"])
    'o(?:ne)|t(?:en|wo)'
    """
    groups = groupby(sorted(set(texts)), lambda text: text[0])
    choices = (f"{re.escape(first)}(?:{'|'.join(re.escape(t[1:]) for t in some)})" for first, some in groups)
    return "|".join(choices) or "(?!)"


def phrase_openings(book: Phrasebook) -> re.Pattern[str]:
    """In folded text, it has an empty match wherever the first two words of one of the book's phrases may stand.

    The second matters, since words such as `a` and `the` start a few phrases and much other text.
    """
    if any(rule.frame or slot.shape == WORD for rule in book.rules for slot in rule.slots):
        return re.compile(rf"{_APART}(?=\S)")
    openers = _Openers()
    followers, groups = openers.followers(book, WHOLE), defaultdict[frozenset[str], list[str]](list)
    for word, after in followers.items():
        groups[frozenset([_NOTHING] if _NOTHING in after else after)].append(word)

    def one_of(words: Collection[str]) -> str:
        own = f"(?:{any_of({*words} - {_NUMERAL})})" + _APART * (not openers.compounds)
        return f"(?:{own}|(?>{WRITTEN.pattern})|[0-9]++)" if _NUMERAL in words else own

    pairs = (
        one_of(words) + ("" if _NOTHING in after else _BETWEEN + one_of(after))
        for after, words in groups.items()
    )
    second = f"(?={'|'.join(pairs)})" if len(groups) <= _MOST_GROUPS else ""
    return re.compile(f"{_APART}{_OUTSIDE_NUMERAL}(?={one_of(followers)}){second}")


class _Openers:
    """How phrases start: the sets FIRST of LL(1) and LL(2) parsing.

    `compounds` is whether any book on the way has those.
    """

    def __init__(self) -> None:
        self.compounds = False
        self._firsts: dict[tuple[int, str], set[str]] = {}
        self._followers: dict[tuple[int, str], dict[str, set[str]]] = {}

    def followers(self, book: Phrasebook, name: str) -> dict[str, set[str]]:
        """For each word that may start a phrase of a category, those that may come next, or that nothing need."""
        if name in book.inner and name not in book.categories:
            return self.followers(book.inner[name], WHOLE)
        if (key := (id(book), name)) not in self._followers:
            found = defaultdict[str, set[str]](set)
            for rule in book.categories.get(name, ()):
                for at, item in enumerate(rule.openers):
                    rest = self._first_of(book, rule.pattern[at + 1 :])
                    for word in _own_words(item):
                        found[word] |= rest
                    for inner in item.accepts if isinstance(item, Slot) else ():
                        for word, after in self.followers(book, inner).items():
                            found[word] |= (after - {_NOTHING}) | rest if _NOTHING in after else after
            self._followers[key] = found
        return self._followers[key]

    def _first_of(self, book: Phrasebook, items: Sequence[OneOf | Slot]) -> set[str]:
        self.compounds |= book.compounds
        words = {_NOTHING} if all(isinstance(item, OneOf) and item.optional for item in items) else set()
        for item in PhraseRule(tuple(items), ()).openers:
            names = item.accepts if isinstance(item, Slot) else ()
            words.update(_own_words(item), *(self._first(book, name) for name in names))
        return words

    def _first(self, book: Phrasebook, name: str) -> set[str]:
        if name not in book.categories:
            return self._first(book.inner[name], WHOLE)
        if (key := (id(book), name)) not in self._firsts:
            self._firsts[key] = set().union(*(self._first_of(book, r.pattern) for r in book.categories[name]))
        return self._firsts[key]


def _own_words(item: OneOf | Slot) -> list[str]:
    return list(map(folded, item.words)) if isinstance(item, OneOf) else [_NUMERAL] * bool(item.shape)
