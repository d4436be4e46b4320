"""Targets for voice commands in the wild: what is refused, what is forgiven, and what an encoder adds."""

import random
from collections import defaultdict
from statistics import fmean

from common import DATA, accuracy, seconds
from targets_language import split
from targets_table import Figure, Row, at_most, read, read_seconds, run, share

import mirage

FAULTS = ("negated-mood", "swapped-roles", "typo-in-synonym", "out-of-scope")
NEGATIONS, JOINTS = ("don't {}", "do not {}", "never {}"), (" and ", " and then ", ", then ")
SHARED = ("GetWeather", "PlayMusic")  # intents of SNIPS that Home Assistant has too
ENCODER, READS_AN_ANSWER = "sentence-transformers/all-MiniLM-L6-v2", 0.05


def guards(quick):
    for name in FAULTS:
        grammar = mirage.induce(read(f"faults/{name}/train.tsv")).grammar
        test = list(mirage.read_corpus(DATA / f"faults/{name}/test.tsv", all_empty=True))
        answers = grammar.solve_many([command for command, _ in test])
        right = fmean((answer or "") == output for answer, (_, output) in zip(answers, test, strict=True))
        yield Row(f"faults/{name}", [share(right, "95")])
    train, test = split("home_assistant/")
    grammar, rng = mirage.induce(train).grammar, random.Random(0)
    yield guarded("Home Assistant", grammar, test)

    def refused(commands):
        return fmean(answer is None for answer in grammar.solve_many(commands))

    snips, commands = read("snips/test.tsv"), [command for command, _ in test]
    others = [command for command, output in snips if not output.startswith(SHARED)]
    figures = [
        share(refused([c for c, _ in snips]), "95"),
        Figure(f"{refused(others):.2%} without weather and music"),
    ]
    yield Row("SNIPS's commands that Home Assistant's grammar refuses", figures)
    negated = [rng.choice(NEGATIONS).format(command) for command in commands]
    doubled = [f"{a}{rng.choice(JOINTS)}{b}" for a, x in test for b, y in [rng.choice(test)] if x != y]
    figures = [share(refused(negated + doubled), "95"), Figure(f"negations {refused(negated):.2%}")]
    yield Row(
        "Its own, negated or doubled, that it refuses",
        [*figures, Figure(f"second commands {refused(doubled):.2%}")],
    )
    time = seconds(lambda: list(map(grammar.answer, commands)), 3) / len(commands)
    yield Row("One answer", [at_most(time / read_seconds(), READS_AN_ANSWER, "reads")])
    for work, parts in (
        ("SNIPS", (read("snips/train.tsv"), snips)),
        ("GeoQuery", split("geoquery/standard_")),
    ):
        yield guarded(work, mirage.induce(parts[0]).grammar, parts[1])


def guarded(work, grammar, test):
    before, after = accuracy(grammar.unguarded, test), accuracy(grammar, test)
    return Row(work, [Figure(f"{after:.2%}"), at_most(100 * (before - after), 1, "points lost to guards")])


def encoder(quick):
    by_intent, test = defaultdict(list), read("snips/test.tsv")
    for command, output in (small := read("snips/train_small.tsv")):
        by_intent[output.split()[0]].append((command, output))
    jobs = [
        (
            f"SNIPS from {size} an intent",
            [pair for some in by_intent.values() for pair in some[:size]],
            test,
            least,
        )
        for size, least in ((10, "33"), (50, "65"))
    ]
    jobs += [("SNIPS from `train_small`", small, test, "86")]
    jobs += [
        (f"GeoQuery {name}", *split(f"geoquery/{name}_"), least)
        for name, least in (("template", "77"), ("tmcd", "47"))
    ]
    for work, train, test, least in jobs:
        found = run(train, test, encoder=ENCODER)
        alone = accuracy(mirage.Grammar.parse(str(found.grammar)), test)
        yield Row(
            f"{work}, with the encoder",
            [share(found.accuracy, least), Figure(f"{alone:.2%} once it is gone")],
            found,
        )
