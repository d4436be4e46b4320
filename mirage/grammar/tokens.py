"""Cutting text into tokens, and joining tokens into text."""

import re
import signal
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from time import thread_time
from typing import Any, Literal

from mirage.errors import GrammarError, SolveError
from mirage.values.expressions import Span, Subgrammar
from mirage.values.phrases import with_values

Text = str | Sequence[str]  # text, or its tokens

_HYPHENS = r"\-\u00ad\u200b\u2010\u2011"
_MARKS = r"!-/:-@\[-^`{-~"  # ASCII punctuation, but for the underscore
# Other marks and symbols, and the letters of scripts that put no spaces between words.
_APART = (
    r"\u00a1-\u00a9\u00ab-\u00b9\u00bb-\u00bf\u00d7\u00f7\u0e00-\u0eff\u2010-\u2bff\u3000-\u9fff\uff00-\uff65"
)
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af]")  # scripts whose words run together
NAMED = {
    "words": r"\S+",
    "hyphens": rf"(?<!\S)-+[^\s{_HYPHENS}]*|[^\s{_HYPHENS}]+",  # a minus sign or an option's dashes stay
    "punctuation": rf"[^\s{_MARKS}]+|\S",
    "chars": r"\S",
    "numerals": rf"(?:(?<![\w.)])-)?[0-9]+(?:\.[0-9]+)?|[^\s0-9{_MARKS}]+|\S",
    "runs": rf"[0-9]+|[^\s0-9_{_MARKS}{_APART}]+|\S",
    "line": r"(?s).+",
}
# `punctuation`, but an option keeps its dashes
OPTIONS_WHOLE = rf"(?<!\S)-+[^\W\d]\w*|{NAMED['punctuation']}"
NAMED_SINCE = {"numerals": 2, "line": 2, "runs": 3}  # in earlier formats these are regular expressions
LONGEST_COMPOUND = 400  # characters
MATCH_SECONDS = 1.0  # of CPU time, for a user's regex on one text; a sound one takes microseconds


class Gaps(list[str]):
    """What stands before each token. `said` has, by its first token, where a value of `reads` stops, and its phrase."""

    def __init__(self) -> None:
        self.said: dict[int, tuple[int, str]] = {}


@dataclass(frozen=True)
class Tokenizer:
    """`tokens` is one of `NAMED`, or a regex that matches a token.

    `marks` and `outer_marks` narrow `punctuation` to these characters. An outer mark is no token of its own
    between two letters or digits.

    >>> Tokenizer("punctuation", marks=",", outer_marks=".").split("don't add 1.5,2.")
    ["don't", 'add', '1.5', ',', '2', '.']

    A token that is a run of `parts` is cut into as few of them as can be.

    >>> Tokenizer(parts=frozenset({"kilo", "gram", "watt"})).split("2 kilowatt kilobyte")
    ['2', 'kilo', 'watt', 'kilobyte']

    Before text is cut, each phrase that one of the sub-grammars in `reads` finds is replaced by its value.

    The rest serves grammars of format 1, whose templates do not hold their spacing: output tokens are joined by
    `joiner`, but by nothing before one of `glue_before` or after one of `glue_after`.
    """

    tokens: str = "words"
    joiner: str = " "
    glue_before: frozenset[str] = frozenset()
    glue_after: frozenset[str] = frozenset()
    ignore_case: bool = False
    unicode_form: Literal["NFC", "NFD", "NFKC", "NFKD"] = "NFC"
    marks: str = ""
    outer_marks: str = ""
    parts: frozenset[str] = frozenset()
    reads: tuple[Subgrammar, ...] = ()

    def __post_init__(self) -> None:
        if (self.marks or self.outer_marks) and self.tokens != "punctuation":
            raise GrammarError("`marks` and `outer-marks` go with `tokens punctuation`")
        try:
            re.compile(self.tokens)
        except (re.error, OverflowError, RecursionError) as error:
            raise GrammarError(
                f"tokens {self.tokens!r} is neither one of {', '.join(NAMED)} nor a regular expression: {error}"
            ) from None

    @cached_property
    def regex(self) -> str:
        """The regular expression that matches one token."""
        if not (self.marks or self.outer_marks):
            return NAMED.get(self.tokens, self.tokens)
        letter = rf"[^\s{re.escape(self.marks + self.outer_marks)}]"
        inner = rf"|(?<=\w)[{re.escape(self.outer_marks)}](?=\w)" if self.outer_marks else ""
        return rf"(?:{letter}{inner})+|\S"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.regex)

    @property
    def joins(self) -> bool:
        """Whether it joins output tokens otherwise than by a space."""
        return self.joiner != " " or bool(self.glue_before or self.glue_after)

    @property
    def needs_format_2(self) -> bool:
        return bool(self.marks or self.outer_marks or self.parts) or self.tokens in NAMED_SINCE

    def settings(self) -> dict[str, Any]:
        """The fields as JSON. Those that version 1 of the stored formats lacks are left out unless they are set."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        values["reads"] = [one.name for one in self.reads]
        return {
            name: sorted(value) if isinstance(value, frozenset) else value
            for name, value in values.items()
            if value or not name.endswith(("marks", "parts", "reads"))
        }

    @cached_property
    def _find(self) -> Callable[[str], list[str]]:
        return self._in_parts if self.parts else str.split if self.tokens == "words" else self._matches

    def _in_parts(self, text: str) -> list[str]:
        return [part for token in self._matches(text) for part in self._parts_of(token)]

    @cached_property
    def _part_keys(self) -> frozenset[str]:
        return frozenset(map(self.key, self.parts))

    def _parts_of(self, token: str) -> list[str]:
        """The token cut into the fewest `parts`, or whole if it cannot be. A tie goes to longer parts first."""
        best: dict[int, list[str]] = {len(token): []}
        longest = max(map(len, self.parts))
        for start in reversed(range(len(token) if len(token) <= LONGEST_COMPOUND else 0)):
            stops = (stop for stop in range(start + longest, start, -1) if stop in best)
            ways = [[token[start:s], *best[s]] for s in stops if self.key(token[start:s]) in self._part_keys]
            if ways:
                best[start] = min(ways, key=len)
        return best.get(0, [token])

    def _matches(self, text: str) -> list[str]:
        if self.tokens in NAMED or self.tokens == OPTIONS_WHOLE:  # these have no groups, and cannot backtrack
            return self._pattern.findall(text)
        try:
            with _cpu_limit(MATCH_SECONDS):
                return [match[0] for match in self._pattern.finditer(text) if match[0]]
        except TimeoutError:
            raise GrammarError(
                f"tokens {self.tokens!r} took over {MATCH_SECONDS:g} s on {text[:60]!r}: the regular expression "
                "backtracks; rewrite it with no repeat inside a repeat, as a+ for (a+)+"
            ) from None

    def read(self, text: str) -> str:
        """The text that is cut into tokens."""
        text = unicodedata.normalize(self.unicode_form, text)
        return str(with_values(text, self._phrases(text))) if self.reads else text

    def _phrases(self, text: str) -> list[Span]:
        """The phrases that the sub-grammars of `reads` find, each looking in what the ones before it leave."""
        found = list[Span]()
        for reader in self.reads:
            bounds = [0, *(at for span in found for at in span[:2]), len(text)]
            for low, high in zip(bounds[::2], bounds[1::2], strict=True):
                found += [(low + a, low + b, value) for a, b, value in reader.apply.spans(text[low:high])]
            found.sort()
        return found

    def split(self, text: Text) -> list[str]:
        if isinstance(text, str):
            return self._find(text if text.isascii() and not self.reads else self.read(text))
        if not isinstance(text, Iterable):
            raise SolveError(f"a command is text or a list of tokens, and {text!r} is neither")
        return list(text)

    def gaps(self, text: Text) -> list[str]:
        """What stands before each token: for text, whatever the tokenizer passed over."""
        tokens = self.split(text)
        if not isinstance(text, str):
            return [" "] * len(tokens)
        read, found, bounds, end = self.read(text), Gaps(), list[tuple[int, int]](), 0
        for token in tokens:
            start = read.find(token, end)
            found.append(read[end:start])
            bounds.append((start, end := start + len(token)))
        if self.reads:
            found.said = dict(self._said(unicodedata.normalize(self.unicode_form, text), read, bounds))
        return found

    def _said(
        self, text: str, read: str, bounds: list[tuple[int, int]]
    ) -> Iterator[tuple[int, tuple[int, str]]]:
        """The entries of `Gaps.said`, given where each token lies in the text as it is read."""
        phrases = self._phrases(text)
        for number, (start, stop, value) in enumerate(phrases):
            low = len(with_values(text[:start], phrases[:number])) + text[start - 1 : start].isdigit()
            high = low + len(value)
            if some := [at for at, (a, b) in enumerate(bounds) if a < high and b > low]:
                typed = read[bounds[some[0]][0] : low] + text[start:stop] + read[high : bounds[some[-1]][1]]
                yield some[0], (some[-1] + 1, typed)

    def join(self, tokens: Sequence[str]) -> str:
        if not tokens or not (self.glue_before or self.glue_after):
            return self.joiner.join(tokens)
        return tokens[0] + "".join(
            right if left in self.glue_after or right in self.glue_before else self.joiner + right
            for left, right in pairwise(tokens)
        )

    def key(self, token: str) -> str:
        """The form by which tokens are compared: normalised, and with `ignore_case` also casefolded.

        >>> Tokenizer(ignore_case=True).key("Straße")
        'strasse'
        """
        return unicodedata.normalize(self.unicode_form, token.casefold() if self.ignore_case else token)


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError in a block that computes for longer. Only Unix's main thread can be stopped so.

    `re` has no timeout, but heeds signals. The `regex` package has one, but its letters and spaces are other
    characters than those of `re`, so that stored and exported grammars would cut some text differently.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    deadline = thread_time() + seconds

    def check(*_: object) -> None:
        if thread_time() > deadline:  # the timer counts the time of other threads too
            raise TimeoutError

    handler = signal.signal(signal.SIGVTALRM, check)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds / 10)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL if handler is None else handler)
