"""Greedy descent: every edit in turn, until none saves bits."""

from collections.abc import Iterator

import numpy as np

from mirage.grammar.rules import Schema, untyped
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.edits.candidates import Freedom
from mirage.induction.levels.edits.categories import simplify_categories
from mirage.induction.levels.edits.chunking import chunk, declare_brackets
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import merge_levels, move_schemas, phrases_first, regroup
from mirage.induction.levels.edits.membership import join_classes, name_defaults, name_fillers
from mirage.induction.levels.edits.pruning import prune
from mirage.induction.levels.edits.schemas import add_schemas
from mirage.induction.levels.edits.shapes import admit_numbers, ask_for_numbers, keep_numbers_apart
from mirage.induction.levels.edits.unfolding import unfold
from mirage.induction.levels.edits.words import demote_modifiers, mend_words
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.scoring import Score
from mirage.parsing.compiled import CompiledGrammar
from mirage.parsing.ragged import Ints
from mirage.values.slices import Ref

_MOST_ROUNDS = 40  # in one descent
_WINDOW = 80  # wrong examples that suggest schemas in one round
_FAST = 0.2  # a round that mends more than this share of the error is followed by another like it
_SLOW = 0.1  # a round that mends less than this share of the error goes on to the costlier edits
_MOST_SLOW = 6  # such rounds in a row, while much is unexplained
_MOST_TORN = 10  # schemas that are relearned together
_POLISHINGS = 3  # rounds of the polishing edits, at most
_MOST_NOISE = 0.25  # of the examples
_UNEVEN = 0.1  # of the wrong examples, which may go with some words more than chance would have it
_SURPRISE = 4.0  # standard deviations


def descend(editor: Editor, effort: float, least: Freedom = Freedom.PLAIN) -> None:
    """Edit until all is explained, nothing helps, or the scorer's effort passes `effort`."""
    slow = 0
    for _ in range(_MOST_ROUNDS):
        before, wrong = editor.best, editor.best.wrong
        if not len(wrong) or editor.scorer.effort > effort or editor.stopped():
            return
        noise = len(wrong) > _WINDOW / 4 and leaves_only_noise(editor.grammar, wrong, editor.examples)
        start = max(least, Freedom.OPERATORS) if editor.quorum == 1 else least
        # a step for each slow round
        freedom = max(Freedom) if noise else Freedom(min(start + slow, max(Freedom)))
        add_schemas(
            editor, editor.any_of(wrong, _WINDOW) if slow % 2 else editor.shortest(wrong, _WINDOW), freedom
        )
        mend_words(editor)
        _shorten(editor, before)
        slow = slow + 1 if editor.best.error >= (1 - _SLOW) * before.error else 0
        mostly_right = editor.best.right.mean() > 1 - _MOST_NOISE
        if slow or mostly_right:
            move_schemas(editor)
            keep_numbers_apart(editor)
        if slow:
            demote_modifiers(editor)
        stuck = freedom == max(Freedom) and editor.best.bits > before.bits - 1
        if stuck or (slow >= _MOST_SLOW and not mostly_right):
            return


def _shorten(editor: Editor, before: Score) -> None:
    prune(editor)
    if editor.best.error >= (1 - _FAST) * before.error:  # chunks are chosen better from more schemas
        chunk(editor)
    declare_brackets(editor)
    phrases_first(editor)
    regroup(editor, [schema for schema in editor.grammar.schemas if schema not in before.grammar.schemas])


def polish(editor: Editor) -> None:
    """Make a grammar shorter and plainer, in ways that would hinder the search for more rules."""
    for _ in range(_POLISHINGS):
        before = editor.best
        editor.refuted.clear()
        regroup(editor, editor.grammar.schemas)
        for edit in (join_classes, simplify_categories, demote_modifiers, unfold, chunk, prune):
            edit(editor)
        if editor.best is before:
            break
    for edit in (phrases_first, name_fillers, name_defaults, merge_levels, ask_for_numbers, admit_numbers):
        edit(editor)


def relearn(editor: Editor, effort: float, thorough: bool) -> None:
    """Ruin and recreate: remove some doubtful schemas, and learn what they did afresh."""
    tried: set[tuple[Schema, ...]] = set()
    while editor.scorer.effort < effort and not editor.stopped():
        if (
            torn := next((group for group in _doubtful(editor.grammar, thorough) if group not in tried), None)
        ) is None:
            return
        tried.add(torn)
        descend(fork := editor.fork(editor.grammar.without(torn)), effort, Freedom.SPLITS)
        if fork.best.error <= editor.best.error:
            polish(fork)
        editor.adopt_if_better(fork.best)


def _doubtful(grammar: RuleSet, thorough: bool) -> Iterator[tuple[Schema, ...]]:
    """Groups of schemas to learn afresh: those with operators or without words, and then each group that shares a
    word. Unless `thorough`, only those with operators, and the groups whose word also has a value of its own.
    """
    free = [schema for schema in grammar.schemas if not schema.fixed]
    odd = [s for s in free if any(isinstance(part, Ref) and not part.whole for part in s.template)]
    wordless = [s for s in free if not s.words and not any(slot.accepts for slot in s.slots)]
    if odd or (thorough and wordless):
        yield (*odd, *wordless)
    sharing = (tuple(s for s in free if word in s.words) for word in sorted(grammar.modifiers))
    shared = (
        group
        for group in sharing
        if len({untyped(schema.pattern) for schema in group}) > 1 and len(group) <= _MOST_TORN
    )
    yield from (group for group in shared if thorough or not all(schema.slots for schema in group))


def leaves_only_noise(grammar: RuleSet, wrong: Ints, examples: Examples) -> bool:
    """Whether what is unexplained looks like wrong labels: few examples, most of which get some answer, spread
    evenly over the words.
    """
    if len(wrong) > _MOST_NOISE * len(examples):
        return False
    answers = CompiledGrammar(grammar).solve_many([examples.command(row) for row in wrong[:_WINDOW].tolist()])
    if answers.count(None) > _MOST_NOISE * len(answers):
        return False
    rate = len(wrong) / len(examples)
    words = examples.inputs.take(wrong).flat
    expected = examples.word_counts * len(words) / max(len(examples.inputs.flat), 1)
    excess = np.bincount(words, minlength=len(examples.symbols)) - expected
    longer = examples.lengths[wrong].sum() - rate * examples.lengths.sum()
    return bool(
        excess[excess > _SURPRISE * np.sqrt(expected + 0.5)].sum() <= _UNEVEN * len(wrong)
        and longer <= _SURPRISE * examples.lengths.std() * np.sqrt(len(wrong)) + 1e-9
    )
