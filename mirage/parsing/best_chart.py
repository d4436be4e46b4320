"""The best derivation of `chart.py`, fast and with only the standard library, so that an export can hold it.

Each item of a pattern has a table of the best branch that it takes over each span, and items that score alike
share one. Spans are visited from the last start to the first. A rule keeps, for the current start, how far each
prefix of its pattern reaches. Only a higher score replaces a branch, so ties fall as in the reference.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mirage.grammar.rules import COPYING, NUMBER, WORDS, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import CLOSES, HOLDS, NAMES, OPENS, WHOLE, WORDLESS_DEPTH, Meaning
from mirage.parsing.chart import Branch, CommandScores, check_length, no_derivation
from mirage.values.decimals import NUMERAL
from mirage.values.text import Words

Spans = list[dict[int, Branch]]  # [stop][start]
Prefix = tuple[int, int, tuple[Branch, ...]]  # where some items stop, their score, and their branches
Made = list[tuple[int, Branch]]  # over one span: numbers of meanings, each with its best branch


class _Place(NamedTuple):
    """A slot for other rules' results. `scores` has what it thinks of each meaning that it has met, by number."""

    name: str
    takes: frozenset[int]
    scores: dict[int, int]
    spans: Spans


class _Rule(NamedTuple):
    schema: Schema
    meaning: int
    score: int
    items: list[Spans]


def best_derivation(grammar: RuleSet, words: Words) -> Branch:
    """The derivation that scores most, or a `SolveError` if there is none."""
    check_length(words)
    if best := _BestChart(grammar, words).best():
        return best
    raise no_derivation(grammar, words)


class _BestChart(CommandScores):
    def __init__(self, grammar: RuleSet, words: Words) -> None:
        super().__init__(grammar, words)
        self.numbers: dict[Meaning, int] = {}
        for schema in self.schemas:
            self.numbers.setdefault(schema.meaning, len(self.numbers))
        self.meanings = list(self.numbers)
        self._takes: dict[frozenset[str], frozenset[int]] = {}
        self._skips: dict[tuple[str, ...], list[int | None]] = {}
        self._tables: dict[tuple[tuple[str, ...], str | None, str], Spans] = {}  # by targets, word and shape
        self._places: dict[tuple[str, frozenset[int]], _Place] = {}
        self.rules = [
            _Rule(s, self.numbers[s.meaning], self.own[id(s)], list(self._items(s)))
            for s in self.schemas
            if not s.is_wordless_chain
        ]
        self.places = list(self._places.values())  # those of `rules`
        self.chains = [
            (
                _Rule(s, self.numbers[s.meaning], self.own[id(s)], []),
                self._place(s.meaning.place(0), *s.slots),
            )
            for s in self.schemas
            if s.is_wordless_chain
        ]

    def best(self) -> Branch | None:
        size, best = len(self.words), None
        inner = frozenset().union(*self._takes.values())  # any other meaning can only be a whole command
        rules = [rule for rule in self.rules if rule.meaning in inner]
        chains = [chain for chain in self.chains if chain[0].meaning in inner]
        for start in reversed(range(1, size)):
            self._row(start, rules, chains)
        whole = self._place(WHOLE, Slot(self.weights.whole))
        for stop, made in enumerate(self._row(0, self.rules, self.chains), 1):
            rest, branch = self.skipping((), stop, size), self._filler(whole, made, {})
            if rest is not None and branch and (not best or branch.score + rest > best.score):
                best = branch._replace(score=branch.score + rest)
        return best

    def _row(self, start: int, rules: list[_Rule], chains: list[tuple[_Rule, _Place]]) -> list[Made]:
        """Fill the spans from one start, and return what is made over each."""
        prefixes: list[list[list[Prefix]]] = [[[(start, 0, ())], *([] for _ in r.items[1:])] for r in rules]
        row = []
        for stop in range(start + 1, len(self.words) + 1):
            layer: Made = []
            for rule, reached in zip(rules, prefixes, strict=True):
                if ending := _extended(reached[-1], rule.items[-1][stop], stop):
                    _keep(layer, rule, ending[1], start, stop, ending[2])
            made = list(layer)
            for _ in range(WORDLESS_DEPTH):
                below, layer, taken = layer, [], dict[frozenset[int], Made]()
                for rule, place in chains if below else ():
                    if filler := self._filler(place, below, taken):
                        _keep(layer, rule, filler.score, start, stop, (filler,))
                made += layer
            taken = {}
            for place in self.places if made else ():
                if filler := self._filler(place, made, taken):
                    place.spans[stop][start] = filler
            for rule, reached in zip(rules, prefixes, strict=True):
                for index in range(len(reached) - 1):
                    if longer := _extended(reached[index], rule.items[index][stop], stop):
                        reached[index + 1].append(longer)
            row.append(made)
        return row

    def _filler(self, place: _Place, made: Made, taken: dict[frozenset[int], Made]) -> Branch | None:
        """The best branch for a place, if any. `taken` remembers what of `made` each kind of slot accepts."""
        if place.takes not in taken:
            taken[place.takes] = [one for one in made if one[0] in place.takes]
        best, most, scores = None, 0, place.scores
        for meaning, branch in taken[place.takes]:
            if meaning not in scores:
                scores[meaning] = self.filling(place.name, self.meanings[meaning])
            if (score := branch.score + scores[meaning]) > most or not best:
                best, most = branch, score
        return best and Branch(most, *best[1:])

    def _items(self, schema: Schema) -> Iterator[Spans]:
        meaning, ranks = schema.meaning, iter(schema.ranks)
        for item in schema.pattern:
            if isinstance(item, str):
                yield self._table(meaning.cues, self.key(item), "")
            elif item.shape in COPYING:
                yield self._table(meaning.labels(next(ranks)), None, item.shape)
            else:
                yield self._place(meaning.place(next(ranks)), item).spans

    def _place(self, name: str, slot: Slot) -> _Place:
        if slot.accepts not in self._takes:
            categories = (frozenset(filter(None, [meaning.category])) for meaning in self.meanings)
            self._takes[slot.accepts] = frozenset(n for n, some in enumerate(categories) if slot.fits(some))
        if (key := (name, self._takes[slot.accepts])) not in self._places:
            self._places[key] = _Place(*key, {}, [{} for _ in range(len(self.words) + 1)])
        return self._places[key]

    def _table(self, targets: tuple[str, ...], word: str | None, shape: str) -> Spans:
        """The spans that a pattern's word can take, or else free text of some shape, with skipped words before it."""
        if (targets, word, shape) not in self._tables:
            spans: Spans = [{}]
            running: dict[
                int, tuple[int, int]
            ] = {}  # by start: the score and first word of the best open text
            for at in range(len(self.words)):
                if word is not None:
                    gaps = self._gaps(targets, at) if self.keys[at] == word else {}
                    named = self.cued(targets, NAMES, at, at + 1) if gaps else 0
                    spans.append(
                        {start: Branch(gap + named, None, at, at + 1) for start, gap in gaps.items()}
                    )
                    continue
                opens, holds, closes = (self.cued(targets, one, at, at + 1) for one in (OPENS, HOLDS, CLOSES))
                running = running if shape == WORDS else {}
                if shape != NUMBER or NUMERAL.fullmatch(self.words[at]):
                    for start, gap in self._gaps(targets, at).items():
                        if start not in running or gap + opens > running[start][0]:
                            running[start] = gap + opens, at
                running = {start: (score + holds, first) for start, (score, first) in running.items()}
                spans.append(
                    {s: Branch(score + closes, None, first, at + 1) for s, (score, first) in running.items()}
                )
            self._tables[targets, word, shape] = spans
        return self._tables[targets, word, shape]

    def _gaps(self, targets: tuple[str, ...], stop: int) -> dict[int, int]:
        """For each start from which the words up to `stop` may be skipped, the score of that."""
        if targets not in self._skips:
            self._skips[targets] = [self.skipping(targets, at, at + 1) for at in range(len(self.words))]
        gaps, skips = {stop: 0}, self._skips[targets]
        for at in reversed(range(stop)):
            if (score := skips[at]) is None:
                break
            gaps[at] = gaps[at + 1] + score
        return gaps


def _extended(prefixes: list[Prefix], endings: dict[int, Branch], stop: int) -> Prefix | None:
    """The best prefix with one more item, given that item's branches that end at `stop`, by their starts."""
    best, most = None, 0
    for middle, score, parts in prefixes if endings else ():
        if middle in endings and (score + endings[middle].score > most or not best):
            best, most = (parts, endings[middle]), score + endings[middle].score
    return best and (stop, most, (*best[0], best[1]))


def _keep(layer: Made, rule: _Rule, score: int, start: int, stop: int, parts: tuple[Branch, ...]) -> None:
    """Add a rule's result, unless an earlier wording of its meaning scores as much. Those come in a row."""
    if layer and layer[-1][0] == rule.meaning:
        if layer[-1][1].score >= score + rule.score:
            return
        layer.pop()
    layer.append((rule.meaning, Branch(score + rule.score, rule.schema, start, stop, parts)))
