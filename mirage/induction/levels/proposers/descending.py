"""The proposers that descend by edits: from the best grammar so far, and from aligned words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from mirage.grammar.ruleset import RuleSet, body
from mirage.induction.levels.alignment import Aligner
from mirage.induction.levels.computing.output import rewrite_output
from mirage.induction.levels.computing.recursion import IntegerLearner
from mirage.induction.levels.computing.spelling import spelled_out
from mirage.induction.levels.computing.starts import bare_start, computing_starts
from mirage.induction.levels.descent import descend, leaves_only_noise, polish, relearn
from mirage.induction.levels.edits.blocks import split_by_template
from mirage.induction.levels.edits.editor import ENOUGH_TO_DOUBT, Editor, fillers_of
from mirage.induction.levels.edits.factoring import factor_constants
from mirage.induction.levels.edits.membership import join_classes, name_fillers
from mirage.induction.levels.edits.tables import add_tables
from mirage.induction.levels.edits.unfolding import FEW_FILLERS
from mirage.induction.levels.edits.words import mend_words
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.fixed import keep_fixed, only_users_fixed
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.prior import Prior
from mirage.induction.levels.scoring import Score, Scorer
from mirage.induction.levels.task import Task
from mirage.induction.thresholds import BARELY_SHORT, GOOD
from mirage.values.templates import slots_used

_SAMPLE = 2000  # examples that a fresh start learns from
_MOST_EXAMPLES = 50_000  # that it is then completed on, beside one for each word
_MOST_PASSES = 8  # of mending words
_PARTITIONS = 3  # of the words into classes, that a descent starts from
_LARGE_LEXICON = 100  # primitives, with which one descent that fits is enough
_SHORT, _LONG = 2e6, 4e6  # effort, as the scorer counts it, after which a descent begins no new round
_FINALISTS = 2  # starts that go on with more effort, if none fits
_HOPELESS = 0.05  # of the examples explained


class LexiconProposer:
    """Reads the meanings of words off the examples that the best grammar gets wrong."""

    name = "lexicon"

    def attempts(self, task: Task) -> int:
        text = task.examples.values == "tokens" and not task.examples.is_lines
        return int(text and len(task.wrong) > 0 and task.stale == 0)

    def propose(self, task: Task) -> Iterator[RuleSet]:
        editor = _editor(Scorer(task.examples), task.grammar, task)
        _complete_lexicon(editor)
        yield editor.grammar


class CategoryProposer:
    """Descends from the best grammar so far; then from aligned words, without classes and with them."""

    name = "categories"

    def __init__(self, effort: float = 1.0) -> None:
        self.effort = effort  # as a share of the usual

    def attempts(self, task: Task) -> int:
        if task.examples.values != "tokens":
            return 0
        if not task.is_small or task.origin != "edits" or task.examples.is_lines:
            return int(task.round == 0 and len(task.wrong) > 0)
        # Of a few examples, one or two that annealing leaves are best left: a rule for them would be a guess.
        spared = len(task.examples) // 10 if len(task.examples) < ENOUGH_TO_DOUBT else 0
        unfinished = len(task.wrong) > spared or not _is_trusted(task.grammar, task.examples)
        last_chance = task.round == (0 if task.examples.is_text else 1)
        outmatched = last_chance and 2 * len(task.wrong) > len(task.examples) >= ENOUGH_TO_DOUBT
        return int(outmatched or (task.stale == 1 and unfinished))

    def propose(self, task: Task) -> Iterator[RuleSet]:
        rng = np.random.default_rng(task.seed)
        scorer = Scorer(_at_most(task.examples, _MOST_EXAMPLES, rng))
        if task.examples.is_lines:
            yield _on_whole_lines(scorer, task, self.effort)
            return
        if task.grammar.schemas and (
            task.origin != "edits" or len(task.wrong) < (1 - GOOD) * len(task.examples)
        ):
            best = _completed(task.grammar, scorer, task)
            yield best.grammar
            trusted = task.origin != "edits" or _is_trusted(best.grammar, task.examples)
            inverted = not (best.grammar.computes and len(best.wrong))  # a hole does not pass through a call
            if trusted and inverted and _fits(best, scorer):
                return
        sample = (
            scorer if len(task.examples) <= _SAMPLE else Scorer(task.examples.head(_SAMPLE), scorer.prior)
        )
        fresh = _afresh(sample, task, rng, self.effort)
        grammar = only_users_fixed(fresh.grammar, task.grammar) if fresh.grammar.computes else fresh.grammar
        promising = sample is not scorer and 2 * len(fresh.wrong) < len(sample.examples)
        yield _completed(grammar, scorer, task).grammar if promising else grammar


def _on_whole_lines(scorer: Scorer, task: Task, effort: float) -> Hypothesis:
    editor = _editor(scorer, replace(task.grammar, copy_through=True, tables=()), task)
    editor.effort = effort
    is_written = any(
        writer.name.endswith(("_name", "_numeral")) for writer in scorer.examples.library.writers
    )
    if is_written:
        rewrite_output(editor, depth=2)
    is_done = editor.best.right.mean() >= BARELY_SHORT
    if not is_done and (spelling := spelled_out(scorer.examples, IntegerLearner(task.seed, task.stopped))):
        return spelling
    if not is_written:
        rewrite_output(editor, depth=2)
    return editor.grammar if editor.grammar.tables else Hypothesis.of(task.grammar)


def _is_trusted(annealed: RuleSet, examples: Examples) -> bool:
    """Whether an annealed grammar needs no second opinion. Annealing sees tokens, so it misses what is plain only in
    the text, and it may just list the examples. Where rules only move the input's words about, no slice can stand
    in for a category.
    """
    moves = not any(isinstance(part, str) for rule in annealed.rules for part in body(rule))
    if examples.is_text or len(annealed.rules) >= len(examples):
        return False
    prior = Prior.of(examples)
    if moves or prior.is_plain(annealed):
        return True
    return replace(prior, ignoring=0).is_plain(annealed) and _ignores_phrases(annealed, examples)


def _ignores_phrases(grammar: RuleSet, examples: Examples) -> bool:
    """Whether many rules fill each slot that is ignored, so that it does not stand in for a word."""
    scorer = Scorer(examples)
    fillers = fillers_of(scorer, scorer.score(grammar))
    return all(
        len(fillers.get((id(schema), slot), ())) > FEW_FILLERS
        for schema in grammar.schemas
        for slot in set(range(len(schema.slots))) - slots_used(schema.template)
    )


def _afresh(scorer: Scorer, task: Task, rng: np.random.Generator, effort: float) -> Score:
    """The best of a short descent from each start, until one fits and is plain. If none fits, the best ones go on."""
    editors, before = list[Editor](), scorer.effort
    aligner = Aligner(scorer.examples)
    computing, learn = any(scorer.examples.signs), IntegerLearner(task.seed, task.stopped)
    for start in chain(computing_starts(aligner, learn) if computing else (), _starts(aligner, rng)):
        if start.categories and any(e.typed and e.best.right.mean() < _HOPELESS for e in editors):
            continue
        large = len(start.primitives) > _LARGE_LEXICON
        score = scorer.score(keep_fixed(start, task.grammar))
        editor = Editor(
            scorer, score, rng, task.stopped, bool(start.categories), aligner.keywords, computing, effort
        )
        editors.append(editor)
        if computing:
            _first_steps(editor)
        _advance(editor, effort * (_LONG if large else _SHORT), learn)
        editors.sort(key=lambda editor: scorer.total(editor.best))
        best = editors[0].best
        if effort < 1 and len(editors) >= _FINALISTS:
            return best
        enough = large or scorer.effort - before > _LONG or _needs_no_rival(best.grammar, scorer.prior)
        if task.stopped() or (_fits(best, scorer) and enough):
            break
    if not (computing or _fits(editors[0].best, scorer) or task.stopped()):  # nothing shows a need for tables
        score = scorer.score(keep_fixed(bare_start(scorer.examples), task.grammar))
        add_tables(editor := Editor(scorer, score, rng, task.stopped, computing=True))
        editors = sorted([*editors, editor], key=lambda editor: scorer.total(editor.best))
    winner = editors[0]
    for editor in editors[:_FINALISTS]:
        if editor.best.right.mean() >= _HOPELESS and not _fits(winner.best, scorer):
            _advance(editor, effort * _LONG, learn)
            winner = min(winner, editor, key=lambda editor: scorer.total(editor.best))
    if _fits(winner.best, scorer) and not (winner.grammar.computes and scorer.prior.is_plain(winner.grammar)):
        relearn(
            winner, scorer.effort + effort * _SHORT, thorough=len(winner.grammar.primitives) <= _LARGE_LEXICON
        )
    return winner.best


def _needs_no_rival(grammar: RuleSet, prior: Prior) -> bool:
    """Whether no other start is likely to give plainer rules than these, if they fit."""
    worded = len(grammar.schemas) == 1 or all(schema.words for schema in grammar.schemas)
    return grammar.computes or prior.fused or (worded and prior.is_plain(grammar))


def _first_steps(editor: Editor) -> None:
    """Try the edits that explain much at once or nothing, which the descent would hide with rules for single cases."""
    if editor.examples.signs.fused:
        split_by_template(editor)
    if editor.grammar.has_shapes and len(editor.best.wrong):
        rewrite_output(editor, depth=1)
    if len(editor.best.wrong) and len(editor.grammar.primitives) <= _LARGE_LEXICON:
        add_tables(editor)


def _advance(editor: Editor, effort: float, learn: IntegerLearner) -> None:
    descend(editor, editor.scorer.effort + effort)
    if _fits(editor.best, editor.scorer):
        factor_constants(editor, learn)
        polish(editor)


def _fits(score: Score, scorer: Scorer) -> bool:
    return float(score.right.mean()) >= BARELY_SHORT or leaves_only_noise(
        score.grammar, score.wrong, scorer.examples
    )


def _starts(aligner: Aligner, rng: np.random.Generator) -> Iterator[Hypothesis]:
    """Each lexicon without classes, in turn with the likeliest partitions of its words."""
    lexicons = aligner.lexicons
    yield aligner.hypothesis(lexicons[0], {})
    from mirage.induction.levels.clustering import word_classes  # compiles a kernel

    partitions = word_classes(aligner.aligned(lexicons[0]), rng)[:_PARTITIONS]
    typed = [aligner.hypothesis(lexicons[0], classes) for classes in partitions]
    yield from (*typed[:1], *(aligner.hypothesis(lexicon, {}) for lexicon in lexicons[1:]), *typed[1:])


def _completed(grammar: RuleSet, scorer: Scorer, task: Task) -> Score:
    """The score of the grammar once it has gained the words that it lacks, and then any other rules."""
    editor = _editor(scorer, grammar, task)
    _complete_lexicon(editor)
    if len(editor.best.wrong):
        before = editor.grammar
        descend(editor, scorer.effort + _LONG)
        if editor.grammar.schemas != before.schemas:
            polish(editor)
    join_classes(editor)
    name_fillers(editor)
    return editor.best


def _editor(scorer: Scorer, grammar: RuleSet, task: Task) -> Editor:
    rng, computing = np.random.default_rng(task.seed), any(scorer.examples.signs) or grammar.computes
    return Editor(scorer, scorer.score(grammar), rng, task.stopped, computing=computing)


def _complete_lexicon(editor: Editor) -> None:
    for _ in range(_MOST_PASSES):
        before = editor.best
        mend_words(editor)
        if editor.best is before:
            return


def _at_most(examples: Examples, count: int, rng: np.random.Generator) -> Examples:
    if len(examples) <= count:
        return examples
    witnesses = np.zeros(len(examples.symbols), np.int64)
    witnesses[examples.inputs.flat] = examples.inputs.owners()
    return examples.take(np.union1d(witnesses, rng.integers(len(examples), size=count)))
