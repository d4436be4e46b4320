"""What the commands and the pages make of a grammar of records."""

import json
import re
from xml.etree import ElementTree

import pytest
from recorded import ORDERS, V3

from mirage import Grammar, Result, Solver
from mirage.engine import SchemaGraph
from mirage.report import report_html, show

G = Grammar.parse(ORDERS)
PAIRS = [
    ("two teas", '{"order": [{"item": "tea", "count": 2}]}'),
    (
        "of red wine please on 3 may",
        '{"order": [{"item": "red wine", "count": 1}], "day": "05-03", "key": "WINE"}',
    ),
    ("tea", ""),
]


def test_dual_takes_each_value_from_its_graph(monkeypatch):
    monkeypatch.setattr(SchemaGraph, "apply", lambda graph, arguments: ("7",))
    assert Solver(G, "dual").solve("two teas") == '{"order": [{"item": "7", "count": 7}]}'
    assert Solver(G, "symbolic").solve("two teas") == PAIRS[0][1]


def test_show_has_the_heads_lists_fields_and_sub_grammars():
    lines = [" ".join(line.split()) for line in show(G).splitlines()]
    assert {'list extras @opens ", " @between ", "', "count -> 1 @weight 5", "grammar month"} <= set(lines)
    assert {"stop stop", "item 3 count", "key (apart) 1"} <= set(lines)
    assert "No word may be skipped." not in lines
    assert sum("clones of" in line for line in lines) == len(G.wordings)
    assert list(Result(G, [], "no_improvement", None, None, list).library) == list(G.schemas)


def test_the_report_counts_the_examples_of_each_head():
    page = report_html(G, PAIRS)
    sections = dict(re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.S))
    assert {
        "heads",
        "lists",
        "implied",
        "fields",
        "grammars",
    } <= sections.keys() and "categories" not in sections
    assert "2 examples" in sections["heads"] and "1 unexplained" in sections["heads"]
    assert '<a href="#heads">1 head</a> that no example here supports' in page


def test_a_notebook_shows_the_forms_and_puts_rules_that_share_a_word_in_different_rows():
    assert all(title in G._repr_html_() for title in ("Heads", "list items", "Implied values", "Grammar"))
    derivation = G.trace(PAIRS[1][0])
    rows = re.findall(r"<tr>(.*?)</tr>", derivation._repr_html_(), re.S)
    assert max(sum(map(int, re.findall(r'colspan="(\d+)"', row))) for row in rows) == len(derivation.words)
    assert '<span class="slot">$items</span>' in rows[-1] and "implied" in rows[-1]


def test_users_text_stays_text(markup):
    for text in markup:
        word, out = json.dumps(text), "${" + json.dumps(text) + "}"
        grammar = Grammar.parse(
            f"{V3}records\n {word} -> {out}$all\nlist all @between {word}\n | {out}$a\nimplied\n a -> {out} @weight 1\n"
            f"weighted\n {word} $x:inner -> {out} : a\ncues\n anywhere {word} {word} 1\n before a {word} 1\n"
            f"grammar inner\n primitives\n {word} -> {out}"
        )
        pages = grammar._repr_html_(), grammar.trace(text)._repr_html_(), report_html(grammar, [(text, text)])
        assert not [page for page in pages if text in page or "<script>document" in page or "<img" in page]
        ElementTree.fromstring(show(grammar, "svg").encode())


@pytest.mark.parametrize("engine", ["dual", "symbolic"])
def test_solve_traces_and_eval_scores(run, tmp_path, engine):
    G.save(path := tmp_path / "g.mirage")
    traced = run("solve", "-g", path, "--engine", engine, "--trace", "a tea").stdout
    assert 'order -> {"order": [$items]$extras}' in traced
    assert "implied unless said: count -> 1\nskipped: a\n" in traced
    (tmp_path / "c.jsonl").write_text(
        "".join(json.dumps({"input": c, "output": o}) + "\n" for c, o in PAIRS[:2])
    )
    assert "2 of 2 correct" in run("eval", "-g", path, tmp_path / "c.jsonl", "--engine", engine).stdout
