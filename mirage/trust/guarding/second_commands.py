"""Two commands in one, of which the answer would have only half."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice, takewhile

from mirage.errors import SolveError
from mirage.grammar.characters import folded
from mirage.grammar.tokens import UNSPACED
from mirage.trust.guarding.readings import CommandReader, Seen
from mirage.trust.guarding.refusal import Refusal
from mirage.trust.guarding.values import unlisted_values
from mirage.trust.guarding.wording import WORD, Wording

_MARKS = ",;.!?、。，；"  # that may join two commands, beside conjunctions
_MOST_JOINTS = 4  # that are looked at in one command
_IDLE = 1.0  # the score of a half that may mean something, and adds nothing to the answer
_OTHER = 7.0  # the score by which some skipped words must favour another subject


class SecondCommands:
    def __init__(self, wording: Wording, read: CommandReader) -> None:
        self.wording, self.guards, self.read = wording, wording.guards, read
        unspaced = sorted(filter(UNSPACED.match, self.guards.conjunctions), key=lambda one: (-len(one), one))
        kinds = [*map(re.escape, unspaced), UNSPACED.pattern, r"\d+(?:[.,]\d+)*", WORD.pattern, r"\w+|\S"]
        self._tokens = re.compile("|".join(kinds))

    def left_out(self, seen: Seen, text: str) -> Iterator[Refusal]:
        yield from self._second_values(seen)
        for left, right, phrase in islice(self._halves(text), _MOST_JOINTS):
            has_conjunction = bool(text[len(left) : -len(right)].strip(f"{_MARKS} "))
            for half, score in self._lost_halves(seen, left, right, has_conjunction):
                yield Refusal(
                    f"these are two commands, and the answer would leave out {half!r}",
                    "starts",
                    phrase,
                    score,
                )
        for run in self._foreign_runs(seen):
            yield Refusal(f"the answer would leave out {run!r}, which is like another command", "starts")

    def _second_values(self, seen: Seen) -> Iterator[Refusal]:
        for one in (
            one for one in seen.values if not one.is_written and (one.place, one.value) not in seen.facts
        ):
            if not self.guards.conjunctions.isdisjoint(map(folded, seen.words[: one.start])):
                yield Refusal(
                    f"the answer has room for one `{one.place}`, and would leave out {one.value!r}", "starts"
                )

    def _halves(self, text: str) -> Iterator[tuple[str, str, str]]:
        """The text before and after each run of joints that a command's first word follows, and those two words."""
        tokens, guards = list(self._tokens.finditer(folded(text))), self.guards
        is_joint = [found[0] in _MARKS or found[0] in guards.conjunctions for found in tokens]
        for at in (at for at in range(2, len(tokens)) if is_joint[at - 1] and not is_joint[at]):
            word, phrase = tokens[at][0], f"{tokens[at - 1][0]} {tokens[at][0]}"
            is_start = ("9" if word.isdigit() else word) in guards.starts or word in guards.neutral
            if is_start and phrase not in guards.idle:
                last = max((n for n in range(at) if not is_joint[n]), default=0)
                yield text[: tokens[last].end()], text[tokens[at].start() :], phrase

    def _lost_halves(
        self, seen: Seen, left: str, right: str, has_conjunction: bool
    ) -> Iterator[tuple[str, float]]:
        """Each part of the command that gives a meaning which the whole lacks, with its score.

        A half with the whole's head may just cut a value in another place. So it counts only beside a conjunction,
        and if the other half has values too.
        """
        first, second = self._as_command(left), self._as_command(right)
        for text, half, other in ((right, second, first), (left, first, second)):
            is_idle = has_conjunction and other and other.facts == seen.facts
            scores = [_IDLE] if is_idle and self._has_meaning(seen, text) else []
            if half and other and (half.head != seen.head or (has_conjunction and len(other.facts) > 1)):
                scores += [self.wording.score(half)] * bool(half.facts - seen.facts)
            if scores and max(scores) >= self.guards.second:
                yield text, max(scores)

    def _has_meaning(self, seen: Seen, text: str) -> bool:
        """Whether some text has two telling words, of which the subject's examples lack one."""
        words = [word for word in WORD.findall(folded(text)) if word not in self.guards.neutral]
        return len(words) > 1 and any(
            self.wording.weight(self.wording.subject(seen), word) < 0 for word in words
        )

    def _as_command(self, text: str) -> Seen | None:
        with suppress(SolveError):
            seen = self.read(text)
            is_on_subject = self.wording.score(seen) >= min(self.guards.least, 0)
            return (
                seen
                if seen.output and is_on_subject and not any(unlisted_values(self.guards, seen))
                else None
            )
        return None

    def _foreign_runs(self, seen: Seen) -> Iterator[str]:
        """Skipped words, from one that may start a command, that speak much more for another subject."""
        skipped, weight, subject = set(seen.skipped), self.wording.weight, self.wording.subject(seen)
        for start in (at for at in seen.skipped if folded(seen.words[at]) in self.guards.starts):
            run = [seen.words[at] for at in takewhile(skipped.__contains__, count(start))]
            own = [weight(subject, word) for word in run]
            others = (sum(weight(other, word) for word in run) for other in self.guards.scope)
            if sum(one < 0 for one in own) > 1 and max(others) >= max(sum(own) + _OTHER, _OTHER / 2):
                yield " ".join(run)
