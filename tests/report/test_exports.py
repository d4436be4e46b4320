import json
import runpy
import subprocess
import sys
from dataclasses import replace

import pytest
from written import CALLS, SCAN

from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import (
    GLUE,
    Grammar,
    Level,
    Ordering,
    Precedence,
    Primitive,
    Ref,
    Schema,
    Slot,
    Term,
    Tokenizer,
)
from mirage.grammar.rules import Milestone
from mirage.report import to_json, to_python


@pytest.fixture
def exported(tmp_path):
    """Export a grammar, and give the module's `solve`, with None for a `SolveError`."""

    def export(g):
        (tmp_path / "rules.py").write_text(to_python(g), encoding="utf-8")
        module = runpy.run_path(str(tmp_path / "rules.py"))
        return lambda command: outcome(module["solve"], module["SolveError"], command)

    return export


def outcome(solve, error, command):
    try:
        return solve(command)
    except error:
        return None


def test_python_keeps_markup_and_line_breaks_as_text(exported, marked_up, markup):
    breaking = Schema(("\nraise", Slot()), ("\n# The reducer.\n", Ref(0)), "\nraise SystemExit")
    g = replace(marked_up, precedence=Precedence((*marked_up.precedence.levels, Level((breaking,)))))
    command = ["\nraise", *markup[:2], "\x00\x1b", markup[2]]
    assert exported(g)(command) == g.solve(command)


def test_the_module_runs_as_a_script_with_no_packages(run, tmp_path):
    SCAN.save(tmp_path / "g.mirage")
    assert run("export", "-g", tmp_path / "g.mirage", "-o", tmp_path / "rules.py").exit_code == 0
    script = [sys.executable, "-I", "-S", tmp_path / "rules.py"]
    done = subprocess.run(script, input="jump twice\nfly\nturn left\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "I_JUMP I_JUMP\n\nI_TURN_LEFT\n")
    assert done.stderr == "command 2: unknown word 'fly' at position 1\n"
    assert subprocess.check_output([*script, "run", "look"], text=True) == "I_RUN\nI_LOOK\n"


def from_json(text):
    document = json.loads(text)

    def frozen(fields, *unread):
        kinds = dict.fromkeys(("accepts", "categories", "glue_before", "glue_after"), frozenset)
        kept = ((name, value) for name, value in fields.items() if name not in unread)
        return {n: kinds.get(n, tuple)(map(item, v)) if isinstance(v, list) else v for n, v in kept}

    def item(part):
        if not isinstance(part, dict):
            return part
        if part == {"operator": "glue"}:
            return GLUE
        return (Slot if "accepts" in part else Ref if "slot" in part else Term)(**frozen(part))

    levels = tuple(
        Level(tuple(Schema(**frozen(s, "text")) for s in level["schemas"]), level["associativity"])
        for level in document["levels"]
    )
    return Grammar(
        tuple(Primitive(**frozen(primitive)) for primitive in document["primitives"]),
        Precedence(levels, tuple(Ordering(*frozen(pair).values()) for pair in document["evidence"])),
        tuple(map(tuple, document["brackets"])),
        document["copy_through"],
        document["values"],
        Tokenizer(**frozen(document["tokenizer"], "regex")),
        tuple(Milestone(**step) for step in document["history"]),
    )


def test_json_holds_everything_in_the_grammar(evidenced, marked_up):
    spaced = replace(SCAN, tokenizer=Tokenizer("chars", "-", frozenset(",)"), frozenset("("), True, "NFD"))
    for g in (
        evidenced,
        marked_up,
        spaced,
        replace(CALLS, tokenizer=Tokenizer("punctuation", marks=",", outer_marks=".'")),
        *(random_grammar(n, GrammarOptions(awkward=True, glue=n % 2 / 2)) for n in range(40)),
    ):
        restored = from_json(to_json(g).encode())
        assert (restored, str(restored)) == (g, str(g))


def test_json_is_version_2_only_if_version_1_cannot_hold_the_grammar():
    marked = replace(SCAN, tokenizer=Tokenizer("punctuation", marks=","))
    documents = [json.loads(to_json(g)) for g in (Grammar.parse(str(SCAN)), CALLS, marked)]
    assert [document["version"] for document in documents] == [1, 2, 2]
    assert documents[1]["levels"][1]["schemas"][0]["text"] == str(CALLS.schemas[1])


def test_the_command_needs_a_format_and_json_has_a_version(run):
    document = json.loads(run("export", "-g", "pcfgset", "--to", "json").stdout)
    assert (document["format"], document["version"]) == ("mirage-grammar", 1)
    result = run("export", "-g", "pcfgset")
    assert result.exit_code == 2 and "--to python or --to json" in result.stderr
