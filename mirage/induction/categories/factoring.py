"""Generalising shapes into schemas: repeatedly cut out the chunk that makes most of them unnecessary.

`the ⓪ ran` and `⓪ ran` become one shape once `the ⓪` is a schema. A chunk that is a whole example explains
the longer examples that contain it, which is how recursion is learned from shallow cases.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.categories.shapes import ANY, Context, Shape, chunks, difference, places, spans

_MAX_SHAPES = 1000
_TRIAL, _PROBES, _PROMISING = 10, 60, 0.4  # so many chunks must reduce this share of so many examples
_RIVALS = 8  # templates compared, for one pattern
_TWIN_COUNT = 5
_MAX_LEFT = 100
_WORKING_SET = 200  # shapes that suggest chunks, the short and common first
_WHOLE = 40  # of them are tried as chunks themselves
_PAIRED = 40  # … and are searched for pairs of chunks
_LARGEST = 100  # items in such a shape
_MAX_CHUNKS = 60
_OVERHEAD = 3  # what a shape costs beyond its items
_CONFLICT = 2  # a second template for one pattern costs as much as this many shapes
_MISFIRE = 4  # … and so does a chunk's pattern without its meaning
_HOSTS = 3  # shapes must go, for a chunk that is never a whole example
_SHORTLIST = 8
_ALTERNATIVES = 12  # chunks compared in one context
_PAIR_WIDTH, _PAIR_MARGIN = 3, 3
_MAX_KINDS = 200

Rules = dict[Shape, str]  # a schema's shape, and the class of its result
Sites = dict[Shape, Context]  # the shapes that hold a chunk, and what it leaves of each


class Factoring:
    """`kinds` is the number of word classes, or None if slots are all alike."""

    def __init__(self, shapes: Counter[Shape], kinds: int | None) -> None:
        self.probes = list(shapes.elements())[:: shapes.total() // _PROBES + 1]
        self.remaining = shapes
        self.remaining = Counter({shape: shapes[shape] for shape in self._simplest(shapes)[:_MAX_SHAPES]})
        self.rules: Rules = {}
        self.kinds, self.word_kinds = kinds, kinds or 0

    def run(self, stopped: Callable[[], bool]) -> Rules:
        """The chunks, then the shapes that are left. Nothing, if the first chunks achieve little."""
        for step in range(_MAX_CHUNKS):
            if step == _TRIAL and not self._promising():
                return {}
            if stopped() or not (chosen := self._choose()):
                break
            for chunk, kind in chosen.items():
                self._accept(chunk, kind)
        left = (shape for shape, _ in self.remaining.most_common() if len(shape.pattern) <= MAX_PATTERN)
        return self.rules | dict.fromkeys(islice(left, _MAX_LEFT), self._fresh())

    def _promising(self) -> bool:
        """Whether many examples, long ones too, reduce to nothing or to a shape that others have."""
        reduced = map(self._reduced, self.probes)
        return sum(len(s.pattern) == 1 or self.remaining[s] > 2 for s in reduced) >= _PROMISING * len(
            self.probes
        )

    def _simplest(self, shapes: Iterable[Shape]) -> list[Shape]:
        """The short and the common first. A chunk already chosen counts as common."""
        return sorted(
            (shape for shape in shapes if shape.size <= _LARGEST),
            key=lambda shape: (len(shape.pattern) - self.remaining.get(shape, 9).bit_length(), shape.size),
        )

    def _fresh(self) -> str:
        return ANY if self.kinds is None else chr(min(self.kinds, _MAX_KINDS))

    def _choose(self) -> Rules:
        shapes = self._simplest((*self.rules, *self.remaining))[:_WORKING_SET]
        best, chosen = 0.0, {}
        for (chunk, kind), gain in self._gains(shapes).most_common(_SHORTLIST):
            if gain > best and (net := gain - self._harm([chunk], kind, shapes)) > best:
                best, chosen = net, {chunk: kind}
        return chosen or self._alternatives(shapes) or self._shortener(shapes)

    def _gains(self, shapes: list[Shape]) -> Counter[tuple[Shape, str]]:
        """A chunk earns the shapes that it makes unnecessary, and if it is an example, what it shortens."""
        known: dict[tuple[str, str], list[tuple[str, Context]]] = defaultdict(list)
        for shape in shapes:
            for slot in shape.slots:
                context = Context(shape.pattern[:slot], shape.pattern[slot + 1 :], shape.template)
                known[context[:2]].append((shape.pattern[slot], context))
        gains: Counter[tuple[Shape, str]] = Counter()
        hosts: Counter[Shape] = Counter()
        for shape in shapes:
            for start, stop in spans(shape):
                for kind, context in known.get((shape.pattern[:start], shape.pattern[stop:]), [])[:_RIVALS]:
                    if (chunk := difference(shape, context)) and chunk not in self.rules:
                        gains[chunk, kind] += _cost(shape)
                        hosts[chunk] += 1
        for chunk, kind in [key for key in gains if hosts[key[0]] < _HOSTS and key[0] not in self.remaining]:
            del gains[chunk, kind]
        whole = (s for s in shapes if self.remaining[s] > 1 and len(s.pattern) <= MAX_PATTERN)
        shortened = {chunk: len(_sites(chunk, shapes)) * (chunk.size - 2) for chunk in islice(whole, _WHOLE)}
        gains.update(dict.fromkeys(((chunk, self._fresh()) for chunk in shortened), 0))
        for chunk, kind in gains:
            gains[chunk, kind] += shortened.get(chunk, 0) if chunk in self.remaining else -_cost(chunk)
            if self.kinds is not None and chunk in self.remaining:
                plausible = kind in chunk.pattern or ord(kind) >= self.word_kinds
                gains[chunk, kind] = gains[chunk, kind] * 2 if plausible else gains[chunk, kind] // 4
        return gains

    def _harm(self, chosen: list[Shape], kind: str, shapes: list[Shape]) -> float:
        """The cost of making templates share a pattern, and of matching where the chunks' meaning is absent.

        A chunk that is an example is needed wherever else it matches.
        """
        sites = {shape: context for chunk in chosen for shape, context in _sites(chunk, shapes).items()}
        after = {sites[shape].filled(kind) if shape in sites else shape for shape in shapes}
        conflicts = (
            max(_rivals(after) - _rivals(set(shapes)), 0) * sum(map(_cost, sites)) / max(len(sites), 1)
        )
        patterns = [chunk.pattern for chunk in chosen if chunk not in self.remaining]
        misfires = (s for s in shapes if s not in sites and any(pattern in s.pattern for pattern in patterns))
        return _CONFLICT * conflicts + _MISFIRE * sum(map(_cost, misfires))

    def _alternatives(self, shapes: list[Shape]) -> Rules:
        """Two chunks that share their contexts, such as `a ⓪` and `the ⓪` where no noun stands alone."""
        fillers: dict[Context, list[tuple[Shape, int]]] = defaultdict(list)
        for shape in shapes[:_PAIRED]:
            for chunk, context in chunks(shape, _PAIR_WIDTH, _PAIR_MARGIN):
                if chunk not in self.rules:
                    fillers[context].append((chunk, _cost(shape)))
        saved: Counter[tuple[Shape, Shape]] = Counter()
        for found in fillers.values():
            for (first, one), (second, other) in combinations(sorted(found[:_ALTERNATIVES]), 2):
                if first.pattern != second.pattern:
                    saved[first, second] += max(one, other)
        for first, second in saved:
            saved[first, second] -= 2 * (_cost(first) + _cost(second))
        for pair, gain in saved.most_common(_SHORTLIST):
            if gain > 0 and gain > self._harm(list(pair), self._fresh(), shapes):
                return dict.fromkeys(pair, self._fresh())
        return {}

    def _shortener(self, shapes: list[Shape]) -> Rules:
        """A chunk that saves nothing, but brings common shapes nearer to a pattern's greatest width."""
        wide = (shape for shape in shapes if self.remaining[shape] > 2 and len(shape.pattern) > MAX_PATTERN)
        gains: Counter[Shape] = Counter()
        for shape in islice(wide, _PAIRED):
            for chunk, _ in chunks(shape, MAX_PATTERN, 0):
                if len(chunk.slots) == 1 and chunk not in self.rules:
                    gains[chunk] += self.remaining[shape] * (len(chunk.pattern) - 1)
        harmless = (c for c, _ in gains.most_common(_SHORTLIST) if not self._harm([c], self._fresh(), shapes))
        return dict.fromkeys(islice(harmless, 1), self._fresh())

    def _accept(self, chunk: Shape, kind: str) -> None:
        if self.kinds is not None and kind == self._fresh():
            self.kinds += 1
        hides_words = kind not in chunk.pattern and len(chunk.slots) == len(chunk.pattern)
        twins = self._twins(chunk) if hides_words else []
        self.rules |= dict.fromkeys([*twins, chunk], kind)
        for rule in [
            rule for rule in self.rules if chunk.pattern in rule.pattern and rule not in (chunk, *twins)
        ]:
            result = self.rules.pop(rule)
            if len((smaller := self._reduced(rule)).pattern) > 1:
                self.rules.setdefault(smaller, result)
        remaining: Counter[Shape] = Counter()
        for shape, count in self.remaining.items():
            if len((smaller := self._reduced(shape)).pattern) > 1:
                remaining[smaller] += count
        self.remaining = remaining

    def _twins(self, chunk: Shape) -> list[Shape]:
        """Common shapes around a chunk that differ only in template. A word in the chunk may decide."""
        common = [
            s for s in (*self.rules, *self.remaining) if self.remaining.get(s, _TWIN_COUNT) >= _TWIN_COUNT
        ]
        patterns = Counter(s.pattern for s in common if len(chunk.pattern) < len(s.pattern) <= MAX_PATTERN)
        return [
            s
            for s in common
            if patterns[s.pattern] > 1 and chunk.pattern in s.pattern and len(s.slots) == len(s.pattern)
        ]

    def _reduced(self, shape: Shape) -> Shape:
        while step := next(steps(self.rules, shape), None):
            shape = step[1].filled(self.rules[step[0]])
        return shape


def steps(rules: Rules, shape: Shape) -> Iterator[tuple[Shape, Context]]:
    """Each rule that can be cut out of a shape, and what it leaves. The last step must leave nothing."""
    for rule in rules:
        if rule.pattern in shape.pattern:
            if len(rule.pattern) < len(shape.pattern):
                yield from ((rule, context) for context in places(rule, shape))
            elif rule == shape:
                yield rule, Context("", "", ANY)


def _sites(chunk: Shape, shapes: list[Shape]) -> Sites:
    hosts = (shape for shape in shapes if chunk.pattern in shape.pattern and chunk.pattern != shape.pattern)
    return {shape: context for shape in hosts if (context := next(places(chunk, shape), None))}


def _cost(shape: Shape) -> int:
    return _OVERHEAD + shape.size


def _rivals(shapes: set[Shape]) -> int:
    return len(shapes) - len({shape.pattern for shape in shapes})
