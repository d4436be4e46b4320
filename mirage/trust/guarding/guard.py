"""A command on its way through the guards: affirmed, respelled, read by the rules, and checked.

It needs only a function that reads a command, so every parser and the Python export share it.
"""

import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.grammar.characters import folded
from mirage.grammar.guards import Guards
from mirage.grammar.record_cues import hashed
from mirage.grammar.tokens import Text
from mirage.trust.guarding.negation import Negation
from mirage.trust.guarding.readings import CommandReader, Seen
from mirage.trust.guarding.refusal import Refusal
from mirage.trust.guarding.second_commands import SecondCommands
from mirage.trust.guarding.typos import Speller
from mirage.trust.guarding.values import odd_forms, skipped_values, unlisted_values
from mirage.trust.guarding.wording import WORD, Wording

_MOST_TYPOS = 3  # in one command


class Checked(NamedTuple):
    """The `command` that the rules got, with each of the `typos` mended, and without a negation if it `is_negated`."""

    output: str
    command: Text
    typos: Sequence[tuple[str, str]] = ()
    is_negated: bool = False


class Guard:
    """`vocabulary` and `others` are those of `Wording`. `similar` may give a known word for one that is no typo."""

    def __init__(
        self, guards: Guards, read: CommandReader, vocabulary: Iterable[str], others: Iterable[str] = (),
        similar: Callable[[str], str | None] | None = None,
    ) -> None:  # fmt: skip
        self.guards, self.read, self._similar = guards, read, similar
        self.wording, self.negation = Wording(guards, vocabulary, others), Negation(guards)
        self._second_commands = SecondCommands(self.wording, read)

    def checked(self, command: Text) -> Checked:
        """The answer, or a `SolveError`. A list of tokens is checked as it is."""
        if not isinstance(command, str):
            seen = self.read(command)
            self._check(seen, " ".join(seen.words))
            return Checked(seen.output, command)
        typed = unicodedata.normalize("NFC", command)
        affirmed = self.negation.affirmed(typed) if self.guards.opposites else typed
        seen, text, typos = self._respelled(affirmed)
        self._check(seen, text, typos.values())
        output = seen.output if affirmed == typed else self.negation.opposite(seen.output)
        if affirmed != typed and output == seen.output:
            raise Refusal("the command is negated, and no example shows the opposite of its answer")
        return Checked(output, command if text == typed else text, list(typos.items()), affirmed != typed)

    def is_plain(self, command: Text) -> bool:
        """Whether any answer of the rules will pass as it is, which spares reading the command again."""
        guards = self.guards
        if guards.closed or guards.forms or guards.once or guards.starts or not isinstance(command, str):
            return False
        is_known = not (guards.scope and any(map(self.wording.is_unknown, WORD.findall(command))))
        return is_known and len(guards.scope) < 2 and not self.negation.found_in(command)

    def refusals(self, seen: Seen, text: str, guessed: Container[str] = ()) -> Iterator[Refusal]:
        """Each reason to refuse a reading. Words `guessed` from typos do not count as evidence of its subject."""
        if seen.output:
            yield from self.negation.left_out(seen, text, self.read, self.wording.spellings)
            yield from self._second_commands.left_out(seen, text) if self.guards.starts else ()
            yield from unlisted_values(self.guards, seen)
            yield from skipped_values(self.wording, seen)
            slotted = seen.slotted.union(at for at, word in enumerate(seen.words) if word in guessed)
            yield from self.wording.other_subject(seen._replace(slotted=slotted))
            yield from odd_forms(self.guards, text, seen.output)

    def typos_in(self, text: str, seen: Seen | None) -> dict[str, str]:
        """What was meant by each unknown word that is no free text, where some known word is close."""
        unknown = set(filter(self.wording.is_unknown, WORD.findall(text))) if self.guards.typos else set()
        unknown -= self._free_words(seen) if seen and unknown else set()
        found = {
            word: self._meant(folded(word))
            for word in sorted(unknown)
            if hashed(word) not in self.guards.idle
        }
        return {word: meant for word, meant in found.items() if meant}

    def _check(self, seen: Seen, text: str, guessed: Container[str] = ()) -> None:
        for refusal in self.refusals(seen, text, guessed):
            raise refusal

    def _respelled(self, text: str) -> tuple[Seen, str, dict[str, str]]:
        """How a text is read once its typos are mended; that text; and what each typo meant."""
        try:
            seen = self.read(text)
        except SolveError:
            if mended := self._mended(text, None):
                return mended
            raise
        return self._mended(text, seen) or (seen, text, {})

    def _mended(self, text: str, seen: Seen | None) -> tuple[Seen, str, dict[str, str]] | None:
        """As `_respelled`; or None unless the text has a few typos, and the rules then use what those meant."""
        if 0 < len(typos := self.typos_in(text, seen)) <= _MOST_TYPOS:
            mended = WORD.sub(lambda word: typos.get(word[0], word[0]), text)
            with suppress(SolveError):
                if self._free_words(better := self.read(mended)).isdisjoint(typos.values()):
                    return better, mended, typos
        return None

    def _meant(self, word: str) -> str | None:
        meant = self._speller.meant(word) or (self._similar and self._similar(word))
        return self.wording.spellings.get(meant or "")

    def _free_words(self, seen: Seen) -> set[str]:
        free = seen.slotted.difference(self.wording.worded(seen))
        return {word for at in free for word in WORD.findall(seen.words[at])}

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.wording.spellings)
