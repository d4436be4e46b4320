"""Teaching a grammar more without its old corpus, by rehearsal (Robins 1995).

Commands are drawn from the grammar, and its answers to them stand in for the old examples. A method offers ways to
extend it, from the least to the most sweeping, and one is taken only if it keeps those answers.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mirage.corpus import Corpus, as_corpus, as_text
from mirage.errors import GrammarError
from mirage.grammar.rules import MAX_PATTERN, Level, Primitive, Rule, Schema
from mirage.grammar.tokens import Text
from mirage.grammar.weights import FILLS, WHOLE, Weights
from mirage.induction.result import Pairs
from mirage.interface import Grammar
from mirage.parsing.sampling import sample_commands
from mirage.values.expressions import Call, Table
from mirage.values.text import Tokens, Words, read_text

_REHEARSED = 400  # commands
_KEPT = 0.995  # of their answers
_BY_HEART = 20  # examples; if more are left unexplained, they are wrong labels or need rules
_DECISIVE = 50.0  # the weight of a rule for one whole command


@dataclass(frozen=True)
class Lesson:
    """A grammar, and the examples that it is to learn."""

    grammar: Grammar
    corpus: Corpus
    seed: int

    @cached_property
    def news(self) -> Pairs:
        """The examples that the grammar does not explain yet."""
        return self.missed_by(self.grammar)

    def missed_by(self, grammar: Grammar) -> Pairs:
        answers = zip(grammar.solve_many(self.corpus.inputs), self.corpus, strict=True)
        missed = [pair for answer, pair in answers if not grammar.explains(answer, pair[1])]
        return Pairs([command for command, _ in missed], [output for _, output in missed])

    @property
    def is_whole(self) -> bool:
        """Whether the corpus is large enough to learn all of the grammar again, and so to mend any of it."""
        experience, size = self.grammar.experience, len(self.corpus)
        if not experience:  # it was written, and no corpus stands behind it
            return size >= len(self.grammar.rules) / 2
        commands = sum(experience.slots.get(WHOLE, {}).values())
        return size >= max([commands, *(rule.support or 0 for rule in self.grammar.rules)]) / 2

    def new_words(self, command: Text, output: Text) -> list[str]:
        """The command's words that the grammar has never met, and that the output does not just copy."""
        is_new, words = self.grammar.answerer.doubter.is_new, self.grammar.tokenizer.split(command)
        return [word for word in words if is_new(word) and word not in as_text(output)]

    @cached_property
    def corrected(self) -> list[frozenset[str]]:
        """The known words of each example that contradicts an old answer and has nothing new."""
        answers = self.grammar.answerer.doubted(self.news.inputs)
        return [
            self._named(command)
            for command, output, (answer, doubts, _) in zip(*self.news, answers, strict=True)
            if answer is not None and self._named(command) and not self.new_words(command, output)
            if not any(doubt.kind == "new-shape" and doubt.amount > 1 for doubt in doubts)
        ]

    @cached_property
    def rehearsal(self) -> Pairs:
        """Commands like the old examples, with their old answers; but none with all the words of a correction."""
        taught, corrected = set(map(as_text, self.corpus.inputs)), set(self.corrected)
        drawn = [
            command
            for command in sample_commands(self.grammar, _REHEARSED, self.seed)
            if command not in taught and not any(map(self._named(command).issuperset, corrected))
        ]
        answers = zip(drawn, self.grammar.solve_many(drawn), strict=True)
        answered = {command: answer for command, answer in answers if answer is not None}
        return Pairs(list(answered), list(answered.values()))

    @property
    def with_rehearsal(self) -> Corpus:
        return as_corpus([*self.corpus, *zip(*self.rehearsal, strict=True)])

    def is_corrected(self, rule: Rule) -> bool:
        """Whether a correction has the rule's words, and no old answer that still stands has them."""
        words = self._named(rule.words)
        standing = (self._named(command) for command in self.rehearsal.inputs)
        return (
            bool(words)
            and any(map(words.issubset, self.corrected))
            and not any(map(words.issubset, standing))
        )

    def _named(self, command: Text) -> frozenset[str]:
        """The command's words that the grammar has met, whether its rules name them or only copy them."""
        tokenizer, is_new = self.grammar.tokenizer, self.grammar.answerer.doubter.is_new
        return frozenset(tokenizer.key(word) for word in tokenizer.split(command) if not is_new(word))

    def is_kept_by(self, grammar: Grammar) -> bool:
        """Whether another grammar gives nearly all of the old answers to the rehearsed commands."""
        commands, outputs = self.rehearsal
        return sum(map(grammar.explains, grammar.solve_many(commands), outputs)) >= _KEPT * len(commands)

    def best_of(self, candidates: Iterable[Grammar], stopped: Callable[[], bool]) -> Grammar:
        """The first candidate that keeps the old answers and explains most examples; the lesson's own grammar if
        none does better.
        """
        best, fewest, waiting = self.grammar, len(self.news.inputs), iter(candidates)
        while fewest and not stopped() and (candidate := next(waiting, None)):
            if (missed := len(self.missed_by(candidate).inputs)) < fewest and self.is_kept_by(candidate):
                best, fewest = candidate, missed
        return best

    def by_heart(
        self, grammar: Grammar, exceptions: Callable[[Grammar, Text, str], Iterable[Grammar]]
    ) -> Grammar:
        """The grammar with a rule for each whole command that it still gets wrong, where that keeps the old answers."""
        missed = self.missed_by(grammar)
        for command, output in zip(*missed, strict=True) if len(missed.inputs) <= _BY_HEART else ():
            for longer in exceptions(grammar, command, as_text(output)):
                fewer = len(self.missed_by(longer).inputs) < len(self.missed_by(grammar).inputs)
                if fewer and self.is_kept_by(longer):
                    grammar = longer
                    break
        return grammar

    def with_old_notes(self, grammar: Grammar, uses: Callable[[Rule], int]) -> Grammar:
        """The grammar with each old rule fixed and supported as it was, and each new one supported as `uses` says."""
        given = {_bare(rule): rule for rule in self.grammar.rules}

        def noted(rule: Rule) -> Rule:
            return given.get(_bare(rule)) or replace(rule, fixed=False, support=uses(rule))

        return _with_each_rule(grammar, noted)

    def with_old_support(self, grammar: Grammar) -> Grammar:
        """The grammar with each old rule's support raised to what it was, where the new corpus gives it less."""
        old = {_bare(rule): rule.support or 0 for rule in self.grammar.rules}

        def supported(rule: Rule) -> Rule:
            return (
                replace(rule, support=had) if (had := old.get(_bare(rule), 0)) > (rule.support or 0) else rule
            )

        return _with_each_rule(grammar, supported) if self.grammar.experience else grammar


def _with_each_rule(grammar: Grammar, changed: Callable[[Any], Any]) -> Grammar:
    levels = (replace(one, schemas=tuple(map(changed, one.schemas))) for one in grammar.precedence.levels)
    precedence = replace(grammar.precedence, levels=tuple(levels))
    return replace(grammar, primitives=tuple(map(changed, grammar.primitives)), precedence=precedence)


def _bare(rule: Rule) -> Rule:
    return replace(rule, fixed=False, support=None)


def with_rules(grammar: Grammar, schemas: Sequence[Schema]) -> Grammar:
    """A weighted grammar with more rules, after its own."""
    return replace(
        grammar, precedence=replace(grammar.precedence, levels=(Level((*grammar.schemas, *schemas)),))
    )


def _with_listed_answer(grammar: Grammar, weights: Weights, words: Words, value: Tokens) -> Grammar:
    """The grammar with a decisive rule that answers `value` to commands with these words. The answer is kept in a
    table, where no old cue sees it.
    """
    name = f"taught{len(grammar.rules)}"
    table = Table(name, (("1", value),))
    rule = Schema(words, (Call(table, ("1",)),), name, support=1, weight=_DECISIVE)
    cues = {**weights.cues, (FILLS, WHOLE): {**weights.cues.get((FILLS, WHOLE), {}), name: _DECISIVE}}
    weights = replace(weights, cues=cues, whole=weights.whole and weights.whole | {name})
    precedence = replace(grammar.precedence, levels=(Level((*grammar.schemas, rule)),), weights=weights)
    return replace(grammar, precedence=precedence, tables=(*grammar.tables, table))


def with_exception(grammar: Grammar, command: Text, output: str) -> Iterator[Grammar]:
    """The grammar with a rule for one example, as it is. Of a long command, a weighted rule has just a stretch."""
    words, value = grammar.tokenize(command), read_text(output)
    try:
        if grammar.weights and not grammar.notation:
            stretches = [words[at : at + MAX_PATTERN] for at in range(max(len(words) - MAX_PATTERN, 0) + 1)]
            for some in sorted(stretches, key=lambda some: -sum(map(grammar.answerer.doubter.is_new, some))):
                yield _with_listed_answer(grammar, grammar.weights, some, value)
        elif table := grammar.output:
            key = replace(grammar, tables=(), quoting=None, only_json=False).solve_many([command])[0]
            entries = tuple({**table.values, key or as_text(command): value}.items())
            yield replace(
                grammar,
                tables=tuple(replace(t, entries=entries) if t is table else t for t in grammar.tables),
            )
        elif not grammar.weights and (grammar.values != "integer" or output.lstrip("-").isdecimal()):
            primitive = Primitive(words, int(output) if grammar.values == "integer" else value, support=1)
            yield replace(
                grammar, primitives=(*(p for p in grammar.primitives if p.phrase != words), primitive)
            )
    except GrammarError:  # such as a word that a schema has too
        return
