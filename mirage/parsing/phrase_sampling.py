"""Random phrases of a phrasebook."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress

from mirage.errors import SolveError
from mirage.grammar.phrase_rules import FREE, WHOLE, OneOf, PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rules import WORD, Slot
from mirage.grammar.tokens import UNSPACED

_DEEPEST = 12  # categories within one another
_TRIES = 3  # rules for one slot, since a template may have no result
_STEPS = 200  # rules for one phrase
_RIVALS = 3  # phrases, of which the plainest is kept: most of a book is for rare ones
_WORDS = ("alpha", "bravo", "echo", "stop", "india", "kilo")
_NUMERALS = (9, 12, 59)  # the largest, in each of a few ranges

Phrase = tuple[str, str]  # a text and its value


def sample_phrases(book: Phrasebook, count: int, rng: random.Random) -> list[str]:
    """Up to `count` texts that the book reads."""
    phrases, has_slots = list[str](), any(rule.slots for rule in book.categories[WHOLE])
    for _ in range(count):
        drawn = (_Draw(rng).phrase(book, WHOLE, _DEEPEST) for _ in range(_RIVALS if has_slots else 1))
        text, _ = min(
            filter(None, drawn), key=lambda one: 3 * len(one[0].split()) + len(one[1]), default=("", "")
        )
        with suppress(SolveError):
            book(text)
            phrases.append(text)
    return phrases


def spelled(book: Phrasebook, rule: PhraseRule, texts: Sequence[str], choose: Callable[[OneOf], str]) -> str:
    """A phrase of a rule, given the text in each of its slots."""
    phrase, slots = "", iter(texts)
    for word in filter(None, (next(slots) if isinstance(i, Slot) else choose(i) for i in rule.pattern)):
        phrase += word if not phrase or rule.frame or _touch(book, phrase, word) else f" {word}"
    return phrase


def _touch(book: Phrasebook, left: str, right: str) -> bool:
    if book.listed or (left[-1].isdigit() and right[0].isdigit()):
        return False
    is_compound = (
        book.compounds and (left[-1] + right[0]).isalpha() and (left + right).isupper() | right.islower()
    )
    is_suffix = left[-1].isdigit() and right in ("st", "nd", "rd", "th")
    is_mark = right in (".", ",", ":", "/") or (
        left[-1] in ".,:/" and left[-2:-1].isdigit() and right[0].isdigit()
    )
    return is_compound or is_suffix or is_mark or bool(UNSPACED.match(left[-1]) or UNSPACED.match(right))


class _Draw:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.steps = rng, _STEPS

    def phrase(self, book: Phrasebook, name: str, depth: int) -> Phrase | None:
        """A random phrase of a category or of an inner book, with its value; None if this draw fails."""
        if name not in book.categories:
            return self.phrase(book.inner[name], WHOLE, depth)
        for _ in range(_TRIES if depth and self.steps > 0 else 0):
            rule, self.steps = self._rule(book.categories[name]), self.steps - 1
            parts = list(filter(None, (self._filling(book, slot, depth - 1) for slot in rule.slots)))
            with suppress(SolveError):
                if len(parts) == len(rule.slots):
                    value = rule.value([value for _, value in parts])
                    return spelled(book, rule, [text for text, _ in parts], self._word), value
        return None

    def _rule(self, rules: Sequence[PhraseRule]) -> PhraseRule:
        """A random one of some rules. Among rules with slots short ones are likelier, as they are the everyday ones."""
        if not rules[0].slots:
            return self.rng.choice(rules)
        return self.rng.choices(rules, [3.0 ** -len(rule.pattern) for rule in rules])[0]

    def _filling(self, book: Phrasebook, slot: Slot, depth: int) -> Phrase | None:
        if name := self.rng.choice([*sorted(slot.accepts), *[""] * bool(slot.shape)]):
            return self.phrase(book, name, depth)
        if slot.shape in (WORD, *FREE):
            return (word := self.rng.choice(_WORDS)), word
        numeral = str(self.rng.randint(1, self.rng.choice(_NUMERALS)))
        return numeral, numeral

    def _word(self, item: OneOf) -> str:
        return "" if item.optional and self.rng.random() < 0.5 else self.rng.choice(item.words)
