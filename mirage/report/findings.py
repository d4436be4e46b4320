"""What a grammar makes of a corpus: which examples it explains, and which rules they use."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mirage.corpus import Corpus
from mirage.grammar import Grammar
from mirage.grammar.rules import Rule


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


def examine(grammar: Grammar, corpus: Corpus) -> Findings:
    outputs = grammar.solve_many(corpus.inputs)
    findings = Findings(grammar, corpus, outputs, [], [], {rule: Uses() for rule in grammar.rules})
    for index, used in _uses_by_example(findings):
        right = grammar.agrees(outputs[index], corpus.outputs[index])
        (findings.explained if right else findings.unexplained).append(index)
        for uses in used:
            (uses.right if right else uses.wrong).append(index)
    return findings


def _uses_by_example(findings: Findings) -> Iterator[tuple[int, set[Uses]]]:
    """Each example, shortest first, with the records of the rules that it uses."""
    from mirage.grammar.compiled import CompiledGrammar
    from mirage.grammar.ragged import Symbols, encode

    grammar, inputs, symbols = findings.grammar, findings.corpus.inputs, Symbols()
    commands = encode(inputs, grammar.tokenize, symbols)
    compiled = CompiledGrammar(grammar, symbols)
    numbered = {n: findings.uses[rule] for n, rule in enumerate(compiled.rules) if rule in findings.uses}
    for solved in compiled.run(commands, np.argsort(commands.lengths, kind="stable")):
        for row, index in enumerate(solved.chosen.tolist()):
            yield index, {numbered[n] for n in solved.rules.row(row).tolist() if n in numbered}
