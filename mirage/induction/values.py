"""Whether a corpus's outputs are integers, and which examples can then be learned from."""

import re
from typing import Literal

import numpy as np

from mirage.corpus import Corpus, as_text
from mirage.errors import CorpusError, MirageError
from mirage.induction.data import Values, integer_of
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags
from mirage.values.decimals import MAX_DIGITS

_NUMERAL = re.compile(rf"0|-?[1-9][0-9]{{0,{MAX_DIGITS - 1}}}")
_STRAYS = 0.05  # so many outputs, such as "n/a" or an empty cell, may be mistakes among integers


def values_of(corpus: Corpus, asked: Literal["auto"] | Values, start: Grammar | None) -> Values:
    if start and asked not in ("auto", start.values):
        raise MirageError(f"the grammar to go on from has `values {start.values}`, not {asked}")
    asked = start.values if start else asked
    if asked == "tokens":
        return asked
    strays = []
    for line, output in zip(corpus.lines, corpus.outputs, strict=True):
        if integer_of(output) is None:
            strays.append((int(line), as_text(output)))
        elif asked == "auto" and not _NUMERAL.fullmatch(as_text(output).strip()):
            return "tokens"  # a numeral with leading zeros is a code, and must be written back as it is
        if len(strays) > _STRAYS * len(corpus):
            if asked == "auto":
                return "tokens"
            line, text = strays[0]
            cause = f"the values are integers, and the output {text!r} is not one"
            raise CorpusError(cause, corpus.source, line)
    return "integer"


def learnable(corpus: Corpus, values: Values) -> tuple[Corpus, Flags]:
    """The examples whose outputs are values of this kind, and for each of the corpus whether it is one."""
    if values == "tokens":
        return corpus, np.ones(len(corpus), np.bool_)
    kept = np.array([integer_of(output) is not None for output in corpus.outputs])
    return corpus if kept.all() else corpus.subset(np.flatnonzero(kept).tolist()), kept
