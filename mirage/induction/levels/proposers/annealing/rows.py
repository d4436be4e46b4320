"""The way between a `Grammar` and the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from mirage.grammar.rules import MAX_PATTERN, Level, Precedence, Primitive, Rule, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.hypothesis import Hypothesis, as_schema
from mirage.induction.levels.prior import owners
from mirage.induction.levels.proposers.annealing.layout import (
    CUT_COUNT,
    CUTS,
    LEVELS,
    MAX_TEMPLATE,
    PRIMITIVE_LEVEL,
    SLOT,
    WORDLESS,
    RuleRow,
    RuleRows,
)
from mirage.induction.levels.proposers.annealing.shapes import PatternOption
from mirage.parsing.ragged import Symbols
from mirage.values.slices import Ref
from mirage.values.text import GLUE


@dataclass(frozen=True)
class Rows:
    grammar: RuleSet
    numbers: Symbols
    vocabulary: int
    copying: bool
    outside: tuple[Primitive, ...]  # for words that have no row; they pass through as they are

    def load(self, blank: RuleRows, only_fixed: bool = False) -> RuleRows:
        """The grammar as a table, less any rule that a table cannot hold."""
        levels, rules = self.grammar.precedence.levels, blank.copy()
        gap = LEVELS // (len(levels) + 1) & ~1
        placed: list[tuple[Rule, int]] = [
            (primitive, PRIMITIVE_LEVEL if len(primitive.phrase) == 1 else 0)
            for primitive in self.grammar.primitives
            if len(primitive.phrase) <= MAX_PATTERN and self._has_row(primitive.phrase[0])
        ]
        for rank, level in enumerate(levels, 1):
            placed += [(schema, rank * gap + (level.associativity == "right")) for schema in level.schemas]
        placed = [(rule, level) for rule, level in placed if rule.fixed or not only_fixed]
        for (rule, place), owner in zip(placed, owners([rule for rule, _ in placed]), strict=True):
            self._put(rules, rule if isinstance(rule, Schema) else as_schema(rule), place, owner)
        return rules

    def to_grammar(self, rules: RuleRows) -> Hypothesis:
        names, used = list(self.numbers), _in_patterns(rules)
        primitives, placed, brackets = list(self.outside), [], list[tuple[str, str]]()
        for row in np.flatnonzero(rules["width"]).tolist():
            schema = _schema(rules[row], names)
            words = schema.modifiers
            if len(schema.pattern) > 1 or row in used:
                placed.append((int(rules["level"][row]), schema))
            elif schema.fixed or not (self.copying and schema.template == words):
                primitives.append(Primitive(words, schema.apply(()), fixed=schema.fixed))
            if rules["bracket"][row] and all({words[0], words[-1]}.isdisjoint(pair) for pair in brackets):
                brackets.append((words[0], words[-1]))
        levels = tuple(
            Level(tuple(schema for _, schema in group), "right" if level & 1 else "left")
            for level, group in groupby(sorted(placed, key=itemgetter(0)), itemgetter(0))
        )
        tokenizer = self.grammar.tokenizer
        return Hypothesis(
            tuple(primitives), Precedence(levels), tuple(brackets), self.copying, tokenizer=tokenizer
        )

    def _has_row(self, word: str) -> bool:
        return self.numbers.get(word, self.vocabulary) < self.vocabulary

    def _put(self, rules: RuleRows, schema: Schema, level: int, owner: str | None) -> None:
        pattern = tuple(SLOT if isinstance(item, Slot) else self.numbers[item] for item in schema.pattern)
        template = []
        for item in schema.template:
            if isinstance(item, str):
                template.append(self.numbers[item])
            elif isinstance(item, Ref) and (cut := (item.start, item.stop, item.step)) in CUTS:
                template.append(~(item.slot * CUT_COUNT + CUTS.index(cut)))
        if not len(schema.template) - schema.template.count(GLUE) == len(template) <= MAX_TEMPLATE:
            return
        bracket = (schema.pattern[0], schema.pattern[-1]) in self.grammar.brackets
        choices = [pattern[0]] if bracket else [] if owner is None else [self.numbers[owner]]
        choices += [self.vocabulary + word for word in pattern if word != SLOT and len(pattern) > 1]
        for row in choices if schema.modifiers else [2 * self.vocabulary + len(pattern) - 2]:
            if row < len(rules) and not rules["width"][row]:
                write_rule(rules, row, PatternOption(pattern, bracket and row == pattern[0]), template, level)
                rules["fixed"][row] = schema.fixed
                return


def write_rule(rules: RuleRows, row: int, shape: PatternOption, template: Sequence[int], level: int) -> None:
    record, pattern, vocabulary = rules[row], shape.pattern, (len(rules) - WORDLESS) // 2
    record["anchor"] = pattern.index(row % vocabulary if row < 2 * vocabulary else SLOT)
    record["width"], record["slots"], record["bracket"] = len(pattern), pattern.count(SLOT), shape.bracket
    record["level"], record["size"] = level, len(template)
    record["pattern"][: len(pattern)], record["template"][: len(template)] = pattern, template


def _in_patterns(rules: RuleRows) -> set[int]:
    wide = rules[rules["width"] > 1]
    return set(wide["pattern"][np.arange(MAX_PATTERN) < wide["width"][:, None]].tolist())


def _schema(record: RuleRow, names: list[str]) -> Schema:
    pattern = record["pattern"][: record["width"]].tolist()
    template = tuple(
        names[item] if item >= 0 else Ref(~item // CUT_COUNT, *CUTS[~item % CUT_COUNT])
        for item in record["template"][: record["size"]].tolist()
    )
    return Schema(
        tuple(Slot() if word == SLOT else names[word] for word in pattern),
        template,
        None,
        bool(record["fixed"]),
    )
