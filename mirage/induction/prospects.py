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
    pairs = {
        (as_text(a).casefold(), as_text(b).casefold())
        for a, b in zip(corpus.inputs[::step], corpus.outputs[::step], strict=True)
    }
    words = {output: set(_WORD.findall(output)) for _, output in pairs}
    counts = Counter(word for _, output in pairs for word in words[output])
    hopeless = sum(
        len(command.split()) >= _SENTENCE
        and any(counts[word] == 1 and word[:_STEM] not in command for word in words[output])
        for command, output in pairs
    )
    return len(pairs) >= _FEWEST and hopeless > _MOST * len(pairs)
