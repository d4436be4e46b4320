"""A grammar does not give away its examples, and less evidence never means more confidence."""

import re

import pytest
from worded_corpora import corpus, loosely, rare_word

import mirage
from mirage import Grammar
from mirage.report import to_json, to_python


def strict(rng):
    name, pin = rare_word(rng).title(), rng.randint(100_000, 999_999)
    return f"set {name} to {pin}", f"pin({name}, {pin})"


def loose(rng):
    command, output = strict(rng)
    return loosely(rng, command.replace("set", rng.choice(["set", "change", "reset"]), 1)), output


def nested(rng):
    command, output = loose(rng)
    return (f"{command} twice", f"twice({output})") if rng.random() < 0.5 else (command, output)


def line(rng):
    first, last = rare_word(rng).title(), rare_word(rng).title()
    return f"{first} {last}", f"{last}, {first[0]}."


@pytest.fixture(scope="module", params=[strict, loose, nested, line])
def learned(request):
    pairs = corpus(request.param, 110)
    return pairs, mirage.induce(pairs[:100]).grammar


def test_no_rare_value_is_written(learned):
    pairs, grammar = learned
    assert grammar.solve_many([command for command, _ in pairs[100:]]) == [
        output for _, output in pairs[100:]
    ]
    values = {value.lower() for command, _ in pairs for value in re.findall(r"[A-Z][a-z]{5}|\d{6}", command)}
    for text in (str(grammar), to_json(grammar), to_python(grammar), to_python(grammar, confidence=True)):
        assert not values & set(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("deleted", [r"(?s)from examples.*", r"  odds .*", r"  slot .*", r"  words .*"])
def test_deleting_evidence_raises_no_confidence(learned, deleted):
    pairs, grammar = learned
    commands = [pairs[-1][0], pairs[-2][0].upper(), f"{pairs[-3][0]} x9", "set 5 to Bo", "Al 9"]
    poorer = Grammar.parse(re.sub(deleted, "", str(grammar)))
    for full, less in zip(grammar.answer_many(commands), poorer.answer_many(commands), strict=True):
        assert less.output == full.output and less.confidence <= full.confidence


@pytest.mark.parametrize(("pair", "method"), [(strict, "levels"), (nested, "weights"), (loose, "weights")])
def test_no_rule_memorises_the_value_of_a_mistyped_label(pair, method):
    pairs = corpus(pair, 90)
    names = [re.search(r"[A-Z][a-z]{5}", command)[0] for command, _ in pairs[:3]]
    pairs[:3] = [(c, o.replace(name, f"{name[:-1]}x")) for (c, o), name in zip(pairs, names, strict=False)]
    result = mirage.induce(pairs, method=method)
    assert [one.line for one in result.unexplained] == [1, 2, 3]
    assert not any(name.lower() in str(result.grammar).lower() for name in names)


def test_a_rare_keyword_keeps_its_rule():
    pairs = [*corpus(strict, 40), ("reboot now", "reboot()"), ("reboot", "reboot()")]
    assert mirage.induce(pairs).grammar.solve("reboot") == "reboot()"


def test_one_new_example_gives_a_slot_and_not_its_value():
    given = mirage.Grammar.parse(
        "mirage-grammar 2\ncopy-through\nlevel left\n stop $x -> halt app/$x @support 9"
    )
    found = mirage.induce([("tail secretsvc", "logs app/secretsvc")], start=given).grammar
    assert "secretsvc" not in str(found) and found.solve("tail web") == "logs app/web"
