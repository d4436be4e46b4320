"""What the commands, the pages and the exports make of a weighted grammar."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from weighted import GEOGRAPHY, W

from mirage import Grammar, Result
from mirage.cli.summary import as_json, describe
from mirage.induction.result import Fit, Unexplained
from mirage.report import report_html, show, to_json, to_python

G = Grammar.parse(GEOGRAPHY)
PAIRS = [("what states", "state"), ("state of texas", "and(state, tx)"), ("texas", "TX"), ("what", "none")]


@pytest.fixture(scope="module")
def large():
    rules = "".join(f"w{n} -> f @support {n + 2}\n" for n in range(60))
    words = [f"word{n} 0.5" for n in range(5000)]
    return Grammar.parse(W + rules + f"skip\n{' '.join(words)}\ncues\nanywhere f {' '.join(words)}")


@pytest.fixture
def path(tmp_path):
    G.save(tmp_path / "g.mirage")
    return tmp_path / "g.mirage"


def test_show_has_the_weights_and_one_graph_for_each_meaning():
    text = show(G)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "(border|borders) $x -> next_to($x) @weight 1.5" in lines
    assert "what 0 the 0 <other> -2" in lines and "inside 1 name <Aa> 1" in lines
    assert "─0.9→ ($x #1) ─0.33→ (of" in text
    assert text.count("clones of") == len(G.wordings)
    assert "level" not in text and "Precedence" not in text


def test_the_pictures_have_the_probabilities():
    svg = ElementTree.fromstring(show(G, "svg").encode())
    assert {"0.75", "0.25", "0.9", "0.33", "start"} <= {element.text for element in svg.iter()}
    assert "[label=0.33]" in show(G, "dot")


def test_many_weights_are_summed_up(large):
    result = Result(large, [], "no_improvement", Fit(9, 10), None, list)
    views = [show(large, format) for format in ("text", "dot", "svg")]
    views += [large._repr_html_(), report_html(large, [("w1", "f")]), "\n".join(describe(result, 1))]
    assert all("5,000" in view and view.count("word") < 200 for view in views)
    assert "48 rarer wordings" in views[0] and "48 rarer wordings" in views[2]


def test_the_summary_is_short_and_a_fit_of_nine_tenths_is_no_failure(large):
    unexplained = [Unexplained(line, "a", "b", None) for line in range(100)]
    result = Result(large, unexplained, "no_improvement", Fit(900, 1000), Fit(8, 10), list)
    text = "\n".join(describe(result, 1))
    assert "w59 -> f" in text and "w0 -> f" not in text and "… and 20 rarer rules" in text
    assert "… and 90 more" in text and not as_json(result, 0, False)["failed"]
    assert as_json(result, 1, front=False)["weights"] == [0] * 60


def test_the_report_groups_wordings_and_strikes_out_skipped_words():
    page = report_html(G, PAIRS)
    body = page[page.index("<body") :]
    assert body.count('<details class="schema">') == len(G.wordings)
    assert "2 of 4 examples explained" in body and "no rules make a whole command" in body
    assert '<th class="skipped" title="skipped"><code>what</code>' in body and "<del>TX</del>" in body
    assert not [word for word in ("level", "Precedence", "undecided") if word in body]


def test_a_notebook_shows_weights_and_skipped_words():
    assert "<td>1.5</td>" in G._repr_html_() and "Level" not in G._repr_html_()
    assert G.trace("the states")._repr_html_().count('<th class="skipped"') == 1


def test_json_has_the_weights_and_the_names_that_cues_use():
    document = json.loads(to_json(G))
    weighted = document["weighted"]
    assert (document["version"], document["levels"], document["limits"]["command_tokens"]) == (2, [], 60)
    assert [schema["weight"] for schema in weighted["schemas"]] == [schema.weight for schema in G.schemas]
    assert weighted["skips"] == {"what": 0, "the": 0, "<other>": -2}
    assert weighted["cues"][0] == {"role": "inside", "target": "name", "weights": {"<Aa>": 1}}
    swapped = weighted["schemas"][-2]
    assert swapped["ranks"] == [1, 0]
    assert weighted["meanings"][swapped["meaning"]]["slots"][0] == {"place": "and($, _)"}


def test_the_module_runs_with_no_packages(tmp_path):
    (tmp_path / "rules.py").write_text(to_python(G), encoding="utf-8")
    script = [sys.executable, "-I", "-S", tmp_path / "rules.py", "states called New York"]
    assert subprocess.check_output(script, text=True) == 'and(state, name("New York"))\n'


def test_solve_traces_and_says_once_why_there_is_no_network(run, path):
    result = run("solve", "-g", path, "--trace", "the states", "what state")
    assert "skipped: the\nstate\n" in result.stdout and result.stderr.count("has weights") == 1
    refused = run("solve", "-g", path, "--engine", "neural", "states")
    assert refused.exit_code == 2 and "use the dual or the symbolic engine" in refused.stderr


def test_eval_and_fill(run, path, tmp_path):
    (tmp_path / "c.tsv").write_text("".join(f"{command}\t{output}\n" for command, output in PAIRS))
    result = run("eval", "-g", path, tmp_path / "c.tsv", "--errors", "--engine", "dual")
    assert "2 of 4 correct" in result.stdout and "4 commands went on symbolically" in result.stderr
    (tmp_path / "t.csv").write_text("input,output\nthe states,\nwhat,\n")
    filled = run("fill", "-g", path, tmp_path / "t.csv", "-o", "-").stdout
    assert "the states,state" in filled and "no rules make" in filled
