"""Words of negation and exception: an answer may not leave one out, unless it has become its opposite."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress

from mirage.errors import SolveError
from mirage.grammar.characters import folded, is_boundary
from mirage.grammar.guards import Guards
from mirage.trust.guarding.readings import CommandReader, Seen
from mirage.trust.guarding.refusal import Refusal
from mirage.trust.guarding.wording import WORD


class Negation:
    """
    >>> negation = Negation(Guards(negations=frozenset(["ne", "pas"]), opposites={"on": "off"}))
    >>> negation.affirmed("je ne passe pas"), negation.opposite("lamp(on)")
    ('je passe', 'lamp(off)')
    """

    def __init__(self, guards: Guards) -> None:
        phrases = sorted(guards.negations | guards.exceptions, key=lambda one: (-len(one), one))
        self.guards, self._pattern = guards, re.compile("|".join(map(re.escape, phrases)) or "(?!)")

    def found_in(self, text: str) -> list[re.Match[str]]:
        seen = folded(text)
        return [
            one for one in self._pattern.finditer(seen) if all(is_boundary(seen, at) for at in one.span())
        ]

    def affirmed(self, text: str) -> str:
        """The text without its negation, which may have two words. A negation that is said twice stays."""
        found = [one for one in self.found_in(text) if one[0] in self.guards.negations]
        for start, stop in (
            map(re.Match.span, reversed(found)) if len({one[0] for one in found}) == len(found) else ()
        ):
            is_spaced = text[start - 1 : start].isspace() and text[stop : stop + 1].isspace()
            text = (text[:start] + text[stop + is_spaced :]).strip()
        return text

    def opposite(self, output: str) -> str:
        return re.sub(r"\w+", lambda word: self.guards.opposites.get(word[0], word[0]), output)

    def left_out(
        self, seen: Seen, text: str, read: CommandReader, known: Container[str]
    ) -> Iterator[Refusal]:
        """Refusals for negations and exceptions that the output lacks, if they are not `known` or do not change it."""
        for one in self.found_in(text):
            words, (start, stop) = WORD.findall(one[0]), one.span()
            phrase = " ".join([*words, *WORD.findall(folded(text[stop:]))[:1]])
            if phrase in self.guards.idle or any(one[0] == other[0] for other in self.found_in(seen.output)):
                continue
            is_known = one[0] in known or all(word in known for word in words)
            if not is_known or _output(read, text[:start] + text[stop:]) == seen.output:
                cause = (
                    f"the answer would leave out {text[start:stop]!r}; add examples that show what it does"
                )
                yield Refusal(cause, "negations", phrase)


def _output(read: CommandReader, text: str) -> str | None:
    with suppress(SolveError):
        return read(text.strip()).output
    return None
