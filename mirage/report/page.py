"""The report: one page that needs no other file, and whose size is bounded whatever the corpus's."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from mirage.corpus import as_corpus
from mirage.grammar.abridging import count_cues
from mirage.grammar.rules import Rule
from mirage.grammar.spelling import counted
from mirage.grammar.writing import count_table_lines
from mirage.interface import Grammar, Match
from mirage.notebook import escape, stylesheet
from mirage.report import sections
from mirage.report.findings import Findings, examine

_COMPARED = {
    "tokens": "Outputs are compared token for token. ",
    "facts": "Outputs are compared as sets of facts, whatever the names of their variables. ",
}
_FILTER = """
const filter = document.getElementById("filter"), rows = [...document.querySelectorAll("#lexicon tbody tr")];
const texts = rows.map(row => (row.cells[0].textContent + " " + row.cells[1].textContent).toLowerCase());
filter?.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\\s+/);
  rows.forEach((row, index) => { row.hidden = !words.every(word => texts[index].includes(word)); });
  const shown = rows.filter(row => !row.hidden).length;
  document.getElementById("matches").textContent = `${shown} of ${rows.length}`;
});
"""


def report_html(
    grammar: Grammar, pairs: Iterable[Any], title: str = "Grammar report", *, match: Match = "exact"
) -> str:
    """A page on what `grammar` makes of some examples: a corpus, or pairs as `mirage.induce` takes them."""
    findings = examine(grammar, as_corpus(pairs), match)
    parts = {
        "Schemas": sections.schemas(findings),
        "Primitives": sections.primitives(findings),
        "Tables": sections.tables(grammar),
        "Categories": sections.categories(grammar),
        "Precedence": sections.precedence(grammar),
        "Weights": sections.weights(grammar),
        "Derivations": sections.derivations(findings),
        "Unexplained": sections.unexplained(findings),
        "Search": sections.search(grammar),
    }
    parts = {name: part for name, part in parts.items() if part}
    links = "".join(f'<a href="#{name.lower()}">{name}</a>' for name in parts)
    body = "\n".join(f'<section id="{n.lower()}"><h2>{n}</h2>\n{part}</section>' for n, part in parts.items())
    digest = base64.b64encode(hashlib.sha256(_FILTER.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    style = stylesheet() + files("mirage.report").joinpath("page.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body class="mirage">
<header><h1>{escape(title)}</h1>
{_summary(findings, match)}</header>
<nav><div>{links}</div></nav>
<main>
{body}
</main>
<script>{_FILTER}</script>
</body>
</html>
"""


def _summary(findings: Findings, match: Match) -> str:
    grammar, total, explained = findings.grammar, len(findings.corpus), len(findings.explained)
    figures = {
        f"{explained:,} of {counted(total, 'example')} explained": f"{1000 * explained // total / 10:g}%",
    }
    if grammar.weights:
        figures[f"weighted rules, for {counted(len(grammar.wordings), 'meaning')}"] = (
            f"{len(grammar.schemas):,}"
        )
        figures[f"cues, and {counted(len(grammar.weights.skips), 'word')} to skip"] = (
            f"{count_cues(grammar.weights):,}"
        )
    elif grammar.rules or not grammar.all_tables:
        figures[f"schemas, in {counted(len(grammar.precedence.levels), 'level')}"] = (
            f"{len(grammar.schemas):,}"
        )
        figures["primitives"] = f"{len(grammar.primitives):,}"
    if grammar.all_tables:
        figures[f"lines, in {counted(len(grammar.all_tables), 'table')}"] = f"{count_table_lines(grammar):,}"
    tiles = "".join(f"<div><b>{figure}</b>{name}</div>" for name, figure in figures.items())
    doubts = "".join(f"<li>{doubt}</li>" for doubt in _doubts(findings))
    settings = _COMPARED.get(match, "") + _settings(grammar)
    return (
        f'<p class="faint">Corpus: {escape(Path(findings.corpus.source).name)}. {escape(settings, 600)}</p>'
        f'<div class="figures">{tiles}</div>' + f"<b>What to check</b><ul>{doubts}</ul>" * bool(doubts)
    )


def _settings(grammar: Grammar) -> str:
    notes = [f"Tokens: {grammar.tokenizer.tokens}."]
    if parts := grammar.tokenizer.parts:
        notes.append(f"Words are cut into {counted(len(parts), 'known part')}.")
    notes += ["Case is ignored."] * grammar.tokenizer.ignore_case
    notes += ["Values are integers."] * (grammar.values == "integer")
    notes += ["Values are facts."] * bool(grammar.notation)
    notes += ["Unknown words copy through."] * grammar.copy_through
    return " ".join(notes + [f"Brackets: {opening} {closing}" for opening, closing in grammar.brackets])


def _doubts(findings: Findings) -> list[str]:
    grammar = findings.grammar

    def unchecked(rules: Sequence[Rule]) -> int:
        return sum(rule.support == 1 for rule in rules)

    def unused(rules: Sequence[Rule]) -> int:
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
        ("schemas", unused(grammar.schemas), "schema", "that no example here supports"),
        ("primitives", unused(grammar.primitives), "primitive", "that no example here supports"),
        (
            "precedence",
            len(grammar.precedence.undecided),
            "pair",
            "of schemas whose order no example decided",
        ),
    )
    return [f'<a href="#{part}">{counted(n, noun)}</a> {remark}' for part, n, noun, remark in doubts if n]
