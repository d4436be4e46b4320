"""Signs that one program on the whole line may explain a corpus better than schemas would."""

import re
from collections import Counter

from mirage.corpus import as_text
from mirage.induction.data import Distinct
from mirage.induction.thresholds import HANDFUL, SURVEYED

_VARIED = 0.4  # distinct words as a share of all


def may_be_lines(pairs: Distinct) -> bool:
    """Whether each output could be a function of its whole line: the words seldom recur, and the sides have a link."""
    inputs, outputs = pairs.inputs[:SURVEYED], list(map(as_text, pairs.outputs[:SURVEYED]))
    if not all(isinstance(text, str) for text in inputs):
        return False
    words = [word for text in inputs for word in as_text(text).split()]
    if _works_inside_words(pairs):
        return True
    if len(set(words)) <= _VARIED * len(words) and len(inputs) > HANDFUL:
        return False
    linked = sum(
        any(
            letter.isdigit() or letter in output.casefold()
            for letter in "".join(as_text(text).casefold().split())
        )
        for text, output in zip(inputs, outputs, strict=True)
    )
    varied = len(set(inputs)) == len(inputs) and len(set(words)) > _VARIED * len(words)
    return (varied and 2 * linked > len(inputs)) or (len(inputs) <= HANDFUL and len(set(words)) > len(inputs))


def _works_inside_words(pairs: Distinct) -> bool:
    """Whether most commands have a word with digits and marks that is in no other, and that their outputs change."""
    sides = [
        (as_text(a).split(), as_text(b)) for a, b in zip(pairs.inputs[:SURVEYED], pairs.outputs, strict=False)
    ]
    counts = Counter(word for words, _ in sides for word in words)
    coded = {word for word in counts if counts[word] == 1 and len(re.findall(r"\d+", word)) > 2}
    return 2 * sum(
        any(word in coded and word not in output for word in words) for words, output in sides
    ) > len(sides)


def shares_words(pairs: Distinct) -> bool:
    """Whether there are only a few commands, and half of their words come in several but not all, as a grammar's do."""
    commands = [as_text(text).split() for text in pairs.inputs[:SURVEYED]]
    counts = Counter(word for words in commands for word in set(words))
    shared = [1 < counts[word] < len(commands) for words in commands for word in words]
    return len(commands) <= HANDFUL and 2 * sum(shared) >= len(shared)


def only_moves_words(pairs: Distinct) -> bool:
    """Whether outputs hold whole words of their inputs, and none that changes. Of a few examples: all the words."""
    cut = re.compile(r"[^\W_]+").findall
    sides = [
        (set(cut(as_text(a))), set(cut(as_text(b))))
        for a, b in zip(pairs.inputs[:SURVEYED], pairs.outputs, strict=False)
    ]
    if len(sides) <= HANDFUL:
        return all(
            set(as_text(a).split()) == set(as_text(b).split())
            for a, b in zip(pairs.inputs, pairs.outputs, strict=True)
        )
    return len(set().union(*(made - given for given, made in sides))) < HANDFUL
