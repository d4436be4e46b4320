import random
from dataclasses import replace

import numpy as np
import pytest

from mirage.generate import random_grammar
from mirage.grammar.rules import MAX_PATTERN
from mirage.neural import stream
from mirage.neural.teacher import NONE, roll_out
from mirage.neural.vocabulary import (
    LEVEL,
    RIGHT,
    SLOT,
    TOKEN_BITS,
    TOKEN_MASK,
    AnonymousVocabulary,
    Assignment,
)
from mirage.parsing.reduction import Workspace
from mirage.parsing.sampling import CommandSampler


@pytest.mark.parametrize("shapes", [0, 1])
def test_the_teacher_marks_what_the_reference_reducer_does(shapes):
    rng, steps, stuck = np.random.default_rng(0), 0, 0
    for seed in range(120):
        grammar, assignment = (
            random_grammar(seed, replace(stream.varied_options(rng, 12), phrase=0, shapes=shapes)),
            Assignment(seed),
        )
        words = CommandSampler(grammar, random.Random(seed)).draw(20)
        if grammar.brackets or not words:  # which span the network is shown is the engine's business
            continue
        workspace = Workspace(grammar, words)
        library = AnonymousVocabulary(grammar, assignment).library(workspace.items, len(words))
        codes = library.encode(workspace.items)
        for state, (row, anchor) in zip(
            *roll_out(library.table, codes, np.array(assignment.placeholders)), strict=True
        ):
            assert state[state > 0].tolist() == codes
            match = workspace.next_match()
            assert match == (None if row == NONE else library.match(row, anchor))
            if match:
                codes[match.start : match.stop] = [library.placeholder(len(workspace.steps), match.schema)]
                workspace.reduce(match)
        assert workspace.next_match() is None
        steps, stuck = steps + len(workspace.steps), stuck + (workspace.root is None)
    assert steps > 300 and stuck > 5


def test_the_stream_marks_every_kind_of_step():
    rng, seen = np.random.default_rng(0), set()
    for batch in (stream.draw_batch(rng, 32, (4, 60)) for _ in range(30)):
        assert batch.items.shape[1] <= 60
        for table, (row, _) in zip(batch.libraries, batch.marks, strict=True):
            if row == NONE:
                seen.add("none")
                continue
            pattern = [int(code) for code in table[row, :MAX_PATTERN] if code]
            seen |= {len(pattern), "right" if table[row, RIGHT] else "left"}
            seen |= {"no modifier"} if all(code & TOKEN_MASK == SLOT for code in pattern) else set()
            seen |= {"several categories" for code in pattern if (code >> TOKEN_BITS).bit_count() > 1}
            seen |= {"shared level"} if row and table[row - 1, LEVEL] == table[row, LEVEL] else set()
    kinds = {"none", "left", "right", "no modifier", "several categories", "shared level"}
    assert seen == kinds | set(range(1, MAX_PATTERN + 1))


def test_training_and_validation_draw_different_grammars(monkeypatch):
    seeds = []
    monkeypatch.setattr(
        stream, "random_grammar", lambda seed, options: seeds.append(seed) or random_grammar(seed)
    )
    stream.draw_batch(np.random.default_rng(0), 64, (4, 9), stream.VALIDATION)
    assert seeds and not any(seed in stream.TRAINING for seed in seeds)
