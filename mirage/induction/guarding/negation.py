"""Finding that negation turns an output into its opposite: `not sad` is `good` where `sad` is `bad`."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mirage.corpus import Corpus, as_text
from mirage.grammar.guards import Guards
from mirage.induction.data import stride
from mirage.induction.guarding.function_words import FunctionWords
from mirage.induction.thresholds import STUDIED
from mirage.trust.guarding.negation import Negation

_FEWEST, _USUAL = 4, 0.7  # negated examples that show a pair of opposites; and the share of them that must
_COMMON = 0.04  # of the examples must be negated: the corpus may be learned twice for them


def opposites_in(corpus: Corpus, words: FunctionWords) -> Guards | None:
    """The words of the outputs that are swapped where a command is negated; None if the examples show none.

    Each negated example is set beside the one without negation that shares most of its telling words. A negation
    that the output keeps shows nothing.
    """
    negation = Negation(Guards(negations=words.negations))
    step = stride(len(corpus), STUDIED)
    rows = dict.fromkeys(
        zip(map(as_text, corpus.inputs[::step]), map(as_text, corpus.outputs[::step]), strict=True)
    )
    plain, negated = list[tuple[set[str], set[str]]](), list[tuple[set[str], set[str]]]()
    for command, output in rows if words.negations else ():
        if {one[0] for one in negation.found_in(command)} & {one[0] for one in negation.found_in(output)}:
            continue
        side = plain if (text := negation.affirmed(command)) == command else negated
        side.append(({*re.findall(r"\w+", text.casefold())}, {*re.findall(r"\w+", output)}))
    if min(len(plain), len(negated)) < max(_FEWEST, _COMMON * len(rows)):
        return None
    worth, had, became = _worth(plain), Counter[str](), Counter[tuple[str, str]]()
    for said, written in negated:
        _, model = max(plain, key=lambda one: sum(worth[word] for word in said & one[0]))
        had.update(model)
        became.update(
            (old, new) for old in model - written for new in written - model if new.casefold() not in said
        )
    pairs = [
        (old, new) for (old, new), count in became.most_common() if count >= max(_USUAL * had[old], _FEWEST)
    ]
    opposites = dict[str, str]()
    for old, new in pairs:
        if old not in opposites and new not in opposites and any(new in written for _, written in plain):
            opposites |= {old: new, new: old}
    is_usual = sum(not opposites.keys().isdisjoint(written) for _, written in negated) >= _USUAL * len(
        negated
    )
    return Guards(negations=words.negations, opposites=opposites) if is_usual else None


def _worth(examples: Sequence[tuple[set[str], set[str]]]) -> dict[str, float]:
    """For each word of the commands, the square of its greatest pointwise mutual information with a word of the
    outputs.
    """
    said, written = (Counter(word for one in examples for word in one[side]) for side in (0, 1))
    together, worth = (
        Counter((a, b) for one in examples for a in one[0] for b in one[1]),
        defaultdict[str, float](float),
    )
    for (word, other), count in together.items():
        worth[word] = max(worth[word], math.log(count / (said[word] + 0.5) * len(examples) / written[other]))
    return defaultdict(float, {word: value**2 for word, value in worth.items()})


def affirmed(corpus: Corpus, guards: Guards) -> Corpus:
    """The corpus with each negated command in its plain form, and with the opposite output."""
    negation, inputs, outputs = Negation(guards), list(corpus.inputs), list(corpus.outputs)
    for row, command in enumerate(corpus.inputs):
        if isinstance(command, str) and (text := negation.affirmed(command)) != command:
            inputs[row], outputs[row] = text, negation.opposite(as_text(outputs[row]))
    return replace(corpus, inputs=inputs, outputs=outputs)
