"""The synthesiser of values: it explains a hole by copies, then by pieces and arithmetic, then by programs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import ClassVar

from mirage.grammar.rules import DIGITS, MAX_PATTERN, NUMBER, WORDS, Pattern, Primitive, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.data import Extent
from mirage.induction.synthesis.alignment import Habits, Producer, Sketch, copies, sketches
from mirage.induction.synthesis.checking import everywhere
from mirage.induction.synthesis.fragments import Sketched, cover
from mirage.induction.synthesis.holes import NUMBERS, Fragment, Hole, HoleCase, Tokenised
from mirage.induction.synthesis.library import NO_LIBRARY, Library
from mirage.induction.synthesis.numbers import LearnsIntegers
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.probing import readers_for
from mirage.induction.synthesis.programs import Synthesiser
from mirage.parsing.reduction import subgrammar
from mirage.values.decimals import NUMERAL
from mirage.values.templates import outline

_BATCH, _BATCHES = 30, 12  # cases that are sketched at a time, and the most times
# what each adds to the size of an explanation, where an unexplained value adds 1
_FRAGMENT, _ENTRY = 3.0, 0.3
_NUMERAL = 1.1  # … and a numeral that is left, however often it comes: three call for a calculation
# different values that a program must explain; and the share of cases that must be left
_FEWEST, _WORTH = 4, 0.08
_SHOWN = 0.6  # of a text's letters and digits, which some words must have for a program to be tried on them
_PATTERNS, _TRIED = 4, 300  # that programs are tried on, and cases for each
_BUDGET, _EACH = 60_000, 2000  # calls of operators, for each pattern and for each of its cases
_READ = 0.8  # of the phrases of numbers, which a grammar for them must explain


@dataclass(frozen=True)
class Explanation:
    """A hole, with the fragments that explain some of its cases."""

    hole: Hole
    fragments: Sequence[Fragment]

    @cached_property
    def left(self) -> list[int]:
        """The cases that no fragment explains."""
        return sorted(
            set(range(len(self.hole))).difference(*(fragment.places for fragment in self.fragments))
        )

    @cached_property
    def unexplained(self) -> Counter[str]:
        return Counter(self.hole[number].wanted for number in self.left)

    @property
    def size(self) -> float:
        """The cost of the fragments, their tables and a list of the values left, in units of one unexplained value.
        A value that recurs counts as a table's entry.
        """
        entries = sum(
            len(grammar.rules)
            for grammar in {k: g for f in self.fragments for k, g in f.needs.items()}.values()
        )
        listed = sum(
            _NUMERAL if NUMERAL.fullmatch(text) else 1 if count < _FEWEST else _ENTRY
            for text, count in self.unexplained.items()
        )
        return (
            _FRAGMENT * (len(self.fragments) + 2 * self.writes_values + self._dressed)
            + _ENTRY * entries
            + listed
        )

    @cached_property
    def writes_values(self) -> int:
        """How many fragments write as a constant what their commands say."""
        written = (set(re.findall(r"[^\W_]+", outline(one.template, " "))) for one in self.fragments)
        return sum(map(self._is_said, self.fragments, written))

    @property
    def _dressed(self) -> int:
        """How many of the values that are left are mostly copies in disguise: in quotes, or a numeral with more."""
        cases = (self.hole[number] for number in self.left)
        said = Counter(text for command, text in cases if _is_dressed(text, command))
        return sum(count >= max(_FEWEST - 1, self.unexplained[text] / 2) for text, count in said.items())

    def _is_said(self, fragment: Fragment, written: set[str]) -> bool:
        """Whether a fragment of few cases writes a word that all their commands have, and that is really a value."""
        commands = [self.hole[number].command for number in fragment.places]
        texts = [
            "".join(command.folded) for command in commands if written and 2 * len(commands) < len(self.hole)
        ]
        return any(
            all(word.casefold() in text for text in texts) for word in written if texts and len(word) > 1
        )


@dataclass(frozen=True)
class Synthesis:
    """The interface through which methods explain values. Those that only a table of phrases could give are left to
    `triggers`.
    """

    FEWEST_NUMBERS: ClassVar[int] = 6  # different ones, for a grammar of them

    stopped: Callable[[], bool]
    library: Library = NO_LIBRARY
    learn_integers: LearnsIntegers | None = None

    def explain(self, hole: Hole, name: str, batches: int = _BATCHES) -> Explanation:
        """The smallest explanation found for a hole. Fragments are proposed from a batch of cases and checked on
        all, and the cases that they miss form the next batch.
        """
        sketched = _copied(hole)
        best, tried, idle = Explanation(hole, list(cover(hole, sketched, name))), set[int](), 0
        if readers := readers_for(hole, best.left, self.library):
            hole = [
                case._replace(
                    command=case.command.read_by([r for r in readers if r.name not in case.command.read])
                )
                for case in hole
            ]
            sketched = _copied(hole)
            best = Explanation(hole, list(cover(hole, sketched, name)))
        habits = Habits.of([wanted for _, wanted in hole]) if best.left else None
        for _ in range(batches):
            fresh = {hole[n].wanted: n for n in reversed(best.left) if n not in tried and hole[n].wanted}
            if (
                not habits
                or len(best.unexplained.keys() - {""}) < 2
                or not fresh
                or idle > 1
                or self.stopped()
            ):
                break
            for number in sorted(fresh.values())[:_BATCH]:
                tried.add(number)
                sketched[number] = [*sketched[number], *sketches(*hole[number], habits)]
            found = Explanation(hole, everywhere(list(cover(hole, sketched, name)), hole))
            if not habits.factors >= (seen := _factors(sketched, found)):
                habits, tried = habits._replace(factors=habits.factors | seen), tried.difference(found.left)
            best, idle = (
                (found, 0)
                if (found.size, len(found.left)) < (best.size, len(best.left))
                else (best, idle + 1)
            )
        return best

    def glance(self, hole: Hole) -> Explanation:
        """As `explain`, with little effort."""
        return self.explain(hole, "", batches=1)

    def with_programs(self, known: Explanation) -> Explanation:
        """The explanation extended by programs for the cases that it leaves, if those are many."""
        rare = sum(count for count in known.unexplained.values() if count < _FEWEST)
        if rare < max(_FEWEST, _WORTH * len(known.hole)) or self.stopped():
            return known
        programs = list(_programs(known.hole, known.left, self))
        return (
            Explanation(known.hole, everywhere([*known.fragments, *programs], known.hole))
            if programs
            else known
        )

    def numbers(self, pairs: Sequence[tuple[Sequence[str], int]]) -> RuleSet | None:
        """A grammar that reads some phrases as their numbers, if there is a small one."""
        counts = Counter((tuple(words), number) for words, number in pairs)
        if len(counts) < self.FEWEST_NUMBERS or self.stopped() or not self.learn_integers:
            return None
        if all(len(words) == 1 for words, _ in counts):
            table = {words: number for (words, number), _ in reversed(counts.most_common())}
            rules = (
                Primitive(words, number)
                for words, number in sorted(table.items(), key=lambda entry: entry[1])
            )
            grammar, share = RuleSet(tuple(rules), values="integer"), len(table) / len(counts)
        else:
            grammar, share = self.learn_integers(list(counts))
        plain = RuleSet(
            grammar.primitives,
            replace(grammar.precedence, evidence=()),
            values="integer",
            tokenizer=Tokenizer(ignore_case=True),
        )
        return plain if share >= _READ else None

    @staticmethod
    def with_numbers(commands: Sequence[Tokenised], grammar: RuleSet) -> list[Tokenised]:
        readers = [subgrammar(NUMBERS, grammar)]
        return [command.read_by(readers) for command in commands]


def _copied(hole: Hole) -> Sketched:
    return {
        n: [Sketch(step.cost, (step,), tuple(sorted(step.places))) for step in copies(*case)]
        for n, case in enumerate(hole)
    }


def _is_dressed(text: str, command: Tokenised) -> bool:
    is_quoted = (
        text[:1] == text[-1:] in "\"'" and " " in text and text[1:-1] in command.text(0, len(command.words))
    )
    return is_quoted or not set(re.findall(r"\d+", text)).isdisjoint(command.words)


def _factors(sketched: Sketched, explanation: Explanation) -> set[str]:
    """The factors by which the fragments of one slot often multiply their numeral."""
    single = {number for one in explanation.fragments if len(one.pattern) == 1 for number in one.places}
    steps = (
        part
        for number in single
        for sketch in sketched[number]
        for part in sketch.parts
        if isinstance(part, Producer)
    )
    counts = Counter(step.constants[0] for step in steps if step.kind == "*" and step.constants[0][0] != "-")
    return {factor for factor, count in counts.most_common(_FEWEST) if count > 2}


def _programs(hole: Hole, left: list[int], synthesis: Synthesis) -> Iterator[Fragment]:
    """The fragments that the search for programs finds for the cases `left`, from numerals that stand together or
    from the words that are most like the value.
    """
    groups = defaultdict[Pattern, list[tuple[int, Extent, SlotExample]]](list)
    for number in left[:_TRIED]:
        for pattern, place, texts in _arguments(hole[number]):
            groups[pattern].append((number, place, SlotExample(texts, hole[number].wanted)))
    explained = set[int]()
    for pattern in sorted(groups, key=lambda one: (-len(groups[one]), len(one)))[:_PATTERNS]:
        waiting = [one for one in groups[pattern] if one[0] not in explained]
        if len({case.output for _, _, case in waiting}) < _FEWEST:
            continue
        synthesiser = Synthesiser(
            2 if len(pattern) == 1 else 1,
            synthesis.stopped,
            min(_BUDGET, _EACH * len(waiting)),
            synthesis.library,
        )
        for template, numbers in synthesiser.cover([case for _, _, case in waiting], 1).items():
            new = [waiting[n] for n in numbers if waiting[n][0] not in explained]
            if len({case.output for _, _, case in new}) >= _FEWEST:
                explained.update(number for number, _, _ in new)
                yield Fragment(pattern, template, {number: [place] for number, place, _ in new})


def _arguments(case: HoleCase) -> Iterator[tuple[Pattern, Extent, tuple[str, ...]]]:
    """Patterns that might make a case's value, each with its place and the texts of its slots."""
    command, wanted = case
    for name, place, value in command.phrases:
        yield (Slot(frozenset([name])),), place, (value,)
    number = Slot(frozenset([NUMBERS] if NUMBERS in command.read else []), shape=NUMBER)
    for place, value in {**command.shaped[NUMBER], **command.spelled}.items():
        yield from [((number,), place, (value,))] * (value not in wanted)
    if NUMERAL.fullmatch(wanted):
        digits = sorted(command.shaped[DIGITS].items())
        for run in (digits[at : at + size] for size in (2, 3) for at in range(len(digits) - size + 1)):
            (start, _), (_, stop), starts = run[0][0], run[-1][0], {place[0] for place, _ in run}
            if stop - start < min(3 * len(run), MAX_PATTERN):
                pattern = tuple(
                    Slot(shape=DIGITS) if at in starts else command.word(at) for at in range(start, stop)
                )
                yield pattern, (start, stop), tuple(text for _, text in run)
    bounds = [at for at, gap in enumerate(command.gaps) if gap or not at] + [len(command.words)]
    letters = "".join(filter(str.isalnum, wanted.casefold()))

    def shown(place: Extent) -> float:
        text = "".join(filter(str.isalnum, command.text(*place).casefold()))
        blocks = SequenceMatcher(None, text, letters, autojunk=False).get_matching_blocks()
        return sum(block.size for block in blocks if block.size > 1) - 0.3 * math.sqrt(len(text))

    places = [(start, stop) for size in (1, 2) for start, stop in zip(bounds, bounds[size:], strict=False)]
    if len(letters) > 2 and shown(best := max(places, key=shown)) >= _SHOWN * len(letters):
        yield (Slot(shape=WORDS),), best, (command.text(*best),)
