import json
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest
from written import ARITHMETIC, CALLS, SCAN

from mirage import MirageError
from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import Grammar, Ordering, Precedence
from mirage.grammar.spelling import quote
from mirage.report import show

SVG = "{http://www.w3.org/2000/svg}"


def elements(svg, tag):
    return list(ElementTree.fromstring(svg.encode()).iter(SVG + tag))


def texts(svg):
    return [element.text for element in elements(svg, "text")]


def graphviz(dot, format):
    if not shutil.which("dot"):
        pytest.skip("Graphviz's dot is not on PATH")
    done = subprocess.run(["dot", f"-T{format}"], input=dot.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout.decode()


def test_text_has_the_rules_the_counts_and_each_graph(evidenced):
    lines = [" ".join(line.split()) for line in show(evidenced).splitlines()]
    assert "run -> I_RUN @fixed @support 1 # one example: unchecked" in lines
    assert "$x $d $x twice 17 2" in lines
    assert "$x and $y $x after $y 0 0 undecided" in lines
    assert "6 clones of 4 symbols: ($x #1) → (twice) → (->) → ($x #2) → ($x #3) → (end)" in lines
    assert sum("clones of" in line for line in lines) == len(evidenced.schemas)


def test_svg_has_a_circle_for_each_clone_and_the_counts(evidenced):
    clones = sum(len(schema.pattern) + len(schema.template) + 2 for schema in evidenced.schemas)
    assert len(elements(show(evidenced, "svg", ["graphs"]), "circle")) == clones
    assert {"41", "17:2", "?", "level 4 left"} <= set(texts(show(evidenced, "svg", ["precedence"])))


def test_evidence_on_many_pairs_is_a_matrix_of_bounded_width():
    g = random_grammar(1, GrammarOptions(schemas=(30, 30), width=3))
    pairs = list(combinations(dict.fromkeys(schema.pattern for schema in g.schemas), 2))
    g = replace(g, precedence=Precedence(g.precedence.levels, tuple(Ordering(*pair, 3) for pair in pairs)))
    svg = show(g, "svg", ["precedence"])
    assert sum(title.text.endswith("3 for, 0 against") for title in elements(svg, "title")) == len(pairs)
    assert int(elements(svg, "svg")[0].get("width")) < 1200


def test_graphviz_reads_the_edges_and_their_counts(evidenced):
    drawn = json.loads(graphviz(show(evidenced, "dot"), "json"))
    labels = {node["_gvid"]: node["label"] for node in drawn["objects"]}
    edges = {(labels[e["tail"]], labels[e["head"]], e.get("label", "")) for e in drawn["edges"]}
    assert {("$x twice", "$x and $y", "41"), ("$x and $y", "$x after $y", "?"), ("twice", "->", "")} <= edges


@pytest.mark.parametrize("format", ["svg", "dot"])
def test_markup_in_words_stays_text(marked_up, markup, format):
    picture = show(marked_up, format)
    svg = picture if format == "svg" else graphviz(picture, "svg")
    assert set(map(quote, markup)) <= set(texts(svg))
    assert not elements(svg, "script") and not elements(svg, "b")


def test_graphviz_reads_a_listing_that_is_longer_than_its_buffer():
    g = Grammar.parse("mirage-grammar 2\nprimitives\n" + "".join(f"word{n} -> <W{n}>\n" for n in range(1200)))
    assert "word1199" in graphviz(show(g, "dot", ["rules"]), "svg")


def test_every_kind_of_grammar_can_be_drawn():
    for g in (
        Grammar(),
        ARITHMETIC,
        *(random_grammar(seed, GrammarOptions(awkward=True)) for seed in range(3)),
    ):
        assert "Rules" in texts(show(g, "svg")) and "Rules" in texts(graphviz(show(g, "dot"), "svg"))


def test_a_wrong_format_or_part_is_refused():
    with pytest.raises(MirageError, match="one of text, dot, svg"):
        show(SCAN, "png")
    with pytest.raises(MirageError, match="some of rules"):
        show(SCAN, parts=["lexicon"])


def test_the_command_follows_the_suffix_and_spares_the_grammar(run, tmp_path):
    SCAN.save(path := tmp_path / "g.mirage")
    assert run("show", "-g", path).stdout == show(SCAN)
    assert run("show", "-g", path, "--part", "graphs", "-o", tmp_path / "g.svg").stdout == ""
    assert (tmp_path / "g.svg").read_text(encoding="utf-8") == show(SCAN, "svg", ["graphs"])
    result = run("show", "-g", path, "-o", path)
    assert result.exit_code == 2 and "would overwrite" in result.stderr
    assert Grammar.load(path) == SCAN


@pytest.mark.parametrize("format", ["text", "dot", "svg"])
def test_glue_is_a_symbol_of_the_graph(format):
    assert "glue" in show(CALLS, format, ["graphs"])
