"""Random commands that rewrites change: what a rule takes, in a context that suits its conditions."""

import random
from contextlib import suppress

from mirage.errors import SolveError
from mirage.grammar.contexts import CONSONANT, DIGIT, END, LETTER, SPACE, START, VOWEL
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rewrites import LetterPass, LetterRule, Rewrites, WordPass, WordRule
from mirage.parsing.phrase_sampling import sample_phrases

_FILLERS = ("cedar", "delta", "fjord", "grove", "harbour", "meadow")  # words that rules are unlikely to take
_USUAL_VOWELS, _USUAL_CONSONANTS = "aeiou", "bdklmnprst"
_SEVERAL = 0.3  # the chance that a text gets one more place to change
_NO_TAG = "X"  # for a rule that asks for none


class RewriteSampler:
    def __init__(self, rewrites: Rewrites, rng: random.Random) -> None:
        self.rewrites, self.rng = rewrites, rng
        self._rules = [(one, rule) for one in rewrites.passes for rule in one.rules]

    def command(self, min_length: int, max_length: int) -> str | None:
        """A random command within these lengths that some rule changes; None if this draw fails."""
        if not self._rules:
            return None
        one, rule = self.rng.choice(self._rules)
        tags = [";".join(self._wanted(rule, "if")) or _NO_TAG] * bool(self.rewrites.tags)
        words = self._place(one, rule).split()
        for _ in range(max_length):
            if len(words) + len(tags) >= min_length and (tags or self.rng.random() >= _SEVERAL):
                break
            words += self._place(*self.rng.choice(self._rules)).split()
        words = [*tags, *words] if self.rewrites.tags == "first" else [*words, *tags]
        with suppress(SolveError):
            output, changes = self.rewrites.traced(words)
            is_trim = output == output.strip() != ""  # or a corpus file could not hold it
            if changes and is_trim and min_length <= len(words) <= max_length:
                return " ".join(words)
        return None

    def _place(self, one: LetterPass | WordPass, rule: LetterRule | WordRule) -> str:
        if isinstance(one, LetterPass) and isinstance(rule, LetterRule):
            return self._word(one, rule)
        assert isinstance(one, WordPass) and isinstance(rule, WordRule)
        phrase = "".join(sample_phrases(Phrasebook((rule.phrase,), inner=one.inner), 1, self.rng))
        return self._neighbour(rule, "after", "{} ") + phrase + self._neighbour(rule, "before", " {}")

    def _neighbour(self, rule: WordRule, kind: str, spaced: str) -> str:
        value = next(iter(self._wanted(rule, kind)), self.rng.choice((SPACE, START)))
        texts = {START: "", END: "", SPACE: self.rng.choice(_FILLERS), DIGIT: "7", LETTER: "x"}
        return texts[value] if value == LETTER else spaced.format(texts.get(value, value))

    def _word(self, one: LetterPass, rule: LetterRule) -> str:
        """Made-up syllables around the rule's letters, cut at any edges that it asks for."""
        taken = {letter for other in one.rules for letter in other.letters if letter.isalpha()}
        vowels = one.vowels or _USUAL_VOWELS
        own = sorted(taken.difference(vowels)) if not rule.letters.strip(START + END).isascii() else []
        classes = {VOWEL: vowels, CONSONANT: "".join(own) or _USUAL_CONSONANTS, DIGIT: "0123456789"}
        stem = (CONSONANT + VOWEL) * self.rng.randint(0, 1) + CONSONANT
        stem += "".join(self._wanted(rule, "last-vowel")[:1]) or VOWEL
        left = stem + ("".join(self._wanted(rule, "after")[:1]) or CONSONANT * self.rng.randint(0, 1))
        right = "".join(self._wanted(rule, "before")[:1]) + (VOWEL + CONSONANT) * self.rng.randint(0, 1)
        left = left.rpartition(START)[2] * (rule.letters[0] != START)
        right = right.partition(END)[0] * (rule.letters[-1] != END)
        text = left + rule.letters + right + stem * (rule.letters == START)
        return "".join(self.rng.choice(classes.get(mark, mark)) for mark in text if mark not in (START, END))

    def _wanted(self, rule: LetterRule | WordRule, kind: str) -> list[str]:
        """A value for each of its conditions of a kind that is not negated."""
        conditions = (c.values for c in rule.conditions if c.kind == kind and not c.negated)
        return [self.rng.choice(values) for values in conditions]
