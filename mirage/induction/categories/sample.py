"""The examples that schemas are learned from, as strings in which a phrase is one character."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import chain, pairwise

from mirage.grammar import Primitive
from mirage.grammar.ragged import Ints
from mirage.grammar.rules import Words
from mirage.induction.categories.shapes import Lexicon, Pair, as_strings, character
from mirage.induction.examples import Examples

_PHRASE_EVIDENCE = 14.0  # nats
_COMMONER = 4  # a word this many times as common as its neighbour is no part of one phrase with it
_LONGEST_PHRASE = 4


class Sample:
    """`spellings` gives the words or the token that each character stands for."""

    def __init__(self, examples: Examples, rows: Ints) -> None:
        self.rows = rows
        self.spellings: dict[str, Words] = {
            character(n): (symbol,) for n, symbol in enumerate(examples.symbols)
        }
        taken = examples.take(rows)
        commands = as_strings(taken.inputs)
        for _ in range(_LONGEST_PHRASE - 1):
            for phrase in _inseparable(commands):
                unit = character(len(self.spellings))
                self.spellings[unit] = self.spellings[phrase[0]] + self.spellings[phrase[1]]
                commands = [command.replace(phrase, unit) for command in commands]
        self.pairs = list(map(Pair, commands, as_strings(taken.outputs)))
        self.characters = {words: item for item, words in self.spellings.items()}
        self.word_counts = Counter(chain.from_iterable(commands))

    def lexicon(self, primitives: Iterable[Primitive]) -> Lexicon:
        """Those of the primitives that the sample can spell."""
        known = self.characters
        return {
            known[primitive.phrase]: "".join(known[token,] for token in primitive.value)
            for primitive in primitives
            if not isinstance(primitive.value, int)
            and known.get(primitive.phrase) in self.word_counts
            and all((token,) in known for token in primitive.value)
        }


def _inseparable(commands: list[str]) -> list[str]:
    """Pairs of words, one of which never occurs without the other beside it. No word is in two of them."""
    counts = Counter(chain.from_iterable(commands))
    total, taken, found = counts.total(), set[str](), []
    for pair, together in Counter(chain.from_iterable(map(pairwise, commands))).most_common():
        rarer, commoner = sorted(map(counts.__getitem__, pair))
        surprising = together * math.log(total / commoner) >= _PHRASE_EVIDENCE
        rare = commoner < len(commands) / _COMMONER**2  # common words that go together are modifiers
        if (
            together == rarer
            and commoner <= _COMMONER * rarer
            and surprising
            and rare
            and taken.isdisjoint(pair)
        ):
            taken.update(pair)
            found.append("".join(pair))
    return found
