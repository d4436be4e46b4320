"""What a grammar makes of a corpus: which examples it explains, and which rules they use."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mirage.corpus import Corpus
from mirage.grammar.rules import Rule
from mirage.interface import Grammar, Match


@dataclass(eq=False)
class Uses:
    """The examples that use a rule, by their index, shortest first."""

    right: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    """`explained` and `unexplained` are indices of examples, shortest first."""

    grammar: Grammar
    corpus: Corpus
    outputs: list[str | None]
    explained: list[int]
    unexplained: list[int]
    uses: dict[Rule, Uses]


def examine(grammar: Grammar, corpus: Corpus, match: Match = "exact") -> Findings:
    outputs = grammar.solve_many(corpus.inputs)
    findings = Findings(grammar, corpus, outputs, [], [], {rule: Uses() for rule in grammar.rules})
    for index, used in _uses_by_example(findings):
        right = grammar.matches(outputs[index], corpus.outputs[index], match)
        (findings.explained if right else findings.unexplained).append(index)
        for uses in used:
            (uses.right if right else uses.wrong).append(index)
    return findings


def _uses_by_example(findings: Findings) -> Iterator[tuple[int, set[Uses]]]:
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
