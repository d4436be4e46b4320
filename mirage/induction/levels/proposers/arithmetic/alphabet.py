"""Between the project's words and grammars, and a draft's characters and strings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from mirage.grammar.rules import Level, Precedence, Primitive, Rule, Schema, Slot
from mirage.induction.levels.proposers.arithmetic.drafts import Formula, IntegerDraft
from mirage.induction.levels.proposers.arithmetic.layouts import SLOT, LevelOrder, Tier
from mirage.interface import Grammar
from mirage.values.number import Term, read_integer
from mirage.values.text import Words

_FIRST = ord(SLOT) + 1


class Alphabet:
    """One character for each word, in the order in which they are met."""

    def __init__(self) -> None:
        self.letters: dict[str, str] = {}
        self.words: dict[str, str] = {}
        self.numerals: dict[str, int] = {}

    def encode(self, items: Iterable[str | Slot]) -> str:
        return "".join([self.letters.get(i) or self._add(i) if isinstance(i, str) else SLOT for i in items])

    def decode(self, text: str) -> Words:
        return tuple(self.words[letter] for letter in text)

    def draft(self, grammar: Grammar) -> IntegerDraft:
        """The grammar less its categories. Of two rules with one key, the first stands."""
        lexicon = {self._key(rule): cast(int, rule.value) for rule in grammar.primitives}
        formulas: dict[str, Formula] = {}
        tiers = []
        for level in grammar.precedence.levels:
            before = len(formulas)
            for schema in level.schemas:
                if (key := self._key(schema)) not in lexicon:
                    formulas.setdefault(key, _formula(schema))
            if patterns := tuple(formulas)[before:]:
                tiers.append(Tier(patterns, level.associativity == "right"))
        return IntegerDraft(
            lexicon,
            formulas,
            LevelOrder(tuple(tiers), tuple(map(self.encode, grammar.brackets))),
            self.numerals if grammar.copy_through else {},
            frozenset(self._key(rule) for rule in grammar.rules if rule.fixed),
        )

    def grammar(self, draft: IntegerDraft, source: Grammar) -> Grammar:
        """The draft as a grammar that reads as `source` does, with any rule of `source` that it kept."""
        phrases = {self._key(rule): rule for rule in source.primitives}
        patterns = {self._key(rule): rule for rule in reversed(source.schemas)}

        def primitive(key: str, value: int) -> Primitive:
            kept = key in phrases and phrases[key].value == value
            return phrases[key] if kept else Primitive(self.decode(key), value)

        def schema(key: str) -> Schema:
            if key in patterns and _formula(patterns[key]) == draft.formulas[key]:
                return patterns[key]
            pattern = tuple(Slot() if letter == SLOT else self.words[letter] for letter in key)
            return Schema(pattern, tuple(Term(cast(int, c), slots) for c, slots in draft.formulas[key]))

        entries = sorted((cast(int, value), key) for key, value in draft.lexicon.items())
        levels = (
            Level(tuple(map(schema, tier.patterns)), "right" if tier.right else "left")
            for tier in draft.layout.tiers
        )
        return replace(
            source,
            primitives=tuple(primitive(key, value) for value, key in entries),
            precedence=Precedence(tuple(levels)),
            brackets=tuple((self.words[pair[0]], self.words[pair[1]]) for pair in draft.layout.brackets),
            copy_through=source.copy_through or bool(draft.numerals),
        )

    def _key(self, rule: Rule) -> str:
        return self.encode(rule.phrase if isinstance(rule, Primitive) else rule.pattern)

    def _add(self, word: str) -> str:
        letter = self.letters[word] = chr(_FIRST + len(self.letters))
        self.words[letter] = word
        if (value := read_integer(word)) is not None:
            self.numerals[letter] = value
        return letter


def _formula(schema: Schema) -> Formula:
    return tuple((term.coefficient, term.slots) for term in schema.template if isinstance(term, Term))
