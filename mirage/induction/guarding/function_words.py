"""The library's words of negation, conjunctions and other function words, in the language of some commands."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from mirage.grammar.characters import folded
from mirage.grammar.guards import Guards
from mirage.grammar.library import schema
from mirage.grammar.phrase_rules import OneOf
from mirage.induction.synthesis.library import likely_languages
from mirage.parsing.reduction import subgrammar


class FunctionWords(NamedTuple):
    """One language's function words, by kind. `neutral` words say nothing of a subject, and include the
    `determiners`.
    """

    negations: frozenset[str] = frozenset()
    exceptions: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    determiners: frozenset[str] = frozenset()
    neutral: frozenset[str] = frozenset()

    @staticmethod
    def of(commands: Sequence[str]) -> "FunctionWords":
        """The function words of the commands' likeliest language; none if no language fits. Parts of words count
        only where no whole word tells, since `Saturday` holds the Indonesian `satu`.
        """
        kinds = ("function_word", "negation", "number")
        languages = likely_languages(commands, kinds, in_compounds=False) or likely_languages(commands, kinds)
        return _in_language(languages[0]) if languages else FunctionWords()

    def as_guards(self) -> Guards:
        return Guards(
            negations=self.negations,
            exceptions=self.exceptions,
            conjunctions=self.conjunctions,
            neutral=self.neutral,
        )


@cache
def _in_language(language: str) -> FunctionWords:
    found = defaultdict[str, set[str]](set)
    for name in ("negation", "function_word"):
        book = schema(f"{language}/{name}", subgrammar).phrases
        for rule in book.rules if book else ():
            choices = product(*(item.words for item in rule.pattern if isinstance(item, OneOf)))
            found[rule.value(())].update(folded(" ".join(words)) for words in choices)
    kinds = (found["not"], found["except"], found["and"], found["the"], found["the"] | found["so"])
    return FunctionWords(*map(frozenset, kinds))
