"""The objective: minimum description length (Rissanen 1978), as the bits of a grammar and of what it gets wrong.

The charges beyond plain size are the prior. Each settles cases where the shortest grammar is wrong or unreadable.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mirage.grammar.rules import NUMBER, OPEN, Pattern, Primitive, Rule, Schema
from mirage.grammar.ruleset import RuleSet, body
from mirage.induction.levels.examples import Examples
from mirage.parsing.ragged import Floats, Ints
from mirage.values.bits import LETTER, RULE, case_bits
from mirage.values.expressions import Call, Table, calls_in
from mirage.values.number import Term, integer_bits
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.templates import Template, Value, outline, slots_used
from mirage.values.text import GLUE, is_balanced, words_of

_EDGE_BITS, _MOST_EDGE_BITS = 2.0, 32.0  # for each time that a word was expected at an edge; and in all
_TEXT = 0.6  # the least strictness where outputs have punctuation, whose pieces offer many false savings
_STRICT = (40, 150)  # examples, between which strictness rises
_SURVEYED = 2000  # outputs
_SPLICE = re.compile(r"[^\W\d_]\0|\0[^\W\d_]")
_USUAL_EXCEPTIONS = 1  # rules with no word of their own, in a plain grammar
_COMMON = 12  # occurrences
_PROTECTED = 1e6  # bits: more than any grammar saves


@dataclass(frozen=True, eq=False)
class Prior:
    """What each part of a grammar costs, in bits."""

    word: float  # naming an input word; a rule's first is free, unless words copy through and need none
    token: float  # naming an output token
    rule: float = RULE
    slot: float = 1.0
    ref: float = 1.5  # a slot in a template, to which its operator adds its own cost
    literal: float = 2.0  # a token in the template of a schema with slots, on top of naming it
    dropped: float = 6.0  # a slot that the template ignores
    empty: float = 6.0  # a rule with no output
    idle: float = 5.0  # a template that is its one slot
    synonym: float = 6.0  # a second primitive with one meaning: mutual exclusivity
    wordless: float = 4.0  # a pattern with no modifier
    # A pattern with no modifier whose template does not just concatenate; more for three slots without categories
    shuffle: float = 5.0
    shared: float = 26.0  # a rule with no word of its own: an exception, which one example must not pay for
    category: float = 3.0  # each mention of one in a schema
    member: float = 0.5  # a word's category
    miss: float = 24.0  # an unexplained example, on top of spelling its output

    # A pattern that starts with a word says that commands may. These charge for words with which none does.
    # Only a schema with slots pays in full, since it could take one more: `$x + $y` for `$x +`.
    edge: float = 4.0  # the most that another rule pays at each end
    no_start: Mapping[str, float] = field(default_factory=dict)
    no_end: Mapping[str, float] = field(default_factory=dict)

    # Charges for what a person would not write. They count only as far as `strictness` goes from 0 to 1, since a
    # few examples could not pay for such a rule where it is right.
    strictness: float = 0.0
    # a pattern or a template that opens a bracket or a quote and leaves it to another
    unbalanced: float = 100.0
    # a template that stops at a mark at which no output does, or splices a word to a slot
    dangling: float = 60.0
    schema: float = 32.0  # each, so that a little shared text does not pay for one more; or an empty word
    scrambling: float = 60.0  # three or more slots of any kind, and no word to tell them from any other three
    union: float = 8.0  # each further category that a slot accepts
    respelling: float = 60.0  # a schema that names a word and spells out its value, where a slot would do
    picking: float = 40.0  # a slice, which may stand in for a category or undo another rule's work
    ignoring: float = 20.0  # a slot that the template ignores, which may stand in for a word
    borrowing: float = 12.0  # a rule that gives its words no meaning, or writes text for words that it lacks

    fused: bool = False  # whether outputs run values together, so that splicing is usual
    common: frozenset[str] = frozenset()  # copied words that are too frequent to be named by chance
    # first and last characters
    output_edges: tuple[frozenset[str], frozenset[str]] = (
        frozenset(),
        frozenset(),
    )

    @staticmethod
    def of(examples: Examples) -> "Prior":
        if (prior := _priors.get(examples)) is None:
            prior = _priors[examples] = Prior._fitted(examples)
        return prior

    @staticmethod
    def _fitted(examples: Examples) -> "Prior":
        words, tokens = np.count_nonzero(examples.word_counts), np.count_nonzero(examples.token_counts)
        flat, starts = examples.inputs
        filled = examples.inputs.lengths > 0
        texts = examples.texts[:_SURVEYED]
        return Prior(
            word=1 + math.log2(1 + words),
            token=1 + math.log2(1 + tokens),
            strictness=float(np.interp(len(examples), _STRICT, (_TEXT * examples.is_text, 1))),
            fused=examples.signs.fused,
            common=frozenset(examples.spell(np.flatnonzero(examples.word_counts >= _COMMON))),
            output_edges=(frozenset(t[:1] for t in texts), frozenset(t[-1:] for t in texts)),
            no_start=_never_among(flat[starts[:-1][filled]], examples),
            no_end=_never_among(flat[starts[1:][filled] - 1], examples),
        )

    def miss_bits(self, examples: Examples) -> Floats:
        """What each example costs, with its repeats, if it is left unexplained."""
        if examples.values == "integer":
            spelling = np.array([integer_bits(int(text)) for text in examples.texts])
        elif examples.is_lines:
            spelling = LETTER * np.array(list(map(len, examples.texts)))
        else:
            spelling = self.token * examples.outputs.lengths
        return np.asarray(
            (self.miss + spelling) * examples.counts + _PROTECTED * examples.protected, np.float64
        )

    def rule_bits(self, rule: Rule, copy_through: bool) -> float:
        words = len(rule.words)
        first_word = self.word * (1 - self.strictness) * (copy_through and words > 0)
        bits = self.rule + first_word + self.word * max(words - 1, 0) + self.style_bits(rule)
        if isinstance(rule, Schema):
            mentions = len(rule.categories) + sum(len(slot.accepts) for slot in rule.slots)
            bits += self.slot * len(rule.slots) + self.category * mentions + self.wordless * (not words)
            return bits + self._edge_bits(rule) + self._template_bits(rule)
        if copy_through and rule.categories and rule.value == rule.phrase:
            return self.word * (rule.phrase[0] not in self.common) + self.member * len(rule.categories)
        value = rule.value
        bits += (
            integer_bits(value) if isinstance(value, int) else self.token * len(words_of(value)) or self.empty
        )
        return bits + self.member * len(rule.categories) + self._edge_bits(rule)

    def lexicon_bits(self, primitives: Sequence[Primitive]) -> float:
        """The charges for synonyms, and for phrases that spell out the value of one of their words.

        Synonyms should stand in the same places, so each also pays for keeping off an edge where another stands.
        """
        values = {primitive.phrase: primitive.value for primitive in primitives}
        meanings: dict[Value, list[Primitive]] = defaultdict(list)
        style = 0.0
        for primitive in primitives:
            meanings[value := primitive.value].append(primitive)
            if len(primitive.phrase) > 1 and isinstance(value, tuple):
                parts = (values.get((word,)) for word in primitive.phrase)
                style += self.respelling * any(isinstance(p, tuple) and {*p} == {*value} for p in parts)
        for synonyms in (group for group in meanings.values() if len(group) > 1):
            for end, table in ((0, self.no_start), (-1, self.no_end)):
                charges = [table.get(primitive.phrase[end], 0.0) for primitive in synonyms]
                style += max(charges) - min(charges)
        return self.synonym * (len(primitives) - len(meanings)) + self.strictness * style

    def table_bits(self, table: Table) -> float:
        entries = sum(self.word + self.token * len(words_of(value)) for _, value in table.entries)
        return self.rule + entries + sum(map(case_bits, table.cases))

    def is_plain(self, grammar: RuleSet) -> bool:
        """Whether it has no sign that another reading of the corpus would do better.

        Such signs are categories, rules that share all their words, and the charges for style.
        """
        usual = self.strictness * (self.schema + self.borrowing) + 1
        worded = [
            rule
            for rule in grammar.rules
            if rule.words and (len(rule.pattern) > 1 or isinstance(rule, Schema))
        ]
        return not self.strictness or not (
            grammar.categories
            or owners(worded).count(None) > _USUAL_EXCEPTIONS
            or any(self.style_bits(rule) > usual for rule in grammar.rules)
        )

    def style_bits(self, rule: Rule) -> float:
        parts = body(rule)
        if not self.strictness or any(isinstance(part, Term) for part in parts):
            return 0.0
        slots, literal = len(rule.pattern) - len(rule.words), any(isinstance(part, str) for part in parts)
        return self.strictness * (
            self.unbalanced * sum(not is_balanced(text) for text in (" ".join(rule.words), outline(parts)))
            + self.dangling * self._loose_ends(parts)
            + self.schema * (slots > 0 or not parts)
            + self.scrambling * (not rule.words and _is_bare(rule.pattern))
            + self.union * sum(max(len(i.accepts) - 1, 0) for i in rule.pattern if not isinstance(i, str))
            + 0.1
            * (parts == (Ref(0),) and rule.pattern[0] not in rule.words)  # in a tie, such a word is a prefix
            + self.picking * sum(isinstance(part, Ref) and not part.whole for part in parts)
            + self.picking * sum(map(_looks_for_a_mark, calls_in(parts)))
            + self.ignoring * (slots - len(slots_used(parts)))
            + self.borrowing * (parts in ((), (Ref(0),)) if rule.words else 3 * literal)
            + (self._edge_bits(rule) if slots and parts != (Ref(0),) else 0)
        )

    def _loose_ends(self, template: Template) -> int:
        text = outline(template, "\0")
        if not re.search(r"[\w\0]", text):
            return 0
        ends = zip((text[0], text[-1]), self.output_edges, ('([{"\0', ')]}"\0'), strict=True)
        loose = sum(not (end.isalnum() or end in seen or end in closed) for end, seen, closed in ends)
        return loose + (0 if self.fused else len(_SPLICE.findall(text)))

    def _edge_bits(self, rule: Rule) -> float:
        ends = (rule.pattern[0], self.no_start), (rule.pattern[-1], self.no_end)
        charges = [table.get(word, 0.0) for word, table in ends if isinstance(word, str)]
        return sum(charges if len(rule.pattern) > len(rule.words) else (min(c, self.edge) for c in charges))

    def _template_bits(self, schema: Schema) -> float:
        bits, used, parts = 0.0, set[int](), [part for part in schema.template if part is not GLUE]
        for part in parts:
            if isinstance(part, Term):
                # With no slot, as in `mil -> 1000`, it refers to a scale that another schema has spelled out.
                constant = integer_bits(part.coefficient) if schema.slots else self.ref
                bits += self.ref * len(part.slots) + (0 if part.coefficient == 1 else constant)
                used.update(part.slots)
            elif isinstance(part, Ref | Call):
                bits += self.ref + part.cost
                used |= slots_used((part,))
            else:
                # punctuation is predictable
                discount = self.strictness / 2 * (not any(map(str.isalnum, str(part))))
                bits += (1 - discount) * (self.token + (self.literal if schema.slots else 0))
        bits = bits if parts else self.empty
        if not schema.slots:
            return bits
        joins = parts == [Ref(slot) for slot in range(len(schema.slots))]
        if not schema.words and not joins and NUMBER not in schema.shapes:
            bits += self.shuffle * (8 if _is_bare(schema.pattern) else 1)
        return bits + self.dropped * (len(schema.slots) - len(used)) + self.idle * (joins and len(used) == 1)


_priors: "WeakKeyDictionary[Examples, Prior]" = WeakKeyDictionary()


class _Lexicon(NamedTuple):
    """What `Sizer` remembers of some primitives."""

    primitives: tuple[Primitive, ...]
    bits: float
    words: set[str]  # those that are primitives alone
    phrases: list[Rule]


class Sizer:
    """Gives the bits of grammars, and remembers those of their rules, which edited grammars mostly share."""

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self._rules: dict[tuple[int, bool], tuple[Rule, float]] = {}
        self._lexicons: dict[bool, _Lexicon] = {}

    def bits(self, grammar: RuleSet) -> float:
        lexicon = self._lexicon(grammar)
        # Schemas that differ only in their categories are one construction, and share its words.
        constructions = {
            (s.words, len(s.pattern), s.pattern[0] in s.words): s for s in grammar.schemas if s.words
        }
        exceptions = owners([*lexicon.phrases, *constructions.values()], lexicon.words).count(None)
        schemas = sum(self._rule_bits(schema, grammar.copy_through) for schema in grammar.schemas)
        values = {s.words[0]: set(s.template) for s in grammar.schemas if len(s.pattern) == 1 and s.template}
        respelled = sum(
            word in values and values[word] <= {*s.template}
            for s in grammar.schemas
            if values and len(s.pattern) > 1
            for word in s.words
        )
        schemas += self.prior.strictness * self.prior.respelling * respelled
        schemas += sum(map(self.prior.table_bits, grammar.all_tables))
        return lexicon.bits + schemas + len(grammar.brackets) + self.prior.shared * exceptions

    def _rule_bits(self, rule: Rule, copy_through: bool) -> float:
        if (known := self._rules.get(key := (id(rule), copy_through))) is None:
            known = self._rules[key] = rule, self.prior.rule_bits(rule, copy_through)
        return known[1]

    def _lexicon(self, grammar: RuleSet) -> _Lexicon:
        primitives, known = grammar.primitives, self._lexicons.get(grammar.copy_through)
        if known is None or known.primitives is not primitives:
            known = self._lexicons[grammar.copy_through] = _Lexicon(
                primitives,
                sum(self._rule_bits(p, grammar.copy_through) for p in primitives)
                + self.prior.lexicon_bits(primitives),
                {primitive.phrase[0] for primitive in primitives if len(primitive.phrase) == 1},
                [primitive for primitive in primitives if len(primitive.phrase) > 1],
            )
        return known


def owners(rules: Sequence[Rule], taken: Collection[str] = ()) -> list[str | None]:
    """For each rule a word of its own, as far as they go round. Short rules choose first, and take rare words.

    >>> owners([Schema(("a", "b"), ()), Schema(("a",), ()), Schema(("b", "a"), ())])
    ['b', 'a', None]
    """
    named = [rule.words for rule in rules]
    uses = Counter(chain.from_iterable(named))
    owned: list[str | None] = [None] * len(rules)
    for _, index in sorted(zip(map(len, named), count())):
        if free := [word for word in named[index] if word in uses and word not in taken]:
            owned[index] = word = min(free, key=uses.__getitem__)
            uses.pop(word)
    return owned


def _looks_for_a_mark(call: Call) -> bool:
    """Whether a call takes a value apart at some mark, which the pattern should have done."""
    parameters = call.function.parameters if isinstance(call.function, Operator) else ()
    return not {"shape", "kind", "mark", "divider", "old"}.isdisjoint(parameters)


def _is_bare(pattern: Pattern) -> bool:
    return len(pattern) == pattern.count(OPEN) > 2


def _never_among(edges: Ints, examples: Examples) -> dict[str, float]:
    """For each word that never stands at an edge, the bits of surprise at that, if it could as well as any other
    word.
    """
    share = len(edges) / (1 + len(examples.inputs.flat))
    bits = np.minimum(examples.word_counts * share * _EDGE_BITS, _MOST_EDGE_BITS)
    bits[edges] = 0
    return {examples.symbols[word]: float(bits[word]) for word in np.flatnonzero(bits)}
