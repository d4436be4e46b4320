"""The reference parser of records: their meaning, written plainly. `lattice.py` is its kernel.

The head and the implied values are chosen by the words of the whole command. The fields are then found by the
Viterbi algorithm on a semi-Markov model (Sarawagi and Cohen 2004): rules do not overlap, and any word may be passed
over at no cost. Of two paths that score the same, the one that is found first is kept.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import starmap
from typing import NamedTuple, Protocol, cast

from mirage.errors import SolveError
from mirage.grammar.characters import folded
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.record_cues import (
    END,
    FIRST,
    INSIDE,
    LAST,
    NEW,
    START,
    VALUE_CUES,
    WORD,
    Keys,
    command_keys,
    head_key,
    token_keys,
    value_targets,
)
from mirage.grammar.records import Choice, Records, Said
from mirage.grammar.rules import Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, FOLLOWS, SCALE, Weights
from mirage.parsing.matching import FindPhrases, Matcher, PieceMatch, pieces_of
from mirage.parsing.subgrammars import token_bounds
from mirage.values.expressions import Span
from mirage.values.text import Copied, Tokens, Words

WHOLE_RULE, OPENING, CLOSING = range(3)  # what a piece is of its pattern
NEGLIGIBLE = -12.0  # the log of a share of a node's best path
_HEADS, _NEAR = 3, 5 * SCALE  # that are tried, and how far below the best one they may score


class Taken(NamedTuple):
    """A rule over `words[start:stop]`, with what each of its slots takes."""

    schema: Schema
    start: int
    stop: int
    slots: tuple[Span, ...]

    def said(self, value: Tokens) -> Said:
        span = (self.slots[0][0], self.slots[-1][1]) if self.slots else (self.start, self.stop)
        return Said(self.schema.category or "", value, self.start, span)


class Reading(NamedTuple):
    """A command as a record. `chance` is that of the least sure choice, where it was worked out."""

    head: Choice
    implied: Sequence[Choice]
    taken: Sequence[Taken]
    chance: float = 1.0
    typed: Sequence[str] = ()  # each token with the space before it, if a list writes them

    def written(self, records: Records, values: Sequence[Tokens]) -> Tokens:
        """The whole record, given the value of each rule that is taken."""
        said = [one.said(value) for one, value in zip(self.taken, values, strict=True)]
        implied = {choice.name: cast(Tokens, choice.form.template) for choice in self.implied}
        return records.write(self.head, said, implied, self.typed)


class RecordParser(Protocol):
    """`Tagger`, or its compiled form."""

    phrases: FindPhrases

    def readings(self, words: Words, gaps: Sequence[str]) -> Iterator[Reading]: ...


class Use(NamedTuple):
    """A piece as part of a rule. Rules whose free text ends alike share its `state`, and one closing."""

    kind: int
    schema: Schema
    state: int


class Pass:
    """The rules of some fields, by the pieces of their patterns."""

    def __init__(self, schemas: Sequence[Schema], matcher: Matcher) -> None:
        self.schemas, self.matcher = schemas, matcher
        self.fields = list(dict.fromkeys(schema.category or "" for schema in schemas))
        self.uses: dict[int, list[Use]] = defaultdict(list)
        self.states: list[Schema] = []
        known: dict[Hashable, int] = {}
        for schema in schemas:
            first, *rest = map(matcher.add, pieces_of(schema.pattern))
            if rest and (key := (value_targets(schema), rest[0])) not in known:
                known[key] = len(self.states)
                self.states.append(schema)
                self.uses[rest[0]].append(Use(CLOSING, schema, known[key]))
            self.uses[first].append(Use(OPENING, schema, known[key]) if rest else Use(WHOLE_RULE, schema, -1))

    @cached_property
    def targets(self) -> dict[int, tuple[str, ...]]:
        """What the cues of each schema are listed under, by its id."""
        return {id(schema): value_targets(schema) for schema in self.schemas}


def passes_of(grammar: RuleSet, phrases: FindPhrases) -> list[Pass]:
    records = grammar.records or Records()
    return [
        Pass(
            [s for s in grammar.schemas if records.pass_of(s.category or "") == n],
            Matcher(grammar.tokenizer.key, phrases),
        )
        for n in range(len(records.apart) + 1)
    ]


def value_bounds(match: PieceMatch, kind: int) -> tuple[int, int]:
    """The tokens of a match that belong to the value: all but the words before the first slot and after the last."""
    if not match.slots:
        return [(match.start, match.stop), (match.stop, match.stop), (match.start, match.start)][kind]
    return match.start if kind == CLOSING else match.slots[0][
        0
    ], match.stop if kind == OPENING else match.slots[-1][1]


def taken_by(steps: Sequence[tuple[Use, PieceMatch]], words: Words, gaps: Sequence[str]) -> Iterator[Taken]:
    """The rules of a path, given its matches in order."""
    for at, (use, match) in enumerate(steps):
        if use.kind == WHOLE_RULE:
            yield Taken(use.schema, match.start, match.stop, match.slots)
        elif use.kind == OPENING:
            closing = steps[at + 1][1]
            text = words[match.stop] + "".join(
                gaps[n] + words[n] for n in range(match.stop + 1, closing.start)
            )
            slots = (*match.slots, (match.stop, closing.start, Copied(text)), *closing.slots)
            yield Taken(use.schema, match.start, closing.stop, slots)


def written_rules(reading: Reading, records: Records) -> list[Taken]:
    """Those of a reading whose values are written. Of a field that has one place, only the first is."""
    once = records.fields_of(reading.head.form, repeated=False)
    first = {rule.schema.category: rule for rule in reversed(reading.taken)}
    return [r for r in reading.taken if r.schema.category not in once or first[r.schema.category] is r]


def check_whole_phrases(
    grammar: RuleSet, rules: Sequence[Taken], phrases: FindPhrases, words: Words, gaps: Sequence[str]
) -> None:
    """Raise a `SolveError` if the phrase in a slot of some rules may be only a part of what was said.

    That is where it abuts something that they leave out: a worded phrase of the same sub-grammar, as in
    `nineteen [ninety nine] dollars`; or any number, if that sub-grammar holds their reader, as in `[two kilos] five`.
    """

    def text(start: int, stop: int) -> str:
        return token_bounds(words[start:stop], gaps[start:stop])[0].strip()

    free = set(range(len(words))).difference(*(range(rule.start, rule.stop) for rule in rules))
    for name, start, stop in (phrase for rule in rules for phrase in _asked(rule)):
        spans = [span[:2] for span in phrases(name, words, gaps)]
        if (start, stop) not in spans:
            continue
        others = [span for span in spans if any(map(str.isalpha, text(*span)))]
        if book := dict(grammar.grammars)[name].phrases:
            others += _numbers_around(book, words, gaps, (start, stop), free)
        for low, high in others:
            abuts = (high == start or low == stop) and not gaps[max(low, start)].strip()
            if abuts and free.issuperset(range(low, high)):
                raise SolveError(
                    f"`{name}` does not read {text(min(low, start), max(high, stop))!r} as one phrase, "
                    f"and to take only {text(start, stop)!r} would drop {text(low, high)!r}"
                )


def _numbers_around(
    book: Phrasebook, words: Words, gaps: Sequence[str], phrase: tuple[int, int], free: set[int]
) -> Iterator[tuple[int, int]]:
    """The numbers in the free tokens on each side of a book's phrase. One after `[an hour] and` includes the `and`."""
    start, stop = phrase
    first = next(at for at in range(start, -1, -1) if at - 1 not in free)
    last = next(at for at in range(stop, len(words) + 1) if at not in free)
    is_joined = stop < last and folded(words[stop]) in book.conjunctions
    for low, high in ((first, start), (stop, last)):
        text, starts, stops = token_bounds(words[low:high], gaps[low:high])
        for a, b, _ in book.numbers.spans(text) if book.numbers else ():
            if a in starts and b in stops:
                at = low + starts[a]
                yield stop if is_joined and at == stop + 1 else at, low + stops[b]


def _asked(rule: Taken) -> Iterator[tuple[str, int, int]]:
    """Each sub-grammar that a slot of a rule asks for, with the bounds of what that slot took."""
    slots = (item for item in rule.schema.pattern if not isinstance(item, str))
    for slot, (start, stop, _) in zip(slots, rule.slots, strict=True):
        yield from ((name, start, stop) for name in sorted(slot.accepts))


def likeliest(scores: Sequence[float]) -> list[int]:
    """The few heads that are worth trying, the best first."""
    ranked = sorted(range(len(scores)), key=lambda number: -scores[number])[:_HEADS]
    return [number for number in ranked if scores[number] >= scores[ranked[0]] - _NEAR]


class Tagger:
    """Unless it `gives_chances`, which takes longer, each reading has a chance of 1."""

    def __init__(self, grammar: RuleSet, phrases: FindPhrases, gives_chances: bool = False) -> None:
        self.records, self.cues = grammar.records or Records(), (grammar.weights or Weights()).cues
        self.phrases, self.gives_chances = phrases, gives_chances
        self.passes, roles = passes_of(grammar, phrases), {role for _, role, _, _ in VALUE_CUES}
        self.listed = {key for (role, _), listed in self.cues.items() if role in roles for key in listed}

    def readings(self, words: Words, gaps: Sequence[str]) -> Iterator[Reading]:
        """The best one for each likely head, the likeliest first."""
        keys, heads = command_keys(words), self.records.heads
        scores = [_hundredths(head.weight) + self._anywhere(head.head_targets, keys) for head in heads]
        tokens = [(word if word in self.listed else NEW, *rest) for word, *rest in token_keys(words, gaps)]
        for number in likeliest(scores):
            fields = self.records.fields_of((head := heads[number]).form)
            passes = [
                _Viterbi(self.cues, one, head, fields, tokens, one.matcher.matches(words, gaps))
                for one in self.passes
            ]
            taken = sorted(
                (rule for one in passes for rule in taken_by(one.path(), words, gaps)), key=lambda t: t.start
            )
            implied, chances = self._implied(fields, [*keys, head_key(head.name)])
            said, chance = {rule.schema.category for rule in taken}, 1.0
            if self.gives_chances:
                unsaid = (chances[field] for field in chances.keys() - said)
                chance = min(_chance_of_choice(scores, number), *(one.chance() for one in passes), *unsaid)
            yield Reading(head, implied, taken, chance)

    def _implied(self, fields: frozenset[str], keys: Sequence[str]) -> tuple[list[Choice], dict[str, float]]:
        """For each field, the value that scores most, if that is above 0; and the chance of each field's choice."""
        options, chosen, chances = defaultdict[str, list[Choice]](list), list[Choice](), dict[str, float]()
        for choice in self.records.implied:
            if choice.name in fields and not choice.condition:
                options[choice.name].append(choice)
        for field, some in options.items():
            scores = [0, *(_hundredths(c.weight) + self._anywhere([c.implied_target], keys) for c in some)]
            best = scores.index(max(scores))
            chosen += [some[best - 1]] if best else []
            chances[field] = _chance_of_choice(scores, best)
        return chosen, chances

    def _anywhere(self, targets: Sequence[str], keys: Sequence[str]) -> int:
        listed = (self.cues.get((ANYWHERE, target), {}) for target in targets)
        return sum(_hundredths(cues.get(key)) for cues in listed if cues for key in keys)


_Cued = tuple[tuple[str, ...], int, int]  # the targets of a value; FIRST, INSIDE or LAST; and a position


class _LatticeEdge(NamedTuple):
    """`cued` has each token of a value that it takes, and `step` the piece that took them, if one did."""

    source: Hashable
    target: Hashable
    score: int
    cued: Sequence[_Cued]
    step: tuple[Use, PieceMatch] | None


class _Viterbi:
    """One pass over one command. A node is a position and a state: past a field, before one, or in free text."""

    def __init__(
        self, cues: Mapping[tuple[str, str], Mapping[str, float]], rules: Pass, head: Choice, fields: frozenset[str],
        keys: Sequence[Keys], matches: Sequence[PieceMatch],
    ) -> None:  # fmt: skip
        self.cues, self.rules, self.head, self.fields = cues, rules, head_key(head.name), fields
        self.keys, self.matches = keys, defaultdict[int, list[PieceMatch]](list)
        for match in matches:
            self.matches[match.start].append(match)
        self.start, self.end = (0, "past", START), (len(keys), "next", END)
        self.best: dict[Hashable, int] = {self.start: 0}
        self.edges, self.chosen = list[_LatticeEdge](), dict[Hashable, _LatticeEdge]()
        self._sums: dict[_Cued, int] = {}
        allowed = [field for field in rules.fields if field in fields]
        for at in range(len(keys) + 1):
            self._match(at, closing=True)
            self._go_on(at, allowed)
            self._match(at, closing=False)
            for state, schema in enumerate(rules.states if at < len(keys) else ()):
                for source in ("opened", "within"):
                    if (at, source, state) in self.best:
                        cued = [(rules.targets[id(schema)], INSIDE, at)]
                        self._relax((at, source, state), (at + 1, "within", state), 0, cued)

    def path(self) -> list[tuple[Use, PieceMatch]]:
        """The pieces of the best path, in order."""
        return [edge.step for edge in self._best_edges() if edge.step][::-1]

    def chance(self) -> float:
        """That of the best path's least sure choice: which value, if any, starts at a token, holds it or ends there."""
        forward, backward = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        forward[self.start], shares = 1.0, list[tuple[_LatticeEdge, float]]()
        for edge in self.edges:
            if (
                shortfall := (self.best[edge.source] + edge.score - self.best[edge.target]) / SCALE
            ) > NEGLIGIBLE:
                shares.append((edge, math.exp(shortfall)))
                forward[edge.target] += shares[-1][1] * forward[edge.source]
        backward[self.end], surplus = 1 / forward[self.end], defaultdict[_Cued, float](float)
        for edge, share in reversed(shares):
            backward[edge.source] += (after := share * backward[edge.target])
            for cued in edge.cued:
                surplus[cued] += after * forward[edge.source]
        for cued in (cued for edge in self._best_edges() for cued in edge.cued):
            surplus[cued] -= 1
        moved = defaultdict[tuple[int, int, bool], float](float)  # to other values, and from the best path's
        for (_, where, at), amount in surplus.items():
            moved[where, at, amount > 0] += abs(amount)
        return max(1 - max(moved.values(), default=0.0), 0.0)

    def _best_edges(self) -> Iterator[_LatticeEdge]:
        """Those of the best path, from the last."""
        node: Hashable = self.end
        while edge := self.chosen.get(node):
            yield edge
            node = edge.source

    def _go_on(self, at: int, fields: Sequence[str]) -> None:
        """Pass over a word; or go on to any field, with a bonus if it is listed as following the last one."""
        for last in (*fields, START):
            self._relax((at, "past", last), (at + 1, "past", last), 0)
            self._relax((at, "past", last), (at, "any"), 0)
        for field in (*fields, END):
            self._relax((at, "any"), (at, "next", field), 0)
            for last, weight in self.cues.get((FOLLOWS, field), {}).items():
                self._relax((at, "past", last), (at, "next", field), _hundredths(weight))

    def _match(self, at: int, closing: bool) -> None:
        for match in self.matches[at]:
            for use in self.rules.uses[match.piece]:
                if (use.kind == CLOSING) == closing and (field := use.schema.category) in self.fields:
                    source = (at, "within", use.state) if closing else (at, "next", field)
                    target = ("opened", use.state) if use.kind == OPENING else ("past", field)
                    if source in self.best and (use.kind != OPENING or match.stop < len(self.keys)):
                        self._relax(source, (match.stop, *target), *self._piece(use, match), (use, match))

    def _piece(self, use: Use, match: PieceMatch) -> tuple[int, list[_Cued]]:
        """What a piece scores wherever it stands, and the tokens whose cues count too."""
        targets, (start, stop) = self.rules.targets[id(use.schema)], value_bounds(match, use.kind)
        score, cued = 0, [(targets, INSIDE, at) for at in range(start, stop)]
        if use.kind != CLOSING:
            heads = (self.cues.get((ANYWHERE, target), {}).get(self.head) for target in targets)
            score = _hundredths(use.schema.weight) + sum(map(_hundredths, heads))
            cued.append((targets, FIRST, start))
        return score, cued + [(targets, LAST, stop - 1)] * (use.kind != OPENING)

    def _at(self, targets: tuple[str, ...], where: int, at: int) -> int:
        """The cues that count where a value has a token as its first, inside it, or as its last."""
        if (key := (targets, where, at)) in self._sums:
            return self._sums[key]
        if len(targets) > 1:  # rules share most of their targets
            total = sum(self._at((target,), where, at) for target in targets)
        else:
            total = sum(
                _hundredths(listed.get(self._key(at + offset, which)))
                for its_place, role, offset, which in VALUE_CUES
                if its_place == where and (listed := self.cues.get((role, targets[0])))
            )
        return self._sums.setdefault(key, total)

    def _key(self, at: int, key: int) -> str:
        if 0 <= at < len(self.keys):
            return self.keys[at][key]
        return (START if at < 0 else END) if key == WORD else ""

    def _relax(
        self, source: Hashable, target: Hashable, score: int, cued: Sequence[_Cued] = (),
        step: tuple[Use, PieceMatch] | None = None,
    ) -> None:  # fmt: skip
        if source in self.best:
            score += sum(starmap(self._at, cued)) if cued else 0
            self.edges.append(edge := _LatticeEdge(source, target, score, cued, step))
            if target not in self.best or self.best[source] + score > self.best[target]:
                self.best[target], self.chosen[target] = self.best[source] + score, edge


def _chance_of_choice(scores: Sequence[int], chosen: int) -> float:
    return 1 / sum(math.exp(min((score - scores[chosen]) / SCALE, 100)) for score in scores)


def _hundredths(weight: float | None) -> int:
    return round(weight * SCALE) if weight else 0
