"""A task as the records of `layout.py`, and the way between a table of rules and a `Grammar`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from mirage.grammar import Grammar, Level, Precedence, Primitive, Ref, Schema, Slot
from mirage.grammar.kernels import FAR
from mirage.grammar.ragged import Ints, Symbols, ragged
from mirage.grammar.rules import MAX_PATTERN, Rule
from mirage.induction.costs import Costs, owners, words_of
from mirage.induction.edits import layout
from mirage.induction.edits.layout import CUT_COUNT, CUTS, LEVELS, SLOT, WORDLESS, Record
from mirage.induction.edits.shapes import Shape, Shapes
from mirage.induction.task import Task

_SURVEYED = 400  # commands that shapes are drawn from, beside the working set
_SELDOM_EDITED = 0.1  # below this appeal, a word gets the plainest shapes only
_MOST_REPEATS = 3
_COMMON = 6  # a word is common if the commonest occurs at most this many times as often
_PARTNERS = 0.6  # the overlap of the examples of a word and a token that makes them partners


class Table:
    """Numbers the words and tokens of a task's working set and grammar, and holds what every attempt shares."""

    def __init__(self, task: Task) -> None:
        self.grammar, examples = task.grammar, task.examples
        rows = _within_reach(task)
        chosen = [examples[row] for row in rows]
        counts = Counter(word for example in chosen for word in example.words)
        self.numbers = Symbols()
        for word in [*dict(counts.most_common()), *sorted(task.grammar.vocabulary)]:
            self.numbers[word]  # noqa: B018
        self.vocabulary = len(self.numbers)
        self.sample = np.zeros(len(rows), layout.EXAMPLE)
        self.commands = [[self.numbers[word] for word in example.words] for example in chosen]
        self.targets = [[self.numbers[token] for token in examples.spell(examples.outputs.row(row))] for row in rows]
        self._fill_sample(np.minimum(examples.counts[rows], _MOST_REPEATS))
        self.costs = Costs.of(examples)
        self.copying = task.grammar.copy_through or self._mostly_copied()
        self.blank = np.zeros(2 * self.vocabulary + WORDLESS, layout.RULE)
        self.blank["appeal"] = self._appeal()
        for name, charges in (("no_start", self.costs.no_start), ("no_end", self.costs.no_end)):
            self.blank[name][: self.vocabulary] = [charges.get(word, 0) for word in self.numbers][: self.vocabulary]
        self.editable = int(self.blank["appeal"][: len(counts)].sum()) + 1
        self.shapes = self._shapes(task)
        rare = {word: word for word in self._copies() if self.blank["appeal"][word] < 1}
        self.bare = self._guess(self.load(only_fixed=True), rare)
        said = {token for target in self.targets for token in target}
        self.aligned = self._guess(self.bare, {w: w for w in self._copies() if w in said} or self._partners())

    def work(self, seed: int) -> Record:
        work = np.zeros(1, layout.WORK)
        for name in layout.PRICES:
            work[name] = getattr(self.costs, name)
        work["vocabulary"], work["copying"], work["best"] = self.vocabulary, self.copying, np.inf
        work["longest"] = min(4 * self.sample["size"].max(initial=0) + 32, layout.MAX_TARGET)
        work["cuts"] = [_closed(*cut) for cut in CUTS]
        work["random"] = np.random.default_rng(seed).integers(1 << 62)
        return work

    def load(self, only_fixed: bool = False) -> Record:
        """The task's grammar as a table, less any rule that a table cannot hold."""
        grammar, rules = self.grammar, self.blank.copy()
        gap = LEVELS // (len(grammar.precedence.levels) + 1) & ~1
        placed: list[tuple[Rule, int]] = [(p, 0 if len(p.phrase) > 1 else 2) for p in grammar.primitives]
        for rank, level in enumerate(grammar.precedence.levels, 1):
            placed += [(schema, rank * gap + (level.associativity == "right")) for schema in level.schemas]
        placed = [(rule, level) for rule, level in placed if rule.fixed or not only_fixed]
        for (rule, level), owner in zip(placed, owners([rule for rule, _ in placed]), strict=True):
            self._put(rules, rule, level, owner)
        return rules if only_fixed or not grammar.copy_through else self._guess(rules, self._copies())

    def _copies(self) -> dict[int, int]:
        return {word: word for word in range(self.vocabulary)} if self.copying else {}

    def to_grammar(self, rules: Record) -> Grammar:
        names = list(self.numbers)
        primitives, placed, brackets = [], [], []
        for row in np.flatnonzero(rules["width"]).tolist():
            record = rules[row]
            schema = _schema(record, names)
            if record["width"] > 1 or rules[row % self.vocabulary]["uses"] or row >= self.vocabulary:
                placed.append((int(record["level"]), schema))
            elif not (self.copying and schema.template == schema.pattern) or schema.fixed:
                primitives.append(Primitive(schema.modifiers, tuple(map(str, schema.template)), fixed=schema.fixed))
            if record["bracket"] and not any({schema.modifiers[0], schema.modifiers[-1]} & {*pair} for pair in brackets):
                brackets.append((schema.modifiers[0], schema.modifiers[-1]))
        levels = tuple(
            Level(tuple(schema for _, schema in group), "right" if level & 1 else "left")
            for level, group in groupby(sorted(placed, key=lambda pair: pair[0]), lambda pair: pair[0])
        )
        return replace(
            self.grammar,
            primitives=tuple(primitives),
            precedence=Precedence(levels),
            brackets=tuple(brackets),
            copy_through=self.copying,
        )

    def _fill_sample(self, weights: Ints) -> None:
        sample = self.sample
        sample["weight"] = weights
        sample["length"], sample["size"] = list(map(len, self.commands)), list(map(len, self.targets))
        sample["mask"] = [sum({1 << word % 63 for word in command}) for command in self.commands]
        for words, tokens, command, target in zip(sample["words"], sample["target"], self.commands, self.targets, strict=True):
            words[: len(command)], tokens[: len(target)] = command, target

    def _mostly_copied(self) -> bool:
        """Whether most kinds of output token are words of the example's own command."""
        pairs = list(zip(self.commands, self.targets, strict=True))
        copied = {token for command, target in pairs for token in set(target).intersection(command)}
        return 2 * len(copied) > len({token for target in self.targets for token in target})

    def _unnamed(self, rules: Record) -> Ints:
        """The words in no rule."""
        named = rules["pattern"][np.arange(MAX_PATTERN) < rules["width"][:, None]]
        return np.setdiff1d(np.arange(self.vocabulary), named)

    def _guess(self, rules: Record, meanings: dict[int, int]) -> Record:
        """The table with a primitive of one token for each of these words that it does not name."""
        rules = rules.copy()
        words = [word for word in self._unnamed(rules).tolist() if word in meanings]
        rules["width"][words], rules["size"][words], rules["level"][words] = 1, 1, 2
        rules["pattern"][words, 0], rules["template"][words, 0] = words, [meanings[word] for word in words]
        return rules

    def _partners(self) -> dict[int, int]:
        """For a word, the output token that comes in nearly the same examples, if one does."""
        holds = np.zeros((2, len(self.commands), len(self.numbers)), np.float32)
        for side, rows in zip(holds, (self.commands, self.targets), strict=True):
            encoded = ragged(rows)
            side[encoded.owners(), encoded.flat] = 1
        words, tokens = holds[0, :, : self.vocabulary], holds[1]
        both = np.einsum("ew,et->wt", words, tokens)
        overlap = both / np.maximum(words.sum(0)[:, None] + tokens.sum(0) - both, 1)
        mutual = (overlap == overlap.max(0)) & (overlap == overlap.max(1, keepdims=True)) & (overlap >= _PARTNERS)
        return dict(np.argwhere(mutual).tolist())

    def _appeal(self) -> Record:
        """Among words that copy through, the rare ones are seldom worth an edit."""
        appeal = np.ones(self.vocabulary)
        if self.copying:
            counts = np.bincount(ragged(self.commands).flat, minlength=self.vocabulary)
            appeal = np.minimum(1, _COMMON * counts / counts.max()) ** 2
        return np.concatenate((appeal, appeal, np.ones(WORDLESS)))

    def _shapes(self, task: Task) -> Record:
        examples = task.examples
        others = range(0, len(examples), max(1, len(examples) // _SURVEYED)) if len(examples) > len(self.commands) else ()
        numbers = np.array([self.numbers.get(symbol, -1) for symbol in examples.symbols])
        numbers[(numbers < 0) | (numbers >= self.vocabulary)] = self.vocabulary  # all words with no row, as one
        surveyed = [numbers[examples.inputs.row(row)].tolist() for row in others]
        survey = Shapes([command for command in self.commands + surveyed if command])
        records: list[tuple[object, ...]] = []
        for word in range(self.vocabulary):
            weights = {Shape((word,)): 1.0, Shape((word, SLOT)): 1e-3}
            if self.blank["appeal"][word] >= _SELDOM_EDITED and survey.holding[word]:
                weights = {s: w for s, w in survey.of(word).items() if self.vocabulary not in s.pattern}
            self.blank["first_shape"][word] = len(records)
            records += _cumulative(weights, word)
            self.blank["first_shape"][self.vocabulary + word] = len(records)
            records += _cumulative({s: w for s, w in weights.items() if len(s.pattern) > 1}, word)
        for extra in range(WORDLESS):
            self.blank["first_shape"][2 * self.vocabulary + extra] = len(records)
            records += _cumulative({Shape((SLOT,) * (2 + extra)): 1.0}, SLOT)
        return np.array(records, layout.SHAPE)

    def _put(self, rules: Record, rule: Rule, level: int, owner: str | None) -> None:
        schema = rule if isinstance(rule, Schema) else Schema(rule.phrase[:8], rule.value)  # type: ignore[arg-type]
        if len(schema.template) > layout.MAX_TEMPLATE or len(words_of(rule)) > len(schema.pattern):
            return
        pattern = tuple(SLOT if isinstance(item, Slot) else self.numbers[item] for item in schema.pattern)
        template = []
        for item in schema.template:
            if isinstance(item, Ref) and (item.start, item.stop, item.step) in CUTS:
                template.append(~(item.slot * CUT_COUNT + CUTS.index((item.start, item.stop, item.step))))
            elif isinstance(item, str):
                template.append(self.numbers[item])
            else:
                return
        bracket = (schema.pattern[0], schema.pattern[-1]) in self.grammar.brackets
        words = [word for word in pattern if word != SLOT]
        choices = [pattern[0]] if bracket else [] if owner is None else [self.numbers[owner]]
        choices += [self.vocabulary + word for word in words] if words else [2 * self.vocabulary + len(pattern) - 2]
        for row in choices:
            if row < len(rules) and not rules["width"][row]:
                write_rule(rules, row, Shape(pattern, bracket and row == pattern[0]), template, level)
                rules["fixed"][row] = rule.fixed
                return


def write_rule(rules: Record, row: int, shape: Shape, template: Sequence[int], level: int) -> None:
    record, pattern, vocabulary = rules[row], shape.pattern, (len(rules) - WORDLESS) // 2
    owner = row % vocabulary if row < 2 * vocabulary else SLOT
    record["width"], record["slots"], record["anchor"] = len(pattern), pattern.count(SLOT), pattern.index(owner)
    record["bracket"], record["level"], record["size"] = shape.bracket, level, len(template)
    record["pattern"][: len(pattern)], record["template"][: len(template)] = pattern, template


def _within_reach(task: Task) -> Ints:
    """The working set, shortest first, without what the records cannot hold."""
    inputs, outputs = task.examples.inputs.lengths[task.sample], task.examples.outputs.lengths[task.sample]
    order = np.lexsort((outputs, inputs))
    return task.sample[order][((inputs > 0) & (inputs <= layout.MAX_WORDS) & (outputs <= layout.MAX_TARGET))[order]]


def _closed(start: int | None, stop: int | None, step: int) -> tuple[int, int, int]:
    far = FAR if step > 0 else -FAR
    return -far if start is None else start, far if stop is None else stop, step


def _cumulative(weights: dict[Shape, float], owner: int) -> list[tuple[object, ...]]:
    """Records of `layout.SHAPE`, the likeliest first. The last one's chance is 1."""
    records: list[tuple[object, ...]] = []
    total, rest = sum(weights.values()), 0.0
    for (pattern, bracket), weight in sorted(weights.items(), key=lambda pair: pair[1]):
        padded = pattern + (0,) * (8 - len(pattern))
        records.append((len(pattern), pattern.count(SLOT), pattern.index(owner), bracket, padded, 1 - rest / total))
        rest += weight
    return records[::-1]


def _schema(record: Record, names: list[str]) -> Schema:
    pattern = tuple(Slot() if word == SLOT else names[word] for word in record["pattern"][: record["width"]].tolist())
    template = tuple(
        names[item] if item >= 0 else Ref(~item // CUT_COUNT, *CUTS[~item % CUT_COUNT])
        for item in record["template"][: record["size"]].tolist()
    )
    return Schema(pattern, template, fixed=bool(record["fixed"]))
