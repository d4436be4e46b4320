"""Which is the better sign of a wrong answer: pairs of words that no example has, or a CSCG's surprise?

Both see commands with a placeholder for each slot's text. Each is scored by the area under its ROC curve, on a
quarter of a training file that the grammar was not learned from.
"""

import random
from collections import Counter
from itertools import pairwise, product
from statistics import fmean

from targets_table import Figure, Row, read

import cscg
import mirage

CORPORA = ("geoquery/standard_train.tsv", "home_assistant/train.tsv", "snips/train_small.tsv")
CLONES, MOST_CLONES, ROUNDS = 30, 6, 30  # uses of a word for each clone; and rounds of EM
RARE = "<rare>"


def abstracted(grammar, command):
    seen = grammar.seen(command)
    words = ["$" if at in seen.slotted else word.casefold() for at, word in enumerate(seen.words)]
    return [
        "^",
        *(word for word, before in zip(words, ["", *words], strict=False) if not word == before == "$"),
        ".",
    ]


def area(scores, wrong):
    """The chance that a wrong answer scores higher than a right one."""
    sides = (
        [score for score, is_wrong in zip(scores, wrong, strict=True) if is_wrong == side]
        for side in (True, False)
    )
    return fmean((a > b) + (a == b) / 2 for a, b in product(*sides))


def surprise(quick):
    for name in CORPORA:
        pairs = list(dict.fromkeys(read(name)))
        random.Random(0).shuffle(pairs)
        held, train = pairs[: len(pairs) // 4], pairs[len(pairs) // 4 :]
        grammar = mirage.induce(train).grammar.unguarded
        train, held = (
            [one for one in some if grammar.solve_many(one[:1]) != [None]] for some in (train, held)
        )
        lines, tested = ([abstracted(grammar, command) for command, _ in some] for some in (train, held))
        wrong = [grammar.solve(command) != output for command, output in held]
        known, counts = (
            {pair for line in lines for pair in pairwise(line)},
            Counter(w for line in lines for w in line),
        )
        novel = [fmean(pair not in known for pair in pairwise(line)) for line in tested]
        lines, tested = (
            [[w if counts[w] > 1 else RARE for w in line] for line in some] for some in (lines, tested)
        )
        uses = Counter(word for line in lines for word in line)
        model = cscg.CSCG.random(
            {word: min(1 + count // CLONES, MOST_CLONES) for word, count in uses.items()}
        )
        model = cscg.learn_em(model, lines, iterations=ROUNDS).model
        surprises = [-model.log_likelihood(line) / len(line) for line in tested]
        yield Row(
            name,
            [Figure(f"word pairs {area(novel, wrong):.2f}"), Figure(f"CSCG {area(surprises, wrong):.2f}")],
        )
