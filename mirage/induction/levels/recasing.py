"""Outputs that are all in one case. The rules are learned with each copied word as it was typed, and one table
then changes the case, so that no word needs a rule for that alone."""

import re
from dataclasses import replace
from typing import NamedTuple

from mirage.corpus import Corpus, as_text
from mirage.induction.thresholds import SURVEYED
from mirage.interface import Grammar
from mirage.values.expressions import OUTPUT, Case, Table, call
from mirage.values.slices import Ref

_WORD = re.compile(r"[^\W\d_]+")
_OPEN = 24  # different words that only change case; fewer read better as a lexicon, which refuses other words


class Recased(NamedTuple):
    corpus: Corpus
    change: str  # the operator that gives the outputs their case again

    def restored(self, grammar: Grammar) -> Grammar:
        return replace(grammar, tables=(Table(OUTPUT, (), (Case((call(self.change, Ref(0)),)),)),))


def recased(corpus: Corpus) -> Recased | None:
    """The corpus with each copied word as it was typed, and the change of case that restores it. None unless many
    words reach the outputs with only their case changed.
    """
    pairs = [(as_text(a), as_text(b)) for a, b in zip(corpus.inputs[:SURVEYED], corpus.outputs, strict=False)]
    for change in (str.upper, str.lower):
        if all(output == change(output) for _, output in pairs):
            changed = {
                word for pair in pairs for word in _WORD.findall(_as_typed(*pair)) if word != change(word)
            }
            if len(changed) >= _OPEN:
                outputs = [_as_typed(as_text(command), as_text(output)) for command, output in corpus]
                return Recased(replace(corpus, outputs=outputs), change.__name__)
    return None


def _as_typed(command: str, output: str) -> str:
    typed = {word.casefold(): word for word in _WORD.findall(command)}
    return _WORD.sub(lambda word: typed.get(word[0].casefold(), word[0]), output)
