"""From words and their tags to a sentence with slots. IOB1, BIO, BIOES, BILOU and BMES need no telling apart."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mirage.corpus.intents.sentences import MarkedValue, Sentence
from mirage.corpus.table import plain

TAG = re.compile(r"O|[BIESLUM]-\S+")
# Thai, Lao, Chinese, Japanese
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def spans_of(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """The name of each slot, and the positions of its first word and its last.

    >>> spans_of(["I-who", "B-who", "I-who", "O", "S-day", "S-day"])
    [('who', 0, 0), ('who', 1, 2), ('day', 4, 4), ('day', 5, 5)]
    """
    spans: list[tuple[str, int, int]] = []
    for index, (before, tag) in enumerate(zip(["O", *tags], tags, strict=False)):
        if tag[0] in "IMEL" and before[0] in "BIM" and before[2:] == tag[2:]:
            spans[-1] = (tag[2:], spans[-1][1], index)
        elif tag != "O":
            spans.append((tag[2:], index, index))
    return spans


def tagged_sentence(
    line: int, words: Sequence[str], tags: Sequence[str], intent: str, text: str = ""
) -> Sentence:
    """The sentence is spaced as `text` is, if that has just these words."""
    words, text = list(map(plain, words)), plain(text)
    if "".join(text.split()) != "".join(words):
        text = joined(words)
    starts, end = [], 0
    for word in words:
        starts.append(text.find(word, end))
        end = starts[-1] + len(word)
    slots = [MarkedValue(name, text[starts[i] : starts[j] + len(words[j])]) for name, i, j in spans_of(tags)]
    return Sentence(line, text, intent, slots)


def joined(words: Sequence[str]) -> str:
    """The words with spaces between them, except in scripts that are written with none.

    >>> joined(["call", "Ann"]), joined(["打", "给", "Ann", "Lee"]), joined(["1", "0", "点"])
    ('call Ann', '打给Ann Lee', '10点')
    """
    if all(len(word) == 1 for word in words) and any(map(_UNSPACED.match, words)):
        return "".join(words)
    gaps = ("" if _UNSPACED.search(a[-1:] + b[:1]) else " " for a, b in pairwise(words))
    return "".join(gap + word for gap, word in zip(["", *gaps], words, strict=True))
