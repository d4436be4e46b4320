"""A corpus of facts as the learner of phrases takes it: the reading that explains most, and then how to print it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from mirage.errors import SolveError
from mirage.induction.thresholds import NEARLY_ALL
from mirage.induction.weights.facts.bringers import Bringers
from mirage.induction.weights.facts.decomposition import decompose
from mirage.induction.weights.facts.graphs import GraphedExample, Vocabulary, with_determiners
from mirage.induction.weights.facts.notations import CUTS
from mirage.induction.weights.phrases.derivations import Derivations, PhrasePair
from mirage.induction.weights.phrases.learning import sample
from mirage.interface import Grammar
from mirage.values.notation import FREE, NAMINGS, ORDERS, Notation

_TRIED = 100  # examples
_TEMPLATE = 0.2  # examples, that each one costs
_BRACKETED = re.compile(r"\w[(){}\[\]]|[(){}\[\]]\w")
_HALF = 0.5  # of the examples


@dataclass(frozen=True)
class FactReading:
    """One way to read outputs as graphs. With no `bringers`, words name variables. With `backwards`, a fact's last
    node governs it.
    """

    vocabulary: Vocabulary
    backwards: bool
    bringers: Bringers | None = None

    def examples(self, pairs: Sequence[PhrasePair], naming: bool) -> list[GraphedExample]:
        found = [self.vocabulary.read(words, output, naming, self.backwards) for words, output in pairs]
        return with_determiners(found) if naming else found

    def derivations(self, pairs: Sequence[PhrasePair]) -> list[Derivations]:
        return [decompose(example, self.bringers) for example in self.examples(pairs, not self.bringers)]

    def merit(self, pairs: Sequence[PhrasePair]) -> float:
        """The share of some pairs that it explains, less a little for each template that this takes."""
        found = [one for one in self.derivations(pairs) if one.wholes]
        templates = {way[0] for one in found for ways in one.ways.values() for way in ways if way[1]}
        return (len(found) - _TEMPLATE * len(templates)) / len(pairs)


def reading_of(
    pairs: Sequence[PhrasePair], notation: Notation, stopped: Callable[[], bool]
) -> FactReading | None:
    """The reading that explains most examples. None if none explains half of them, or time runs out."""
    surveyed, tried = sample(pairs), pairs[:_TRIED]
    commands, outputs = zip(*surveyed, strict=True)
    glued = sum(bool(_BRACKETED.search(output)) for output in outputs) > _HALF * len(outputs)
    cuts = {tuple(cut.findall(" ".join(outputs[:_TRIED]))): cut for cut in reversed(CUTS[glued:])}
    vocabularies = [Vocabulary(commands, outputs, notation, cut) for cut in reversed(cuts.values())]
    naming = [FactReading(*choice) for choice in product(vocabularies, (False, True))]
    merit, best = max(
        ((0.0 if stopped() else one.merit(tried), one) for one in naming), key=lambda scored: scored[0]
    )
    for one in naming:
        if merit < NEARLY_ALL and not stopped():
            one = replace(one, bringers=Bringers(one.examples(surveyed, False), notation.leading))
            merit, best = max((merit, best), (one.merit(tried), one), key=lambda scored: scored[0])
    return best if merit >= _HALF else None


def with_spelling(grammar: Grammar, pairs: Sequence[PhrasePair]) -> Grammar:
    """The grammar with the naming of variables and the order of facts that most often give the corpus's own text."""
    graphs = []
    for words, output in pairs[: 2 * _TRIED]:
        with suppress(SolveError):
            parse = grammar.compiled.parse(words)
            graphs += [(parse.graph, output)] * grammar.matches(parse.output, output, "facts")
    given = grammar.notation or Notation()
    options = [
        replace(given, naming=naming, order=order, first=first)
        for naming, order, first in product(NAMINGS, ORDERS, (0, 1))
    ]
    counts = [
        sum(graph is not None and one.write(graph) == text for graph, text in graphs) for one in options
    ]
    enough = max(counts) >= _HALF * len(graphs)
    return replace(
        grammar, notation=options[counts.index(max(counts))] if enough else replace(given, naming=FREE)
    )
