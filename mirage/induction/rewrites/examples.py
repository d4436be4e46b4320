"""The examples as each pass leaves them, and their tags."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.grammar.rewrites import LetterPass, Rewrites, TagPlace, Tags, WordPass, small, untagged

_TAGGED = 0.9  # of the commands

RewritePass = LetterPass | WordPass


class Passage(NamedTuple):
    """The examples as the passes so far have left them: each one's text, its wanted output and its tags."""

    texts: Sequence[str]
    outputs: Sequence[str]
    tags: Sequence[Tags]

    @staticmethod
    def of(commands: Iterable[str], outputs: Iterable[str], given: Rewrites) -> "Passage":
        """The examples after the given rules have applied, less those that cannot be rewritten."""
        rows = list[tuple[str, str, Tags]]()
        for command, output in zip(commands, outputs, strict=True):
            with suppress(SolveError):
                LetterPass(()).prepared(command + output)
                rows.append((given(command), output, untagged(command, given.tags)[1]))
        return Passage([row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows])

    def first(self, count: int) -> "Passage":
        return Passage(self.texts[:count], self.outputs[:count], self.tags[:count])

    def after(self, *passes: RewritePass) -> "Passage":
        texts = self.texts
        for one in passes:
            texts = [one.rewritten(text, tags)[0] for text, tags in zip(texts, self.tags, strict=True)]
        return self._replace(texts=texts)

    @property
    def right(self) -> int:
        return sum(map(str.__eq__, self.texts, self.outputs))


def tag_place(commands: Sequence[str], outputs: Sequence[str]) -> TagPlace:
    """Which word of the commands holds their tags: "first", "last", or "" for none. Such a word is made of parts
    that recur, and the outputs lack it. Where the outputs only move or drop words, it is an operator and no tag.
    """
    if all(
        {*output.split()} <= {*command.split()} for command, output in zip(commands, outputs, strict=True)
    ):
        return ""
    places: tuple[TagPlace, ...] = ("last", "first")
    for place in places:
        pairs = [
            (untagged(a, place), b) for a, b in zip(commands, outputs, strict=True) if len(a.split()) > 1
        ]
        counts = Counter(tag for (_, tags), _ in pairs for tag in tags)
        tagged = sum(
            max(map(counts.__getitem__, tags), default=0) > 2
            and {*map(small, tags)}.isdisjoint(small(output).split() + re.findall(r"\w+", small(output)))
            and text[:1] in output
            for (text, tags), output in pairs
        )
        if tagged >= _TAGGED * len(commands):
            return place
    return ""
