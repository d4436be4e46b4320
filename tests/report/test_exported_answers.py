"""An exported module's `answer` is the library's, for learned grammars of every kind and on doubtful commands."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from solvers import exported_answers, module_of

from mirage import Grammar
from mirage.grammar.encoding import Encoding
from mirage.report import report_html, to_json, to_python

STORED = Path(__file__).parents[1] / "release" / "files-2"
COMMANDS = {
    str(STORED / f"{name}.mirage"): [row[0] for row in rows]
    for name, rows in json.loads((STORED / "answers.json").read_text(encoding="utf-8")).items()
} | {
    "scan": ["walk and run after look", "jump around left twice and walk opposite right thrice"],
    "timers": ["remind me in two hours thirty minutes", "remind me in fvie hours", "remind me in Paris"],
}
NAMES = """mirage-grammar 3
tokens line
copy-through
columns first last
table output
  $first $last -> $last, $first
from examples
  odds  base 3
  slot ""  "<Aa . Aa>" 5
"""


def disturbed(command):
    """The command; and with a word dropped, mistyped, added, or said twice."""
    first, *rest = words = command.split()
    longest = max(words, key=len)
    yield from (command, " ".join(rest), command.replace(longest, longest + longest[-1]))
    yield from (f"{command} zebra", f"{first} not {' '.join(rest)}", f"{command} {words[-1]}")


@pytest.mark.parametrize("path", COMMANDS, ids=lambda path: Path(path).stem)
def test_a_learned_grammar_answers_as_in_the_library(path):
    grammar = Grammar.load(path)
    commands = [one for command in COMMANDS[path][:4] for one in disturbed(command)]
    answers = grammar.answer_many(commands)
    assert exported_answers(grammar, commands) == answers
    assert any(one.output and 0 < one.confidence < 1 for one in answers)
    assert len({one.doubts for one in answers}) > 1


def test_rows_and_missing_values_are_answered_as_in_the_library():
    grammar, rows = Grammar.parse(NAMES), [("Ann", "Lee"), {"first": 7.0, "last": "Ng"}, (None, ""), None]
    answers = grammar.answer_many(rows)
    assert exported_answers(grammar, rows) == answers
    assert [one.output for one in answers] == ["Lee, Ann", "Ng, 7", None, None]


def test_a_program_has_confidence_only_if_that_is_asked_for(run, tmp_path):
    (path := tmp_path / "rule.mirage").write_text(NAMES, encoding="utf-8")
    assert "def answer(" not in run("export", "-g", path, "--to", "python").stdout
    assert "is for --to python" in run("export", "-g", path, "--to", "json", "--confidence").stderr
    assert run("export", "-g", path, "--confidence", "-o", tmp_path / "rule.py").exit_code == 0
    code = "import rule; print(rule.answer(['Ann', 'Lee']).confidence)"
    printed = subprocess.check_output([sys.executable, "-E", "-S", "-c", code], cwd=tmp_path, text=True)
    assert float(printed) == Grammar.parse(NAMES).answer(["Ann", "Lee"]).confidence


@pytest.mark.parametrize("name", ["json", "facts", "levels"])
def test_a_module_imports_only_the_standard_library(name):
    source = to_python(Grammar.load(STORED / f"{name}.mirage"))
    imported = set(re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+)$)", source, re.MULTILINE))
    assert imported and {first or second for first, second in imported} <= sys.stdlib_module_names


def test_an_export_says_that_it_lacks_the_encoder_and_holds_none_of_its_numbers():
    grammar = replace(Grammar.load("scan"), encoding=Encoding("small", {"word jump": [0.987654]}))
    assert "0.987654" not in to_python(grammar)
    assert "answers without it" in module_of(grammar)["answer"]("jump").doubts[-1]


def test_a_rule_is_shown_with_the_names_of_its_columns():
    grammar, line = Grammar.parse(NAMES), "$first $last -> $last, $first"
    trace = grammar.trace(("Ann", "Lee"))
    pages = grammar._repr_html_(), trace._repr_html_(), report_html(grammar, [("Ann ␟ Lee", "Lee, Ann")])
    assert all(line in text for text in (str(trace), to_json(grammar), to_python(grammar, confidence=True)))
    assert all("$first" in page and "$c1" not in page for page in pages)
