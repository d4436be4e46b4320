"""The patterns worth trying for each word, and how likely each is, from the commands alone.

A word that starts a command has no slot on its left. A word that never comes without another, as `(` with `)`,
may share a pattern with it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.levels.proposers.annealing.layout import SLOT

NumberedCommand = Sequence[int]
Core = tuple[int, ...]  # a pattern without the slots at its ends

_FLANKS = {  # slots on the left and on the right; several words get the first four only
    (0, 0): 1.0, (0, 1): 1.0, (1, 0): 1.0, (1, 1): 1.0,
    (0, 2): 0.15, (2, 0): 0.15, (1, 2): 0.02, (2, 1): 0.02, (0, 3): 0.02, (3, 0): 0.02,
}  # fmt: skip
_GAPS = {1: 1.0, 2: 0.15, 3: 0.1}  # slots between two words
_CONTRADICTED = 0.02  # a slot beyond the edge of a command; a second rule for the word may excuse it
_UNSEEN_EDGE = 0.3  # no slot on a side that is never an edge
_NEIGHBOURS = 0.15  # shared among the pairs of adjacent words
_MOST_COMPANIONS, _MOST_SHAPES = 4, 48  # for each word: others that may share its pattern; and patterns


class PatternOption(NamedTuple):
    pattern: tuple[int, ...]
    bracket: bool = False


class PatternSurvey:
    def __init__(self, commands: Sequence[NumberedCommand]) -> None:
        commands = [command for command in commands if command]
        self.holding: dict[int, list[NumberedCommand]] = defaultdict(list)
        for command in sorted(commands, key=len):
            for word in set(command):
                self.holding[word].append(command)
        self.first = {command[0] for command in commands}
        self.last = {command[-1] for command in commands}
        self.pairs: dict[int, Counter[Core]] = defaultdict(Counter)
        for pair, count in Counter(pair for command in commands for pair in pairwise(command)).items():
            self.pairs[pair[0]][pair] = self.pairs[pair[1]][pair] = count

    def of(self, word: int) -> list[tuple[PatternOption, float]]:
        """The patterns worth trying for a word, each with its weight, the likeliest first."""
        weights: dict[PatternOption, float] = defaultdict(float)
        for core, weight in self._cores(word):
            for (left, right), share in list(_FLANKS.items())[: 4 if len(core) > 1 else None]:
                if left + len(core) + right > MAX_PATTERN:
                    continue
                share *= _side(left, core[0] in self.first) * _side(right, core[-1] in self.last)
                weights[PatternOption((SLOT,) * left + core + (SLOT,) * right)] += weight * share
            if (
                core[0] == word != core[-1]
                and SLOT in core
                and len(core) <= MAX_PATTERN
                and self._nests(word, core[-1])
            ):
                weights[PatternOption(core, bracket=True)] += weight
        return sorted(weights.items(), key=lambda pair: -pair[1])[:_MOST_SHAPES]

    def _cores(self, word: int) -> Iterator[tuple[Core, float]]:
        yield (word,), 1.0
        for pair, count in self.pairs[word].most_common(8):
            yield pair, _NEIGHBOURS * count / self.pairs[word].total()
        commands = self.holding[word]
        companions = self._companions(word)
        groups = [group for size in range(len(companions)) for group in combinations(companions, size + 1)]
        for group in groups:
            members = {word, *group}
            plainest = sorted(commands[:40], key=lambda command: sum(map(members.__contains__, command)))[:3]
            trust = (
                min(1.0, len(commands) / 8)
                / len(plainest)
                / (1 if len(group) == len(companions) else len(groups))
            )
            for command in plainest:
                skeleton = _skeleton(command, members)
                for slots, weight in _GAPS.items() if skeleton.count(SLOT) == 1 else [(1, 1.0)]:
                    yield (
                        tuple(x for item in skeleton for x in [item] * (slots if item == SLOT else 1)),
                        trust * weight,
                    )

    def _companions(self, word: int) -> list[int]:
        """The words of every command that has this one, the rarest first."""
        commands = self.holding[word]
        common = set(commands[0]).intersection(*commands) - {word} if len(commands) > 1 else set()
        return sorted(common, key=lambda other: (len(self.holding[other]), other))[:_MOST_COMPANIONS]

    def _nests(self, opener: int, closer: int) -> bool:
        return all(command.count(opener) == command.count(closer) for command in self.holding[closer])


def _side(slots: int, seen_at_edge: bool) -> float:
    if slots:
        return _CONTRADICTED if seen_at_edge else 1.0
    return 1.0 if seen_at_edge else _UNSEEN_EDGE


def _skeleton(command: NumberedCommand, words: set[int]) -> Core:
    """The given words, with one slot for each stretch between them.

    >>> _skeleton([1, 5, 6, 2], {1, 2}) == (1, SLOT, 2)
    True
    """
    places = [index for index, word in enumerate(command) if word in words]
    core = [command[places[0]]]
    for before, place in pairwise(places):
        core += [SLOT] * (place > before + 1) + [command[place]]
    return tuple(core)
