"""The words that a grammar knows, and what they say of a command's subject."""

import re
from collections.abc import Iterable, Iterator

from mirage.grammar.characters import folded
from mirage.grammar.guards import FOREIGN_WORD, NEW_WORD, Guards
from mirage.trust.guarding.readings import Seen
from mirage.trust.guarding.refusal import Refusal, some_of

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0e31-\u0e4e])"  # with the vowel signs that `\w` lacks
WORD = re.compile(rf"(?<!\w){_LETTER}+(?!\w)")
_FILLER = 0.4  # of the weight of a new word


def is_word(token: str) -> bool:
    return bool(WORD.fullmatch(token))


class Wording:
    """`vocabulary` has the words of the rules, and `others` any more that are no typos, such as the library's.

    `spellings` has those of the rules and the guards, by their lower case.
    """

    def __init__(self, guards: Guards, vocabulary: Iterable[str], others: Iterable[str]) -> None:
        self.guards, self._scoped = guards, frozenset[str]().union(*guards.scope.values())
        listed = (word for texts in guards.closed.values() for text in texts for word in text.split())
        self.spellings = {folded(word): word for word in (*self._scoped, *listed, *sorted(vocabulary))}
        self._neutral = guards.function_words
        self._known = self._neutral.union(self.spellings, others)

    def is_unknown(self, token: str) -> bool:
        return folded(token) not in self._known and is_word(token)

    def subject(self, seen: Seen) -> str:
        return next((word for word in re.findall(r"\w+", seen.output) if word in self.guards.scope), "")

    def worded(self, seen: Seen) -> list[int]:
        """The positions of the words that are neither free text nor a number or the like."""
        closed = (one for one in seen.values if one.is_copy and one.place in self.guards.closed)
        free = seen.slotted.difference(*(range(one.start, one.stop) for one in closed))
        return [at for at, word in enumerate(seen.words) if word[0].isalpha() and at not in free]

    def weight(self, subject: str, word: str) -> float:
        """A word's weight as evidence of a subject. One that only the rules have was written in, and weighs nothing."""
        own, word = self.guards.scope.get(subject, {}), folded(word)
        if word in own or word in self._neutral:
            return own.get(word, 0.0)
        return own.get(
            FOREIGN_WORD if word in self._scoped else "" if word in self.spellings else NEW_WORD, 0.0
        )

    def score(self, seen: Seen) -> float:
        """How much more a command's wording is like that of its subject's examples than like any other."""
        return sum(weight for _, weight in self._evidence(seen))

    def other_subject(self, seen: Seen) -> Iterator[Refusal]:
        """A refusal if the wording suits another subject. One new word beside two telling ones is let pass."""
        evidence = [
            (word, weight) for word, weight in self._evidence(seen) if folded(word) not in self._neutral
        ]
        odd, telling = (
            [word for word, weight in evidence if weight < 0],
            sum(weight > 0 for _, weight in evidence),
        )
        is_variant = len(odd) == 1 and folded(odd[0]) not in self._scoped and telling > 1
        if odd and not is_variant and (score := self.score(seen)) < self.guards.least:
            examples = f"no example of `{subject}`" if (subject := self.subject(seen)) else "no example"
            cause = f"the command seems to be on another subject: {examples} has {some_of(odd)}"
            yield Refusal(cause, "scope", score=score)

    def _evidence(self, seen: Seen) -> Iterator[tuple[str, float]]:
        """Each word with its weight. At either end of a command that gives values, a new word is likely a filler."""
        subject, ends = self.subject(seen), (0, len(seen.words) - 1) if seen.values else ()
        for at in self.worded(seen):
            if len(seen.words[at]) == 1 and seen.words[at].isascii() and self.is_unknown(seen.words[at]):
                continue  # what an apostrophe cuts off
            is_filler = at in ends and folded(seen.words[at]) not in self._scoped
            yield seen.words[at], self.weight(subject, seen.words[at]) * (_FILLER if is_filler else 1)
