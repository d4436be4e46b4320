"""Reading examples as graphs, and anchoring those in their commands.

A word may stand for a constant. Otherwise words *name variables*, as in `cat(x1)`, and rules add every fact; or they
*bring facts*, as `married` may bring `?x spouse ?y`, and rules only connect those.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mirage.induction.thresholds import NEARLY_ALL
from mirage.induction.weights.phrases.lexicon import tokens_of_words
from mirage.values.notation import Notation
from mirage.values.text import Words

_SETTLED = 5  # uses of a constant in one kind of fact alone, for it to be part of that kind

Predicate = tuple[str | int, ...]  # a fact's pieces, as in `values.facts.Fact`
_Text = tuple[str, ...]  # a fact's gaps and tokens in turn; a variable is one token, after a `\0`


class Atom(NamedTuple):
    """A fact about some nodes, of which the first is its *governor*. `implied` are other kinds that always hold of
    the same nodes.
    """

    kind: Predicate
    nodes: tuple[int, ...]
    implied: tuple[Predicate, ...] = ()


class Referent(NamedTuple):
    """A node of a graph. `written` is how the output has it, if it is a variable there. Any of the words at `places`
    names it.
    """

    written: str = ""
    name: str = ""
    places: tuple[int, ...] = ()
    is_constant: bool = False
    is_determined: bool = False  # whether a word beside it says which facts are about it alone


class GraphedExample(NamedTuple):
    words: Words
    nodes: list[Referent]
    facts: list[Atom]


class Vocabulary:
    """What a corpus shows of its tokens, when they are cut in one way."""

    def __init__(
        self, commands: Sequence[Words], outputs: Sequence[str], notation: Notation, cut: re.Pattern[str]
    ) -> None:
        self.notation, self.cut, self._texts = notation, cut, dict[tuple[str, ...], _Text]()
        facts = list(map(self.texts, outputs))
        tokens = [list(dict.fromkeys(t for f in some for t in f[1::2] if t[0] != "\0")) for some in facts]
        self.values = tokens_of_words(commands, tokens)
        self.constants = self._constants(Counter(chain.from_iterable(facts)))
        self.counts = Counter(chain.from_iterable(tokens))
        self._named = set(self.values.values()) - self.constants.keys()
        self.nouns = {name for some in facts for name in self._sole_names(some)}

    def _sole_names(self, facts: Sequence[_Text]) -> Iterator[str]:
        """The tokens that are all that is said of some variable alone, as a noun is and an adjective is not."""
        about = defaultdict[str, set[str]](set)
        for fact in facts:
            if len(variables := {token for token in fact[1::2] if token[0] == "\0"}) == 1:
                about[variables.pop()] |= self._named.intersection(fact[1::2])
        return (min(names) for names in about.values() if len(names) == 1)

    def texts(self, output: str) -> list[_Text]:
        return [
            self._texts.get(fact) or self._text(fact) for fact in dict.fromkeys(self.notation.read(output))
        ]

    def _text(self, fact: tuple[str, ...]) -> _Text:
        parts = ([f"\0{part}"] if at % 2 else self.cut.split(part) for at, part in enumerate(fact))
        return self._texts.setdefault(fact, tuple(chain.from_iterable(parts)))

    def _constants(self, facts: Counter[_Text]) -> dict[str, bool]:
        """Tokens that some word stands for, mostly where variables do; and whether each is in one kind of fact."""
        places: dict[str, Counter[tuple[object, ...]]] = defaultdict(Counter)
        for fact, count in facts.items():
            tokens = ["", *("\0" if token[0] == "\0" else token for token in fact[1::2]), ""]
            for at in range(1, len(tokens) - 1):
                places[tokens[at]][len(tokens), at, tokens[at - 1], tokens[at + 1]] += count
        constants = {
            token
            for token in set(self.values.values())
            if 2 * sum(n for at, n in places[token].items() if at in places["\0"]) > places[token].total()
        }
        kinds = defaultdict[str, set[tuple[int, _Text]]](set)
        for fact in facts:  # its kind is the same whatever nodes it is about
            kind = tuple("" if token[0] == "\0" or token in constants else token for token in fact[1::2])
            for at, token in enumerate(fact[1::2]):
                kinds[token].add((at, kind))
        return {token: len(kinds[token]) == 1 and places[token].total() >= _SETTLED for token in constants}

    def read(self, words: Words, output: str, naming: bool, backwards: bool) -> GraphedExample:
        """An example as a graph. With `naming`, words name variables. `backwards` takes the last node of a fact for
        its governor.
        """
        texts, places = self.texts(output), defaultdict[str, list[int]](list)
        for at, word in enumerate(words):
            places[self.values.get(word, "")].append(at)
        step, nodes = -1 if backwards else 1, dict[str, Referent]()
        for token in (token for text in texts for token in text[1::2]):
            if token[0] == "\0":
                nodes[token] = Referent(token[1:])
            elif token in self.constants and token in places and (naming or not self.constants[token]):
                nodes[token] = Referent("", token, tuple(places[token]), True)
        members = [[token for token in dict.fromkeys(text[1::2][::step]) if token in nodes] for text in texts]
        for token, node in list(nodes.items()) if naming else ():
            governed = [
                (text, some) for text, some in zip(texts, members, strict=True) if some[:1] == [token]
            ]
            if node.written and (name := self._name(governed, places.keys() - nodes.keys())):
                nodes[token] = Referent(node.written, name, tuple(places[name]))
        if naming and not nodes:  # a word alone may be written with no variable
            name = self._name([(text, []) for text in texts], set(places))
            nodes = {"\0": Referent("", name, tuple(places[name]))} if name else {}
            members = [list(nodes) * (name in text) for text in texts]
        numbers = {token: number for number, token in enumerate(nodes)}
        facts = [
            Atom(
                _kind(text, some, [nodes[token].name for token in some]),
                tuple(map(numbers.__getitem__, some)),
            )
            for text, some in zip(texts, members, strict=True)
        ]
        return GraphedExample(words, list(nodes.values()), facts)

    def _name(self, facts: Sequence[tuple[_Text, Sequence[str]]], said: set[str]) -> str:
        """The token that names a variable, among the `said` tokens of its facts. It prefers one from a smallest
        fact, then one that most facts have, then a noun, then the rarest.
        """
        sizes, uses = dict[str, int](), Counter[str]()
        for text, members in facts:
            for token in said.intersection(text[1::2]):
                sizes[token] = min(len(members), sizes.get(token, len(members)))
                uses[token] += 1
        return min(
            sizes,
            key=lambda token: (
                sizes[token],
                -uses[token],
                token not in self.nouns,
                self.counts[token],
                token,
            ),
            default="",
        )


def _kind(text: _Text, members: Sequence[str], names: Sequence[str]) -> Predicate:
    pieces: list[str | int] = [""]
    for at, token in enumerate(text):
        if at % 2 and (token in members or token in names):
            pieces += [members.index(token) if token in members else ~names.index(token), ""]
        else:
            pieces[-1] = f"{pieces[-1]}{token}"
    return tuple(pieces)


def with_determiners(examples: Sequence[GraphedExample]) -> list[GraphedExample]:
    """The examples with each node beside a determiner marked so. A *determiner* always stands beside a node with the
    same facts of its own, though that node's word has other facts elsewhere.
    """

    def own(
        example: GraphedExample,
    ) -> Iterator[tuple[Referent, tuple[Predicate, ...], list[tuple[str, int]]]]:
        for number, node in enumerate(example.nodes):
            places = ((at + side, side) for at in node.places[:1] for side in (-1, 1))
            beside = [(example.words[at], side) for at, side in places if 0 <= at < len(example.words)]
            yield node, tuple(fact.kind for fact in example.facts if fact.nodes == (number,)), beside

    rows = [list(own(example)) for example in examples]
    ways, seen = (
        defaultdict[str, set[object]](set),
        defaultdict[tuple[str, int], list[tuple[str, object]]](list),
    )
    for node, kinds, beside in (row for some in rows for row in some if row[0].written):
        ways[node.name].add(kinds)
        for place in beside:
            seen[place].append((node.name, kinds))
    determiners = {
        place
        for place, uses in seen.items()
        if Counter(kinds for _, kinds in uses).most_common(1)[0][1] >= max(_SETTLED, NEARLY_ALL * len(uses))
        and 2 * sum(len(ways[name]) > 1 for name, _ in uses) > len(uses)
    }
    return [
        example._replace(
            nodes=[node._replace(is_determined=not determiners.isdisjoint(b)) for node, _, b in some]
        )
        for example, some in zip(examples, rows, strict=True)
    ]
