"""Which token of the outputs each word stands for."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from mirage.induction.weighting.linking import Links
from mirage.values.text import Words

_MOSTLY = 0.8


def tokens_of_words(commands: Sequence[Words], outputs: Sequence[Sequence[str]]) -> dict[str, str]:
    """For each word, the token that is best linked with it among those that it nearly always brings."""
    links, said = Links(commands, outputs), Counter(chain.from_iterable(map(set, commands)))
    best: dict[str, tuple[bool, float, str]] = {}
    for (word, token), count in links.together.items():
        if count >= _MOSTLY * said[word] and (strength := links.strength(word, token)) > 0:
            best[word] = max(best.get(word, (False, 0.0, "")), (word == token, strength, token))
    return {word: token for word, (_, _, token) in best.items()}
