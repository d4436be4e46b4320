"""A glance at whether rules could explain a corpus at all, so that one of free text is not searched for minutes."""

import re
from collections import Counter, defaultdict

from mirage.corpus import Corpus, as_text

_WORD = re.compile(r"[^\W\d_]{2,}")
_LOOKED_AT, _FEWEST = 2000, 50  # examples
_STEM = 4  # letters
_SENTENCE = 4  # words; shorter commands may be spelled out letter by letter
_MOST = 0.6  # of the examples
_MANY, _SEEN = 100, 4  # words, and examples of each
_HARDLY = 0.05  # of those words

_Sentences = list[tuple[str, set[str]]]  # each command, and the words of its output


def is_free_text(corpus: Corpus) -> bool:
    """Whether the commands are sentences, and their words do not account for those of the outputs."""
    step = -(-len(corpus) // _LOOKED_AT)
    sides = ((as_text(text).casefold() for text in side[::step]) for side in (corpus.inputs, corpus.outputs))
    pairs = set(zip(*sides, strict=True))
    sentences = [(a, set(_WORD.findall(b))) for a, b in pairs if len(a.split()) >= _SENTENCE]
    if len(pairs) < _FEWEST or len(sentences) <= _MOST * len(pairs):
        return False
    counts = Counter(word for _, words in sentences for word in words)
    return _have_lone_words(sentences, counts) or _are_unrelated(sentences, counts)


def _have_lone_words(pairs: _Sentences, counts: Counter[str]) -> bool:
    """Whether most outputs have a word that is in no other, nor in their command, so that nothing could teach it."""
    lone = sum(any(counts[w] == 1 and w[:_STEM] not in command for w in words) for command, words in pairs)
    return lone > _MOST * len(pairs)


def _are_unrelated(pairs: _Sentences, counts: Counter[str]) -> bool:
    """Whether there are many words on both sides, and hardly any brings a word of the outputs with it."""
    outputs = defaultdict[str, list[set[str]]](list)
    for command, words in pairs:
        for word in set(_WORD.findall(command)):
            outputs[word].append(words)
    common = {word for word, count in counts.items() if 2 * count > len(pairs)}
    brings = [
        bool(set.intersection(*some[:_SEEN]) - common) for some in outputs.values() if len(some) >= _SEEN
    ]
    recurring = sum(count >= _SEEN for count in counts.values())
    return min(len(brings), recurring) >= _MANY and sum(brings) < _HARDLY * len(brings)
