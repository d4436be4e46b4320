"""The reasons to doubt one answer."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mirage.grammar.characters import folded
from mirage.grammar.rules import Rule, Schema, format_pattern
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import OTHER, WHOLE, Weights
from mirage.parsing.familiarity import Familiarity, Filling
from mirage.parsing.skeletons import Skeleton
from mirage.shapes import shape_of
from mirage.trust.guarding.typos import Speller
from mirage.trust.orders import OpenOrder, open_orders
from mirage.trust.read_words import ReadWords

TYPO = "typo"  # a kind of doubt that held-out examples say nothing of
_SURE = 0.99  # a chance from which there is no rival to speak of
# Shares of a doubt's penalty.
_GIVEN = 1 / 3  # a rule's one example is just its word, so only a wrong label could mislead
_MISPLACED = 0.75  # a word that other slots held
_OTHER_KIND = 2.0  # a shape with other kinds of character, and not only more or fewer runs of them
_EXPECTED = 0.8  # is taken off for a new shape where no two examples had the same
_UNIFORM = 10  # lines of one shape, after which another is a surprise that a program has never met
_COPIED_TYPO = 1.7  # no rule vouches for a word that is copied
_LOST_VALUE = 3.0  # a number is seldom a filler
_ODD_SKIP = 2.0  # a word's doubt counts once more for each so much of weight that skipping it costs
_SHOWN = 60  # characters of a user's text


class Doubt(NamedTuple):
    """`kind` is one of `PENALTIES`, and `amount` how many times that penalty counts."""

    kind: str
    text: str
    amount: float = 1.0


class Doubter:
    def __init__(self, grammar: RuleSet) -> None:
        self.grammar, self.familiarity = grammar, Familiarity(grammar)
        self.experience, self.read_words = self.familiarity.experience, ReadWords(grammar)
        self._orders: list[OpenOrder] = list(open_orders(grammar))

    def doubts(self, derivations: Sequence[tuple[str, Skeleton]]) -> Iterator[list[Doubt]]:
        """The doubts about each output, given how it was derived."""
        for (_, one), undecided in zip(derivations, self._undecided(derivations), strict=True):
            found = (
                *self._words(one),
                *self._dropped_numbers(one),
                *self._pairs(one),
                *self._slots(one),
                *self._rules(one),
                *self._copies(one),
            )
            yield list(dict.fromkeys([*found, *undecided, *self._rivals(one)]))

    def is_new(self, word: str) -> bool:
        """Whether a word is in no example and no rule. With `tokens line`, nothing is new."""
        return self.grammar.tokenizer.tokens != "line" and self.grammar.tokenizer.key(word) not in self._known

    @cached_property
    def _known(self) -> frozenset[str]:
        skips = self.grammar.weights.skips.keys() - {OTHER} if self.grammar.weights else ()
        words = (*self.grammar.vocabulary, *self.experience.words, *skips)
        return frozenset(map(self.grammar.tokenizer.key, words))

    def _words(self, skeleton: Skeleton) -> Iterator[Doubt]:
        if not self.grammar.experience:
            return
        for at, word in enumerate(skeleton.words):
            new = at not in skeleton.read and self.is_new(word)
            if new:
                yield Doubt("new-word", f"{quoted(word)} was never seen")
            if at in skeleton.skipped:
                oddness = -(self.grammar.weights or Weights()).skips.get(word.casefold(), 0) / _ODD_SKIP
                if new or oddness > 1 or self.grammar.tokenizer.key(word) in self._meaningful:
                    yield Doubt("skipped", f"{quoted(word)} was skipped", max(oddness, 1))
        longest, length = self.experience.longest, len(skeleton.words)
        free_text = sum(part.stop - part.start - 1 for part in skeleton.parts if part.rule is None)
        if longest and length - free_text > longest:
            text = f"the command has {length:,} tokens, and no example had more than {longest:,}"
            yield Doubt("length", text)

    def _dropped_numbers(self, skeleton: Skeleton) -> Iterator[Doubt]:
        """Doubts about numerals that were skipped beside a word that has rules, as `2 x` in `2 x 6 x 100 g`."""
        words, skipped = skeleton.words, skeleton.skipped if self.grammar.experience else ()
        for at, following in pairwise(skipped):
            pair = words[at : following + 1]
            others = [self.grammar.tokenizer.key(word) for word in pair if not word.isdecimal()]
            if (
                following == at + 1
                and len(others) == 1
                and others[0].isalpha()
                and others[0] in self._meaningful
            ):
                yield Doubt(
                    "skipped", f"{quoted(' '.join(pair))} may be a value that no rule took", _LOST_VALUE
                )

    def _copies(self, skeleton: Skeleton) -> Iterator[Doubt]:
        """Doubts about free text that may have run on into the command's rest, or be a known word mistyped."""
        if not ((guards := self.grammar.guards) and self.grammar.weights):
            return
        for part in (
            part for part in skeleton.parts if part.rule is None and part.start not in skeleton.read
        ):
            first, *others = map(folded, skeleton.words[part.start : part.stop])
            if found := [word for word in others if word in guards.function_words]:
                text = f"{quoted(skeleton.text(part))} may run on, since it holds {quoted(found[0])}"
                yield Doubt("clause", text)
            if guards.typos and not others and self.is_new(first) and (meant := self._speller.meant(first)):
                yield Doubt(
                    TYPO, f"{quoted(first)} is copied, and may be {quoted(meant)} mistyped", _COPIED_TYPO
                )

    @cached_property
    def _speller(self) -> Speller:
        return Speller(map(folded, self._known))

    def _pairs(self, skeleton: Skeleton) -> Iterator[Doubt]:
        if not (followers := self.experience.followers):
            return
        copied = {at for part in skeleton.parts if part.rule is None for at in range(part.start, part.stop)}
        copied |= skeleton.read
        for at, (first, second) in enumerate(pairwise(map(self.grammar.tokenizer.key, skeleton.words))):
            if second not in followers.get(first, ()) and copied.isdisjoint((at, at + 1)):
                yield Doubt("new-pair", f"no example has {quoted(f'{first} {second}')}")

    @cached_property
    def _meaningful(self) -> set[str]:
        """Words that have rules, and are not often skipped."""
        usual = {word for runs in self.experience.gaps.values() for run in runs for word in run.split()}
        key = self.grammar.tokenizer.key
        return {*map(key, self.grammar.vocabulary)} - {*map(key, usual)}

    def _slots(self, skeleton: Skeleton) -> Iterator[Doubt]:
        familiarity, whole = self.familiarity, skeleton.parts[-1]
        if whole.rule is None and self.grammar.schemas and not (self.experience.slots or self.grammar.tables):
            yield Doubt("stranger", f"no rule applies, so {quoted(skeleton.text(whole))} is only copied")
        for filling in familiarity.fillings(skeleton):
            if not (familiarity.has_held(filling) or self._was_read(filling, skeleton)):
                yield self._unfamiliar(filling)
        for schema, slot, part in skeleton.fillings() if self.grammar.weights else ():
            if not familiarity.is_cued(schema, slot, part.rule):
                yield Doubt("combination", _never(schema, _named(part.rule)))
        for _, _, schema, part in familiarity.odd_sizes(skeleton):
            yield Doubt("stranger", _never(schema, f"numbers sized as in {quoted(skeleton.text(part))}"))

    def _was_read(self, filling: Filling, skeleton: Skeleton) -> bool:
        """Whether sub-grammars read all that a slot holds, or all in which a line is unlike the examples."""
        if skeleton.read.issuperset(range(filling.part.start, filling.part.stop)):
            return True
        is_line = self.grammar.tokenizer.tokens == "line" and filling.part.rule is None
        return is_line and self.read_words.is_like(filling.filler, self.familiarity.shapes(filling.place))

    def _unfamiliar(self, filling: Filling) -> Doubt:
        place, filler, schema, part = filling
        if part.rule:
            return Doubt("combination", _never(schema, _named(part.rule)))
        if self.familiarity.is_misplaced(filling):
            return Doubt("stranger", _never(schema, f"{quoted(filler)}, which belongs elsewhere"), _MISPLACED)
        if shapes := self.familiarity.shapes(place):
            is_alike = set(shape_of(filler)) - {" "} in [set(shape) - {" "} for shape in shapes]
            like = f"text with the shape of {quoted(filler)}"
            text = _never(schema, like) if schema else f"no example has the shape of {quoted(filler)}"
            count = sum(self.experience.slots.get(place, {}).values())
            is_uniform = not schema and len(shapes) == 1 and count >= _UNIFORM
            amount = 1.0 if is_alike and not is_uniform else _OTHER_KIND
            return Doubt(
                "new-shape",
                text,
                amount * (1 - _EXPECTED * self.familiarity.variety(place) * (len(shapes) > 1)),
            )
        return Doubt("stranger", _never(schema, f"a word without a rule, such as {quoted(filler)}"))

    def _rules(self, skeleton: Skeleton) -> Iterator[Doubt]:
        for part in skeleton.parts:
            if (rule := part.rule) and rule.support is not None and rule.support <= 1 and not rule.fixed:
                text = f"the rule `{rule}` rests on {('no', 'one')[rule.support]} example"
                is_given = " ".join(rule.words) in self.experience.slots.get(WHOLE, ()) and not part.arguments
                yield Doubt("one-example", text, _GIVEN if is_given else 1.0)

    def _undecided(self, derivations: Sequence[tuple[str, Skeleton]]) -> list[list[Doubt]]:
        found: list[list[Doubt]] = [[] for _ in derivations]
        used = [{id(part.rule) for part in one.parts} for _, one in derivations if self._orders]
        for order in self._orders:
            rows = [
                row
                for row, rules in enumerate(used)
                if id(order.first) in rules and id(order.second) in rules
            ]
            commands, outputs = (
                [derivations[row][1].words for row in rows],
                [derivations[row][0] for row in rows],
            )
            unknown = (
                f"no example shows whether {_named(order.first)} or {_named(order.second)} applies first"
            )
            for row, other in zip(rows, order.other_outputs(commands, outputs), strict=True):
                if other is not None:
                    found[row].append(Doubt("order", f"{unknown}; it could be {quoted(other)}"))
        return found

    def _rivals(self, skeleton: Skeleton) -> Iterator[Doubt]:
        if (chance := skeleton.chance) < _SURE:
            text = f"rival readings have {1 - chance:.0%} of the probability"
            yield Doubt("rival", text, math.log((1 - chance) / (1 - _SURE)))


def _never(schema: Schema | None, thing: str) -> str:
    return f"{_named(schema)} never held {thing}" if schema else f"no example was just {thing}"


def _named(rule: Rule | None) -> str:
    return f"`{format_pattern(rule.pattern)}`" if rule else ""


def quoted(text: str) -> str:
    return repr(text[:_SHOWN] + "…" * (len(text) > _SHOWN))
