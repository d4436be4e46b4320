"""Exports of grammars with quoting, records and sub-grammars."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from solvers import each, exported

from mirage import Grammar
from mirage.grammar import Tokenizer
from mirage.report import to_json, to_python

V3 = "mirage-grammar 3\n"
COPIES = r"""copies escape single ' ''
copies refuse bare ;}'
copies refuse single \
copies refuse double "\"\\"
copies allow run ;
"""
TABLE = 'table t\n a -> "A"\n $x if has($x, ";") -> \'$x\'\n $x -> $x\n'
RULES = """ say $x@ -> f("$x")
 find $x@ -> name = '${lower($x)}'
 run $x@ -> run $x[-1] and $x[0]
 code $x@ -> "${escaped($x)}"
 pick $x@ -> ${t($x)}
"""
QUOTED = {
    "levels": "copy-through\n"
    + TABLE
    + "level left\n"
    + RULES.replace("@", "")
    + "level left\n $x $y -> $x $y",
    "weighted": TABLE + "weighted\n" + RULES.replace("@", "<words>"),
    "records": TABLE
    + "records\n r -> $v\nweighted\n"
    + RULES.replace("@", "<words>").replace("\n", " : v @weight 1\n"),
    "a line program": 'tokens line\ncopy-through\ntable output\n $x if has($x, "y") -> \'${after($x, " ")}\'\n'
    ' $x -> f("$x")',
    "an output table": "table output\n $x -> <$x>\nweighted\n say $x<words> -> $x\n find $x<words> -> a '$x'",
    "facts": 'facts separator " . "\nweighted\n say $x<words> -> $x | a ?$x\n find $x<word> -> $x | b ?$x',
}
VALUES = ("a", "B", "é", '12"', "O'Hara", "a\\", "a;b", "}", "a\tb")

NESTED = Grammar.parse(
    V3
    + """tokens runs
ignore-case
apart key
table t
  a -> outer
  $x -> $x
records
  order -> {"all": [$all]$rest}   @weight 1
  stop -> stop($key)
list all  @between ", " @as-said
  | ["$item", $count]   @each @starts count
list rest  @opens ", " @between ", "
  | "key": "${t($key)}"
implied
  count -> 1  @weight 5
weighted
  $x<number>:number -> $x : count   @weight 2
  $x:colour|sum|graph -> $x : item   @weight 2
  $x<word> please -> $x : key @weight 1
cues
  anywhere stop  stop 3
grammar number
  values integer
  primitives
    two -> 2
    twenty -> 20
  level left
    $x $y -> $x + $y
grammar colour
  ignore-case
  table t
    a -> inner
  table output
    $x -> ${upper($x)}
  primitives
    red -> a
  level left
    dark $x -> ${t($x)}
grammar sum
  weighted
    one -> 1
    $x plus $y -> ${$y + $x}
grammar graph
  facts separator " . "
  weighted
    cat -> x | cat x
"""
)
INNER = Grammar.parse(V3 + "records\n r -> <$a>\nweighted\n big -> B : a @weight 1")
SAID = (
    "two",
    "twenty",
    "7",
    "Dark",
    "red",
    "one",
    "plus one",
    "cat",
    "a",
    "please",
    "stop",
    "big",
    "dark red",
)


def agreed(grammar, commands):
    """The outputs, on which the export agrees with `solve`."""
    expected = each(grammar.solve, commands)
    assert exported(grammar, commands) == expected
    return expected


@pytest.mark.parametrize("rules", QUOTED.values(), ids=QUOTED)
@pytest.mark.parametrize("settings", [COPIES, COPIES + "copies escape json ascii\n"], ids=["marks", "json"])
def test_copied_text_is_escaped_and_refused_alike(rules, settings):
    grammar = Grammar.parse(V3 + settings + rules)
    values = [*VALUES, *(f"{a}  {b}" for a, b in zip(VALUES, reversed(VALUES), strict=True))]
    commands = [f"{verb} {value}" for verb in ("say", "find", "run", "code", "pick") for value in values]
    outputs = agreed(grammar, commands)
    assert any(outputs) and outputs != each(replace(grammar, quoting=None).solve, commands)


def test_the_words_of_a_pattern_are_not_copied_text():
    grammar = Grammar.parse(
        V3 + "facts separator \" . \"\ncopies refuse bare '\nweighted\n $x<word> 's -> $x | a ?$x"
    )
    assert agreed(grammar, ["b 's", "b' 's"]) == ["a b", None]


def test_records_with_passes_implied_values_and_every_kind_of_sub_grammar():
    rng = random.Random(0)
    commands = [" ".join(rng.choices(SAID, k=rng.randint(0, 7))) for _ in range(150)]
    commands += ["twenty two dark red a please", "one plus one"]
    outputs = " ".join(filter(None, agreed(NESTED, commands)))
    assert all(part in outputs for part in ("INNER", "outer", '"2"', "22]", "cat x", "stop(", ", 1]"))
    within = replace(NESTED, grammars=tuple((dict(NESTED.grammars) | {"graph": INNER}).items()))
    assert agreed(within, ["two big"]) == ['{"all": [["<B>", 2]]}']


def test_a_form_may_name_more_fields_than_a_pattern_has_slots():
    names = [f"f{number}" for number in range(11)]
    rules = "".join(f" {name} -> {name.upper()} : {name} @weight 1\n" for name in names)
    grammar = Grammar.parse(f"{V3}records\n r -> ${' $'.join(names)}\nweighted\n{rules}")
    assert agreed(grammar, [names[::-1], names[1:]]) == [" ".join(names).upper(), None]


def test_a_user_s_text_stays_text(tmp_path):
    text = "\n\"\"\"'''{rules}\rraise SystemExit(3) # \\"
    word, part = json.dumps(text), f"${{{json.dumps(text)}}}"
    grammar = Grammar.parse(
        f"{V3}copies allow {word} {word}\nrecords\n {word} -> {part}$all\nlist all @opens {word}\n | {part}$a\n"
        f"implied\n a -> {part} @weight 1\nweighted\n {word} -> {part} : a\ncues\n anywhere {word}  {word} 1\n"
    )
    grammar = replace(grammar, grammars=((text, INNER),))
    (tmp_path / "rules.py").write_text(to_python(grammar), encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "rules.py", "a"])
    assert printed.decode() == grammar.solve("a") + "\n" == 4 * text + "\n"
    assert json.loads(to_json(grammar))["records"]["heads"][0]["name"] == text


def test_tokens_and_their_faults_are_those_of_the_library():
    grammar = replace(
        Grammar.parse(V3 + "copy-through\nlevel left\n $x $y -> $y $x"), tokenizer=Tokenizer(r"\w*")
    )
    assert agreed(grammar, ["a, b", ["a", 1], None]) == ["b a", None, None]


def test_json_has_quoting():
    document = json.loads(to_json(Grammar.parse(V3 + COPIES + QUOTED["weighted"])))
    assert document["version"] == 3 and len(document["weighted"]["schemas"]) == 5
    assert document["quoting"] == {
        "json": None,
        "escapes": {"bare": {}, "double": {}, "single": {"'": "''"}},
        "refused": {"bare": ";}'", "double": '"\\', "single": "\\"},
        "allowed": {"run": ";"},
    }


def test_json_has_records_and_sub_grammars():
    document = json.loads(to_json(NESTED))
    records, whole = document["records"], {"slot": 0, "start": None, "stop": None, "step": 1}
    assert (document["version"], document["levels"], "weighted" in document) == (3, [], False)
    assert (document["limits"]["command_tokens"], document["limits"]["phrase_tokens"]) == (1024, 16)
    glue = {"operator": "glue"}
    assert records["heads"][1] == {
        "name": "stop",
        "form": {"text": "stop($key)", "names": ["key"], "template": ["stop(", glue, whole, glue, ")"]},
        "weight": 0,
        "support": None,
        "condition": None,
        "targets": ["stop", "(", ")", "stop $", "$key"],
    }
    listing = records["lists"][0]
    assert (listing["name"], listing["opens"], listing["between"], listing["as_said"]) == (
        "all",
        "",
        ", ",
        True,
    )
    assert listing["members"][0].items() >= {"each": True, "always": False, "starts": ["count"]}.items()
    assert (records["apart"], records["implied"][0]["targets"]) == ([["key"]], ["count=1"])
    assert (
        records["schemas"][0].items()
        >= {"category": "count", "targets": ["count", "count=$x", "*count", "*"]}.items()
    )
    assert records["cues"] == [{"role": "anywhere", "target": "stop", "weights": {"stop": 3}}]
    assert document["grammars"] == [
        {"name": name, "grammar": json.loads(to_json(Grammar.of(inner)))} for name, inner in NESTED.grammars
    ]


def test_json_is_version_3_only_if_the_others_cannot_hold_the_grammar():
    texts = ("primitives\n a -> A", "weighted\n a -> A", "tokens runs", "copies escape json")
    assert [json.loads(to_json(Grammar.parse(V3 + text)))["version"] for text in texts] == [1, 2, 3, 3]
