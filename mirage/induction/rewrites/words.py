"""A pass of rules for words. The candidates are the spans that differ, with slots for what the library reads in them.

A pattern's template comes from synthesis: `fifty euros` is `$x:number euros`, and the cases of that give `€$x`.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from mirage.grammar.characters import is_boundary
from mirage.grammar.contexts import NAMES, Kind, WordContext
from mirage.grammar.phrase_rules import OneOf, PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rewrites import Tags, WordPass, WordRule
from mirage.grammar.rules import Slot
from mirage.induction.rewrites.differences import Difference, divided, windows
from mirage.induction.rewrites.patterns import PhrasePattern, SpanPattern, Tiler
from mirage.induction.rewrites.selection import chosen
from mirage.induction.rewrites.sites import MISS, Feature, Prospect, Sites
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import SYMBOLS
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser, explained_by
from mirage.induction.thresholds import HOPELESS, STEM
from mirage.parsing.ragged import ints
from mirage.values.bits import RULE, template_bits
from mirage.values.templates import Template, outline, slots_used
from mirage.values.text import read_text

# patterns whose templates are searched for: without calculation, and with it
_SEARCHES, _DEEP_SEARCHES = 400, 6
_TURNS = 3  # of proposing and choosing: a rule that is right may be overruled by a longer one
_CASES, _MANY = 40, 8  # that a search looks at; and that are worth a calculation
_BUDGET = 20_000  # calls of operators, for one pattern
_SETTLED, _FEW_SEARCHES = 0.93, 80  # a share of the changes, beyond which only so many patterns are tried
_TRIAL = 25  # patterns, which must explain more than a hopeless share
_ALIKE = 0.4  # of the usual share of a text that stays: with less, its output is that of some other text
_LONE_WORDS, _PERSONAL = 4, re.compile(r"\d{4}|@")
_WORD, _SLOT, _CLASS = 7.0, 2.0, 3.0  # bits
_KEPT = MISS / 4  # … and that are lost for a character which should have stayed

ChangeStart = int  # where one starts, in the sites


class _Window(NamedTuple):
    text: str
    wanted: str


class _Shown(NamedTuple):
    """The patterns of a window, and the changes in it wherever it stands."""

    tilings: list[SpanPattern]
    changes: set[ChangeStart]


def word_pass(
    texts: Sequence[str], outputs: Sequence[str], tags: Sequence[Tags], tiler: Tiler, stop: Stop
) -> WordPass:
    differences = divided(texts, outputs)
    least = _ALIKE * median([one.kept for one in differences] or [0])
    rows = [row for row, one in enumerate(differences) if one.kept >= least]
    sites = Sites([(texts[row], outputs[row], differences[row].image, tags[row]) for row in rows])
    books, shown = tiler.books, _marked(sites, [differences[row] for row in rows], tiler)
    proposer, candidates, right = (
        _Proposer(shown, tiler, stop.halfway()),  # choosing among the rules needs time too
        list[Prospect[PhraseRule]](),
        set[ChangeStart](),
    )
    for turn in range(_TURNS):
        rules = [*proposer.plain_rules * (not turn), *proposer.rules_beyond(right)]
        if turn and not rules:
            break
        candidates += _candidates(sites, Phrasebook((*rules, *_merged(rules)), inner=books), tiler)
        if turn + 1 == _TURNS:
            break
        is_right = chosen(sites, candidates, stop, lone=False).is_right
        right = {change for _, changes in shown.values() for change in changes if is_right[change]}
    found = (WordRule(*one) for one in chosen(sites, candidates, stop).rules)
    return WordPass(tuple(rule for rule in found if not _gives_away(rule)), books)


def _gives_away(rule: WordRule) -> bool:
    """Whether a rule rests on one example and spells out much of it, or what may be someone's number or address."""
    words, written = rule.phrase.words, outline(rule.phrase.template)
    return rule.support == 1 and (
        len(words) > _LONE_WORDS or bool(_PERSONAL.search(" ".join([*words, written])))
    )


def _marked(sites: Sites, differences: Sequence[Difference], tiler: Tiler) -> dict[_Window, _Shown]:
    """Note the changes and each place's neighbours in the sites, and return each window with the changes in it."""
    found = dict[_Window, _Shown]()
    sites.worth[:] = _KEPT
    for row, (text, (_, changes)) in enumerate(zip(sites.texts, differences, strict=True)):
        place, offset = WordContext(text, frozenset()), int(sites.offsets[row])
        for change in changes:
            sites.mark_change(row, *change)
        for (start, stop), numbers in windows(text, changes):
            if (wanted := sites.wanted(row, start, stop)) is not None:
                if (window := _Window(text[start:stop], str(wanted))) not in found:
                    found[window] = _Shown(tiler.tilings(text, start, stop), set())
                found[window].changes.update(offset + changes[n][0] for n in numbers)
        for at in (at for at in range(len(text) + 1) if is_boundary(text, at)):
            sites.describe(sites.left[offset + at], _beside("after", place, at))
            sites.describe(sites.right[offset + at], _beside("before", place, at))
    return found


def _beside(kind: Kind, place: WordContext, at: int) -> Iterator[Feature]:
    for family, value in enumerate(place.beside(kind, at)):
        yield Feature(kind, str(family), value, _CLASS if value in NAMES else _WORD)


class _Proposer:
    """Proposes rules: one in plain words for each window, and ones with templates for the patterns that have most of
    the changes still unexplained.
    """

    def __init__(
        self,
        shown: Mapping[_Window, _Shown],
        tiler: Tiler,
        stop: Stop,
    ) -> None:
        self.shown = {window: changes for window, (_, changes) in shown.items()}
        self.tiler, self.stop, self.count = tiler, stop, len(set[ChangeStart]().union(*self.shown.values()))
        self.groups, self.plain_rules = (
            defaultdict[PhrasePattern, dict[_Window, SlotExample]](dict),
            list[PhraseRule](),
        )
        self.searches = self.deep_searches = 0
        self._uncalculated: list[tuple[PhrasePattern, dict[_Window, SlotExample]]] = []
        for window, (tilings, _) in shown.items():
            for pattern, values in tilings:
                if values:
                    self.groups[pattern][window] = SlotExample(values, window.wanted)
                else:
                    self.plain_rules.append(PhraseRule(pattern, read_text(window.wanted)))

    def rules_beyond(self, explained: set[ChangeStart]) -> Iterator[PhraseRule]:
        """Rules for the changes not yet `explained`, to which it adds. Each pattern is first tried with templates
        that only write its values, and then, if many numbers are left, with calculations.
        """
        yield from self._written_rules(explained)
        while self._uncalculated and self.deep_searches < _DEEP_SEARCHES and not self.stop():
            pattern, group = self._uncalculated.pop(0)
            left = [window for window in group if not explained.issuperset(self.shown[window])]
            if len(cases := [group[window] for window in left[:_CASES]]) >= _MANY:
                self.deep_searches += 1
                for template in self._templates(cases, 1):
                    right, rule = explained_by(template, cases), PhraseRule(pattern, template)
                    if 4 * len(right) > 3 * len(cases) and not _is_by_chance(rule, cases):
                        explained.update(*map(self.shown.__getitem__, left))
                        yield rule

    def _written_rules(self, explained: set[ChangeStart]) -> Iterator[PhraseRule]:
        def promise(pattern: PhrasePattern) -> int:
            return len(
                {change for window in self.groups[pattern] for change in self.shown[window]} - explained
            )

        waiting = sorted(
            (-promise(one), _pattern_bits(one), number, one) for number, one in enumerate(self.groups)
        )
        while waiting and self.searches < _SEARCHES and not self.stop():
            before, size, number, pattern = heapq.heappop(waiting)
            is_settled = len(explained) >= _SETTLED * self.count  # only wrong labels may be left
            is_hopeless = len(explained) < HOPELESS * self.count
            if (is_settled and self.searches > _FEW_SEARCHES) or (is_hopeless and self.searches > _TRIAL):
                return
            if pattern not in self.groups or not (now := -promise(pattern)):
                continue
            if now > before:
                heapq.heappush(waiting, (now, size, number, pattern))
            else:
                yield from self._rules_for(pattern, explained)

    def _rules_for(self, pattern: PhrasePattern, explained: set[ChangeStart]) -> Iterator[PhraseRule]:
        """The rules for a pattern, and for the same with a word that mostly follows it, which may be needed to
        overrule a longer match.
        """
        group = self.groups.pop(pattern)
        left = [case for window, case in group.items() if not explained.issuperset(self.shown[window])]
        found, self.searches = self._templates(left[:_CASES], 0), self.searches + 1
        if not (found or any(map(str.isalpha, "".join(left[0].arguments)))):
            self._uncalculated.append((pattern, group))
        for template in found:
            keys, right = list(group), explained_by(template, cases := list(group.values()))
            if _is_by_chance(rule := PhraseRule(pattern, template), [cases[at] for at in right]):
                continue
            yield rule
            if 2 * len(right) > len(group):
                explained.update(*(self.shown[keys[at]] for at in right))
                for wider in [
                    one for one in self.groups if one[:-1] == pattern and isinstance(one[-1], OneOf)
                ]:
                    if len(self.groups[wider]) > max(len(group) / 2, 1):
                        yield from self._rules_for(wider, set())

    def _templates(self, cases: Sequence[SlotExample], depth: int) -> list[Template]:
        """The templates that synthesis finds for some cases. Among many cases, one that explains only a single case
        is left out as chance.
        """
        if (key := (depth, *cases)) not in self.tiler.templates:
            synthesiser = Synthesiser(depth, self.stop, _BUDGET, self.tiler.library)
            found = synthesiser.cover(cases, 3 if len(cases) >= _MANY else 1).items()
            self.tiler.templates[key] = [
                one for one, right in found if slots_used(one) and (len(right) > 1 or len(cases) < _MANY / 2)
            ]
        return self.tiler.templates[key]


def _is_by_chance(rule: PhraseRule, cases: Sequence[SlotExample]) -> bool:
    """Whether a few cases would make it write a numeral in pieces; or whether a slot stands for what is one word.

    So `pour cent` is no `pour $y:number`, and the `m` of `p m` is no unit.
    """
    is_pieced = len(cases) < _MANY / 2 and re.search(r"\d\0|\0[\d\0]", outline(rule.template, "\0"))
    columns = zip(rule.slots, zip(*(case.arguments for case in cases), strict=True), strict=False)
    constant = (slot for slot, values in columns if len({*values}) == 1)
    return bool(is_pieced) or any(len(cases) >= _MANY / 2 or slot.accepts & {*SYMBOLS} for slot in constant)


def _merged(rules: Sequence[PhraseRule]) -> Iterator[PhraseRule]:
    """One rule for each set that differ only in one word of their patterns. Forms of one word may share a template."""
    choices = defaultdict[tuple[PhrasePattern, PhrasePattern], list[tuple[str, Template]]](list)
    for rule in rules:
        for at, item in enumerate(rule.pattern):
            if isinstance(item, OneOf):
                choices[rule.pattern[:at], rule.pattern[at + 1 :]].append((item.words[0], rule.template))
    for (before, after), some in choices.items():
        alike = defaultdict[Template, set[str]](set)
        for word, template in some:
            alike[template].add(word)
        for template, words in alike.items():
            stems = {word[:STEM] for word in words if slots_used(template)}
            if len(words := words | {word for word, _ in some if word[:STEM] in stems}) > 1:
                yield PhraseRule((*before, OneOf(tuple(sorted(words))), *after), template)


def _candidates(sites: Sites, book: Phrasebook, tiler: Tiler) -> Iterator[Prospect[PhraseRule]]:
    # By rule and start: the stop, whether the match is right, and the value of its first slot.
    found = defaultdict[int, dict[int, tuple[int, bool, str]]](dict)
    for row, text in enumerate(sites.texts):
        # no rule matches within its own match
        offset, done = (
            int(sites.offsets[row]),
            defaultdict[int, int](int),
        )
        for start, matches in tiler.matches(book, text):
            for number, stop, values in (one for one in matches() if start >= done[one.rule]):
                if (value := book.rules[number].result(values)) is not None:
                    is_right = value == sites.wanted(row, start, stop)
                    found[number][offset + start] = offset + stop, is_right, "".join(values[:1])
                    done[number] = stop
    for number, places in found.items():
        if any(is_right for _, is_right, _ in places.values()):
            (stops, flags, firsts), rule = zip(*places.values(), strict=True), book.rules[number]
            bits = RULE + _pattern_bits(rule.pattern) + template_bits(rule.template)
            yield (
                candidate := Prospect(
                    rule,
                    bits,
                    ints(places),
                    ints(stops),
                    np.array(flags, np.bool_),
                    firsts * bool(rule.slots),
                )
            )
            if len(rule.pattern) == len(rule.slots) == 1:  # a wide reader may do what narrower ones leave
                yield candidate._replace(is_last=True)


def _pattern_bits(pattern: PhrasePattern) -> float:
    return sum(_SLOT if isinstance(item, Slot) else _WORD * len(item.words) for item in pattern)
