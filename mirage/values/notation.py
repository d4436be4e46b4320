"""How a corpus writes its facts: printing a graph, reading one back, and comparing two.

>>> notation = Notation(" & ", variables="v#")
>>> notation.read("cat(v1) & sees(v1, v7)")
[('cat(', 'v1', ')'), ('sees(', 'v1', ', ', 'v7', ')')]
>>> notation.agree("cat(v1) & sees(v1, v7)", "sees(v2, v1) & cat(v2)")
True
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mirage.values.facts import Fact, Graph, Node

FREE = "free"  # a corpus's names or its order follow no rule, so only the facts can be right
NAMINGS = ("appearance", "position", "mention", FREE)
ORDERS = ("derivation", "position", "text")

Written = tuple[str, ...]  # a fact: texts, with a variable between each two


@dataclass(frozen=True)
class Notation:
    """Facts stand between `opening` and `closing`, with `separator` between them.

    A fact that ends with `leading` comes before the others, and needs no separator. A variable is `variables` with
    its number, counted from `first`, in place of the `#`; or with that one of `names`, if there are so many.
    """

    separator: str = " & "
    leading: str = ""
    opening: str = ""
    closing: str = ""
    ending: str = ""  # of every fact, where the separator also stands inside facts
    variables: str = "x#"
    names: tuple[str, ...] = ()
    first: int = 0
    naming: str = NAMINGS[0]
    order: str = ORDERS[0]

    def write(self, graph: Graph) -> str:
        mark, texts = self.leading.rstrip(), self.texts(graph)
        gap = self.leading[len(mark) :]
        text = "".join([one + (gap if mark and one.endswith(mark) else self.separator) for one in texts[:-1]])
        last = texts[-1].removesuffix(mark).rstrip() if texts else ""
        return self.opening + text + last + self.closing

    def texts(self, graph: Graph) -> list[str]:
        """Each fact once, in order."""
        facts = self._ordered(graph.facts)
        spell = self.spelling(graph, facts).__getitem__
        texts = list(dict.fromkeys([fact.text(spell) for fact in facts]))
        if self.order == "text":
            texts.sort(key=lambda text: "" if self._leads(text) else text)
        return texts

    def _leads(self, piece: object) -> bool:
        return bool(self.leading) and isinstance(piece, str) and piece.endswith(self.leading.rstrip())

    def _ordered(self, facts: Sequence[Fact]) -> list[Fact]:
        placed = self.order == "position"
        return sorted(
            facts, key=lambda f: (not self._leads(f.pieces[-1]), f.nodes[0].at if placed and f.nodes else -1)
        )

    def spelling(self, graph: Graph, ordered: Sequence[Fact] | None = None) -> dict[Node, str]:
        """How each node of a graph is written."""
        facts = self._ordered(graph.facts) if ordered is None else ordered
        nodes = dict.fromkeys([*(node for fact in facts for node in fact.nodes), *graph.heads, *graph.open])
        variables = [node for node in nodes if node.is_variable]
        if self.naming in ("position", "mention"):
            variables.sort(key=lambda node: node.at)
        names, number = {node: node.name for node in nodes}, -1
        for node in variables:  # two variables of one word must still differ
            number = max(number + 1, node.at if self.naming == "position" else 0)
            name = self.names[number] if number < len(self.names) else str(number + self.first)
            names[node] = name.join(self._affixes)
        return names

    def describe(self, graph: Graph, whole: Graph) -> str:
        """A value on the way to `whole`, spelled like a template. A variable that is later merged keeps its name."""
        final = self.spelling(whole)

        def spell(node: Node) -> str:
            return final.get(node) or "?" * node.is_variable + node.name

        heads, awaited = (" , ".join(map(spell, nodes)) for nodes in (graph.heads, graph.open))
        facts = dict.fromkeys(fact.text(spell) for fact in graph.facts)
        return " | ".join([heads + f" / {awaited}" * bool(awaited), *facts])

    @cached_property
    def _affixes(self) -> tuple[str, str]:
        before, _, after = self.variables.rpartition("#")
        return before, after

    @cached_property
    def _variable(self) -> re.Pattern[str]:
        before, after = map(re.escape, self._affixes)
        listed = map(re.escape, sorted(self.names, key=len, reverse=True))
        others = r"\w+" if self.names and (self.variables.strip() != "#") else "[0-9]+"
        return re.compile(rf"((?<!\w){before}(?:{'|'.join([*listed, others])}){after}(?!\w))")

    def split(self, text: str) -> list[str]:
        """The text of each fact."""
        text, mark = text.removeprefix(self.opening).removesuffix(self.closing), self.leading
        *leading, rest = text.split(mark) if mark else [text]
        *facts, last = rest.split(self.ending + self.separator)
        found = [*(one + mark.rstrip() for one in leading), *(one + self.ending for one in facts), last]
        return list(filter(None, found))

    def read(self, text: str) -> list[Written]:
        return [tuple(self._variable.split(fact)) for fact in self.split(text)]

    def agree(self, first: str, second: str) -> bool:
        """Whether two outputs are equal but for the order of their facts and the names of their variables."""
        mark = self.leading.rstrip()
        one, other = (
            {(*f[:-1], f[-1].removesuffix(mark).rstrip()) for f in self.read(t)} for t in (first, second)
        )
        return len(one) == len(other) and _isomorphic(list(one), list(other), {}, {})


def _isomorphic(
    one: Sequence[Written], other: Sequence[Written], mine: Mapping[str, int], theirs: Mapping[str, int]
) -> bool:
    """Colour refinement, and a guess wherever that leaves a tie (McKay 1981). The mappings colour the variables."""
    while True:
        palette: dict[object, int] = {}
        left, right = _refined(one, mine, palette), _refined(other, theirs, palette)
        if Counter(left.values()) != Counter(right.values()):
            return False
        settled = len({*left.values()}) == len({*mine.values()})
        mine, theirs = left, right
        if settled:
            break
    sizes = Counter(mine.values())
    if (tied := next((name for name in mine if sizes[mine[name]] > 1), None)) is None:
        return {_coloured(fact, mine) for fact in one} == {_coloured(fact, theirs) for fact in other}
    guesses = (name for name in theirs if theirs[name] == mine[tied])
    return any(_isomorphic(one, other, {**mine, tied: -1}, {**theirs, name: -1}) for name in guesses)


def _coloured(fact: Written, colours: Mapping[str, int]) -> tuple[object, ...]:
    return fact[::2], *(colours.get(name, 0) for name in fact[1::2])


def _refined(
    facts: Sequence[Written], colours: Mapping[str, int], palette: dict[object, int]
) -> dict[str, int]:
    uses: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    for fact in facts:
        for place, name in enumerate(fact[1::2]):
            uses[name].append((place, *_coloured(fact, colours)))
    keys = {name: (colours.get(name), tuple(sorted(seen))) for name, seen in uses.items()}
    return {name: palette.setdefault(key, len(palette)) for name, key in keys.items()}
