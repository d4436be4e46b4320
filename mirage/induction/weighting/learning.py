"""From pairs to a weighted grammar: read the outputs, link, propose small rules, weigh them, and prune."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from mirage.grammar.rules import Level, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.weights import MAX_CHART, Meaning
from mirage.induction.weighting.commands import Command
from mirage.induction.weighting.linking import Links
from mirage.induction.weighting.model import E, Model
from mirage.induction.weighting.steps import TERM, Steps, unexplained
from mirage.induction.weighting.structure import read_term
from mirage.induction.weighting.survey import Pair, Survey
from mirage.values.expressions import OUTPUT, Case, Table, call
from mirage.values.slices import Ref

_PASSES = int(E("PASSES", 12))
_SHARPEST = E("SHARP", 2.0)
_PRUNING = (
    0.0,
    0.0,
    0.02,
    0.05,
    0.1,
    0.2,
    E("PRUNE", 0.4),
)  # the expected count that a rule needs after each pass


def read_pairs(inputs: Sequence[Text], outputs: Sequence[str], tokenizer: Tokenizer) -> list[Pair]:
    """Those whose commands the chart can take, and whose outputs are well formed."""
    pairs = []
    for text, output in zip(inputs, outputs, strict=True):
        command = Command.of(text, tokenizer)
        term = read_term(output, lambda part: command.copy(part) is not None)  # noqa: B023
        if term and 0 < len(command.words) <= MAX_CHART:
            pairs.append(Pair(command, term))
    return pairs


def learn(pairs: Sequence[Pair], tokenizer: Tokenizer, seed: int, stopped: Callable[[], bool]) -> RuleSet:
    survey, rng = Survey(pairs), np.random.default_rng(seed)
    words, labels = zip(*(unexplained(pair, survey) for pair in pairs), strict=True)
    links, known = Links(words, labels), dict[Hashable, Meaning]()
    steps = [Steps(pair, rest, survey, links, known).steps for pair, rest in zip(pairs, words, strict=True)]
    model = Model(
        [pair.command.words for pair in pairs],
        steps,
        frozenset([TERM] * bool(survey.listing)),
        tokenizer,
        links,
    )
    rows = np.arange(len(pairs))
    model.count(rows, 1.0)
    model.keep(model.counts > 0)
    if E("DEBUG", 0):
        print("reach", (model.chances > 0).mean(), len(model.schemas), len(model.layout.meanings))
    for number in range(_PASSES):
        model.train(rows, rng, 1 + (_SHARPEST - 1) * number / _PASSES, stopped)
        if not stopped():
            model.keep(model.counts > _PRUNING[min(number, len(_PRUNING) - 1)])
        if E("DEBUG", 0):
            print(
                number,
                (model.chances > 0).mean(),
                np.minimum(model.chances, 1).mean(),
                len(model.schemas),
                len(model.forest.edges),
            )
    schemas, weights = model.rounded()
    arranging = Case((call("arranged", Ref(0), " ".join(survey.order)),))
    tables = (Table(OUTPUT, (), (arranging,)),) * bool(survey.order)
    precedence = Precedence((Level(tuple(_in_reading_order(schemas))),), weights=weights)
    return RuleSet(precedence=precedence, tokenizer=tokenizer, tables=tables)


def _in_reading_order(schemas: Sequence[Schema]) -> list[Schema]:
    """By meaning, the commonest first."""
    uses = Counter[Meaning]()
    for schema in schemas:
        uses[schema.meaning] += schema.support or 0
    ranks = {meaning: rank for rank, (meaning, _) in enumerate(uses.most_common())}
    return sorted(schemas, key=lambda schema: (ranks[schema.meaning], -(schema.support or 0)))
