"""Aligning words with output tokens by how they occur together: a first lexicon, which needs no grammar."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from mirage.induction.categories.shapes import ANY, Lexicon, Pair

_WITNESSES = 40  # examples consulted for each word
_RARE = 6  # a word with fewer is aligned only to what commoner words leave unexplained
_PRESENT = 0.8  # of a word's examples must hold its value; wrong labels take the rest
_CORE_EVIDENCE = 5.0  # nats
_GROWTH_EVIDENCE = 7.0
_TIE = 0.95
_STRUCTURAL = 0.25  # a token in this share of all outputs may be structure rather than part of any value
_COMMONER = 1.5  # … if it is this many times as common as the rest of the value
_LONGEST_VALUE = 12


def occurrences(pairs: Sequence[Pair], limit: int) -> dict[str, list[Pair]]:
    """For each word, the first `limit` examples that have it."""
    found: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        for word in dict.fromkeys(pair.words):
            if len(examples := found[word]) < limit:
                examples.append(pair)
    return found


class Aligner:
    """Finds the token that a word predicts best, and grows it by the neighbours that always come with it."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.total = len(pairs)
        self.witnesses = occurrences(pairs, _WITNESSES)
        self.word_counts = Counter(chain.from_iterable(pair.words for pair in pairs))
        self.token_counts = Counter(chain.from_iterable(pair.output for pair in pairs))
        self.outputs_with = Counter(chain.from_iterable(set(pair.output) for pair in pairs))
        self.tokens = self.token_counts.total()

    def lexicons(self, given: Lexicon) -> list[Lexicon]:
        """One that leaves very common tokens to templates, and one that does not, if they differ."""
        structured = self._lexicon(given, structured=True)
        common = max(self.outputs_with.values(), default=0) > _STRUCTURAL * self.total
        plain = self._lexicon(given, structured=False) if common else structured
        return [structured] if plain == structured else [structured, plain]

    def _lexicon(self, given: Lexicon, *, structured: bool) -> Lexicon:
        """If `structured`, `slept` is `sleep`, not `sleep ( agent =`."""
        lexicon = dict(given)
        for word, _ in self.word_counts.most_common():
            if word not in lexicon and (value := self._value(word, lexicon, structured)):
                lexicon[word] = value
        return lexicon

    def _value(self, word: str, lexicon: Lexicon, structured: bool) -> str | None:
        examples = self.witnesses[word]
        rare = len(examples) < _RARE
        outputs = [_unexplained(pair, lexicon) if rare else pair.output for pair in examples]
        present = Counter(chain.from_iterable(map(set, outputs)))
        evidence = {
            token: self._evidence(token, count, len(outputs))
            for token, count in sorted(present.items())
            if token != ANY and count >= self._least_share(word, token, rare) * len(outputs)
        }
        if not evidence:
            return None
        core = max(evidence, key=evidence.__getitem__)
        if evidence.get(word, -1) >= evidence[core] / 2:
            return self._grown(word, outputs, structured) or word
        value = self._grown(core, outputs, structured) if evidence[core] >= _CORE_EVIDENCE else None
        rivals = (token for token in evidence if evidence[token] >= _TIE * evidence[core])
        if not value or not all(token in value for token in rivals):
            return None
        # Of two words that always come together, only one can have the value.
        companions = Counter(chain.from_iterable(set(pair.words) for pair in examples))
        constant = (other for other, count in companions.items() if count == len(examples) and not rare)
        return None if any(value in lexicon.get(other, "") for other in constant) else value

    def _least_share(self, word: str, token: str, rare: bool) -> float:
        """A token that hardly occurs without the word may often be missing: a schema may ignore a slot."""
        own = self.outputs_with[token] <= min(self.word_counts[word], _STRUCTURAL / 2 * self.total)
        return _PRESENT / 2 if own and not rare else _PRESENT

    def _evidence(self, token: str, count: int, outputs: int) -> float:
        """How much better a token's own rate explains these outputs than its rate in the corpus does."""
        rate, usual = count / outputs, self.outputs_with[token] / (self.total + 1)
        absent = (outputs - count) * math.log((1 - rate) / (1 - usual)) if count < outputs else 0
        return count * math.log(rate / usual) + absent if rate > usual else 0

    def _grown(self, core: str, outputs: list[str], structured: bool) -> str | None:
        """None if the value may go on, but its examples are too few to tell."""
        value, outputs = core, [output for output in outputs if core in output]
        distinctive = (
            self.outputs_with[core] < _STRUCTURAL * self.total
        )  # so it recurs only in copies of the value
        while len(value) < _LONGEST_VALUE:
            counts = Counter(chain.from_iterable(_extensions(value, output) for output in outputs))
            steady = [
                (count * math.log(self.tokens / self.token_counts[token]), longer)
                for (longer, token), count in counts.items()
                if count >= (1 + _PRESENT) / 2 * len(outputs)
                and not (distinctive and token in value)
                and not (structured and self._structural(token, core))
            ]
            if not steady:
                return value
            evidence, value = max(steady)
            if evidence < _GROWTH_EVIDENCE:
                break
        return None

    def _structural(self, token: str, core: str) -> bool:
        common = self.outputs_with[token] > _STRUCTURAL * self.total
        return common and self.token_counts[token] > _COMMONER * self.token_counts[core]


def _unexplained(pair: Pair, lexicon: Lexicon) -> str:
    output = pair.output
    for word in pair.words:
        if value := lexicon.get(word):
            output = output.replace(value, ANY, 1)
    return output


def _extensions(value: str, output: str) -> set[tuple[str, str]]:
    """The value with one more token of the output on either side, and that token."""
    found = set()
    start = output.find(value)
    while start >= 0:
        before, after = output[start - 1 : start] if start else "", output[start + len(value) :][:1]
        found |= {(before + value, before), (value + after, after)}
        start = output.find(value, start + 1)
    return {(longer, token) for longer, token in found if token not in ("", ANY)}
