"""The reasons to doubt a rewritten text. Untouched text is never one, whatever its shape or length."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from mirage.errors import SolveError
from mirage.grammar.experience import Experience
from mirage.grammar.phrase_rules import PhraseRule
from mirage.grammar.rewrites import (
    Change,
    LetterPass,
    LetterRule,
    Rewrites,
    Tags,
    WordPass,
    WordRule,
    as_line,
    single_tags,
    small,
    untagged,
)
from mirage.grammar.rewrites_syntax import format_rewrite
from mirage.grammar.rules import NUMBER, Slot
from mirage.grammar.tokens import Text
from mirage.trust.doubts import Doubt, quoted
from mirage.values.decimals import NUMERAL
from mirage.values.slices import Ref

_SUPPORTS = {
    0: ("no example", 1.0),
    1: ("one example", 1.0),
    2: ("two examples", 0.5),
}  # and shares of the penalty
_NAMED = 3  # letters or numbers, in one doubt
_RUNS = re.compile(r"\d+|[^\W\d]+")


class RewriteDoubter:
    def __init__(self, rewrites: Rewrites, experience: Experience | None) -> None:
        self.rewrites, self.experience = rewrites, experience or Experience()

    def doubted(self, command: Text) -> tuple[str | None, list[Doubt]]:
        """A command's output, if it has one, and the doubts about it."""
        try:
            output, changes = self.rewrites.traced(command)
        except SolveError:
            return None, []
        text, tags = untagged(as_line(command), self.rewrites.tags)
        found = (*self._rules(changes), *self._tags(tags), *self._letters(text))
        return output, [*found, *self._numbers(text, output, changes)]

    def letters_in(self, text: str) -> set[str]:
        """The letters of a text as the first pass for letters sees them; none if there is no such pass."""
        first = next((one for one in self.rewrites.passes if isinstance(one, LetterPass)), None)
        letters = "".join(filter(str.isalpha, set(unicodedata.normalize("NFC", text)))) if first else ""
        return set(filter(str.isalpha, small(first.prepared(" ".join(letters))))) if first else set()

    def _rules(self, changes: Sequence[Change]) -> Iterator[Doubt]:
        for rule in {id(one.rule): one.rule for one in changes if one.rule.support in _SUPPORTS}.values():
            examples, share = _SUPPORTS[rule.support or 0]
            yield Doubt("one-example", f"the rule `{format_rewrite(rule)}` rests on {examples}", share)

    def _tags(self, tags: Tags) -> Iterator[Doubt]:
        """A doubt for each unknown tag. A written grammar is doubted only if its rules name none of the tags."""
        named = self.rewrites.named_tags
        if self.experience.tags:
            for tag in sorted(single_tags(tags) - self.experience.tags - single_tags(named)):
                yield Doubt("stranger", f"the tag {quoted(tag)} is unknown")
        elif tags and named.isdisjoint(tags):
            yield Doubt("stranger", f"no rule names a tag of {quoted(max(sorted(tags), key=len))}")

    def _letters(self, text: str) -> Iterator[Doubt]:
        if self.experience.letters and (new := sorted(self.letters_in(text) - self._known_letters)):
            yield Doubt("new-word", f"no example has the letter{'s' * (len(new) > 1)} {_listed(new)}")

    @cached_property
    def _known_letters(self) -> frozenset[str]:
        rules = (rule for rule in self.rewrites.rules if isinstance(rule, LetterRule))
        return self.experience.letters.union(*(rule.letters for rule in rules))

    def _numbers(self, text: str, output: str, changes: Sequence[Change]) -> Iterator[Doubt]:
        """A doubt about the numbers that passed from the command into the output with no rule taking them."""
        if not (found := self._readers.rules and self._readers.rewritten(output, frozenset())[1]):
            return
        untaken = Counter(_RUNS.findall(text)) - Counter(_RUNS.findall(" ".join(one.old for one in changes)))
        left = dict.fromkeys(
            old
            for rule, old, value in found
            if NUMERAL.match(value)  # or a time, or a date
            and (_is_for_numerals(rule) or any(map(str.isalpha, old)))
            and all(untaken[run] for run in _RUNS.findall(old))
        )
        if left:
            yield Doubt("skipped", f"no rule took {_listed(list(left))}, though some are for such numbers")

    @cached_property
    def _readers(self) -> WordPass:
        """A pass that finds all that a slot could take: numerals, and the phrases of the books that slots name."""
        passes = [one for one in self.rewrites.passes if isinstance(one, WordPass)]
        slots = [slot for one in passes for rule in one.rules for slot in rule.phrase.slots]
        books = {name: book for one in passes for name, book in one.inner.items() if not book.listed}
        asked = sorted(books.keys() & {name for slot in slots for name in slot.accepts})
        readers = [Slot(shape=NUMBER)] * any(slot.shape for slot in slots) + [
            Slot(frozenset([n])) for n in asked
        ]
        return WordPass(tuple(WordRule(PhraseRule((slot,), (Ref(0),))) for slot in readers), books)


def _is_for_numerals(rule: LetterRule | WordRule) -> bool:
    return isinstance(rule, WordRule) and bool(rule.phrase.slots[0].shape)


def _listed(texts: Sequence[str]) -> str:
    return ", ".join(map(quoted, texts[:_NAMED])) + f" and {len(texts) - _NAMED:,} more" * (
        len(texts) > _NAMED
    )
