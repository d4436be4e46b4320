"""Greedy descent: every edit in turn, until none saves bits."""

import numpy as np

from mirage.induction.edits.candidates import Freedom
from mirage.induction.edits.categories import join_classes, retype_schemas, simplify_categories
from mirage.induction.edits.chunking import chunk, declare_brackets
from mirage.induction.edits.editor import Editor
from mirage.induction.edits.levels import merge_levels, move_schemas, phrases_first, regroup
from mirage.induction.edits.pruning import prune
from mirage.induction.edits.schemas import add_schemas
from mirage.induction.edits.unfolding import unfold
from mirage.induction.edits.words import demote_modifiers, mend_words
from mirage.induction.examples import Examples
from mirage.parsing.ragged import Ints

_MOST_ROUNDS = 40
_WINDOW = 80  # wrong examples that suggest schemas in one round
_FAST = 0.2  # a round that mends more than this share of the error is followed by another like it
_SLOW = 0.1  # a round that mends less than this share of the error goes on to the costlier edits
_MOST_SLOW = 6  # such rounds in a row, while much is unexplained
_POLISHINGS = 3
_MOST_NOISE = 0.25  # of the examples
_SURPRISE = 4.0  # standard deviations


def descend(editor: Editor, effort: float) -> None:
    """Edit until all is explained, nothing helps, or the scorer's effort passes `effort`."""
    slow = stale = 0
    for _ in range(_MOST_ROUNDS):
        if editor.scorer.effort > effort:
            break
        before = editor.best
        if len(wrong := before.wrong):
            rows = editor.any_of(wrong, _WINDOW) if slow % 2 else editor.shortest(wrong, _WINDOW)
            add_schemas(editor, rows, Freedom(min(slow + 1 + (editor.quorum == 1), max(Freedom))))
            mend_words(editor)
        prune(editor)
        if editor.best.error >= (1 - _FAST) * before.error:  # chunks are chosen better from more schemas
            chunk(editor)
        declare_brackets(editor)
        phrases_first(editor)
        regroup(editor, [s for s in editor.grammar.schemas if s not in before.grammar.schemas])
        slow = slow + 1 if editor.best.error >= (1 - _SLOW) * before.error else 0
        if slow and len(editor.best.wrong):
            move_schemas(editor)
            retype_schemas(editor)
            demote_modifiers(editor)
        stale = stale + 1 if editor.best.bits > before.bits - 1 else 0
        hopeless = slow >= _MOST_SLOW and editor.best.right.mean() < 1 - _MOST_NOISE
        if not len(editor.best.wrong) or (slow > max(Freedom) and stale) or hopeless or editor.stopped():
            break


def polish(editor: Editor) -> None:
    """Make a grammar shorter and plainer, in ways that would hinder the search for more rules."""
    for _ in range(_POLISHINGS):
        before = editor.best
        editor.refuted.clear()
        regroup(editor, editor.grammar.schemas)
        for edit in (simplify_categories, demote_modifiers, unfold, chunk, prune):
            edit(editor)
        if editor.best is before:
            break
    for edit in (phrases_first, merge_levels, join_classes):
        edit(editor)


def leaves_only_noise(wrong: Ints, examples: Examples) -> bool:
    """Whether what is unexplained looks like wrong labels: few, and no likelier with one word than with another."""
    if len(wrong) > _MOST_NOISE * len(examples):
        return False
    rate = len(wrong) / len(examples)
    words = examples.inputs.take(wrong).flat
    expected = examples.word_counts * len(words) / max(len(examples.inputs.flat), 1)
    excess = np.bincount(words, minlength=len(examples.symbols)) - expected
    longer = examples.lengths[wrong].sum() - rate * examples.lengths.sum()
    return bool(
        (excess <= _SURPRISE * np.sqrt(expected + 0.5)).all()
        and longer <= _SURPRISE * examples.lengths.std() * np.sqrt(len(wrong)) + 1e-9
    )
