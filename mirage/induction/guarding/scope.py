"""What a word says of a command's subject: the log of how much likelier it is there than in a command on no subject.

Such a command is taken to have new words half of the time, and otherwise those of all the examples.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Sequence

from mirage.grammar.guards import FOREIGN_WORD, NEW_WORD

_SHARES = {NEW_WORD: 0.5, FOREIGN_WORD: 0.25}  # among the words of a command on no subject
_SELDOM = 0.08  # the least ratio for those, since new commands stray further than examples do
_PRIOR = 30  # words, for which a subject is taken to be like all the others
_MOST, _NEUTRAL = 3.0, 0.3  # that one word adds; and the share of its weight that a function word keeps


class Scope:
    """The counts of words by subject, which give each word's weight. A row is an example's subject and its words
    outside free text. `neutral` words are never held against a subject. `names` come from an open class, so each use
    of one counts as that of a new word.
    """

    def __init__(
        self, rows: Sequence[tuple[str, Sequence[str]]], neutral: Container[str], names: Container[str]
    ) -> None:
        self.counts, self.totals = defaultdict[str, Counter[str]](Counter), Counter[str]()
        self.neutral, self._sizes = neutral, Counter[str]()
        for subject, words in rows:
            others = [word for word in words if word not in names]
            self.counts[subject].update(others)
            self.totals.update(others)
            self._sizes[subject] += len(words)
        self._size = self._sizes.total()
        self._lone = {  # the words that a subject had once tell how often it will have another (Good 1953)
            subject: Counter(self._kind(word, 1) for word, count in own.items() if count == 1)
            + Counter({NEW_WORD: self._sizes[subject] - own.total()})
            for subject, own in self.counts.items()
        }
        self._all_lone = sum(self._lone.values(), Counter[str]())

    def weights(self, subject: str, private: Container[str]) -> dict[str, float]:
        """A subject's weight for each word that it had, less the `private` ones, and for the two kinds of word that
        it never had.
        """
        own = (word for word, _ in self.counts[subject].most_common() if word not in private)
        weights = {kind: self._odd(subject, kind) for kind in _SHARES} | {
            w: self._weight(subject, w, 0) for w in own
        }
        return {word: round(weight, 1) + 0.0 for word, weight in weights.items()}

    def score_alone(self, subject: str, words: Sequence[str]) -> float:
        """The score of an example's words for its subject, with that example left out of the counts."""
        own = Counter(words)
        return sum(self._weight(subject, word, own[word]) for word in words)

    def _weight(self, subject: str, word: str, less: int) -> float:
        if (count := self.counts[subject][word] - less) <= 0:
            return self._odd(subject, kind) if (kind := self._kind(word, less)) else 0.0
        ratio = (
            count / self._sizes[subject] / ((self.totals[word] - less) / self._size) / (1 - _SHARES[NEW_WORD])
        )
        return (
            min(max(math.log(ratio), 0), _MOST)
            * count
            / (count + 1)
            * (_NEUTRAL if word in self.neutral else 1)
        )

    def _kind(self, word: str, less: int) -> str:
        return "" if word in self.neutral else FOREIGN_WORD if self.totals[word] > less else NEW_WORD

    def _odd(self, subject: str, kind: str) -> float:
        lone = self._lone.get(subject, Counter())[kind] + _PRIOR * self._all_lone[kind] / max(self._size, 1)
        return math.log(min(max(lone / (self._sizes[subject] + _PRIOR) / _SHARES[kind], _SELDOM), 1))
