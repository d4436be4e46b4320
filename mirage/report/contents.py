"""What the report's templates ask for: a choice of examples and meanings, diffs, and pictures."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirage.corpus import as_text
from mirage.engine import SchemaLibrary
from mirage.engine.branching import shares
from mirage.errors import SolveError
from mirage.grammar.rules import Schema
from mirage.interface import Derivation
from mirage.report import diffs, pictures
from mirage.report.branches import branching_picture, format_probability
from mirage.report.canvas import Canvas
from mirage.report.coverage import coverage_curve, coverage_picture
from mirage.report.facts import facts_picture
from mirage.report.findings import Findings, RuleUses
from mirage.values.expressions import Call

TEMPLATE_ITEMS = 100  # in a schema whose graph is drawn
GRAPH_WORDINGS = 400  # of a meaning whose graph is drawn


class WordingEntry(NamedTuple):
    schema: Schema
    probability: str


class RuleEntry(NamedTuple):
    """A meaning: its wordings, the likeliest first, and whether the page has room for its examples and its graph."""

    wordings: list[WordingEntry]
    uses: RuleUses
    detailed: bool


class Contents:
    """An example is given by its index in the corpus. A picture is None where there is none to draw."""

    def __init__(self, findings: Findings) -> None:
        self.findings, self.grammar, self.corpus = findings, findings.grammar, findings.corpus
        self.library = SchemaLibrary(findings.grammar)

    def meanings(self, count: int, in_detail: int) -> Iterator[RuleEntry]:
        """In the order of the file. Where not all have room, those with slots go before a long lexicon."""
        wordings = self.grammar.wordings
        places = {meaning: n for n, meaning in enumerate(sorted(wordings, key=lambda one: not one.slots))}
        for meaning, schemas in wordings.items():
            if places[meaning] < count:
                ranked = sorted(zip(schemas, shares(schemas), strict=True), key=lambda pair: -pair[1])
                listed = [WordingEntry(schema, format_probability(share) or "1") for schema, share in ranked]
                yield RuleEntry(listed, self.findings.uses_of(schemas), places[meaning] < in_detail)

    def spread(self, examples: Sequence[int], count: int) -> list[int]:
        """Up to `count` different commands, evenly spaced from the first example to the last."""
        picks = [examples[(len(examples) - 1) * n // (count - 1)] for n in range(count)] if examples else []
        return list({self.corpus.inputs[index]: index for index in reversed(picks)}.values())[::-1]

    def command(self, index: int) -> str:
        return as_text(self.corpus.inputs[index])

    def expected(self, index: int) -> str:
        return self.grammar.spell_output(self.corpus.outputs[index])

    def diff(self, index: int) -> diffs.Diff | None:
        """None if the grammar has no answer."""
        got = self.findings.outputs[index]
        return None if got is None else diffs.diff(self.grammar, self.expected(index), got)

    def failure(self, index: int) -> str:
        try:
            return self.findings.derivation(index).output
        except SolveError as error:
            return str(error)

    def schema_picture(self, schema: Schema) -> Canvas | None:
        items = sum(len(part.postfix) if isinstance(part, Call) else 1 for part in schema.template)
        if items > TEMPLATE_ITEMS:
            return None
        if not self.grammar.weights:
            return pictures.cscg_picture(self.library[schema])
        drawable = len(self.grammar.wordings[schema.meaning]) <= GRAPH_WORDINGS
        return branching_picture(self.library[schema]) if drawable else None

    def facts_picture(self, derivation: Derivation) -> Canvas | None:
        graph, notation = derivation.graph, self.grammar.notation
        return facts_picture(graph, notation) if graph and graph.facts and notation else None

    def coverage_picture(self) -> Canvas | None:
        findings, explained = self.findings, set(self.findings.explained)
        answers = [
            (confidence, index in explained)
            for index, confidence in enumerate(findings.confidences)
            if findings.outputs[index] is not None
        ]
        return coverage_picture(coverage_curve(answers, len(self.corpus))) if answers else None

    def precedence_picture(self) -> Canvas:
        return pictures.precedence_picture(self.library)

    def search_pictures(self) -> tuple[Canvas, Canvas]:
        return pictures.bits_picture(self.grammar.history), pictures.explained_picture(self.grammar.history)
