"""A glance at whether rules could explain a corpus at all, so that one of free text is not searched for minutes."""

import re
from collections import Counter

from mirage.corpus import Corpus, as_text

_WORD = re.compile(r"[^\W\d_]{2,}")
_LOOKED_AT, _FEWEST = 2000, 50  # examples
_STEM = 4  # letters
_SENTENCE = 4  # words; shorter commands may be spelled out letter by letter
_MOST = 0.6  # of the examples


def is_free_text(corpus: Corpus) -> bool:
    """Whether most commands are sentences whose outputs have a word found neither in them nor in another output.

    No other example could teach that word, so only a rule for letters could explain it.
    """
    step = -(-len(corpus) // _LOOKED_AT)
    sides = ((as_text(text).casefold() for text in side[::step]) for side in (corpus.inputs, corpus.outputs))
    pairs = [(command, set(_WORD.findall(output))) for command, output in set(zip(*sides, strict=True))]
    counts = Counter(word for _, words in pairs for word in words)
    hopeless = sum(
        any(counts[word] == 1 and word[:_STEM] not in command for word in words)
        for command, words in pairs
        if len(command.split()) >= _SENTENCE
    )
    return len(pairs) >= _FEWEST and hopeless > _MOST * len(pairs)
