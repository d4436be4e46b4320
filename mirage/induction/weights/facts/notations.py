"""Finding how a corpus writes its facts, from the outputs alone. No mark and no name is known beforehand.

A *separator* cuts outputs into pieces of which the last look like the middle ones. *Variables* are tokens that no
word accounts for, that stand in for each other, and that meet in one fact.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from string import ascii_lowercase, ascii_uppercase

from mirage.induction.data import rows_with
from mirage.induction.thresholds import GLANCED, NEARLY_ALL
from mirage.values.notation import Notation
from mirage.values.text import Words, is_balanced

# Ways to cut an output into tokens, the coarsest first.
CUTS = re.compile(r"(\S+)"), re.compile(r"(\w+|\S)")

_NUMBER = re.compile(r"[0-9]+(?=[^0-9]*$)")  # the last in a token
_WORDY = re.compile(r"\w")
_CANDIDATES = 12  # the commonest tokens, of which one is the separator
_LONGEST_CLOSING = 3  # tokens
_SPELLINGS = 3  # words that may share the work of one token, as `eat`, `ate` and `eaten` do
_SOME, _MOST = 0.1, 0.8  # of the outputs, or of their pieces

FactShape = tuple[str | None, ...]


def notation_of(commands: Sequence[Words], outputs: Sequence[str]) -> Notation | None:
    """The notation in which the outputs write facts, or None if they write none. The naming of variables and the
    order of facts are left open, since they take a grammar to see.
    """
    for cut in CUTS:
        if _repeats_unnamed_tokens(commands[:GLANCED], list(map(cut.findall, outputs[:GLANCED]))):
            framed = _Punctuation(outputs, cut).notation()
            if framed and (found := _with_variables(framed, commands, outputs, cut)):
                return found
    return None


def _repeats_unnamed_tokens(commands: Sequence[Words], outputs: Sequence[Sequence[str]]) -> bool:
    """Whether several tokens behave like variables: they often come twice in an output, and no word accounts for
    them.
    """
    repeated = Counter(t for tokens in outputs for t, count in Counter(tokens).items() if count > 1)
    common = {token for token, count in repeated.items() if count >= _SOME * len(outputs)}
    return len(common - _named(commands, outputs, common)) > 1


def _named(commands: Sequence[Words], outputs: Sequence[Iterable[str]], among: Iterable[str]) -> set[str]:
    """The tokens that come just when one of a few words does.

    The second variable may come just when a second noun does, so no token counts that is one of a numbered series.
    """
    saying, writing = rows_with(commands), rows_with(outputs)
    found = set()
    said = set(map(str.casefold, saying))
    for token in set(among) - _in_series([token for token in writing if token.casefold() not in said]):
        rows = writing[token]
        met = Counter(word for row in rows for word in set(commands[row]))
        sure = [word for word, count in met.most_common() if count >= NEARLY_ALL * len(saying[word])]
        covered = set[int]().union(*(saying[word] for word in sure[:_SPELLINGS])).intersection(rows)
        if len(outputs) * _MOST > len(rows) and len(covered) >= NEARLY_ALL * len(rows):
            found.add(token)
    return found


def _in_series(tokens: Collection[str]) -> set[str]:
    """The tokens that differ from another only in a number.

    >>> sorted(_in_series(["x1", "x2", "y1"]))
    ['x1', 'x2']
    """
    series = Counter(_NUMBER.sub("#", token) for token in tokens)
    return {token for token in tokens if series[_NUMBER.sub("#", token)] > 1}


class _Punctuation:
    """Finds what stands between the facts and around them."""

    def __init__(self, outputs: Sequence[str], cut: re.Pattern[str]) -> None:
        self.cut, self.outputs, self.tokens = cut, outputs, [tuple(cut.findall(output)) for output in outputs]
        self.counts = Counter(chain.from_iterable(map(set, self.tokens)))
        common = {token for token, count in self.counts.items() if count >= _MOST * len(outputs)}
        self.usual = {token for token in common if not _WORDY.search(token)}

    def notation(self) -> Notation | None:
        for size in range(_LONGEST_CLOSING + 1):
            closing, count = Counter(t[len(t) - size :] for t in self.tokens).most_common(1)[0]
            if count < NEARLY_ALL * len(self.tokens):
                break
            marks = [token for token, _ in self.counts.most_common(_CANDIDATES)]
            share, _, mark = max((self._likeness(mark, closing), mark in closing, mark) for mark in marks)
            if share >= _MOST and (separated := self._separated(mark, closing)).separator:
                return self._with_leading(separated, mark, closing)
        return None

    def _pieces(self, mark: str, closing: Words) -> Iterator[list[Words]]:
        for tokens in self.tokens:
            end = len(tokens) - len(closing)
            cuts = [-1, *(at for at in range(end) if tokens[at] == mark), end]
            yield [tokens[start + 1 : stop] for start, stop in pairwise(cuts)]

    def _shape(self, piece: Words) -> FactShape:
        return tuple(token if token in self.usual else None for token in piece)

    def _middles(self, mark: str, closing: Words) -> set[FactShape]:
        return {
            self._shape(piece) for pieces in self._pieces(mark, closing) for piece in pieces[1:-1] if piece
        }

    def _likeness(self, mark: str, closing: Words) -> float:
        """The share of last pieces that are whole, and shaped like some middle one."""
        lasts = [pieces[-1] for pieces in self._pieces(mark, closing) if len(pieces) > 1]
        middles, ending = self._middles(mark, closing), closing[:1] * (mark in closing[:1])
        alike = sum(self._shape(last) in middles and is_balanced(" ".join(last + ending)) for last in lasts)
        return alike / len(lasts) if len(lasts) >= 3 * _SOME * len(self.tokens) else 0.0

    def _separated(self, mark: str, closing: Words) -> Notation:
        if closing[:1] != (mark,):
            return Notation(self._spaced([mark]), closing=self._spaced(closing, last=True))
        cut = [pieces for pieces in self._pieces(mark, closing) if len(pieces) > 1]
        starts = Counter(piece[:1] for pieces in cut for piece in pieces[2:] or pieces[1:])
        link, count = starts.most_common(1)[0]
        ending, _, separator = self._spaced([mark, *link]).partition(mark)
        if count < _MOST * starts.total() or {link} == {pieces[0][:1] for pieces in cut}:  # it starts a fact
            separator = separator.partition("".join(link) or " ")[0]
        return Notation(separator, closing=self._spaced(closing[1:], last=True), ending=ending + mark)

    def _spaced(self, tokens: Sequence[str], last: bool = False) -> str:
        """Some tokens in a row, with the spaces that they most often have between and around them."""
        found, size = Counter[str](), 2 * len(tokens)
        having = (text for text, some in zip(self.outputs, self.tokens, strict=True) if {*tokens} <= {*some})
        for parts in map(self.cut.split, islice(having, GLANCED) if tokens else ()):
            places = range(0, len(parts) - size, 2)[-last:]
            found.update(
                "".join(parts[at : at + size + 1])
                for at in places
                if parts[at + 1 : at + size : 2] == [*tokens]
            )
        return max(found, key=found.__getitem__, default="")

    def _with_leading(self, notation: Notation, mark: str, closing: Words) -> Notation:
        """The notation with its opening, or the mark that ends a leading fact: a token that only first pieces have,
        after which they look like the others.
        """
        cut, middles = list(self._pieces(mark, closing)), self._middles(mark, closing)
        middles |= {shape[1:] for shape in middles if notation.ending and notation.separator.strip()}
        rest = [self._with_whole_head(pieces, notation) for pieces in cut]
        later = Counter(token for pieces in rest for piece in pieces[1:] for token in piece)

        def likeness(token: str) -> int:
            firsts = (pieces[0] for pieces in rest if token in pieces[0])
            return sum(
                self._shape(first[len(first) - first[::-1].index(token) :]) in middles for first in firsts
            )

        early = (t for t, count in self.counts.items() if later[t] <= (1 - NEARLY_ALL) * count)
        places = {token: at for at, token in enumerate(self.tokens[0])}  # of marks in a row, the last ends it
        if likeness(
            token := max(early, key=lambda one: (likeness(one), places.get(one, -1)), default="")
        ) < _SOME * len(cut):
            return notation
        text = self._spaced([token])
        start, same = Counter(output.partition(text)[0] for output in self.outputs).most_common(1)[0]
        has_variable = any(later[one] and _WORDY.search(one) for one in self.cut.findall(start))
        is_fixed = same == len(cut) and not has_variable
        return replace(notation, opening=start + text) if is_fixed else replace(notation, leading=text)

    def _with_whole_head(self, pieces: list[Words], notation: Notation) -> list[Words]:
        """The pieces with the first two joined, if the mark between them ends a head and not a fact, as in `ans(X)
        :- p(X), q(X)`.
        """
        link = tuple(self.cut.findall(notation.separator))
        is_head = notation.ending and link and len(pieces) > 1 and pieces[1][: len(link)] != link
        return [pieces[0] + pieces[1], *pieces[2:]] if is_head else pieces


def _with_variables(
    notation: Notation, commands: Sequence[Words], outputs: Sequence[str], cut: re.Pattern[str]
) -> Notation | None:
    texts = [notation.split(output) for output in outputs]
    facts = {text: tuple(cut.findall(text)) for text in chain.from_iterable(texts)}
    tokens = [[token for text in some for token in facts[text]] for some in texts]
    vocabulary = dict.fromkeys(chain.from_iterable(tokens))
    classes = _substitutes(facts.values(), vocabulary.keys() - _named(commands, tokens, vocabulary))

    def meetings(members: set[str]) -> int:
        return sum(any(len(members.intersection(facts[text])) > 1 for text in some) for some in texts)

    members = max(classes, key=meetings, default=set())
    uses = (Counter(token for text in some for token in members.intersection(facts[text])) for some in texts)
    linked = sum(max(one.values(), default=0) > 1 for one in uses)  # a variable, unlike a name, joins facts
    if not _SOME * len(outputs) <= meetings(members) <= 2 * linked:
        return None
    having = Counter(token for some in tokens for token in dict.fromkeys(some) if token in members)
    names = [name for name, _ in having.most_common()]
    before, after = _affixes([cut.split(text) for text in facts], members)
    numbered = {_NUMBER.sub("#", name) for name in names}
    if len(numbered) == 1:
        return replace(notation, variables=before + numbered.pop() + after)
    sigils = {re.split(r"\w", name)[0] for name in names}
    sigil = sigils.pop() if len(sigils) == 1 else ""
    names = [name.removeprefix(sigil) for name in names]
    names += _later_letters(names, () if before + sigil else vocabulary)
    return replace(notation, variables=f"{before}{sigil}#{after}", names=tuple(names))


def _later_letters(names: Sequence[str], taken: Collection[str]) -> list[str]:
    """Where variables are letters, the rest of the alphabet, for outputs that need more of them.

    >>> _later_letters(["u", "v"], {"x"})
    ['w', 'y', 'z']
    """
    for alphabet in (ascii_lowercase, ascii_uppercase):
        if set(names) <= set(alphabet):
            return [letter for letter in alphabet.partition(max(names))[2] if letter not in taken]
    return []


def _substitutes(facts: Iterable[Words], among: set[str]) -> list[set[str]]:
    """Classes of tokens, of which one stands where another does in a fact that is otherwise the same."""
    frames: dict[tuple[FactShape, FactShape], list[str]] = defaultdict(list)
    for fact in facts:
        shape = tuple(token if token in among else None for token in fact)
        for at in (at for at, token in enumerate(fact) if token in among):
            frames[shape[:at], shape[at + 1 :]].append(fact[at])
    classes: list[set[str]] = []
    for members in (set(some) for some in frames.values() if len(set(some)) > 1):
        joined = members.union(*(other for other in classes if other & members))
        classes = [*(other for other in classes if not other & members), joined]
    return classes


def _affixes(facts: Sequence[Sequence[str]], members: set[str]) -> tuple[str, str]:
    """The text that goes with every variable and with nothing else. A fact is its gaps and tokens in turn."""
    sides = []
    for step in (-1, 1):
        places, affix = (
            [(fact, at) for fact in facts for at in range(1, len(fact), 2) if fact[at] in members],
            "",
        )
        while all(0 <= at + 2 * step < len(fact) for fact, at in places):
            places = [(fact, at + 2 * step) for fact, at in places]
            (token, gap), count = Counter((fact[at], fact[at - step]) for fact, at in places).most_common(1)[
                0
            ]
            if count < len(places) or count < _MOST * sum(fact.count(token) for fact in facts):
                break
            affix = token + gap + affix if step < 0 else affix + gap + token
        sides.append(affix)
    return sides[0], sides[1]
