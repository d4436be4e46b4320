"""Which token of the outputs each word stands for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from mirage.induction.weights.phrases.marks import outermost_in
from mirage.induction.weights.terms.linking import Links
from mirage.values.text import Words

_MOSTLY = 0.8  # of the commands with a word, whose outputs must have its token


def tokens_of_words(commands: Sequence[Words], outputs: Sequence[Sequence[str]]) -> dict[str, str]:
    """For each word, the token that is best linked with it among those that it nearly always brings."""
    links, said = Links(commands, outputs), Counter(chain.from_iterable(map(set, commands)))
    best: dict[str, tuple[bool, float, str]] = {}
    for (word, token), count in links.together.items():
        if count >= _MOSTLY * said[word] and (strength := links.strength(word, token)) > 0:
            best[word] = max(best.get(word, (False, 0.0, "")), (word == token, strength, token))
    return _without_spares(commands, {word: token for word, (_, _, token) in best.items()})


def _without_spares(commands: Sequence[Words], tokens: dict[str, str]) -> dict[str, str]:
    """Of several words for one token, as `Who`, `did` and `?` may be, keep those that it cannot do without."""
    groups = set[frozenset[str]]()
    for words in commands:
        naming = defaultdict[str, set[str]](set)
        for word in tokens.keys() & words:
            naming[tokens[word]].add(word)
        groups.update(map(frozenset, naming.values()))
    outermost = outermost_in(commands)
    spare = {word for group in groups if group - outermost for word in group & outermost}
    enough = {word for group in groups if len(group - spare) == 1 for word in group - spare}
    spare |= {word for group in groups if group & enough for word in group - enough}
    return {word: token for word, token in tokens.items() if word not in spare}
