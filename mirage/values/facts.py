"""Facts: values that are graphs, after the HR and AM algebras (Courcelle 1993; Groschwitz et al. 2017).

A value has head nodes, perhaps an open argument, and facts. A template says how to get the heads, and then lists the
facts that it adds. `induction/weights/facts/decomposition.py` has the inverse of each operator.

>>> married = Construction.parse("?a / ?b | ?a wed ?b").apply([], 1)
>>> both = Construction.parse(f"{slot(0)} , {slot(1)}").apply([constant("Ann", 2), constant("Bo", 4)], 3)
>>> whole = Construction.parse(f"{slot(0)}({slot(1)})").apply([married, both], 1)
>>> [fact.text(lambda node: node.name) for fact in whole.facts]
['a wed Ann', 'a wed Bo']
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

MAX_FACTS = 10_000

_SLOT = re.compile(r"\0(\d)")
_FILLED = re.compile(r"(\0\d)\((.+)\)")
_MARKS = ("|", ";", "=", ",", "/")


@dataclass(frozen=True, eq=False)
class Node:
    """A variable or a constant, which the word at position `at` brought in."""

    name: str
    at: int
    is_variable: bool


Nodes = tuple[Node, ...]


class Fact(NamedTuple):
    """Text with nodes in it. A piece `n` stands for `nodes[n]`, and `~n` for that node's name."""

    pieces: tuple[str | int, ...]
    nodes: Nodes

    def text(self, spell: Callable[[Node], str]) -> str:
        nodes = self.nodes
        return "".join(
            [p if isinstance(p, str) else spell(nodes[p]) if p >= 0 else nodes[~p].name for p in self.pieces]
        )


class Graph(NamedTuple):
    heads: Nodes
    open: Nodes = ()
    facts: tuple[Fact, ...] = ()


def constant(text: str, at: int) -> Graph:
    return Graph((Node(text, at, False),))


def slot(number: int) -> str:
    """What stands for a slot in the text of a template."""
    return f"\0{number}"


def plain(text: str, in_head: bool = False) -> str:
    """Text as a template must have it, so that none of its words is read as an operator."""
    marks = _MARKS if in_head else _MARKS[:1]
    special = (word in marks or word[:1] == "\\" or (in_head and _is_new(word)) for word in text.split(" "))
    return " ".join("\\" * escape + word for escape, word in zip(special, text.split(" "), strict=True))


def _unescaped(text: str) -> str:
    return re.sub(r"(?<!\S)\\", "", text)


def _is_new(atom: str) -> bool:
    return len(atom) > 1 and atom[0] == "?"


class _Term(NamedTuple):
    """An atom alone, or with the atom that fills its open argument, or that becomes its open argument."""

    atom: str
    filler: str | None
    awaited: str | None

    @staticmethod
    def parse(text: str) -> _Term:
        if found := _FILLED.fullmatch(text):
            return _Term(found[1], found[2], None)
        atom, _, awaited = text.partition(" / ")
        return _Term(atom, None, awaited or None)


@dataclass(frozen=True)
class Construction:
    """A template for facts. Each clause is some terms, to be merged or else listed; the first gives the heads.

    A fact's pieces are as in `Fact`, with atoms in place of its nodes.
    """

    clauses: tuple[tuple[bool, tuple[_Term, ...]], ...]
    facts: tuple[tuple[tuple[str | int, ...], tuple[str, ...]], ...]
    slots: tuple[int, ...]  # in the order in which the text has them

    @staticmethod
    def parse(text: str) -> Construction:
        """The construction that a template's text describes. Raises `ValueError` if it describes none."""
        head, *facts = (part.strip(" ") for part in re.split(r"(?<!\S)\|(?!\S)", text))
        clauses = []
        for clause in head.split(" ; "):
            if " = " in clause and " , " in clause:
                raise ValueError("merge with `=` or list with `,`, and put `;` between the two")
            clauses.append((" = " in clause, tuple(map(_Term.parse, re.split(" [=,] ", clause)))))
        atoms = [atom for _, terms in clauses for term in terms for atom in term if atom is not None]
        for atom in atoms:
            if not atom or ("\0" in atom and not _SLOT.fullmatch(atom.removeprefix("?"))):
                raise ValueError(
                    "a head is a slot, `?name`, `?$slot` or a constant, with spaces around each operator"
                )
        if not all(facts):
            raise ValueError("a fact is missing after `|`")
        declared = sorted(
            {atom for atom in atoms if _is_new(atom) and "\0" not in atom}, key=len, reverse=True
        )
        node = re.compile("|".join([r"(\??\0\d", *(rf"{re.escape(atom)}(?!\w)" for atom in declared)]) + ")")
        slots = tuple(dict.fromkeys(map(int, _SLOT.findall(text))))
        return Construction(tuple(clauses), tuple(_fact(node.split(fact)) for fact in facts), slots)

    def apply(self, arguments: Sequence[Graph], at: int) -> Graph:
        """The value of a rule whose first word is at `at`. Raises `ValueError` if two nodes cannot be merged."""
        scope = _Scope(arguments, self.slots, at)
        heads = [scope.clause(merges, terms) for merges, terms in self.clauses]
        facts = [fact for number in self.slots for fact in arguments[number].facts]
        for pieces, atoms in self.facts:
            facts += [Fact(pieces, nodes) for nodes in product(*map(scope.atom, atoms))]
        waiting = [nodes for nodes in scope.open.values() if nodes]
        for other in waiting[1:]:
            scope.merge(waiting[0], other)
        if scope.replaced:
            facts = [Fact(pieces, some) for pieces, nodes in facts for some in scope.distributed(nodes)]
        if len(facts) > MAX_FACTS:
            raise ValueError(f"the output would pass the limit of {MAX_FACTS:,} facts")
        return Graph(scope.current(heads[0]), scope.current(waiting[0]) if waiting else (), tuple(facts))


def _fact(parts: Sequence[str]) -> tuple[tuple[str | int, ...], tuple[str, ...]]:
    """The pieces and the distinct atoms of a fact, given its texts with an atom between each two."""
    atoms = [part.removeprefix("?") if "\0" in part else part for part in parts[1::2]]
    distinct = tuple(dict.fromkeys(atoms))
    pieces: list[str | int] = [_unescaped(parts[0])]
    for written, atom, text in zip(parts[1::2], atoms, parts[2::2], strict=True):
        pieces += [
            distinct.index(atom) if written[0] == "?" else ~distinct.index(atom),
            _unescaped(f"_{text}")[1:],
        ]
    return tuple(piece for piece in pieces if piece != ""), distinct


class _Scope:
    """The nodes that one use of a template works with. `replaced` has the variables that merging did away with."""

    def __init__(self, arguments: Sequence[Graph], slots: Sequence[int], at: int) -> None:
        self.at, self.replaced = at, dict[Node, Nodes]()
        self.heads = {slot(number): arguments[number].heads for number in slots}
        self.open = {slot(number): arguments[number].open for number in slots}

    def clause(self, merges: bool, terms: Sequence[_Term]) -> Nodes:
        first, *others = map(self._term, terms)
        for other in others:
            first = self.merge(first, other) if merges else first + other
        return first

    def _term(self, term: _Term) -> Nodes:
        heads = self.atom(term.atom)
        if term.awaited:
            self.open[term.awaited] = self.atom(term.awaited)
        if term.filler:
            if not (awaited := self.open.pop(term.atom, ())):
                raise ValueError("there is no open argument to fill")
            self.merge(self.atom(term.filler), awaited)
        return heads

    def atom(self, atom: str) -> Nodes:
        if atom not in self.heads:
            if atom[1:] in self.heads and "\0" in atom:
                variables = (Node(node.name, node.at, True) for node in self.heads[atom[1:]])
                self.heads[atom] = self.heads[atom[1:]] = tuple(variables)
            else:
                new = _is_new(atom)
                self.heads[atom] = (Node(_unescaped(atom[new:]), self.at, new),)
        return self.heads[atom]

    def merge(self, first: Nodes, second: Nodes) -> Nodes:
        """The nodes that stand for both sides, once they are merged; or a `ValueError`.

        One side must be a single variable, which gives way to the other: the second, if both are.
        """
        first, second = self.current(first), self.current(second)
        for kept, gone in ((first, second), (second, first)):
            if kept == gone:
                return kept
            if len(gone) == 1 and gone[0].is_variable and gone[0] not in kept:
                self.replaced[gone[0]] = kept
                return kept
        names = (", ".join(node.name for node in side) for side in (first, second))
        raise ValueError(f"{' and '.join(names)} cannot be merged, as neither is one variable")

    def current(self, nodes: Nodes) -> Nodes:
        known = self.replaced
        return tuple([new for old in nodes for new in (self.current(known[old]) if old in known else (old,))])

    def distributed(self, nodes: Nodes) -> Sequence[Nodes]:
        """The nodes of each fact that one fact stands for: a fact about a list holds for each of its members."""
        if self.replaced.keys().isdisjoint(nodes):
            return [nodes]
        return list(product(*(self.current((node,)) for node in nodes)))
