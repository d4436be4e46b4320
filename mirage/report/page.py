"""The report: one page that needs no other file, and whose size is bounded whatever the corpus's."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mirage.corpus import as_corpus
from mirage.grammar.records import Choice
from mirage.grammar.rules import Rule
from mirage.grammar.spelling import counted
from mirage.grammar.writing import count_table_lines
from mirage.interface import Grammar, Match
from mirage.notebook import render
from mirage.report.contents import Contents
from mirage.report.fields import COLUMNS, score_fields
from mirage.report.findings import Findings, examine

_COMPARED = {
    "tokens": "Outputs are compared token for token. ",
    "facts": "Outputs are compared as sets of facts, whatever the names of their variables. ",
}


def report_html(
    grammar: Grammar, pairs: Iterable[Any], title: str = "Grammar report", *, match: Match = "exact"
) -> str:
    """A page on what `grammar` makes of some examples: a corpus, or pairs as `mirage.induce` takes them."""
    findings = examine(grammar, as_corpus(pairs), match)
    expected = list(map(grammar.spell_output, findings.corpus.outputs))
    page = render(
        "report/page.html",
        title=title,
        grammar=grammar,
        findings=findings,
        contents=Contents(findings),
        corpus_name=Path(findings.corpus.source).name,
        settings=_COMPARED.get(match, "") + _settings(grammar),
        table_line_count=count_table_lines(grammar),
        doubts=_doubts(findings),
        field_scores=score_fields(expected, {i: findings.outputs[i] for i in findings.unexplained}),
        score_columns=COLUMNS,
        unanswerable=[
            not output for output, text in zip(findings.outputs, expected, strict=True) if not text
        ],
        digest=_digest,
    )
    return page + "\n"


def _digest(script: str) -> str:
    """By which the page's policy allows its one script."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _settings(grammar: Grammar) -> str:
    if rewrites := grammar.rewrites:
        return "Text that no rule changes is kept." + f" The {rewrites.tags} word holds tags." * bool(
            rewrites.tags
        )
    notes = [f"Tokens: {grammar.tokenizer.tokens}."]
    if parts := grammar.tokenizer.parts:
        notes.append(f"Words are cut into {counted(len(parts), 'known part')}.")
    notes += [f"It first reads phrases by {one.name}." for one in grammar.tokenizer.reads]
    notes += ["Case is ignored."] * grammar.tokenizer.ignore_case
    notes += ["Values are integers."] * (grammar.values == "integer")
    notes += ["Values are facts."] * bool(grammar.notation)
    notes += ["Unknown words copy through."] * grammar.copy_through
    return " ".join(notes + [f"Brackets: {opening} {closing}" for opening, closing in grammar.brackets])


def _doubts(findings: Findings) -> list[tuple[str, int, str, str]]:
    """Each is a section, a count, what it counts, and a remark."""
    grammar = findings.grammar

    def unchecked(rules: Sequence[Rule]) -> int:
        return sum(rule.support == 1 for rule in rules)

    def unused(rules: Sequence[Rule | Choice]) -> int:
        return sum(not findings.uses[rule].right for rule in rules)

    doubts = (
        ("unexplained", len(findings.unexplained), "example", "that the grammar does not explain"),
        ("schemas", unchecked(grammar.schemas), "schema", "induced from one example, and so unchecked"),
        (
            "primitives",
            unchecked(grammar.primitives),
            "primitive",
            "induced from one example, and so unchecked",
        ),
        (
            "heads",
            unused(grammar.records.heads if grammar.records else ()),
            "head",
            "that no example here supports",
        ),
        ("schemas", unused(grammar.schemas), "schema", "that no example here supports"),
        ("primitives", unused(grammar.primitives), "primitive", "that no example here supports"),
        (
            "rewrites",
            unchecked(grammar.rewrite_schemas),
            "rule",
            "induced from one example, and so unchecked",
        ),
        ("rewrites", unused(grammar.rewrite_schemas), "rule", "that no example here supports"),
        (
            "precedence",
            len(grammar.precedence.undecided),
            "pair",
            "of schemas whose order no example decided",
        ),
    )
    return [doubt for doubt in doubts if doubt[1]]
