"""Greedy descent: every edit in turn, until none saves bits."""

import numpy as np

from mirage.induction.edits.categories import retype_schemas, simplify_categories
from mirage.induction.edits.chunking import chunk, declare_brackets
from mirage.induction.edits.editor import Editor
from mirage.induction.edits.levels import move_schemas, phrases_first
from mirage.induction.edits.pruning import prune
from mirage.induction.edits.schemas import add_schemas
from mirage.induction.edits.words import demote_modifiers, mend_words
from mirage.induction.examples import Examples
from mirage.induction.scoring import Score

_MOST_ROUNDS = 40
_MOST_SCHEMAS = 100  # past this, a grammar is a list of its examples
_WINDOW = 80  # wrong examples that suggest schemas in one round
_SLOW = 0.1  # a round that mends less than this share of the error goes on to the costlier edits
_PATIENCE = 2  # rounds that mend nothing
_MOST_NOISE = 0.25  # of the examples
_SURPRISE = 4.0  # standard deviations


def descend(editor: Editor) -> None:
    stale = 0
    for _ in range(_MOST_ROUNDS):
        before = editor.best
        if len(before.wrong):
            _mend(editor, thorough=stale > 0)
        _shorten(editor)
        if editor.best.error >= (1 - _SLOW) * before.error:
            _rearrange(editor)
        stale = stale + 1 if editor.best.bits > before.bits - 1 else 0
        done = stale >= (1 if leaves_only_noise(editor.best, editor.examples) else _PATIENCE)
        if done or editor.stopped() or len(editor.grammar.schemas) > _MOST_SCHEMAS:
            break
    phrases_first(editor)


def _mend(editor: Editor, thorough: bool) -> None:
    wrong = editor.best.wrong
    add_schemas(editor, editor.any_of(wrong, _WINDOW) if thorough else editor.shortest(wrong, _WINDOW))
    mend_words(editor)


def _shorten(editor: Editor) -> None:
    prune(editor)
    chunk(editor)
    declare_brackets(editor)


def _rearrange(editor: Editor) -> None:
    move_schemas(editor)
    retype_schemas(editor)
    demote_modifiers(editor)
    if leaves_only_noise(editor.best, editor.examples):
        simplify_categories(editor)


def leaves_only_noise(score: Score, examples: Examples) -> bool:
    """Whether what is unexplained looks like wrong labels: few, and no likelier with one word than with another."""
    if len(score.wrong) > _MOST_NOISE * len(examples):
        return False
    rate = len(score.wrong) / len(examples)
    words = examples.inputs.take(score.wrong).flat
    expected = examples.word_counts * len(words) / max(len(examples.inputs.flat), 1)
    excess = np.bincount(words, minlength=len(examples.symbols)) - expected
    longer = examples.lengths[score.wrong].sum() - rate * examples.lengths.sum()
    return bool(
        (excess <= _SURPRISE * np.sqrt(expected + 0.5)).all()
        and longer <= _SURPRISE * examples.lengths.std() * np.sqrt(len(score.wrong)) + 1e-9
    )
