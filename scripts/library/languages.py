"""What is known of a language: CLDR's data, and the model-written words of `words/CODE.toml`."""

import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from babel import Locale

from scripts.library.rbnf import Rules

WORDS = Path(__file__).parent / "words"
CODES = sorted(path.stem for path in WORDS.glob("*.toml"))


@dataclass(frozen=True)
class Language:
    code: str
    negation: list[str]
    exception: list[str]
    conjunctions: list[str]  # that may join two commands
    common: str  # words that say nothing of a subject, between spaces
    determiners: str = ""  # further such words, which stand before a noun
    vowels: str = ""  # none where the script has no vowel letters
    cardinals: str = "spellout-(numbering|cardinal.*)"  # a regex for the rule sets that are read as cardinals
    multipliers: list[str] = field(default_factory=list)  # those of them whose rules hold only below 1000
    ordinals: str = "spellout-ordinal.*"  # the same for ordinals
    ordinal: str = ""  # the rule set that `ordinal_name` writes
    ordinal_digits: str = "digits-ordinal"  # and that of `ordinal_digits`
    written: list[str] = field(default_factory=list)  # the schemas whose files are edited, and not generated
    names: dict[str, list[str]] = field(
        default_factory=dict
    )  # more names, by unit, currency, `month-9` or `weekday-2`
    not_names: list[str] = field(default_factory=list)  # names of CLDR that are too often something else
    singles: dict[str, list[str]] = field(default_factory=dict)  # by unit, words for one of it with no number
    bare_parts: bool = False  # whether the smaller unit may go unsaid, as in "two hours and ten"
    joiners: list[str] = field(default_factory=list)  # words before cents, besides CLDR's "and"
    attaches_and: bool = False  # whether "and" has no space between it and the cents
    rules: dict[str, str] = field(default_factory=dict)  # more rules, by reader
    examples: dict[str, dict[str, str]] = field(default_factory=dict)  # and their examples

    @classmethod
    def load(cls, code: str) -> "Language":
        return cls(code, **tomllib.loads((WORDS / f"{code}.toml").read_text(encoding="utf-8")))

    @cached_property
    def rbnf(self) -> Rules:
        return Rules(self.code)

    @property
    def locale(self) -> Locale:
        return self.rbnf.locale

    def symbol(self, name: str) -> str:
        """One that numerals are written with, such as `decimal` or `group`."""
        return str(self.locale.number_symbols["latn"][name])

    def more_rules(self, reader: str) -> list[str]:
        lines = self.rules.get(reader, "").strip().splitlines()
        return ["", "  # Everyday phrases (model-written)", *(f"  {line}" for line in lines)] if lines else []

    def more_examples(self, reader: str) -> list[tuple[str, str]]:
        return list(self.examples.get(reader, {}).items())
