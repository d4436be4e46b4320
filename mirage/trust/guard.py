"""Applying the section `guards`: an answer that contradicts what the examples showed is refused, with the reason.

It needs only a function that reads a command by the rules, so every parser and the Python export share it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, islice, takewhile
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.grammar.guards import FOREIGN_WORD, NEW_WORD, Guards
from mirage.grammar.phrasebook import folded, is_boundary
from mirage.grammar.record_cues import hashed
from mirage.grammar.tokens import UNSPACED, Text
from mirage.trust.readings import Seen
from mirage.trust.typos import Speller

_WORD = re.compile(r"[^\W\d_]+")
_WHOLE_WORD = re.compile(r"\b[^\W\d_]+\b")
_MARKS = ",;.!?、。，；"  # that may join two commands, beside conjunctions
_OTHER = 7.0  # the score by which some skipped words must favour another subject
_MOST_JOINTS = 4  # that are looked at in one command
_FILLER = 0.4  # of the weight of a new word
_MOST_TYPOS = 3
_SHOWN = 6  # words or texts, in a reason


class Refusal(SolveError):
    """The rules have an answer, and a guard rules it out. `phrase` is what an example could show to be harmless."""

    def __init__(self, cause: str, guard: str = "", phrase: str = "", score: float = 0.0) -> None:
        super().__init__(cause)
        self.guard, self.phrase, self.score = guard, phrase, score


class Checked(NamedTuple):
    """The `command` that the rules got, with each of the `typos` mended, and without a negation if it `is_negated`."""

    output: str
    command: Text
    typos: Sequence[tuple[str, str]] = ()
    is_negated: bool = False


class Guard:
    """`vocabulary` has the words of the rules, and `others` any more that are no typos, such as the library's.

    `similar` may give a known word for one that is no typo.
    """

    def __init__(
        self,
        guards: Guards,
        read: Callable[[Text], Seen],
        vocabulary: Iterable[str],
        others: Iterable[str] = (),
        similar: Callable[[str], str | None] | None = None,
    ) -> None:
        self.guards, self.read, self._similar = guards, read, similar
        listed = (word for texts in guards.closed.values() for text in texts for word in text.split())
        self._scoped = frozenset[str]().union(*guards.scope.values())
        self._spellings = {folded(word): word for word in (*self._scoped, *listed, *sorted(vocabulary))}
        self._harmless = guards.neutral | guards.conjunctions | guards.negations | guards.exceptions
        self._known = self._harmless.union(self._spellings, others)

    def checked(self, command: Text) -> Checked:
        """The answer, or a `SolveError`."""
        is_text = isinstance(command, str)
        typed = unicodedata.normalize("NFC", command) if isinstance(command, str) else ""
        text = self.affirmed(typed) if self.guards.opposites else typed
        is_negated = text != typed
        seen, mended, typos = self._respelled(text) if is_text else (self.read(command), "", [])
        for refusal in self.refusals(
            seen, mended if is_text else " ".join(seen.words), [meant for _, meant in typos]
        ):
            raise refusal
        output = self.opposite(seen.output) if is_negated else seen.output
        if is_negated and output == seen.output:
            raise Refusal("the command is negated, and no example shows the opposite of its answer")
        return Checked(output, mended if is_negated or typos else command, typos, is_negated)

    def is_plain(self, command: Text) -> bool:
        """Whether any answer of the rules will pass as it is, which spares reading the command again."""
        guards = self.guards
        if guards.closed or guards.forms or guards.once or guards.starts or not isinstance(command, str):
            return False
        is_known = not guards.scope or self._known.issuperset(_WORD.findall(folded(command)))
        return is_known and len(guards.scope) < 2 and not any(self._negations(command))

    def affirmed(self, text: str) -> str:
        """Without its negation, which may have two words, as `ne … pas` has. One that is said twice stays."""
        spans = [
            span for span in self._negations(text) if folded(text[slice(*span)]) in self.guards.negations
        ]
        if len({folded(text[slice(*span)]) for span in spans}) < len(spans):
            return text
        for start, stop in reversed(spans):
            is_spaced = text[start - 1 : start].isspace() and text[stop : stop + 1].isspace()
            text = (text[:start] + text[stop + is_spaced :]).strip()
        return text

    def opposite(self, output: str) -> str:
        return re.sub(r"\w+", lambda word: self.guards.opposites.get(word[0], word[0]), output)

    def refusals(self, seen: Seen, text: str, guessed: Sequence[str] = ()) -> Iterator[Refusal]:
        """The `guessed` words are no evidence of a subject, or any command could be respelled onto one."""
        if seen.output:
            yield from self._of_negations(seen, text)
            yield from self._of_values(seen)
            yield from self._of_unknown_words(seen)
            yield from self._of_scope(seen._replace(slotted=seen.slotted.union(_places(seen.words, guessed))))
            yield from self._of_second_commands(seen, text)
            yield from self._of_form(seen.output, text)

    def score(self, seen: Seen) -> float:
        """How much more a command's wording is like that of its subject's examples than like any other."""
        return sum(weight for _, weight in self._evidence(seen))

    def _evidence(self, seen: Seen) -> Iterator[tuple[str, float]]:
        """Each word with its weight. At either end of a command that gives values, a new word is likely a filler."""
        places, ends = self.worded(seen), (0, len(seen.words) - 1) if seen.values else ()
        weights = self._weights(self.subject(seen), (seen.words[at] for at in places))
        for at, weight in zip(places, weights, strict=True):
            is_filler = at in ends and folded(seen.words[at]) not in self._scoped
            yield seen.words[at], weight * _FILLER if is_filler else weight

    def subject(self, seen: Seen) -> str:
        return next((word for word in re.findall(r"\w+", seen.output) if word in self.guards.scope), "")

    def worded(self, seen: Seen) -> list[int]:
        """The positions of the words that are neither free text nor a number or the like."""
        closed = (one for one in seen.values if one.is_copy and one.place in self.guards.closed)
        listed = {at for one in closed for at in range(one.start, one.stop)}
        return [
            at
            for at, word in enumerate(seen.words)
            if word[0].isalpha() and (at in listed or at not in seen.slotted)
        ]

    def _weights(self, subject: str, words: Iterable[str]) -> Iterator[float]:
        own = self.guards.scope.get(subject, {})
        for word in map(folded, words):
            if word in self._scoped:
                yield own.get(word, own.get(FOREIGN_WORD, 0.0) * (word not in self._harmless))
            else:
                yield own.get(NEW_WORD, 0.0) * (word not in self._harmless and word not in self._spellings)

    def _respelled(self, text: str) -> tuple[Seen, str, list[tuple[str, str]]]:
        """How a text is read once its typos are mended; that text; and each typo with what was meant."""
        try:
            seen, error = self.read(text), None
        except SolveError as failure:
            seen, error = None, failure
        meant = self.typos_in(text, seen) if self.guards.typos else {}
        if 0 < len(meant) <= _MOST_TYPOS:
            with suppress(SolveError):
                mended = _WHOLE_WORD.sub(lambda word: meant.get(word[0], word[0]), text)
                better = self.read(mended)
                if self._free_words(better).isdisjoint(meant.values()):
                    return better, mended, list(meant.items())
        if seen is None:
            raise error or SolveError("there is no output")
        return seen, text, []

    def typos_in(self, text: str, seen: Seen | None) -> dict[str, str]:
        free = self._free_words(seen) if seen else set()
        unknown = (
            word for word in _WHOLE_WORD.findall(text) if folded(word) not in self._known and word not in free
        )
        found = {word: self._meant(folded(word)) for word in unknown if hashed(word) not in self.guards.idle}
        return {word: self._spellings[meant] for word, meant in found.items() if meant}

    def _meant(self, word: str) -> str | None:
        meant = self._speller.meant(word) or (self._similar and self._similar(word))
        return meant if meant in self._spellings else None

    def _free_words(self, seen: Seen) -> set[str]:
        free = seen.slotted.difference(self.worded(seen))
        return {word for at in free for word in _WORD.findall(seen.words[at])}

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._spellings)

    def _negations(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each negation or exception lies."""
        seen = folded(text)
        for found in self._negation.finditer(seen) if self.guards.negations or self.guards.exceptions else ():
            if is_boundary(seen, found.start()) and is_boundary(seen, found.end()):
                yield found.span()

    @cached_property
    def _negation(self) -> re.Pattern[str]:
        phrases = sorted(self.guards.negations | self.guards.exceptions, key=lambda one: (-len(one), one))
        return re.compile("|".join(map(re.escape, phrases)))

    def _of_negations(self, seen: Seen, text: str) -> Iterator[Refusal]:
        """One is left out if the output lacks it, and either no example had it or the output is the same without it."""
        for start, stop in self._negations(text):
            words = _WORD.findall(folded(text[start:stop]))
            phrase = " ".join([*words, *_WORD.findall(folded(text[stop:]))[:1]])
            if phrase in self.guards.idle or {*words} <= {*_WORD.findall(folded(seen.output))}:
                continue
            is_new = (
                folded(text[start:stop]) not in self._spellings and not {*words} <= self._spellings.keys()
            )
            if is_new or self._output(text[:start] + text[stop:]) == seen.output:
                cause = (
                    f"the answer would leave out {text[start:stop]!r}; add examples that show what it does"
                )
                yield Refusal(cause, "negations", phrase)

    def _output(self, text: str) -> str | None:
        with suppress(SolveError):
            return self.read(text.strip()).output
        return None

    def _of_values(self, seen: Seen) -> Iterator[Refusal]:
        for one in seen.values:
            text, listed = " ".join(seen.words[one.start : one.stop]), self.guards.closed.get(one.place)
            if listed and one.is_copy and one.is_written and folded(text) not in listed:
                place = f"`{one.place}`" if one.place else "a copied word"
                yield Refusal(
                    f"{place} is always one of {_some(sorted(listed))}, and never {text!r}",
                    "closed",
                    one.place,
                )

    def _of_unknown_words(self, seen: Seen) -> Iterator[Refusal]:
        """One that is skipped may be a value, which the answer would drop or replace by a familiar one."""
        for at in (
            at
            for at in seen.skipped
            if seen.words[at].isalpha() and folded(seen.words[at]) not in self._known
        ):
            word, marker = seen.words[at], folded(seen.words[at - 1])
            if at and marker in self.guards.markers:
                cause = f"the answer would leave out {word!r}, though a value always follows {marker!r}"
                yield Refusal(cause, "markers", marker)
            for unsaid in sorted(
                self.guards.said.intersection(_WORD.findall(folded(seen.output))) - {*map(folded, seen.words)}
            ):
                yield Refusal(
                    f"the answer would have {unsaid!r}, which was not said, and leave out {word!r}",
                    "said",
                    unsaid,
                )

    def _of_scope(self, seen: Seen) -> Iterator[Refusal]:
        """One new word beside two that tell of the subject is only a new way to say it."""
        evidence = [
            (word, weight) for word, weight in self._evidence(seen) if folded(word) not in self._harmless
        ]
        odd = [word for word, weight in evidence if weight < 0]
        is_variant = (
            len(odd) == 1 and folded(odd[0]) not in self._scoped and sum(w > 0 for _, w in evidence) > 1
        )
        if odd and not is_variant and (score := self.score(seen)) < self.guards.least:
            examples = f"no example of `{subject}`" if (subject := self.subject(seen)) else "no example"
            cause = f"the command seems to be on another subject: {examples} has {_some(odd)}"
            yield Refusal(cause, "scope", score=score)

    def _of_second_commands(self, seen: Seen, text: str) -> Iterator[Refusal]:
        if not self.guards.starts:
            return
        for one in seen.values:
            if (
                not one.is_written
                and (one.place, one.value) not in seen.facts
                and self._is_after_joint(seen, one.start)
            ):
                yield Refusal(
                    f"the answer has room for one `{one.place}`, and would leave out {one.value!r}", "starts"
                )
        for left, right, phrase in islice(self._halves(text), _MOST_JOINTS):
            if lost := self._lost_half(
                seen, left, right, is_joined=text[len(left) : -len(right)].strip(_MARKS + " ")
            ):
                yield Refusal(
                    f"these are two commands, and the answer would leave out {lost!r}",
                    "starts",
                    phrase,
                    self.score(self.read(lost)),
                )
        if run := self._foreign_run(seen):
            yield Refusal(f"the answer would leave out {run!r}, which is like another command", "starts")

    def _is_after_joint(self, seen: Seen, at: int) -> bool:
        return any(folded(word) in self.guards.conjunctions for word in seen.words[:at])

    def _lost_half(self, seen: Seen, left: str, right: str, is_joined: str) -> str:
        """The one of two halves that is a command by itself, with a meaning that the whole lacks.

        A half with the whole's head may just cut a value in another place. So it counts only if a conjunction
        `is_joined` to it, and the other half has values too.
        """
        if not ((first := self._as_command(left)) and (second := self._as_command(right))):
            return ""
        for text, half, other in ((right, second, first), (left, first, second)):
            is_other = half.head != seen.head or (is_joined and len(other.facts) > 1)
            if is_other and not half.facts <= seen.facts and self.score(half) >= self.guards.second:
                return text
        return ""

    def _halves(self, text: str) -> Iterator[tuple[str, str, str]]:
        """The text before and after each run of joints that a command's first word follows, and those two words."""
        tokens = list(self._tokens.finditer(folded(text)))
        is_joint = [found[0] in _MARKS or found[0] in self.guards.conjunctions for found in tokens]
        for at in range(2, len(tokens)):
            phrase = f"{tokens[at - 1][0]} {tokens[at][0]}"
            if (
                is_joint[at - 1] > is_joint[at]
                and self._is_start(tokens[at][0])
                and phrase not in self.guards.idle
            ):
                last = max((n for n in range(at) if not is_joint[n]), default=0)
                yield text[: tokens[last].end()], text[tokens[at].start() :], phrase

    @cached_property
    def _tokens(self) -> re.Pattern[str]:
        unspaced = (
            re.escape(one)
            for one in sorted(self.guards.conjunctions, key=len, reverse=True)
            if UNSPACED.match(one)
        )
        return re.compile("|".join([*unspaced, UNSPACED.pattern, r"\w+(?:[.,]\w+)*|\S"]))

    def _is_start(self, word: str) -> bool:
        return ("9" if word.isdigit() else word) in self.guards.starts or word in self.guards.neutral

    def _as_command(self, text: str) -> Seen | None:
        with suppress(SolveError):
            seen = self.read(text)
            if (
                seen.output
                and self.score(seen) >= min(self.guards.least, 0)
                and not any(self._of_values(seen))
            ):
                return seen
        return None

    def _foreign_run(self, seen: Seen) -> str:
        """Skipped words, from one that may start a command, that speak much more for another subject."""
        for start in (at for at in seen.skipped if folded(seen.words[at]) in self.guards.starts):
            run = [seen.words[at] for at in takewhile(set(seen.skipped).__contains__, count(start))]
            own = list(self._weights(self.subject(seen), run))
            for subject in self.guards.scope if sum(weight < 0 for weight in own) > 1 else ():
                if (score := sum(self._weights(subject, run))) - sum(own) >= _OTHER and score >= _OTHER / 2:
                    return " ".join(run)
        return ""

    def _of_form(self, output: str, text: str) -> Iterator[Refusal]:
        if self.guards.forms and form_of(output) not in self.guards.forms:
            cause = f"the output would be {output!r}, and every example has the form {min(self.guards.forms)}"
            yield Refusal(cause, "forms")
        if self.guards.once and repeats(text, output):
            yield Refusal(
                f"the output would be {output!r}, which uses a part of the command twice, as no example does",
                "once",
            )


def form_of(output: str) -> str:
    """
    >>> form_of("1998-10-28 PM")
    '9999-99-99 a'
    """
    return _WORD.sub("a", re.sub(r"\d", "9", output))


def repeats(command: str, output: str) -> bool:
    """Whether an output has some letter or digit of a command more often than that has it."""
    ours, theirs = (Counter(filter(str.isalnum, text.casefold())) for text in (command, output))
    return any(times > ours[letter] > 0 for letter, times in theirs.items())


def _places(words: Sequence[str], some: Sequence[str]) -> list[int]:
    return [at for at, word in enumerate(words) if word in some]


def _some(texts: Sequence[str]) -> str:
    return ", ".join(map(repr, texts[:_SHOWN])) + ", …" * (len(texts) > _SHOWN)
