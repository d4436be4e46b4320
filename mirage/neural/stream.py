"""Endless training data: states of random commands of random grammars, each with its next step marked."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mirage.errors import SolveError
from mirage.generate import GrammarOptions, random_grammar
from mirage.interface import Grammar
from mirage.neural.teacher import roll_out
from mirage.neural.vocabulary import (
    MAX_CATEGORIES,
    MAX_SCHEMAS,
    AnonymousVocabulary,
    Assignment,
    Codes,
    stack,
)
from mirage.parsing.reduction import Workspace
from mirage.parsing.sampling import CommandSampler
from mirage.values.text import Words

# The seeds of `random_grammar` that each purpose uses. Those below 2**32 are left for tests and benchmarks.
TRAINING, VALIDATION = range(2**33, 2**62), range(2**32, 2**33)

COMMANDS_A_GRAMMAR, STATES_A_COMMAND = 4, 4
LARGE = 0.2  # the share of batches with both large grammars and long commands
DAMAGED = 0.15  # the share of commands with one word changed, which mostly leaves them stuck


@dataclass(frozen=True)
class StateBatch:
    """Library tables (batch, schemas, COLUMNS), working sequences (batch, positions), marks (batch, 2)."""

    libraries: Codes
    items: Codes
    marks: Codes

    def split(self, parts: int) -> Iterator["StateBatch"]:
        """Parts with states of like size, each with no more padding than it needs."""
        schemas, lengths = np.count_nonzero(self.libraries[..., 0], 1), np.count_nonzero(self.items, 1)
        for rows in filter(len, np.array_split(np.argsort(schemas + lengths, kind="stable"), parts)):
            tallest, longest = max(1, schemas[rows].max()), lengths[rows].max()
            yield StateBatch(self.libraries[rows, :tallest], self.items[rows, :longest], self.marks[rows])


def draw_batch(
    rng: np.random.Generator, size: int, lengths: tuple[int, int], seeds: range = TRAINING
) -> StateBatch:
    """A batch of `size` random states. Its grammars and commands are of one scale, so that little is padding."""
    large = rng.random() < LARGE
    schemas = _log_uniform(rng, MAX_SCHEMAS // 2 if large else 3, MAX_SCHEMAS)
    length = _log_uniform(rng, max(lengths[0], lengths[1] // 2) if large else lengths[0], lengths[1])
    states = _states(rng, seeds, schemas, length)
    tables, sequences, marks = zip(*islice(states, size), strict=True)
    return StateBatch(*stack(tables, sequences), np.stack(marks))


def varied_options(rng: np.random.Generator, schemas: int) -> GrammarOptions:
    """One kind of grammar, from operators with a word each to typed patterns with no word at all."""

    def share(high: float) -> float:
        return high * rng.random() ** 2

    categories = _log_uniform(rng, 2, MAX_CATEGORIES)
    return GrammarOptions(
        primitives=(2, 4 + categories),
        schemas=(schemas * 2 // 3, min(schemas, MAX_SCHEMAS - 2)),  # bracket pairs add up to two
        categories=(categories, categories),
        typed=0.6,
        slot_free=share(0.3),
        modifier_free=share(0.9),
        variant=share(0.7),
        shared_modifier=rng.uniform(0, 0.95),
        shared_level=rng.uniform(-0.1, 1.05),
        right=rng.random(),
        uncategorised=share(0.5),
        several_categories=rng.uniform(0, 0.9),
    )


def _states(rng: np.random.Generator, seeds: range, schemas: int, length: int) -> Iterator[tuple[Codes, ...]]:
    while True:
        seed = int(rng.integers(seeds.start, seeds.stop))
        grammar, assignment = random_grammar(seed, varied_options(rng, schemas)), Assignment(rng)
        vocabulary, placeholders = AnonymousVocabulary(grammar, assignment), np.array(assignment.placeholders)
        for words in _commands(grammar, random.Random(seed), length):
            try:
                items = Workspace(grammar, words).items
            except SolveError:  # no words, or the damage broke a phrase
                continue
            library = vocabulary.library(items, len(words))
            states, marks = roll_out(library.table, library.encode(items), placeholders)
            for step in rng.permutation(len(states))[:STATES_A_COMMAND]:
                yield library.table, states[step, : np.count_nonzero(states[step])], marks[step]


def _commands(grammar: Grammar, rng: random.Random, length: int) -> Iterator[Words]:
    sampler = CommandSampler(grammar, rng)
    for _ in range(COMMANDS_A_GRAMMAR):
        words = list(sampler.draw(length, length))
        if words and rng.random() < DAMAGED:
            words[rng.randrange(len(words))] = rng.choice(words)
        yield tuple(words)


def _log_uniform(rng: np.random.Generator, low: int, high: int) -> int:
    return int(low * ((high + 1) / low) ** rng.random())
