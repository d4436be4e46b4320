"""What a grammar makes of a corpus: which examples it explains, and which rules they use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from mirage.corpus import Corpus
from mirage.engine.evaluation import is_right
from mirage.errors import SolveError
from mirage.grammar.records import Choice, Records, Said
from mirage.grammar.rules import Rule, Schema
from mirage.interface import Derivation, Grammar, Match
from mirage.parsing.reduction import Parse


@dataclass(eq=False)
class RuleUses:
    """The examples that use a rule, by their index, shortest first."""

    right: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    """`explained` and `unexplained` are indices of examples, shortest first.

    `refused` has the rest: those that rightly have no answer, and so no derivation.
    `confidences` has one for each example. `uses` also has the heads and the implied values of records.
    """

    grammar: Grammar
    corpus: Corpus
    outputs: list[str | None]
    explained: list[int]
    unexplained: list[int]
    uses: dict[Rule | Choice, RuleUses]
    confidences: list[float] = field(default_factory=list)
    refused: list[int] = field(default_factory=list)

    def derivation(self, index: int) -> Derivation:
        return self.grammar.trace(self.corpus.inputs[index])

    def uses_of(self, rules: Sequence[Rule]) -> RuleUses:
        """The examples that use any of these rules."""
        right = {index for rule in rules for index in self.uses[rule].right}
        wrong = {index for rule in rules for index in self.uses[rule].wrong}
        return RuleUses(
            [i for i in self.explained if i in right], [i for i in self.unexplained if i in wrong]
        )


def examine(grammar: Grammar, corpus: Corpus, match: Match = "exact") -> Findings:
    outputs: list[str | None] = [None] * len(corpus) if grammar.weights else grammar.solve_many(corpus.inputs)
    choices = (*grammar.records.heads, *grammar.records.implied) if grammar.records else ()
    counted: list[Rule | Choice] = [*grammar.listed_rules, *choices]
    findings = Findings(grammar, corpus, outputs, [], [], {rule: RuleUses() for rule in counted})
    uses_by = _uses_by_chart if grammar.weights else _uses_by_change if grammar.rewrites else _uses_by_example
    for index, used in uses_by(findings):
        right = is_right(grammar, outputs[index], corpus.outputs[index], match)
        if right and outputs[index] is None:
            findings.refused.append(index)
            continue
        (findings.explained if right else findings.unexplained).append(index)
        for uses in used:
            (uses.right if right else uses.wrong).append(index)
    findings.confidences.extend(answer.confidence for answer in grammar.answer_many(corpus.inputs))
    return findings


def _uses_by_chart(findings: Findings) -> Iterator[tuple[int, set[RuleUses]]]:
    """As `_uses_by_example`, for weighted rules. The same parse sets the example's output."""
    grammar, commands = findings.grammar, findings.corpus.inputs
    for index in sorted(range(len(commands)), key=lambda index: len(grammar.tokenize(commands[index]))):
        try:
            parse = grammar.compiled.parse(commands[index])
        except SolveError:
            yield index, set()
        else:
            findings.outputs[index] = parse.output
            yield index, {findings.uses[rule] for rule in _used_in(parse, grammar.records)}


def _uses_by_change(findings: Findings) -> Iterator[tuple[int, set[RuleUses]]]:
    """As `_uses_by_example`, for rewrites."""
    commands = findings.corpus.inputs
    uses = {id(schema.rule): findings.uses[schema] for schema in findings.grammar.rewrite_schemas}
    for index in sorted(range(len(commands)), key=lambda index: len(commands[index])):
        changes = None if findings.outputs[index] is None else findings.derivation(index).changes
        yield index, {uses[id(change.rule)] for change in changes or ()}


def _used_in(parse: Parse, records: Records | None) -> list[Rule | Choice]:
    """An implied value counts unless a rule gave its field the one value that the head writes.

    One with a condition counts if any value meets that.
    """
    if (reading := parse.reading) is None or records is None:
        return [step.rule for step in parse.steps]
    settled = records.fields_of(reading.head.form, repeated=False) & {
        t.schema.category for t in reading.taken
    }
    implied = (choice for choice in reading.implied if choice.name not in settled)
    said = [
        Said(step.rule.category or "", value, step.start)
        for step in parse.steps
        if isinstance(step.rule, Schema) and isinstance(value := parse.values[step], tuple)
    ]
    defaults = (
        one for one in records.implied if one.condition and any(one.condition.holds([s]) for s in said)
    )
    return [reading.head, *implied, *defaults, *(one.schema for one in reading.taken)]


def _uses_by_example(findings: Findings) -> Iterator[tuple[int, set[RuleUses]]]:
    """Each example, shortest first, with the records of the rules that it uses."""
    from mirage.parsing.compiled import Reducer  # these load numba
    from mirage.parsing.ragged import encode
    from mirage.parsing.tables import RuleTable

    grammar, table = findings.grammar, RuleTable(findings.grammar.tokenizer)
    commands = encode(findings.corpus.inputs, grammar.tokenize, table.symbols)
    program = table.program(grammar)
    numbered = {n: findings.uses[rule] for n, rule in enumerate(table.rules) if rule in findings.uses}
    for batch in Reducer(table).run(program, commands, np.argsort(commands.lengths, kind="stable")):
        for row, index in enumerate(batch.chosen.tolist()):
            yield index, {numbered[n] for n in batch.rules.row(row).tolist() if n in numbered}
