"""Copied text stays in its place: it is escaped as the examples show, or the answer is refused."""

import json
import random

import pytest
from worded_corpora import rare_word

import mirage
from mirage import Grammar, Solver


def induced(command, output, extra=(), count=18):
    rng = random.Random(0)
    names = [rare_word(rng) for _ in range(count)]
    pairs = [(command.replace("_", name), output.replace("_", name)) for name in names]
    return Grammar.parse(str(mirage.induce([*pairs, *extra]).grammar))


def answers(grammar, command):
    """What each way of solving gives."""
    found = {grammar.solve_many([command] * 9)[0], grammar.answer(command).output}
    return found | set(Solver(grammar, "dual").solve_many([command]))


@pytest.mark.parametrize(
    ("command", "output", "hostile", "harmless"),
    [
        ("note _", 'note(text="_")', ['12"', "a\\"], ["it's", "a&b"]),
        ("find _", "SELECT * FROM t WHERE name = '_';", ["O'Hara", "a\\"], ['a"b']),
        ("show _", "cat _", ["a>b", "a;b", "a|b", "$(id)", "it's", "`id`", "*", "-rf"], ["a/b-c.txt", "é"]),
        ("pods in _", "kubectl get pods -n _", ["--all", "-A"], ["kube-system"]),
        ("table _", "SELECT a FROM _ WHERE b = 1", ["t--"], ["t_1"]),
        ("drop _.txt", "rm _.txt", ["{a,b}", "a?"], ["a-b"]),
        ("note _", "<note>_</note>", ["a<b", "a&b"], ["it's"]),
        ("say _", 'echo "_"', ["$HOME", "`id`", 'a"b'], ["a>b"]),
        ("set _", '{"level": "x", "to": 1_}'.replace("1_", '["_"]'), [], ["a,b"]),
    ],
)
def test_a_mark_that_no_example_shows_is_refused(command, output, hostile, harmless):
    grammar = induced(command, output)
    for value in hostile:
        assert answers(grammar, command.replace("_", value)) == {None}
        with pytest.raises(mirage.SolveError, match="could break out of its place"):
            grammar.solve(command.replace("_", value))
    for value in harmless:
        assert answers(grammar, command.replace("_", value)) == {output.replace("_", value)}


@pytest.mark.parametrize(("output", "hostile"), [("cat _", "a;b"), ('echo "_"', "$HOME")])
def test_one_tag_does_not_make_commands_markup(output, hostile):
    grammar = induced("show _", output, [("count the breaks", "grep -c '<br/>' index.html")] * 3)
    assert answers(grammar, f"show {hostile}") == {None}
    assert answers(grammar, "show notes") == {output.replace("_", "notes")}


@pytest.mark.parametrize("value", ['a","admin":"1', "C:\\new", "a\\", '"'])
def test_json_is_always_escaped(value):
    (answer,) = answers(induced("call _", '{"to": "_"}'), f"call {value}")
    assert json.loads(answer) == {"to": value}


def test_a_bare_value_cannot_add_a_key_to_json():
    grammar = mirage.induce([(f"set {n}", f'{{"level": {n}}}') for n in range(3, 40, 2)]).grammar
    assert grammar.solve_many(["set 8", 'set 8,"admin":true']) == ['{"level": 8}', None]


def test_json_is_kept_to_ascii_if_the_examples_are():
    grammar = induced("call _", '{"to": "_"}', [("call zoë", '{"to": "zo\\u00eb"}')])
    assert grammar.solve("call josé") == json.dumps({"to": "josé"})


@pytest.mark.parametrize(
    ("output", "written"),
    [("name = '_';", "''"), ("name = '_';", "\\'"), ("echo '_'", "'\\''"), ("<a b='_'/>", "&apos;")],
)
def test_marks_are_escaped_as_the_examples_show(output, written):
    grammar = induced("find _", output, [("find o'hara", output.replace("_", f"o{written}hara"))])
    assert answers(grammar, "find d'arc's") == {output.replace("_", f"d{written}arc{written}s")}


def test_a_mark_passes_only_in_the_place_that_held_it():
    rng = random.Random(1)
    extra = [(f"run {a}|{b}", f"sh {a}|{b}") for a, b in ((rare_word(rng), rare_word(rng)) for _ in range(6))]
    grammar = induced("show _", "cat _", [*extra, ("run ls", "sh ls")], count=9)
    assert grammar.solve_many(["run a|b", "show a|b"]) == ["sh a|b", None]


def test_a_space_cannot_add_an_argument_where_its_place_held_none():
    rng = random.Random(1)
    names = [(rare_word(rng), rare_word(rng), rng.choice(["", "please ", "now "])) for _ in range(30)]
    pairs = [(f"{word}pods in {a}", f"kubectl get pods -n {a}") for a, _, word in names]
    pairs += [(f"{word}launch {a} {b}", f"kubectl exec -i {a} {b}") for a, b, word in names]
    grammar = mirage.induce(pairs, method="weights").grammar
    assert answers(grammar, "launch top now") != {None} and answers(grammar, "pods in Zed Yon") == {None}


def test_words_that_levels_join_cannot_add_an_argument():
    rules = 'copy-through\ncopies refuse bare " "\nlevel left\n $x $y -> $x $y\nlevel left\n drop $x -> rm $x'
    grammar = Grammar.parse(f"mirage-grammar 3\n{rules}")
    assert answers(grammar, "drop a") == {"rm a"} and answers(grammar, "drop a b") == {None}


def test_any_mark_can_be_refused_or_escaped():
    rules = "copy-through\ncopies refuse bare /\ncopies escape bare % %25\nlevel left\n get $x -> GET $x"
    grammar = Grammar.parse(f"mirage-grammar 3\n{rules}")
    assert answers(grammar, "get 5%") == {"GET 5%25"} and answers(grammar, "get ../a") == {None}


def test_names_in_plain_text_still_work():
    pairs = [("Carol Harris", "Harris, C."), ("Zach Ward", "Ward, Z."), ("Wendy Brown", "Brown, W.")]
    assert mirage.induce(pairs).grammar.solve("Tim O'Brien") == "O'Brien, T."


@pytest.mark.parametrize(
    "rules",
    [
        'tokens line\ncopy-through\n{}table output\n $x -> f("${{after($x, " ")}}")',
        '{}weighted\n say $x<words> -> f("$x")',
        'copy-through\n{}level left\n say $x -> f("${{lower($x)}}")',
    ],
)
def test_every_kind_of_rule_is_guarded(rules):
    settings = 'copies escape double "\\"" "\\\\\\""\ncopies refuse double \\\n'
    grammar = Grammar.parse("mirage-grammar 3\n" + rules.format(settings))
    assert Grammar.parse(str(grammar)) == grammar
    assert answers(grammar, 'say 12"') == {'f("12\\"")'} and answers(grammar, "say a\\b") == {None}


def test_facts_are_guarded():
    grammar = Grammar.parse(
        'mirage-grammar 3\nfacts separator " . "\ncopies refuse bare }\nweighted\n is $x<word> -> $x | a ?$x'
    )
    assert answers(grammar, "is b") == {"a b"} and answers(grammar, "is b}") == {None}
