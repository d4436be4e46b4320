"""Files that release 0.2.0 wrote still open whole, and mean what they meant.

That release induced and saved the grammars in `files-2/`, one of each kind, exported three of them, and gave the
answers and confidences in `answers.json`. Never write them again with later code. All the data is synthetic.
"""

import json
import re
from pathlib import Path

import pytest

from mirage import Grammar
from mirage.report import to_json

FILES = Path(__file__).parent / "files-2"
ANSWERS = json.loads((FILES / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_grammar_gives_the_same_answers_as_confidently(name):
    commands, outputs, confidences = zip(*ANSWERS[name], strict=True)
    answers = Grammar.load(FILES / f"{name}.mirage").answer_many(commands)
    assert [answer.output for answer in answers] == list(outputs)
    assert [answer.confidence for answer in answers] == pytest.approx(confidences, abs=0.002)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_grammar_is_saved_again_with_nothing_lost(name):
    path = FILES / f"{name}.mirage"
    again, stored = str(Grammar.load(path)), path.read_text(encoding="utf-8")
    assert sorted(again.splitlines()) == sorted(stored.splitlines())


@pytest.mark.parametrize("name", ["computing", "arguments", "facts"])
def test_a_grammar_exports_as_it_did(name):
    """The stored ones were exported as they were induced, and a slot has a name only once it is saved."""
    stored = json.loads((FILES / f"{name}.json").read_text(encoding="utf-8"))
    exported = to_json(Grammar.load(FILES / f"{name}.mirage"))
    assert json.loads(re.sub(r'"name": "[xyz]"', '"name": ""', exported)) == stored
