"""What all outputs have in common: one case, or a frame around them. The rules are learned without it, and the table
`output` then puts it back, so that no rule need see to that.
"""

import re
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from mirage.corpus import Corpus, as_text
from mirage.induction.levels.computing.output_tables import single_table
from mirage.induction.nesting import are_nested
from mirage.induction.synthesis.margins import shared_ends, shared_margins
from mirage.induction.thresholds import HANDFUL, SURVEYED
from mirage.interface import Grammar
from mirage.values.expressions import call
from mirage.values.quoting import open_quote
from mirage.values.slices import Ref
from mirage.values.templates import Template, template_of
from mirage.values.text import is_balanced

_WORD = re.compile(r"[^\W\d_]+")
_OPEN = 24  # different words that only change case; fewer read better as a lexicon, which refuses other words


class Stripped(NamedTuple):
    corpus: Corpus
    template: Template  # which makes the outputs whole again
    name: str

    def restored(self, grammar: Grammar) -> Grammar:
        return replace(grammar, tables=(single_table(self.template),))


def unframed(corpus: Corpus) -> Stripped | None:
    """The corpus without what stands around each output, as `=` does before a formula. None unless one side nests,
    so that any rule may be the outermost; or if the commands have a frame too, whose rule can write this one.
    """
    commands, outputs = ([*map(as_text, side[:SURVEYED])] for side in (corpus.inputs, corpus.outputs))
    is_recursive = len(outputs) > HANDFUL and (are_nested(commands) or are_nested(outputs))
    if not is_recursive or any(shared_ends([*map(str.split, commands)])):
        return None
    before, after = shared_margins(outputs)
    # Copied text is escaped before the frame is added, and so would not be for a quote that the frame opens.
    starts = [start for start in _cuts(before) if not open_quote(start)]
    ends = [end[::-1] for end in _cuts(after[::-1])]
    for start, end in product(starts, ends):
        inner = [output.removeprefix(start).removesuffix(end) for output in outputs]
        # What occurs within an output too is a part of the outermost rule.
        is_apart = not any((start or end).strip() in text for text in inner)
        if is_apart and all(text and text == text.strip() and is_balanced(text) for text in inner):
            bare = [as_text(output).removeprefix(start).removesuffix(end) for output in corpus.outputs]
            return Stripped(replace(corpus, outputs=bare), template_of([start, Ref(0), end]), "unframed")
    return None


def _cuts(margin: str) -> list[str]:
    """The starts of a margin that may be in a frame, the longest first.

    >>> _cuts("df[(")
    ['df[(', 'df[', 'df', '']
    """
    return [margin, *(margin[: mark.start()] for mark in reversed([*re.finditer(r'[][(){}"]', margin)])), ""]


def recased(corpus: Corpus) -> Stripped | None:
    """The corpus with each copied word as it was typed. None unless many words reach the outputs with only
    their case changed.
    """
    pairs = [(as_text(a), as_text(b)) for a, b in zip(corpus.inputs[:SURVEYED], corpus.outputs, strict=False)]
    for change in (str.upper, str.lower):
        if all(output == change(output) for _, output in pairs):
            changed = {
                word for pair in pairs for word in _WORD.findall(_as_typed(*pair)) if word != change(word)
            }
            if len(changed) >= _OPEN:
                outputs = [_as_typed(as_text(command), as_text(output)) for command, output in corpus]
                return Stripped(replace(corpus, outputs=outputs), (call(change.__name__, Ref(0)),), "recased")
    return None


def _as_typed(command: str, output: str) -> str:
    typed = {word.casefold(): word for word in _WORD.findall(command)}
    return _WORD.sub(lambda word: typed.get(word[0].casefold(), word[0]), output)
