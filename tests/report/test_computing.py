"""How grammars that compute are traced, shown, summarised and exported."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from computing import NUMBERS, V2

from mirage import Grammar, MirageError, Result, Solver
from mirage.baselines.library import library_tokens
from mirage.cli.summary import as_json, describe
from mirage.engine.solver import ENGINES
from mirage.induction.result import Fit
from mirage.parsing.sampling import sample_examples
from mirage.report import report_html, show, to_json, to_python
from mirage.values.operators import OPERATORS, operator

COMPUTING = Grammar.parse(NUMBERS)


def program(*lines):
    return Grammar.parse(V2 + "tokens line\ntable output\n" + "\n".join(lines))


def text_of(fragment):
    fragment = re.sub(r"(?s)<style>.*</style>", "", fragment).replace("<br>", " ").replace(" open", "")
    return "".join(ElementTree.fromstring(fragment).itertext())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_trace_ends_with_the_line_of_the_table_output(engine):
    trace = Solver(COMPUTING, engine).trace
    assert str(trace("clock 2 minutes")).endswith(
        '02:00\ntable output   $x if has($x, ":") -> at $x   at 02:00'
    )
    assert str(trace("one")).endswith("table output   one -> just one   just one")
    assert text_of(trace("say 2")._repr_html_()).endswith("table output $x -> <$x> <two>")


def test_a_graph_shows_shapes_constants_and_calls():
    graphs = show(COMPUTING, parts=["graphs"])
    assert "($x<number> #1) → (minutes) → (->) → (60) → ($x #2) → (*) → (end)" in graphs
    assert "(words/1)" in graphs and "(pad/2 #1)" in graphs


@pytest.mark.parametrize("format", ["text", "dot", "svg"])
def test_show_has_the_tables(format):
    for grammar in (COMPUTING, program("a -> b")):
        assert "table output" in show(grammar, format).replace("\xa0", " ")


def test_pages_show_tables_and_keep_markup_as_text(markup):
    quoted = list(map(json.dumps, markup))
    grammar = program(
        f"{quoted[0]} -> ${{{quoted[1]}}}", f"$x if has($x, {quoted[2]}) -> $x", "$x -> ${upper($x)}"
    )
    assert f"$x if has($x, {quoted[2]}) -> $x" in text_of(grammar._repr_html_())
    page = report_html(grammar, [(markup[0], markup[1]), (markup[2], markup[2]), (markup[1], "wrong")])
    assert "2 of 3 examples explained" in page and "<b>3</b>lines, in 1 table" in page
    assert '<section id="tables">' in page and "table output" in page and "schemas, in" not in page
    assert not [word for word in markup[:3] if word in page]


def test_a_long_table_loses_entries_and_keeps_its_cases():
    grammar = program(*(f"k{n} -> v" for n in range(300)), "$x -> last")
    assert "… and 102 more entries$x -> last" in text_of(grammar._repr_html_()).replace("\n", "")
    assert "  k39 -> v\n  … and 260 more\n  $x -> last\n" in summary(grammar)


def result(grammar, rivals=(), examples=3):
    return Result(grammar, [], "all_explained", Fit(examples, examples), None, list, lambda: rivals)


def summary(*arguments, **options):
    return "\n".join(describe(result(*arguments, **options), 0))


def test_the_summary_counts_table_lines():
    assert "examples, with 1 table line." in summary(program("$x -> $x!"))
    assert "examples, with 4 rules and 7 table lines." in summary(COMPUTING)
    assert result(program(*(f"k{n} -> v" for n in range(6))), examples=6).verdict == "memorised"


def test_the_summary_shows_two_rivals_by_what_differs():
    chosen, *rivals = (program("a -> b", f"$x -> ${{char($x, {n})}}") for n in range(4))
    assert "In doubt" not in summary(chosen)
    text = summary(chosen, rivals)
    assert "3 other programs fit these few examples too" in text
    assert "  or: $x -> ${char($x, 1)}\n  or: $x -> ${char($x, 2)}\n  Add more examples" in text
    document = as_json(result(chosen, rivals), 0, front=False)
    assert (document["rivals"], document["tables"]) == (3, {"output": ["a -> b", "$x -> ${char($x, 0)}"]})


def test_a_baseline_s_library_has_tables_shapes_and_calls():
    grammar = Grammar.parse(
        V2 + "table t\n a -> b\n $x if $x -> c\nlevel left\n f $x<word> -> ${pad(t($x), 2)}"
    )
    assert " ".join(library_tokens(grammar)) == (
        "<table t> a <->> b <;> <$0> <if> <$0> <->> c <;> "
        '<level left> f <$0> <word> <->> <pad/2> <t/1> <$0> <"> 2 <"> <;>'
    )


def test_json_has_tables_calls_and_shapes():
    document = json.loads(to_json(COMPUTING))
    whole = {"slot": 0, "start": None, "stop": None, "step": 1}
    words, output = document["tables"]
    assert document["version"] == 2 and document["limits"]["lookup_depth"] == 100
    assert (words["name"], words["entries"][0]) == ("words", {"key": "1", "value": ["one"]})
    assert [case["test"] for case in output["cases"]] == [
        {"operator": "has", "arguments": [whole, ":"]},
        None,
    ]
    say = document["levels"][1]["schemas"][0]
    assert say["pattern"] == ["say", {"accepts": [], "name": "n", "shape": "<number>"}]
    assert say["template"] == [{"table": "words", "arguments": [whole]}]


@pytest.mark.parametrize("text", ["tokens line", "parts a", "table t", "level left\n f $x<word> -> $x"])
def test_json_is_version_2_for_each_thing_that_format_1_lacks(text):
    assert json.loads(to_json(Grammar.parse(V2 + text)))["version"] == 2


def run_export(grammar, folder, command):
    (folder / "rules.py").write_text(to_python(grammar), encoding="utf-8")
    return subprocess.check_output([sys.executable, "-I", "-S", folder / "rules.py", command], text=True)


def test_python_holds_only_the_operators_that_it_needs(tmp_path):
    assert run_export(COMPUTING, tmp_path, "clock 2 minutes") == "at 02:00\n"
    source = to_python(COMPUTING)
    assert "def pad(" in source and "def upper(" not in source and "@operator" not in source
    assert "class Tagger" not in source and "def best_derivation" not in source


@pytest.fixture(autouse=True)
def _forgetting():
    before = set(OPERATORS)
    yield
    for name in set(OPERATORS) - before:
        del OPERATORS[name]


def _key(text):
    """Named as a helper of the exported reducer is."""
    return json.dumps(text)


def test_a_new_operator_works_everywhere(tmp_path):
    @operator(5)
    def solve(text: str, mark: str = "!") -> str:
        return _key(text[::-1]) + mark

    grammar = Grammar.parse(V2 + "level left\n f $x -> ${upper(solve($x))}")
    assert [Solver(grammar, engine).solve("f ab") for engine in ENGINES] == ['"BA"!'] * 3
    assert grammar.solve_many(["f ab"]) == ['"BA"!']
    assert run_export(grammar, tmp_path, "f ab") == '"BA"!\n'
    assert "(solve/1)" in show(grammar) and '"operator": "solve"' in to_json(grammar)


def test_an_operator_that_cannot_stand_alone_is_not_exported():
    @operator(5)
    def version(text):
        return pytest.__version__

    operator(5, name="nameless")(lambda text: text)
    for name, cause in (("version", "outside the standard library"), ("nameless", "written with `def`")):
        with pytest.raises(MirageError, match=cause):
            to_python(program(f"$x -> ${{{name}($x)}}"))


def test_the_shape_text_is_shown_and_exported():
    grammar = Grammar.parse(V2 + "level left\n f $x<text> -> $x")
    assert json.loads(to_json(grammar))["levels"][0]["schemas"][0]["pattern"][1]["shape"] == "<text>"
    assert "($x<text> #1)" in show(grammar, parts=["graphs"])
    assert "<text>" in library_tokens(grammar)
    commands = [command for command, _ in sample_examples(grammar, 20, min_length=2, max_length=2)]
    assert commands and not [command for command in commands if command[-1].isdigit()]
