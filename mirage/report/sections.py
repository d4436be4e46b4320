"""The sections of the report, as HTML. One that has nothing to say is empty."""

from collections.abc import Sequence

from mirage.corpus import as_text
from mirage.engine import SchemaLibrary
from mirage.engine.branching import shares
from mirage.errors import SolveError
from mirage.grammar.rules import Schema
from mirage.grammar.spelling import counted
from mirage.interface import Grammar
from mirage.notebook import (
    ORDERING_HEADS,
    category_rows,
    code,
    escape,
    marks_html,
    ordering_cells,
    rule_html,
    table_html,
    table_rows,
    tree_html,
    weight_html,
    weights_html,
)
from mirage.report.branches import branching_picture, format_probability
from mirage.report.canvas import Canvas
from mirage.report.diffs import diff_html
from mirage.report.facts import facts_picture
from mirage.report.findings import Findings, Uses
from mirage.report.pictures import bits_picture, cscg_picture, explained_picture, precedence_picture
from mirage.values.expressions import Call

# The most that a page shows of each kind.
DETAILED_SCHEMAS = 200
TEMPLATE_ITEMS = 100  # in a schema whose graph is drawn
MEANINGS = 2000
GRAPH_WORDINGS = 400  # of a meaning whose graph is drawn
PRIMITIVES = 5000
TABLE_LINES = 1000  # of one table
EXAMPLES = 5  # for one schema
PAIRS = 1000
TREES = 5
TREE_WORDS = 60
MISSES, OPEN_MISSES = 100, 10


def schemas(findings: Findings) -> str:
    grammar, library = findings.grammar, SchemaLibrary(findings.grammar)
    if grammar.weights:
        return _meanings(findings, library)
    detailed = set(grammar.schemas[:DETAILED_SCHEMAS])
    levels = []
    for rank, level in enumerate(grammar.precedence.levels, 1):
        entries = "\n".join(_schema(findings, library, s, s in detailed) for s in level.schemas)
        levels.append(f'<div class="level"><h3>{rank} {level.associativity}</h3><div>{entries}</div></div>')
    note = (
        "By level, in the order in which they apply. Open one for its examples, a derivation and its graph."
    )
    return _note(note) + "\n".join(levels) if levels else ""


def _schema(findings: Findings, library: SchemaLibrary, schema: Schema, detailed: bool) -> str:
    body = _note(f"Only the first {DETAILED_SCHEMAS} schemas are shown in full.")
    if detailed:
        body = _evidence(findings, findings.uses[schema].right)
        body += "<h3>CSCG: a row for each symbol, a circle for each of its clones</h3>"
        body += (
            _figure(cscg_picture(library[schema])) if _drawable(schema) else _note("Too long to draw here.")
        )
    summary = f"<summary>{_counts(findings.uses[schema], marks_html(schema))}{rule_html(schema)}</summary>"
    return f'<details class="schema">{summary}<div>{body}</div></details>'


def _meanings(findings: Findings, library: SchemaLibrary) -> str:
    groups = list(findings.grammar.wordings.values())
    entries = (
        _meaning(findings, library, group, n < DETAILED_SCHEMAS) for n, group in enumerate(groups[:MEANINGS])
    )
    note = (
        "By meaning, each under its likeliest wording. Open one for its wordings, its examples and its graph."
    )
    rest = _note(f"… and {len(groups) - MEANINGS:,} more") * (len(groups) > MEANINGS)
    return _note(note) + "\n".join(entries) + rest if groups else ""


def _meaning(findings: Findings, library: SchemaLibrary, wordings: Sequence[Schema], detailed: bool) -> str:
    ranked = sorted(zip(wordings, shares(wordings), strict=True), key=lambda pair: -pair[1])
    first, uses = ranked[0][0], findings.uses_of(wordings)
    rows = [
        (
            rule_html(s),
            weight_html(s),
            format_probability(share) or "1",
            _counts(findings.uses[s], marks_html(s)),
        )
        for s, share in ranked
    ]
    body = table_html(("Wording", "Weight", "Probability", ""), rows)
    if detailed:
        body += _evidence(findings, uses.right)
        body += "<h3>CSCG: a box for each clone, and the probability of each step that is not certain</h3>"
        drawable = _drawable(first) and len(wordings) <= GRAPH_WORDINGS
        body += _figure(branching_picture(library[first])) if drawable else _note("Too large to draw here.")
    count = f'<span class="faint">{counted(len(wordings), "wording")},</span>'
    summary = f"<summary>{_counts(uses, count)}{rule_html(first)}</summary>"
    return f'<details class="schema">{summary}<div>{body}</div></details>'


def _evidence(findings: Findings, examples: Sequence[int]) -> str:
    if not examples:
        return ""
    rows = [_example_cells(findings, index) for index in _spread(findings, examples, EXAMPLES)]
    table = table_html(("Line", "Command", "Output"), rows)
    return f"<h3>Supporting examples</h3>{table}<h3>Shortest derivation</h3>{_tree(findings, examples[0])}"


def _drawable(schema: Schema) -> bool:
    return (
        sum(len(part.postfix) if isinstance(part, Call) else 1 for part in schema.template) <= TEMPLATE_ITEMS
    )


def weights(grammar: Grammar) -> str:
    digest = weights_html(grammar.weights) if grammar.weights else ""
    note = "The derivation with the greatest sum of weights wins. These count too; the grammar's file has them all."
    return digest and _note(note) + digest


def primitives(findings: Findings) -> str:
    rows = []
    for primitive in findings.grammar.primitives:
        shortest = [_example_cells(findings, index, 200) for index in findings.uses[primitive].right[:1]]
        example = "".join(
            f'{command} <span class="faint">⇒ {output}</span>' for _, command, output in shortest
        )
        rows.append((rule_html(primitive), _counts(findings.uses[primitive], marks_html(primitive)), example))
    table = table_html(("Rule", "Support", "Shortest example"), rows, PRIMITIVES)
    prompt = "Filter by word, output, category or mark"
    field = f'<input id="filter" type="search" size="36" placeholder="{prompt}" aria-label="{prompt}">'
    return f'{field}<span id="matches" class="faint"></span><div id="lexicon">{table}</div>' if rows else ""


def tables(grammar: Grammar) -> str:
    parts = []
    for table in grammar.all_tables:
        lines = len(table.entries) + len(table.cases)
        role = "; it turns the value of a whole command into the answer" * (table == grammar.output)
        summary = f'{code(table.name)} <span class="faint">{counted(lines, "line")}{role}</span>'
        body = table_html(("Line",), table_rows(table, TABLE_LINES), TABLE_LINES)
        parts.append(_folded(summary, body, lines <= 20))
    note = "A table gives the entry for its argument, or else the first case that applies."
    return _note(note) + "\n".join(parts) if parts else ""


def categories(grammar: Grammar) -> str:
    return table_html(("Name", "Members"), category_rows(grammar)) if grammar.categories else ""


def precedence(grammar: Grammar) -> str:
    if not grammar.schemas or grammar.weights:
        return ""
    evidence, undecided = grammar.precedence.evidence, grammar.precedence.undecided
    counts = "The counts are of the examples that the grammar was induced from."
    html = _note(f"Higher rows apply first. {counts if evidence else 'This grammar records no counts.'}")
    if len(grammar.schemas) <= DETAILED_SCHEMAS:
        html += _figure(precedence_picture(SchemaLibrary(grammar)))
    if undecided:
        advice = _note(
            "No example tells these orders apart. <code>mirage ask</code> finds commands that would."
        )
        table = table_html(ORDERING_HEADS[:2], [ordering_cells(pair)[:2] for pair in undecided], PAIRS)
        html += _folded(counted(len(undecided), "undecided pair"), advice + table, len(undecided) <= 10)
    if decided := [ordering_cells(pair)[:4] for pair in evidence if not pair.undecided]:
        html += _folded(counted(len(decided), "decided pair"), table_html(ORDERING_HEADS[:4], decided, PAIRS))
    return html


def derivations(findings: Findings) -> str:
    chosen = _spread(findings, findings.explained, TREES)
    middle = chosen[len(chosen) // 2 :][:1]
    trees = [
        _folded(code(as_text(findings.corpus.inputs[index])), _tree(findings, index), index in middle)
        for index in chosen
    ]
    note = "From short commands to long. Each bar spans the words that a rule reduced, and holds their value."
    note += " Skipped words are struck through." * bool(findings.grammar.weights)
    note += " Below each tree, the answer's facts are drawn as a graph." * bool(findings.grammar.notation)
    return _note(note) + "\n".join(trees) if trees else ""


def unexplained(findings: Findings) -> str:
    total = len(findings.unexplained)
    if not total:
        return _note("The grammar explains every example.")
    misses = [_miss(findings, index) for index in findings.unexplained[:MISSES]]
    rest = f" This page has {MISSES}; <code>mirage eval --errors</code> lists all." * (total > MISSES)
    html = _note(f"{counted(total, 'example')}, shortest first.{rest}") + "\n".join(misses[:OPEN_MISSES])
    later = misses[OPEN_MISSES:]
    return html + (_folded(f"{len(later)} more", "\n".join(later)) if later else "")


def _miss(findings: Findings, index: int) -> str:
    grammar, got = findings.grammar, findings.outputs[index]
    line, command, expected = _example_cells(findings, index)
    if got is None:
        outcome, tree = f'<span class="wrong">{_failure(findings, index)}</span>', ""
    else:
        expected, outcome = diff_html(grammar, _expected(findings, index), got)
        tree = _folded('<span class="faint">derivation</span>', _tree(findings, index))
    rows = {f"line {line}": command, "expected": expected, "got": outcome}
    table = "".join(f"<tr><th>{name}</th><td>{cell}</td></tr>" for name, cell in rows.items())
    return f'<div class="miss"><table>{table}</table>{tree}</div>'


def _failure(findings: Findings, index: int) -> str:
    try:
        return code(findings.derivation(index).output)
    except SolveError as error:
        return escape(str(error), 600)


def search(grammar: Grammar) -> str:
    if not (history := grammar.history):
        return _note("This grammar records no search.")
    charts = bits_picture(history).svg() + explained_picture(history).svg()
    rows = [
        (str(number), str(m.round), escape(m.proposer, 80), f"{m.size:,}", f"{m.error:,}", f"{m.explained:,}")
        for number, m in enumerate(history, 1)
    ]
    table = table_html(("", "Round", "Proposer", "Grammar bits", "Unexplained bits", "Explained"), rows)
    note = _note(
        "The search keeps a grammar if it shortens the rules plus the outputs that they leave unexplained."
    )
    return f'{note}<div class="charts">{charts}</div>' + _folded(counted(len(rows), "improvement"), table)


def _counts(uses: Uses, marks: str) -> str:
    parts = [marks]
    if uses.right:
        parts.append(f'<span class="faint">{counted(len(uses.right), "example")}</span>')
    else:
        parts.append('<span class="mark doubt">unsupported</span>')
    if uses.wrong:
        parts.append(f'<span class="wrong">{len(uses.wrong):,} unexplained</span>')
    return f'<span class="counts">{" ".join(parts)}</span>'


def _spread(findings: Findings, examples: Sequence[int], count: int) -> list[int]:
    """Up to `count` different commands, evenly spaced from the first example to the last."""
    picks = [examples[(len(examples) - 1) * n // (count - 1)] for n in range(count)] if examples else []
    return list({findings.corpus.inputs[index]: index for index in reversed(picks)}.values())[::-1]


def _expected(findings: Findings, index: int) -> str:
    return findings.grammar.spell_output(findings.corpus.outputs[index])


def _example_cells(findings: Findings, index: int, limit: int = 400) -> tuple[str, str, str]:
    command, output = as_text(findings.corpus.inputs[index]), _expected(findings, index)
    return str(findings.corpus.lines[index]), code(command, limit), code(output or "∅", limit)


def _tree(findings: Findings, index: int) -> str:
    grammar, command = findings.grammar, findings.corpus.inputs[index]
    if len(grammar.tokenize(command)) > TREE_WORDS:
        return _note("Too long to draw here; <code>mirage solve --trace</code> prints it.")
    derivation = findings.derivation(index)
    tree = tree_html(derivation, derivation.output_line)
    if grammar.notation and derivation.graph and derivation.graph.facts:
        return tree + _figure(facts_picture(derivation.graph, grammar.notation))
    return tree


def _figure(canvas: Canvas) -> str:
    return f'<div class="scroll">{canvas.svg()}</div>'


def _folded(summary: str, body: str, start_open: bool = False) -> str:
    return f"<details{' open' * start_open}><summary>{summary}</summary>{body}</details>"


def _note(html: str) -> str:
    return f'<p class="faint">{html}</p>'
