"""The inverses of the operators on facts: every way in which they could build an example's graph from its words.

The parts of a graph are found from the words up, as in the decomposition automata of Groschwitz et al. 2015. A part
knows which of the graph's nodes its heads and its open argument will turn out to be, even if that is a whole list.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import combinations, product
from operator import or_
from typing import NamedTuple

from mirage.grammar.weights import MAX_SLOTS
from mirage.induction.weights.facts.bringers import Bringers
from mirage.induction.weights.facts.graphs import Atom, GraphedExample, Predicate
from mirage.induction.weights.phrases.derivations import (
    AROUND,
    BETWEEN,
    NEEDED,
    OPEN,
    PHRASE,
    WHOLE,
    WORD,
    ChartItem,
    Derivations,
    Operation,
)
from mirage.values.facts import plain, slot

_LONGEST_PHRASE = 3  # words that bring a fact together
_MOST_SHARED = 7  # nodes in facts of one kind, for several words to share those out
_MOST_ITEMS = 600  # in one example
_X, _Y = slot(0), slot(1)


class Constituent(NamedTuple):
    """A part of a graph, with its sets as bit masks. `done` has the facts that it holds, and after those the nodes
    whose words it covers. Where it is `promised`, one variable stands for all its heads, until it is merged with
    a list of them.
    """

    done: int
    heads: int
    open: int = 0
    promised: bool = False
    kind: str = PHRASE


def decompose(example: GraphedExample, bringers: Bringers | None) -> Derivations:
    """Every derivation of an example's graph from its words. A part with an open argument is merged with one that
    has none only if nothing else will do.
    """
    found = _GraphDeriver(example, bringers, False).derivations()
    return found if found.wholes or not bringers else _GraphDeriver(example, bringers, True).derivations()


class _GraphDeriver:
    def __init__(self, example: GraphedExample, bringers: Bringers | None, mixing: bool) -> None:
        self.words, self.nodes, self.facts = bringers.bundled(example) if bringers else example
        self.bringers, self.mixing, count = bringers, mixing, len(self.facts)
        self.members = [_bits(fact.nodes) for fact in self.facts]
        self.said = [bool(node.places) << count + number for number, node in enumerate(self.nodes)]
        self.about = [
            said | _bits(at for at, fact in enumerate(self.facts) if number in fact.nodes)
            for number, said in enumerate(self.said)
        ]
        self.everything = reduce(or_, self.said, (1 << count) - 1)
        names = Counter(node.name for node in self.nodes)  # a word to spare need not name anything
        self.anchored = {
            at for n in self.nodes for at in n.places if bringers or len(n.places) <= names[n.name]
        }
        content = bringers.content if bringers else ()
        self.free = [at not in self.anchored and word not in content for at, word in enumerate(self.words)]
        self.found = Derivations(self.words, self.free)
        self.starting: dict[int, list[ChartItem]] = defaultdict(list)
        self.lists: set[int] = set()  # of nodes, that some word's facts are about

    def derivations(self) -> Derivations:
        for item, operation in [*self._named(), *self._brought()]:
            self._add(item, operation, ())
        for start in reversed(range(len(self.words))):
            for item in self.starting[start]:  # which grows meanwhile
                if len(self.found.ways) < _MOST_ITEMS:
                    self._extend([item])
        for item in list(self.found.ways):
            self._finish(item)
        return self.found

    def _add(self, item: ChartItem, operation: Operation, parts: Sequence[ChartItem]) -> None:
        if item not in self.found.ways:
            self.starting[item.start].append(item)
        self.found.add(item, operation, parts)

    def _build(
        self, part: Constituent, template: str, items: Sequence[ChartItem], words: int = BETWEEN
    ) -> None:
        operation = Operation(template, part.kind, tuple(item.value.kind for item in items), words)
        self._add(ChartItem(items[0].start, items[-1].stop, part), operation, items)

    def _named(self) -> Iterator[tuple[ChartItem, Operation]]:
        """The chart items for words that name nodes: each node alone, and with the facts about only it, unless
        another word determines those.
        """
        for number, node in enumerate(self.nodes):
            kinds = [PHRASE] if node.is_constant else [WORD] if node.written else [WORD, PHRASE]
            for at, kind in ((at, kind) for at in node.places for kind in kinds):
                template = f"?{node.name}" if kind == WORD else plain(node.name, in_head=True)
                yield (
                    ChartItem(at, at + 1, Constituent(self.said[number], 1 << number, kind=kind)),
                    Operation(template, kind),
                )
                own = [n for n, members in enumerate(self.members) if members == 1 << number]
                if own and node.written and not node.is_determined and node.name.isidentifier():
                    facts = "".join(_written(self.facts[n], [template]) for n in own)
                    part = Constituent(self.said[number] | _bits(own), 1 << number)
                    yield ChartItem(at, at + 1, part), Operation(template + facts, PHRASE)

    def _brought(self) -> Iterator[tuple[ChartItem, Operation]]:
        """The chart items for phrases that bring facts. One brings its fact for each of some heads, with each of
        some other nodes.
        """
        kinds: dict[Predicate, list[int]] = defaultdict(list)
        for number, fact in enumerate(self.facts if self.bringers else ()):
            kinds[fact.kind].append(number)
        for kind, numbers in kinds.items():
            linked = self.bringers.words.get(kind, ()) if self.bringers else ()
            places = [at for at, word in enumerate(self.words) if word in linked]
            if not places:
                continue
            fact = self.facts[numbers[0]]
            atoms = ["?a", "?b"][: len(fact.nodes)]
            operation = Operation(" / ".join(atoms) + _written(fact, atoms), OPEN if atoms[1:] else PHRASE)
            for part in self._products(numbers, len(places) == 1):
                self.lists |= {part.heads, part.open}
                yield from ((ChartItem(*span, part), operation) for span in self._phrases(places))

    def _products(self, numbers: Sequence[int], whole: bool) -> Iterator[Constituent]:
        """The parts that hold some of these facts, or with `whole` all of them."""
        known = {self.facts[number].nodes: number for number in numbers}
        columns = [tuple(dict.fromkeys(column)) for column in zip(*known, strict=True)]
        whole = whole or sum(map(len, columns)) > _MOST_SHARED
        for lists in product(*([column] if whole else _subsets(column) for column in columns)):
            if all(nodes in known for nodes in product(*lists)):
                done, (heads, *others) = _bits(map(known.__getitem__, product(*lists))), map(_bits, lists)
                yield Constituent(done, heads, sum(others), len(lists[0]) > 1, OPEN if others else PHRASE)

    def _phrases(self, places: Sequence[int]) -> set[tuple[int, int]]:
        return {
            (start, stop)
            for at in places
            for start in range(max(0, at + 1 - _LONGEST_PHRASE), at + 1)
            for stop in range(at + 1, min(start + _LONGEST_PHRASE, len(self.words)) + 1)
            if not (self.free[start] or self.free[stop - 1]) and self.anchored.isdisjoint(range(start, stop))
        }

    def _extend(self, items: list[ChartItem]) -> None:
        """Apply the operators to a row of parts, and to each longer row that starts with it."""
        if len(items) == 2:
            self._list(*items)
        if self.bringers and len(items) == 2:
            self._merge(*items)
            self._fill(items, 0)
            self._fill(items, 1)
        elif self.bringers or not (self._attach(items) or len(items) == MAX_SLOTS):
            done, start = reduce(or_, (item.value.done for item in items)), items[-1].stop
            while start < len(self.words):
                for item in self.starting[start]:
                    if not item.value.done & done:
                        self._extend([*items, item])
                start = start + 1 if self.free[start] else len(self.words)

    def _is_closed(self, nodes: int, done: int) -> bool:
        """Whether nothing more is said of some nodes."""
        return not any(self.about[node] & ~done for node in _members(nodes))

    def _list(self, left: ChartItem, right: ChartItem) -> None:
        """Join two parts as a list, if some fact is about all their heads, or if nothing more is said of those."""
        x, y = left.value, right.value
        heads, done = x.heads | y.heads, x.done | y.done
        if x.heads & y.heads or x.open or y.open or x.promised or y.promised or WORD in (x.kind, y.kind):
            return
        said = not any(self.said[node] & ~done for node in _members(heads))
        if said and (any(heads & wanted == heads for wanted in self.lists) or self._is_closed(heads, done)):
            self._build(Constituent(done, heads), f"{_X} , {_Y}", (left, right))

    def _merge(self, left: ChartItem, right: ChartItem) -> None:
        x, y = left.value, right.value
        one = x.heads.bit_count() == 1 or x.promised or y.promised
        if x.heads == y.heads and one and (x.open == y.open or (self.mixing and not (x.open and y.open))):
            awaited = x.open | y.open
            part = Constituent(
                x.done | y.done, x.heads, awaited, x.promised and y.promised, OPEN if awaited else PHRASE
            )
            self._build(part, f"{_X} = {_Y}", (left, right))

    def _fill(self, items: Sequence[ChartItem], which: int) -> None:
        """Fill the open argument of `items[which]` with the other part. The result has the heads of either, if
        nothing more is said of the other's.
        """
        function, argument = items[which].value, items[1 - which].value
        if function.open == argument.heads and not (argument.open or argument.promised):
            done, filled = function.done | argument.done, f"{slot(which)}({slot(1 - which)})"
            if self._is_closed(argument.heads, done):
                self._build(Constituent(done, function.heads, promised=function.promised), filled, items)
            elif self._is_closed(function.heads, done) and not function.promised:
                self._build(Constituent(done, argument.heads), f"{slot(1 - which)} ; {filled}", items)

    def _attach(self, items: Sequence[ChartItem]) -> bool:
        """Add all the facts among the heads of a row, if that leaves one head, which governs no other fact.

        The facts about one node alone come first. Returns whether no longer row can start with this one.
        """
        if any(item.value.heads.bit_count() > 1 for item in items):
            return len(items) > 1
        heads = [item.value.heads.bit_length() - 1 for item in items]
        done, among = reduce(or_, (item.value.done for item in items)), _bits(heads)
        new = [
            n for n, members in enumerate(self.members) if members and not (members & ~among or done >> n & 1)
        ]
        if len(items) > 1 and any(len(self.facts[number].nodes) == 1 for number in new):
            return True
        if reduce(or_, (self.members[number] for number in new), 0) != among:
            return False
        done |= _bits(new)
        going_on = [head for head in heads if self.about[head] & ~done]
        governors = {fact.nodes[0] for n, fact in enumerate(self.facts) if fact.nodes and not done >> n & 1}
        if len(items) > 1 and (len(going_on) > 1 or governors.intersection(going_on)):
            return False
        if not self._is_least(items):
            return True
        atoms = {head: slot(number) for number, head in enumerate(heads)}
        facts = "".join(_written(self.facts[n], [atoms[node] for node in self.facts[n].nodes]) for n in new)
        words = NEEDED if len(items) == 1 and self.nodes[heads[0]].written else AROUND
        ranks = [self.facts[number].nodes for number in new]
        roots = [nodes[0] for nodes in ranks if not any(nodes[0] in other[1:] for other in ranks)]
        for head in going_on or dict.fromkeys(roots or [nodes[0] for nodes in ranks]):
            self._build(Constituent(done, 1 << head), atoms[head] + facts, items, words)
        return True

    def _is_least(self, items: Sequence[ChartItem]) -> bool:
        """Whether no shorter row at its end is a phrase by itself."""
        rows = (tuple(items[start:]) for start in range(1, len(items) - 1))
        return not any(
            parts[: len(parts)] == row[: len(parts)] and len(parts) > 1 and operation.words != BETWEEN
            for row in rows
            for item in self.starting[row[0].start]
            for operation, parts in self.found.ways[item]
        )

    def _finish(self, item: ChartItem) -> None:
        """Make an item a whole derivation, if a last rule can add the facts that it lacks: those about no node, and
        those about its head that a word at an edge brings.
        """
        part, outside = item.value, [*range(item.start), *range(item.stop, len(self.words))]
        left = list(_members(self.everything & ~part.done))
        allowed = part.heads if self.bringers and part.heads.bit_count() == 1 else 0
        if (
            part.open
            or part.promised
            or any(n >= len(self.facts) or self.members[n] & ~allowed for n in left)
        ):
            return
        spent = {at for at in outside if not self.free[at]}
        linked = [self.bringers.words.get(self.facts[n].kind) for n in left] if self.bringers else []
        bringing = {at for at in spent for words in linked if words and self.words[at] in words}
        if spent == bringing and len(spent) == sum(map(bool, linked)) and spent <= {0, len(self.words) - 1}:
            facts = "".join(_written(self.facts[number], [_X]) for number in left)
            self.found.finish(Operation(_X + facts, WHOLE, (part.kind,), AROUND), item)


def _written(fact: Atom, atoms: Sequence[str]) -> str:
    """A fact about some atoms as the text of a template, followed by the facts that it implies."""
    return "".join(_spelled(kind, tuple(atoms)) for kind in (fact.kind, *fact.implied))


@lru_cache(maxsize=1 << 12)
def _spelled(kind: Predicate, atoms: tuple[str, ...]) -> str:
    nodes = [atom if atom[0] == "?" else f"?{atom}" for atom in atoms]
    names = [atom.removeprefix("?") for atom in atoms]
    return " | " + plain(
        "".join(p if isinstance(p, str) else nodes[p] if p >= 0 else names[~p] for p in kind)
    )


def _subsets(items: Sequence[int]) -> list[tuple[int, ...]]:
    return [some for size in range(1, len(items) + 1) for some in combinations(items, size)]


def _bits(numbers: Sequence[int] | Iterator[int]) -> int:
    return sum({1 << number for number in numbers})


def _members(bits: int) -> Iterator[int]:
    return (number for number in range(bits.bit_length()) if bits >> number & 1)
