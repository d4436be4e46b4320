"""The learner's own objects, for tests of its parts."""

import numpy as np

from mirage.grammar import Tokenizer
from mirage.induction.data import Distinct
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.encoding import encoded
from mirage.induction.levels.scoring import Scorer
from mirage.induction.stop import Stop


def scorer_for(pairs, outputs="words"):
    distinct = Distinct.of(*zip(*pairs, strict=True), 0)
    return Scorer(encoded(distinct, Tokenizer(), Tokenizer(outputs), "tokens").examples)


def editor_for(grammar, pairs):
    scorer = scorer_for(pairs)
    return Editor(scorer, scorer.score(grammar), np.random.default_rng(0), Stop())
