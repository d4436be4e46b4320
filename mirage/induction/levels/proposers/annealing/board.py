"""A task as the records of `layout.py`: its working set, the shapes for each word, and tables to start from."""

import threading
from collections import Counter
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from mirage.grammar.rules import MAX_PATTERN, Primitive
from mirage.induction.levels.edits.spacing import respaced
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.prior import Prior
from mirage.induction.levels.proposers.annealing import layout
from mirage.induction.levels.proposers.annealing.layout import (
    CUTS,
    PRIMITIVE_LEVEL,
    SLOT,
    WORDLESS,
    ExampleRow,
    ExampleRows,
    RuleRow,
    RuleRows,
    ShapeRow,
    ShapeRows,
    Work,
)
from mirage.induction.levels.proposers.annealing.partners import partners
from mirage.induction.levels.proposers.annealing.rows import Rows
from mirage.induction.levels.proposers.annealing.shapes import PatternOption, PatternSurvey
from mirage.induction.levels.scoring import Scorer
from mirage.induction.levels.task import Task
from mirage.interface import Grammar
from mirage.parsing.ragged import Floats, Ints, Symbols, ints, ragged
from mirage.parsing.structs import Structs
from mirage.parsing.tables import closed_slice
from mirage.values.slices import Ref
from mirage.values.text import GLUE

_SHAPED_FROM = 200  # commands that shapes are drawn from, beside the working set
_SELDOM_EDITED = 0.1  # below this appeal, a word gets the plainest shapes only
_MOST_REPEATS = 3  # of one example, that add to its weight
_COMMON = 6  # a word is common if the commonest occurs at most this many times as often
_MANY_WORDS = 60  # words
_SLICING = 0.3  # the chance that a template is read off with slices

_last: "WeakKeyDictionary[Examples, tuple[Grammar, Ints, Board]]" = WeakKeyDictionary()
_lock = threading.Lock()


def board_for(task: Task) -> "Board":
    """The board for a task. The attempts of one round share it, and none of them changes it."""
    with _lock:
        known = _last.get(task.examples)
        if known is None or known[0] is not task.grammar or known[1] is not task.sample:
            known = _last[task.examples] = task.grammar, task.sample, Board(task)
        return known[2]


class Board:
    """A task as arrays, with three tables of rules to start from: `current`, the task's grammar; `bare`, its fixed
    rules and a guess at each rare word; and `aligned`, which also guesses at each other word that has a likely
    token.
    """

    def __init__(self, task: Task) -> None:
        examples, grammar, chosen = task.examples, task.grammar, _within_reach(task)
        commands = [examples.spell(examples.inputs.row(row)) for row in chosen]
        counts = Counter(word for command in commands for word in command)
        in_phrases = (word for phrase in grammar.lexicon if len(phrase) > 1 for word in phrase)
        words = dict.fromkeys([*dict(counts.most_common()), *sorted(grammar.modifiers.union(in_phrases))])
        self.numbers = Symbols((word, number) for number, word in enumerate(words))
        self.vocabulary = len(words)
        self.commands = [[self.numbers[word] for word in command] for command in commands]
        self.targets = [
            [self.numbers[t] for t in examples.spell(examples.outputs.row(row))] for row in chosen
        ]
        self.sample = self._sample(np.minimum(examples.counts[chosen], _MOST_REPEATS))
        glued = any(
            GLUE in examples.read(examples.texts[row])
            for row in chosen[: _SHAPED_FROM if examples.is_text else 0]
        )
        self.working_set = examples.take(chosen) if glued else None
        self.prior = replace(Prior.of(examples), strictness=0.0)  # a run anneals on a few examples at a time
        self.copying = grammar.copy_through or self._mostly_copied()
        likely = {word: word for word in words} if self.copying else partners(examples)
        guessed = {self.numbers[word]: self.numbers[likely[word]] for word in words if word in likely}
        lexicon = {(word,): Primitive((word,), (token,)) for word, token in likely.items()} | grammar.lexicon
        outside = tuple(primitive for phrase, primitive in lexicon.items() if phrase[0] not in words)
        self.rows = Rows(grammar, self.numbers, self.vocabulary, self.copying, outside)

        self.blank = RuleRow.zeros(2 * self.vocabulary + WORDLESS)
        self.blank["appeal"] = self._appeal(guessed)
        for name, charges in (("no_start", self.prior.no_start), ("no_end", self.prior.no_end)):
            self.blank[name][: self.vocabulary] = [charges.get(word, 0) for word in words]
        self.editable = int(self.blank["appeal"][: len(counts)].sum()) + 1
        self.shapes = self._shapes(examples)

        said = {token for target in self.targets for token in target}
        rare = {word: token for word, token in guessed.items() if self.blank["appeal"][word] < 1}
        self.current = self._guess(self.rows.load(self.blank), guessed if grammar.copy_through else rare)
        self.bare = self._guess(self.rows.load(self.blank, only_fixed=True), rare)
        self.aligned = self._guess(
            self.bare, {word: token for word, token in guessed.items() if token in said}
        )

    def hypothesis(self, rules: RuleRows) -> Hypothesis:
        """A table as a grammar, spaced as the outputs are."""
        grammar = self.rows.to_grammar(rules)
        return grammar if self.working_set is None else respaced(grammar, Scorer(self.working_set))

    def work(self, seed: int) -> Structs[Work]:
        work = Work.zeros(1)
        for name in layout.PRICES:
            work[name] = getattr(self.prior, name)
        work["vocabulary"], work["copying"] = self.vocabulary, self.copying
        work["slicing"], work["cut"] = _SLICING, Ref(0, step=-1).cost
        work["longest"] = min(4 * self.sample["size"].max(initial=0) + 32, layout.MAX_TARGET)
        work["cuts"] = [closed_slice(*cut) for cut in CUTS]
        work["random"] = np.random.default_rng(seed).integers(1 << 62)
        return work

    def _sample(self, weights: Ints) -> ExampleRows:
        sample = ExampleRow.zeros(len(weights))
        sample["weight"] = weights
        sample["mask"] = [sum({1 << word % 63 for word in command}) for command in self.commands]
        for field, size, rows in (("words", "length", self.commands), ("target", "size", self.targets)):
            encoded = ragged(rows)
            owners, sample[size] = encoded.owners(), encoded.lengths
            sample[field][owners, np.arange(len(owners)) - encoded.starts[owners]] = encoded.flat
        return sample

    def _mostly_copied(self) -> bool:
        """Whether most kinds of output token are words of the example's own command."""
        pairs = zip(self.commands, self.targets, strict=True)
        copied = {token for command, target in pairs for token in set(target).intersection(command)}
        return 2 * len(copied) > len({token for target in self.targets for token in target})

    def _appeal(self, guessed: dict[int, int]) -> Floats:
        """For each row, the chance that it is edited once drawn. In an open or large vocabulary, it is low for a
        rare word whose meaning can be guessed.
        """
        appeal = np.ones(self.vocabulary)
        if self.commands and (self.copying or self.vocabulary > _MANY_WORDS):
            counts, words = np.bincount(ragged(self.commands).flat, minlength=self.vocabulary), list(guessed)
            appeal[words] = np.minimum(1, _COMMON * counts[words] / counts.max()) ** 2
        return np.concatenate((appeal, appeal, np.ones(WORDLESS)))

    def _guess(self, rules: RuleRows, meanings: dict[int, int]) -> RuleRows:
        """The table with a primitive of one token for each of these words that it does not name."""
        rules = rules.copy()
        named = set(rules["pattern"][np.arange(MAX_PATTERN) < rules["width"][:, None]].tolist())
        words = [word for word in meanings if word not in named]
        rules["width"][words], rules["size"][words], rules["level"][words] = 1, 1, PRIMITIVE_LEVEL
        rules["pattern"][words, 0], rules["template"][words, 0] = words, [meanings[word] for word in words]
        return rules

    def _shapes(self, examples: Examples) -> ShapeRows:
        """Every row's shapes, end to end; `first_shape` says where each row's begin."""
        size = self.vocabulary  # which also stands for all the words that have no row
        numbers = np.minimum(ints(self.numbers.get(symbol, size) for symbol in examples.symbols), size)
        others = range(min(len(examples), _SHAPED_FROM) if len(examples) > len(self.commands) else 0)
        survey = PatternSurvey(self.commands + [numbers[examples.inputs.row(row)].tolist() for row in others])
        first: list[list[tuple[PatternOption, float]]] = []
        for word in range(size):
            weighted = [(PatternOption((word,)), 1.0), (PatternOption((word, SLOT)), 1e-3)]
            if self.blank["appeal"][word] >= _SELDOM_EDITED and survey.holding[word]:
                weighted = [pair for pair in survey.of(word) if size not in pair[0].pattern]
            first.append(weighted)
        second = [[pair for pair in weighted if len(pair[0].pattern) > 1] for weighted in first]
        wordless = [[(PatternOption((SLOT,) * (2 + extra)), 1.0)] for extra in range(WORDLESS)]
        records: list[tuple[object, ...]] = []
        for row, weighted in enumerate(first + second + wordless):
            self.blank["first_shape"][row] = len(records)
            records += _cumulative(weighted, row % size if row < 2 * size else SLOT)
        return ShapeRow.array(records)


def _within_reach(task: Task) -> Ints:
    """The working set, shortest first, without what the records cannot hold."""
    inputs, outputs = task.examples.inputs.lengths[task.sample], task.examples.outputs.lengths[task.sample]
    order, held = np.lexsort((outputs, inputs)), (inputs <= layout.MAX_WORDS) & (outputs <= layout.MAX_TARGET)
    return task.sample[order][(held & (inputs > 0))[order]]


def _cumulative(weighted: list[tuple[PatternOption, float]], owner: int) -> list[tuple[object, ...]]:
    """Weighted patterns as the fields of `ShapeRow`s, with cumulative chances. The last is exactly 1."""
    records: list[tuple[object, ...]] = []
    total, so_far = sum(weight for _, weight in weighted), 0.0
    for (pattern, bracket), weight in weighted:
        so_far += weight
        padded = pattern + (0,) * (MAX_PATTERN - len(pattern))
        chance = 1.0 if len(records) == len(weighted) - 1 else so_far / total
        records.append((len(pattern), pattern.count(SLOT), pattern.index(owner), bracket, padded, chance))
    return records
