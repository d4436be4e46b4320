"""The proposers that descend by edits: from the best grammar so far, and from aligned words."""

from collections.abc import Iterator

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.alignment import Aligner
from mirage.induction.descent import descend, polish, leaves_only_noise
from mirage.induction.edits.editor import Editor
from mirage.induction.edits.words import mend_words
from mirage.induction.examples import Examples
from mirage.induction.fixed import keep_fixed
from mirage.induction.scoring import Scorer
from mirage.induction.task import Task

_SAMPLE = 2000  # examples that a fresh start learns from
_MOST_EXAMPLES = 50_000  # that it is then completed on, beside one for each word
_MOST_PASSES = 8
_PARTITIONS = 2


class LexiconProposer:
    """Reads the meanings of words off the examples that the best grammar gets wrong."""

    name = "lexicon"

    def attempts(self, task: Task) -> int:
        return int(task.examples.values == "tokens" and len(task.wrong) > 0 and task.stale == 0)

    def propose(self, task: Task) -> Iterator[RuleSet]:
        editor = _editor(Scorer(task.examples), task.grammar, task)
        _complete_lexicon(editor)
        yield editor.grammar


class CategoryProposer:
    """Descends from the best grammar so far; then from aligned words, without classes and with them."""

    name = "categories"

    def attempts(self, task: Task) -> int:
        return int(task.examples.values == "tokens" and task.round == 0 and len(task.wrong) > 0)

    def propose(self, task: Task) -> Iterator[RuleSet]:
        rng = np.random.default_rng(task.seed)
        scorer = Scorer(_at_most(task.examples, _MOST_EXAMPLES, rng))
        sample = (
            scorer if len(task.examples) <= _SAMPLE else Scorer(task.examples.head(_SAMPLE), scorer.prior)
        )
        best = None
        for start in _starts(task, sample.examples, rng):
            editor = _editor(sample, start, task)
            editor.typed = bool(start.categories) and not start.schemas
            descend(editor)
            polish(editor)
            if best is None or editor.best.bits < best.bits:
                best = editor.best
            if task.stopped():
                break
        if best and sample is not scorer and best.right.mean() > 0.5:
            editor = _editor(scorer, best.grammar, task)
            _complete_lexicon(editor)
            descend(editor)
            polish(editor)
            best = editor.best
        if best:
            yield best.grammar


def _starts(task: Task, examples: Examples, rng: np.random.Generator) -> Iterator[RuleSet]:
    if task.grammar.schemas and 2 * len(task.wrong) < len(task.examples):
        yield task.grammar
    aligner = Aligner(examples)
    lexicons = aligner.lexicons()
    for lexicon in lexicons:
        yield keep_fixed(aligner.hypothesis(aligner.substitutable(lexicon), {}), task.grammar)
    from mirage.induction.clustering import word_classes  # compiles a kernel

    for classes in word_classes(aligner.aligned(lexicons[0]), rng)[:_PARTITIONS]:
        yield keep_fixed(aligner.hypothesis(lexicons[0], classes), task.grammar)


def _editor(scorer: Scorer, grammar: RuleSet, task: Task) -> Editor:
    return Editor(scorer, scorer.score(grammar), np.random.default_rng(task.seed), task.stopped)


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
