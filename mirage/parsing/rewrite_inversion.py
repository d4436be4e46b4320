"""Rewrites, run backwards: from the last pass to the first, undo what a rule may have written, and check forwards.

A text that no rule changes is its own command. That is seldom what is wanted, so commands with more undone come first.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice, product
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.characters import is_boundary
from mirage.grammar.contexts import END, START
from mirage.grammar.phrase_rules import OneOf, PhraseRule
from mirage.grammar.rewrites import (
    LetterPass,
    LetterRule,
    Rewrites,
    Tags,
    WordPass,
    WordRule,
    small,
    untagged,
)
from mirage.parsing.goals import OutOfSteps
from mirage.parsing.phrase_inversion import PhraseFinder
from mirage.values.expressions import Call, refs_in
from mirage.values.slices import Ref
from mirage.values.templates import outline, template_of

_KEPT = 4  # texts for one word or phrase, and for one pass
_TRIES = 2000  # steps of the search within one word
_PHRASE_STEPS = 50_000  # for one phrase
_LONGEST = 8  # tokens that a rule for words is taken to write
_TOKEN = re.compile(r"\d+|[^\W\d]+|\S")
_HOLE, _NO_TAG = "\0", "X"


def obstacle(rule: LetterRule | WordRule) -> str | None:
    """Why a rule cannot be undone exactly, if that is so."""
    if not (rule.text.strip() if isinstance(rule, LetterRule) else rule.phrase.template):
        return "it writes nothing, so it is never undone"
    if isinstance(rule, WordRule) and len({r.slot for r in refs_in(rule.phrase.template)}) < len(
        rule.phrase.slots
    ):
        return "it drops what a slot held, so that is guessed"
    if isinstance(rule, WordRule) and rule.phrase.frame and not _turned(rule):
        return "it changes or repeats free text, so it is never undone"
    return None


class Undoer:
    """It remembers what it learns of phrases, so keep one for many outputs."""

    def __init__(self, rewrites: Rewrites) -> None:
        self.rewrites, self._steps = rewrites, 0
        self._finders: dict[int, PhraseFinder] = {}
        self._phrases: dict[tuple[int, str], list[str]] = {}
        self._halves = cache(_halves)

    def commands(self, output: str, steps: int) -> list[str]:
        """A few commands that are rewritten to an output, or none. Raises `OutOfSteps` if none is found in time."""
        self._steps, found = steps, dict[str, int]()
        try:
            for command in self._candidates(output):
                with suppress(SolveError):
                    result, changes = self.rewrites.traced(command)
                    if result == output:
                        found[command] = sum(len(one.new) for one in changes)
        except OutOfSteps:
            if not found:
                raise
        return sorted(found, key=lambda command: -found[command])

    def _candidates(self, output: str) -> Iterator[str]:
        place = self.rewrites.tags
        for word in self._tag_words() if place else [""]:
            tags, texts = untagged(f"x {word}", "last")[1] if place else frozenset(), [output]
            for one in reversed(self.rewrites.passes):
                earlier = chain.from_iterable(self._undone(one, text, tags) for text in texts)
                texts = list(islice(earlier, _KEPT))
            yield from (
                {"first": f"{word} {text}", "last": f"{text} {word}"}.get(place, text) for text in texts
            )

    def _tag_words(self) -> list[str]:
        """Words of tags, such as `V;PST`, that meet the conditions of some rule."""
        asked = (
            [c.values for c in r.conditions if c.kind == "if" and not c.negated] for r in self.rewrites.rules
        )
        words = (";".join(tags) or _NO_TAG for values in asked for tags in islice(product(*values), _TRIES))
        return list(dict.fromkeys(words)) or [_NO_TAG]

    def _undone(self, one: LetterPass | WordPass, output: str, tags: Tags) -> Iterator[str]:
        """Texts of which a pass makes an output."""
        if isinstance(one, WordPass):
            plain, turned = self._halves(one)
            self._spend(len(output))
            parts = self._phrases_undone(plain, turned.rewritten(output, tags)[0], tags)
        elif one.spaced or not one.is_local or any(re.search(r"\s", rule.text) for rule in one.rules):
            parts = [self._letters_undone(one, output, tags)]
        else:
            words = re.split(r"(\s+)", output)
            parts = [self._letters_undone(one, word, tags) if word.strip() else [word] for word in words]
        texts = chain(map("".join, islice(product(*parts), _KEPT)), [output])
        return (text for text in dict.fromkeys(texts) if self._result(one, text, tags) == output)

    def _result(self, one: LetterPass | WordPass, text: str, tags: Tags) -> str | None:
        self._spend(len(text))
        with suppress(SolveError):
            return one.rewritten(text, tags)[0]
        return None

    def _letters_undone(self, one: LetterPass, output: str, tags: Tags) -> list[str]:
        """Depth first from the left. At each place a rule is undone, the longest first, or else a letter is kept."""
        gap = " " * one.spaced
        written = [
            (small(" ".join(rule.text.split()) + gap if gap else rule.text), rule.letters)
            for rule in sorted(one.rules, key=lambda rule: -len(rule.text))
            if rule.text.strip()
            and all(tags.isdisjoint(c.values) == c.negated for c in rule.conditions if c.kind == "if")
        ]
        self._spend(len(written) // 8)
        target, waiting, found = small(output) + gap, [(0, "")], dict[str, None]()
        for _ in range(_TRIES + 2 * len(target)):
            if not waiting or len(found) == _KEPT:
                break
            at, text = waiting.pop()
            if at == len(target):
                fitting = (t for t in _casings(text, output) if self._result(one, t, tags) == output)
                found |= dict.fromkeys(islice(fitting, 1))
                continue
            self._spend(1 + len(written) // 16)
            steps = [(new, old) for new, old in written if target.startswith(new, at)]
            for new, old in reversed([*steps, (target[at] + gap, target[at])]):
                stop = at + len(new)
                is_misplaced = (old[0] == START and text[-1:].strip()) or (
                    old[-1] == END and target[stop : stop + 1].strip()
                )
                if target.startswith(new, at) and not is_misplaced:
                    waiting.append((stop, text + old.replace(START, "").replace(END, "")))
        return list(found)

    def _phrases_undone(self, one: WordPass, output: str, tags: Tags) -> list[Sequence[str]]:
        """The parts of a text, each with its choices: the longest spans that rules may have written, from the left."""
        shapes = (
            re.escape(outline(rule.phrase.template, _HOLE)) for rule in one.rules if rule.phrase.template
        )
        written = re.compile("|".join(shapes).replace(_HOLE, ".*") or "(?!)")
        tokens, parts, done = [token.span() for token in _TOKEN.finditer(output)], list[Sequence[str]](), 0
        for number, (start, _) in enumerate(tokens):
            for _, stop in reversed(tokens[number : number + _LONGEST]) if start >= done else ():
                new = output[start:stop]
                if not (written.fullmatch(new) and is_boundary(output, start) and is_boundary(output, stop)):
                    continue
                before = "".join(part[0] for part in parts) + output[done:start]
                if olds := [
                    old
                    for old in self._phrases_for(one, new)
                    if (self._result(one, before + old + output[stop:], tags) or "").startswith(output[:stop])
                ]:
                    parts, done = [*parts, [output[done:start]], olds], stop
                    break
        return [*parts, [output[done:]]]

    def _phrases_for(self, one: WordPass, value: str) -> list[str]:
        self._spend(len(value))
        if (key := (id(one), value)) not in self._phrases:
            if id(one) not in self._finders:
                self._finders[id(one)] = PhraseFinder(one.book)
            self._phrases[key] = []
            with suppress(OutOfSteps):
                self._phrases[key] = self._finders[id(one)].phrases(value, _PHRASE_STEPS, itself=False)
        return self._phrases[key]

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise OutOfSteps


def _halves(one: WordPass) -> tuple[WordPass, WordPass]:
    """A pass without its rules for free text; and one that undoes those."""
    plain, turned = (rule for rule in one.rules if not rule.phrase.frame), map(_turned, one.rules)
    return replace(one, rules=tuple(plain)), WordPass(tuple(filter(None, turned)))


def _turned(rule: WordRule) -> WordRule | None:
    """A rule for free text with its sides swapped, if it writes each slot once, whole and between marks."""
    phrase, refs = rule.phrase, [part for part in rule.phrase.template if isinstance(part, Ref | Call)]
    words = outline(phrase.template, _HOLE).split(_HOLE)
    if not (
        phrase.frame and Counter(refs) == Counter(map(Ref, range(len(phrase.slots)))) and all(words[1:-1])
    ):
        return None
    order = [cast(Ref, ref).slot for ref in refs]
    slots, places = (
        iter(phrase.slots[slot] for slot in order),
        (Ref(order.index(n)) for n in range(len(order))),
    )
    pattern = [item for word in words for item in (word and OneOf((word,)), next(slots, None)) if item]
    template = template_of(
        [item.words[0] if isinstance(item, OneOf) else next(places) for item in phrase.pattern]
    )
    return WordRule(PhraseRule(tuple(pattern), template))


def _casings(text: str, output: str) -> Iterator[str]:
    """A text in lower case, as it is and with each word in the case of the output's."""
    yield text
    models = iter(output.split())

    def recased(word: re.Match[str]) -> str:
        model = next(models, "")
        if small(model) == word[0]:
            return model
        return (
            word[0].upper()
            if model[1:].isupper()
            else word[0].capitalize()
            if model[:1].isupper()
            else word[0]
        )

    if output != small(output):
        yield re.sub(r"\S+", recased, text)
