"""What the commands, the pages and the exports make of a grammar of facts."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from diffed import diff_html
from written_facts import CASES, EVENT_ANSWERS, EVENTS, QUERIES

from mirage import Grammar, MirageError, Solver
from mirage.parsing.sampling import sample_examples
from mirage.report import report_html, show, to_json, to_python
from mirage.report.facts import FACTS, facts_picture

# As the learner writes them: a rule for each word, wordless chains between latent categories, and words to skip.
LEARNED = (
    "mirage-grammar 2\nfacts naming position\nweighted c2\n"
    + "".join(f"w{n} -> ?k{n} : c3 @weight 2 @support {n + 1}\n" for n in range(250))
    + """$w<word> -> ?$w : c3 @support 9
    $x:c3 -> $x | $x(?$x) : c1 @support 90
    $x:c1 -> $x : c2 @weight -6 @support 40
    $x:c2 by $y:c1 -> $y | near(?$x, ?$y) : c2 @support 30
    skip
    the 0
    """
)
LEARNED_ANSWERS = {"the w7 by the cat": "cat(x4) & k7(x1) & near(x1, x4)", "the w249": "k249(x1)", "": None}
ALL = pytest.mark.parametrize(
    ("text", "answers"), [*CASES, (LEARNED, LEARNED_ANSWERS)], ids=["events", "queries", "learned"]
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "g.mirage").write_text(EVENTS)
    return tmp_path / "g.mirage"


def texts_in(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter() if element.tag.endswith("text")]


@ALL
def test_the_engines(text, answers):
    grammar = Grammar.parse(text)
    for engine in ("dual", "symbolic"):
        solver = Solver(grammar, engine)
        assert [attempt.output for attempt in solver.attempts(list(answers) * 2)] == [*answers.values()] * 2
        assert solver.trace(next(iter(answers))).graph.facts
    with pytest.raises(MirageError, match="has weights instead"):
        Solver(grammar, "neural")


@ALL
def test_the_module_answers_as_the_library_does(text, answers):
    grammar, module = Grammar.parse(text), {"__name__": "not_in_sys_modules"}
    exec(to_python(grammar), module)
    sampled = dict(sample_examples(grammar, 15, max_length=8))
    assert len(sampled) == 15
    for command, answer in (answers | sampled).items():
        if answer is None:
            with pytest.raises(module["SolveError"]):
                module["solve"](command)
        else:
            assert module["solve"](command) == answer


@ALL
def test_the_views(text, answers):
    grammar, command = Grammar.parse(text), next(iter(answers))
    assert "facts naming" in show(grammar) and "(|)" in show(grammar, parts=["graphs"])
    assert "Weighted rules" in grammar._repr_html_() and " | " in grammar.trace(command)._repr_html_()
    page = report_html(grammar, [pair for pair in answers.items() if pair[1]])
    assert "explains every example" in page and "The answer's facts" in page and len(page) < 1_000_000


def test_a_long_lexicon_leaves_the_report_room_for_the_rules_with_slots():
    page = report_html(Grammar.parse(LEARNED), [("w7 by cat", "cat(x2) & k7(x0) & near(x0, x2)")])
    entries = page.split('<details class="schema">')[1:]
    assert len(entries) == 254 and sum("<h3>CSCG" in entry for entry in entries) == 200
    assert all("Supporting examples" in entry for entry in entries[-4:])


def test_the_module_runs_with_no_packages(tmp_path):
    (tmp_path / "rules.py").write_text(to_python(Grammar.parse(EVENTS)), encoding="utf-8")
    script = [sys.executable, "-I", "-S", tmp_path / "rules.py", "Ann slept"]
    assert subprocess.check_output(script, text=True) == EVENT_ANSWERS["Ann slept"] + "\n"


def test_json_says_that_values_are_facts_and_how_they_are_written():
    document = json.loads(to_json(Grammar.parse(QUERIES)))
    assert (document["values"], document["limits"]["facts"]) == ("facts", 10_000)
    assert document["notation"].items() >= {"separator": " . ", "variables": "?v#", "names": []}.items()


def test_the_graph_has_each_node_and_fact_once_and_an_arrow_for_each_relation():
    grammar = Grammar.parse(EVENTS)
    svg = facts_picture(grammar.trace("<b>& saw the cat on a mat").graph, grammar.notation).svg()
    relations = ["see.agent(x_1, <b>&)", "see.theme(x_1, x_3)", "cat.on(x_3, x_6)"]
    assert sorted(texts_in(svg)) == sorted(
        ["<b>&", "x_1", "x_3", "x_6", "* cat(x_3)", "mat(x_6)", *relations]
    )
    assert svg.count("<polygon") == len(relations)


def test_a_graph_with_no_nodes_or_too_many_facts():
    many = " | ".join(f"fact{n}" for n in range(FACTS + 5))
    grammar = Grammar.parse(f"mirage-grammar 2\nfacts first 1\nweighted\n a -> A | {many}")
    texts = texts_in(facts_picture(grammar.trace("a").graph, grammar.notation).svg())
    assert texts[FACTS - 1 :] == [f"fact{FACTS - 1}", "… and 5 more"]


@pytest.mark.parametrize(
    ("got", "marked"),
    [
        ("b(x_5, Ann) AND c(x_5)", ("<del>a(x_1)</del>\nb(x_1, Ann)", "b(x_5, Ann)\n<ins>c(x_5)</ins>")),
        ("a(x_1) AND b(x_2, Ann)", ("a(x_1)\n<del>b(x_1, Ann)</del>", "a(x_1)\n<ins>b(x_2, Ann)</ins>")),
    ],
)
def test_a_diff_marks_whole_facts(got, marked):
    found = diff_html(Grammar.parse(EVENTS), "a(x_1) AND b(x_1, Ann)", got)
    assert found == tuple(f"<code>{side}</code>" for side in marked)


def test_eval_and_report_match_facts(run, path, tmp_path):
    rows = {
        "a cat slept": "sleep.agent(x_8, x_9) AND cat(x_9)",
        "a dog slept": "dog(x_1) AND sleep.agent(x_1, x_2)",
        "Ann slept": EVENT_ANSWERS["Ann slept"],
    }
    (corpus := tmp_path / "c.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows.items()))
    exact = run("eval", "-g", path, corpus)
    assert "1 of 3 correct" in exact.stdout and "`--match facts` would count 1 more" in exact.stderr
    assert "2 of 3 correct" in run("eval", "-g", path, corpus, "--match", "facts").stdout
    assert "2 of 3 examples" in run("report", "-g", path, corpus, "--match", "facts").stdout
    for name in ("eval", "report"):
        refused = run(name, "-g", "scan", corpus, "--match", "facts")
        assert refused.exit_code == 2 and "this one writes text" in refused.stderr


def test_solve_traces_and_invert_refuses(run, path):
    lines = run("solve", "-g", path, "--trace", "a cat um slept").stdout.splitlines()
    assert lines[0].endswith("x_1 | cat(x_1)")
    assert lines[-2:] == ["skipped: um", EVENT_ANSWERS["a cat um slept"]]
    refused = run("invert", "-g", path, "cat(x_1)")
    assert refused.exit_code == 2 and "cannot be inverted" in refused.stderr
