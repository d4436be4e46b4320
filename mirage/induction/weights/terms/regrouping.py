"""The structure that brackets do not show, found by substitution (Harris 1954).

Text that stands as a whole term somewhere may be a term inside others too. It is taken for one where what is left
around it also comes around many different terms:

    ^ a ( b ) $     and     ^ c $     become     ^ _ $     around     a ( b )     and     c
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from mirage.induction.data import Extent
from mirage.induction.weights.terms.commands import SpelledCommand
from mirage.induction.weights.terms.structure import OutputTerm
from mirage.induction.weights.terms.survey import TermPair
from mirage.values.text import is_balanced

_SUPPORT = 6  # different terms that a context must come around
_LONGEST = 40  # tokens in an outline
_CHILD, _HOLE = "\ue000", "\ue001"  # of private use
_TOKEN = re.compile(r"\w+|\S")

TermShape = tuple[str, ...]  # a term's tokens, with one for each child


def regrouped(pairs: Sequence[TermPair]) -> list[TermPair]:
    known = {shape for pair in pairs for term in pair.term.walk() if (shape := _shape(term, pair.command))}
    ways = cache(lambda shape: dict(_contexts(shape, known)))
    support = Counter(context for shape in known for context in ways(shape))
    if max(support.values(), default=0) < _SUPPORT:
        return list(pairs)

    def changed(term: OutputTerm, command: SpelledCommand) -> OutputTerm:
        options = ways(_shape(term, command))
        if options and (term.children or not command.copy(term.text)):  # a copied leaf stays whole
            best = max(options, key=lambda context: (support[context], -len(context)))
            term = _split(term, options[best]) if support[best] >= _SUPPORT else term
        return term._replace(children=tuple(changed(child, command) for child in term.children))

    return [TermPair(command, changed(term, command)) for command, term in pairs]


def _shape(term: OutputTerm, command: SpelledCommand) -> TermShape:
    """A term's tokens, with one for each child. It is empty for free text, a named argument, or a very long term."""
    tokens = tuple(_TOKEN.findall(_CHILD.join(term.pieces)))
    copied = not term.children and len(term.text.split()) > 1 and command.copy(term.text.strip("\"'"))
    return () if copied or term.name or len(tokens) > _LONGEST else tokens


def _contexts(shape: TermShape, known: set[TermShape]) -> Iterator[tuple[TermShape, tuple[Extent, ...]]]:
    """Each way to put holes in the place of one or two known shapes, that leaves some text."""
    spans = [
        (start, stop)
        for start, stop in combinations(range(len(shape) + 1), 2)
        if shape[start:stop] in known
        and stop - start < len(shape)
        and is_balanced(" ".join(shape[start:stop]))
    ]
    apart = ((first, second) for first, second in combinations(spans, 2) if first[1] < second[0])
    for holes in (*((span,) for span in spans), *apart):
        context = list(shape)
        for start, stop in reversed(holes):
            context[start:stop] = [_HOLE]
        if _CHILD not in context:
            yield tuple(context), holes


def _split(term: OutputTerm, holes: Sequence[Extent]) -> OutputTerm:
    """The term with a new child for each span of its tokens. Those hold all its old children."""
    outline = _CHILD.join(term.pieces)
    tokens, old = list(_TOKEN.finditer(outline)), iter(term.children)
    bounds = [0, *(at for a, b in holes for at in (tokens[a].start(), tokens[b - 1].end())), len(outline)]
    children = []
    for start, stop in zip(bounds[1:-1:2], bounds[2::2], strict=True):
        pieces = tuple(outline[start:stop].split(_CHILD))
        inner = tuple(next(old) for _ in pieces[1:])
        text = pieces[0] + "".join(child.text + piece for child, piece in zip(inner, pieces[1:], strict=True))
        children.append(OutputTerm(text, pieces, inner))
    around = tuple(outline[start:stop] for start, stop in zip(bounds[::2], bounds[1::2], strict=True))
    return OutputTerm(term.text, around, tuple(children))
