"""Whole small domains for the arithmetic proposer: each is learned from 200 examples and tested on others."""

import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import mirage
from mirage.grammar import Grammar, Tokenizer
from mirage.induction.data import Distinct
from mirage.induction.levels.encoding import encoded
from mirage.induction.levels.proposers.arithmetic import ArithmeticProposer
from mirage.induction.levels.task import Task
from mirage.induction.stop import Stop

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
SIGNS = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b}


def task_for(pairs, grammar=None, **settings):
    inputs, outputs = [text for text, _ in pairs], [str(value) for _, value in pairs]
    examples = encoded(Distinct.of(inputs, outputs, 0), Tokenizer(), Tokenizer(), "integer").examples
    rows = np.arange(len(examples))
    return Task(examples, grammar or examples.blank(), rows, rows, **settings)


def learn(pairs, grammar=None, **options):
    task = task_for(pairs, grammar)
    return [task.grammar, *ArithmeticProposer(**options).propose(task)][-1]


def mistakes(grammar, pairs):
    answers = grammar.solve_many([text for text, _ in pairs])
    return [pair for pair, answer in zip(pairs, answers, strict=True) if answer != str(pair[1])]


def rules(grammar):
    return {str(rule) for rule in grammar.rules}


def draw(domain, count, seed):
    rng = random.Random(seed)
    return [domain(rng) for _ in range(count)]


def name(number, base, scales, bare=False, joiner=()):
    """An invented language: a word for each number under `base`, and for each scale, the largest first."""
    for scale in scales:
        if number >= scale:
            high, low = divmod(number, scale)
            head = [] if bare and high == 1 else name(high, base, scales, bare, joiner)
            return [*head, f"s{scale}", *([*joiner, *name(low, base, scales, bare, joiner)] if low else [])]
    return [f"w{number}"]


def language(base, powers, step=1, **features):
    scales = [base**power for power in powers]

    def domain(rng):
        digits = [rng.randrange(base) * (rng.random() < 0.75) for _ in range(rng.randint(0, powers[0] + 1))]
        number = sum(digit * base**place for place, digit in enumerate([*digits, rng.randrange(1, base)]))
        return " ".join(name(number, base, scales, **features)[::step]), number

    return domain


def infix(rng, depth=2):
    def factor():
        if depth and rng.random() < 0.15:
            text, value = infix(rng, depth - 1)
            return f"( {text} )", value
        if rng.random() < 0.15:
            text, value = factor()
            return f"double {text}", 2 * value
        digit = rng.randrange(10)
        return DIGITS[digit], digit

    def term():
        (a, x), (b, y) = factor(), factor()
        return (f"{a} times {b}", x * y) if rng.random() < 0.3 else (a, x)

    text, value = term()
    for _ in range(rng.randint(0, 2)):
        (word, sign), (right, y) = rng.choice([("plus", 1), ("take away", -1)]), term()
        text, value = f"{text} {word} {right}", value + sign * y
    return text, value


def trees(*notations):
    def domain(rng, depth=3):
        if depth == 0 or (depth < 3 and rng.random() < 0.5):
            value = rng.randrange(1000)
            return str(value), value
        (a, x), (b, y), which = domain(rng, depth - 1), domain(rng, depth - 1), rng.randrange(3)
        sign = "+-*"[which]
        return notations[which % len(notations)].format(a=a, b=b, sign=sign), SIGNS[sign](x, y)

    return domain


def question(rng):
    a, b, c = (rng.randrange(100) for _ in range(3))
    options = [(f"{a} + {b}", a + b), (f"- {a} - {b}", -a - b), (f"{a} - {b} - {c}", a - b - c)]
    text, value = rng.choice([*options, (f"{a} + {b} squared", a + b * b)])
    return f"what is {text} ?", value


def duration(rng):
    sizes = {"hours": 3600, "minutes": 60, "seconds": 1}
    amounts = {unit: rng.randint(1, 59) for unit in rng.sample(list(sizes), 2)}
    return " ".join(f"{n} {u}" for u, n in amounts.items()), sum(n * sizes[u] for u, n in amounts.items())


def positional(symbols, longest, step=1):
    def domain(rng):
        digits = [rng.randrange(len(symbols)) for _ in range(rng.randint(3, longest))]
        value = sum(digit * len(symbols) ** place for place, digit in enumerate(reversed(digits)))
        return " ".join(symbols[digit] for digit in digits[::step]), value

    return domain


def roman(rng):
    value, letters = rng.randint(1, 3999), ""
    for digit, (one, five, ten) in zip(f"{value:04}", ["M??", "CDM", "XLC", "IVX"], strict=True):
        shape = ["", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"][int(digit)]
        letters += shape.translate(str.maketrans("abc", one + five + ten))
    return " ".join(letters), value


def scale_first(rng):
    """The multiplier follows its scale word, and a comma, which sticks to the last word, ends it."""

    def small(number):
        hundreds = [f"hundred w{number // 100}"] * (number >= 100)
        return " and ".join(
            hundreds + [f"w{part}" for part in (number % 100 // 10 * 10, number % 10) if part]
        )

    high, low = rng.choice([0, rng.randrange(1, 1000)]), rng.randrange(1, rng.choice([10, 100, 1000]))
    return f"thousand {small(high)}, " * bool(high) + small(low), 1000 * high + low


DECIMAL = language(10, (6, 3, 2, 1))
DOMAINS = {
    "decimal": DECIMAL,
    "myriads with no word for one": language(10, (4, 3, 2, 1), bare=True),
    "base six, with a connective": language(6, (4, 2, 1), joiner=["and"]),
    "base twelve, backwards": language(12, (3, 2, 1), step=-1),
    "scale first": scale_first,
    "past 64 bits": language(7, (24, 12, 6, 3, 2, 1)),
    "infix words": infix,
    "prefix": trees("{sign} {a} {b}"),
    "postfix": trees("{a} {b} {sign}"),
    "bracketed": trees("[ {a} {sign} {b} ]"),
    "calls": trees("add ( {a} , {b} )", "sub ( {a} , {b} )", "mul ( {a} , {b} )"),
    "questions": question,
    "durations": duration,
    "binary": positional("01", 80),
    "renamed digits, lowest first": positional("qwertyu", 7, step=-1),
    "roman": roman,
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_learns(domain):
    train = draw(DOMAINS[domain], 200, seed=0)
    seen = {word for text, _ in train for word in text.split()} | set(map(str, range(1000)))
    test = [pair for pair in draw(DOMAINS[domain], 200, seed=1) if seen.issuperset(pair[0].split())]
    grammar = learn(train)
    assert len(test) > 180
    assert mistakes(grammar, test) == []
    assert Grammar.parse(str(grammar)) == grammar


def test_the_rules_are_those_a_person_would_write():
    grammar = learn(draw(language(10, (3, 2, 1), bare=True), 200, seed=0))
    assert [[str(schema) for schema in level.schemas] for level in grammar.precedence.levels] == [
        ["$x s10 -> 10 * $x", "s10 -> 10"],
        ["$x s100 -> 100 * $x", "s100 -> 100"],
        ["$x $y -> $x + $y"],
        ["$x s1000 -> 1000 * $x", "s1000 -> 1000"],
    ]


def test_a_scale_gets_its_own_size_though_a_smaller_one_always_follows():
    pairs = [(text, n) for text, n in draw(DECIMAL, 300, seed=0) if n < 10**6 or "s1000" in text.split()]
    assert "$x s1000000 -> 1000000 * $x" in rules(learn(pairs))


def test_a_form_of_a_scale_seen_once_joins_its_level():
    grammar = learn([*draw(DECIMAL, 200, seed=0), ("w2 thousands w5", 2005)])
    assert grammar.solve("w3 s100 w1 s10 thousands w4 s100") == "310400"


def test_two_words_that_share_their_only_example():
    pairs = [*draw(DECIMAL, 200, seed=0), ("pair s1000 trio", 2003), ("foo s1000 bar", 71_500)]
    grammar = learn(pairs)
    assert grammar.solve_many(["trio s100 pair", "foo"]) == ["302", None]


def test_forms_that_occur_only_together_are_still_two_words():
    agreeing = [(f"w{n} s10 una milla w4", 10_000 * n + 1004) for n in range(1, 10)]
    grammar = learn([*draw(DECIMAL, 200, seed=0), *agreeing, ("una milla w7", 1007)])
    assert {"una -> 1", "$x milla -> 1000 * $x"} <= rules(grammar)


@pytest.mark.parametrize("domain", ["decimal", "infix words", "roman"])
def test_wrong_labels_stay_unexplained_and_spoil_no_rule(domain):
    pairs = list(dict(draw(DOMAINS[domain], 200, seed=2)).items())
    wrong = [(text, value + row % 3 + 1) for row, (text, value) in enumerate(pairs[:8])]
    grammar = learn(wrong + pairs[8:])
    assert mistakes(grammar, wrong + pairs[8:]) == wrong
    assert mistakes(grammar, pairs) == []


def test_a_wrong_demonstration_does_not_bend_a_schema():
    rare = [(f"w{n} s100' w80", 100 * n + 80) for n in range(1, 10)]
    plain = [(f"w{n} s1000 w80", 1000 * n + 80) for n in range(1, 7)]
    pairs = [*draw(DECIMAL, 200, seed=0), *rare, *plain]
    assert mistakes(learn([*pairs, ("w80", 53)]), pairs) == []


def test_an_exception_becomes_a_rule_only_if_it_recurs():
    pairs = list(dict(draw(duration, 100, seed=0)).items())
    exception = ("13 hours 13 minutes", 7)
    assert mistakes(learn([*pairs, exception]), [*pairs, exception]) == [exception]
    assert mistakes(learn([*pairs, *[exception] * 3]), [*pairs, exception]) == []


def test_shuffled_outputs_give_no_schemas():
    texts, values = zip(*draw(DECIMAL, 200, seed=0), strict=True)
    assert (
        mirage.induce(zip(texts, values[::-1], strict=True), tokens="words", values="integer").grammar.schemas
        == ()
    )


def test_a_large_corpus_loses_no_rare_word():
    pairs = [*draw(DECIMAL, 3000, seed=0), ("dozen s1000 w3 s100 w2 s10 w1", 12321)]
    assert mistakes(learn(pairs), pairs) == []


def test_goes_on_from_a_grammar_and_keeps_its_fixed_rules():
    start = Grammar.parse(
        "mirage-grammar 1\nvalues integer\nprimitives\n w3 -> 4\n w5 -> 6\nlevel left\n $x s10 -> 10 * $x\n"
    )
    wrong_but_fixed = replace(start.primitives[0], fixed=True)
    start = replace(start, primitives=(wrong_but_fixed, start.primitives[1]))
    pairs = draw(DECIMAL, 300, seed=0)
    grammar = learn(pairs, start, effort=50_000)
    assert wrong_but_fixed in grammar.primitives
    assert mistakes(grammar, [pair for pair in pairs if "w3" not in pair[0]]) == []


@pytest.mark.parametrize(
    "pairs",
    [
        [("a", 5)],
        [("a b", -3)],
        [("", 1), ("a", 2)],
        [("a", 1), ("a", 2), ("a a", 4)],
        [("a", 10**3999), ("a a", 2 * 10**3999), ("a b a", 7), ("a b a b a", 9)],
        [("a " * 500, 500), ("a", 1), ("a a", 2), ("b " * 900, 3)],
    ],
)
def test_odd_corpora_give_a_grammar_that_loads(pairs):
    grammar = learn(pairs)
    assert Grammar.parse(str(grammar)) == grammar


def test_stops_when_told():
    stop = Stop()
    stop.ask()
    assert list(ArithmeticProposer().propose(task_for(draw(DECIMAL, 200, seed=0), stopped=stop))) == []


def test_wants_one_attempt_and_only_at_integers():
    task, proposer = task_for([("a", 1)]), ArithmeticProposer()
    tokens = replace(task, examples=replace(task.examples, values="tokens"))
    assert [proposer.attempts(each) for each in (task, replace(task, round=1), tokens)] == [1, 0, 0]


def test_the_result_does_not_depend_on_string_hashing():
    pairs = [(text, str(value)) for text, value in draw(infix, 100, seed=0)]
    script = f"import mirage; print(mirage.induce({pairs!r}).grammar)"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    other = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert other.stdout.strip() == str(mirage.induce(pairs).grammar).strip()


@pytest.mark.parametrize("code", ["en", "fr", "it", "ja", "zh"])
def test_number_names(data, code):
    def read(part):
        lines = (data / "numbers" / f"{code}_{part}.tsv").read_text(encoding="utf-8").splitlines()
        return [tuple(line.split("\t")) for line in lines]

    test = read("test")
    assert len(mistakes(mirage.induce(read("train")).grammar, test)) <= 0.01 * len(test)
