"""From the items of some outputs to forms: which items are members of lists, in what order, and with what between."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, count, groupby
from statistics import fmean
from typing import NamedTuple, cast

from mirage.grammar.records import Form, Listing, Member
from mirage.induction.thresholds import STUDIED
from mirage.induction.weights.records.flat import Successions, words_of
from mirage.induction.weights.records.items import COMMA, FlatItem, Sample, separated
from mirage.induction.weights.records.scanning import Enclosed, enclosed, masked, quote_of, split
from mirage.values.slices import Ref
from mirage.values.templates import outline, template_of

_AGREED = 0.97  # of the samples
# samples, from which a value that never varies is taken for a constant though the commands have it
_SURE = 10
_QUOTED = re.compile(r'"([^"]+)"')
_CHILDREN = r"(?<=\S)\s*(?=<)|(?<=\0)(?![\0<])\s*(?=\S)"
_SOME = 0.05  # of the elements of a kind, which must have children for all to be read so
_DEEPEST = 5  # brackets within one another; what lies deeper is one value


class Reference(NamedTuple):
    """The name of a field or a list, as a piece of a form."""

    text: str


class HeldValue(NamedTuple):
    """What a field holds in the output of example `row`, within the list items of those numbers."""

    row: int
    field: str
    text: str
    items: tuple[int, ...] = ()


class Identity(NamedTuple):
    """What the items of one member share: a key, what opens their value, and for those with neither, a position."""

    key: str
    opening: str = ""
    position: int = 0


FormPiece = str | Reference
Path = tuple[Hashable, ...]


def form_of(pieces: Sequence[FormPiece]) -> Form:
    names = tuple(dict.fromkeys(piece.text for piece in pieces if isinstance(piece, Reference)))
    return Form(template_of([p if isinstance(p, str) else Ref(names.index(p.text)) for p in pieces]), names)


def pieces_of(form: Form) -> list[FormPiece]:
    """The inverse of `form_of`, for a form that only writes its names."""
    names = (Reference(form.names[part.slot]) for part in form.template if isinstance(part, Ref))
    return [piece for text in outline(form.template, "\0").split("\0") for piece in (text, next(names, ""))]


def name_from(text: str) -> str:
    """The last words of a key, as the name of a field.

    >>> name_from('"due-date": '), name_from("ORDER BY cost DESC LIMIT "), name_from("(")
    ('due_date', 'LIMIT', '')
    """
    words = [re.sub(r"\W+", "_", word).strip("_").lstrip("0123456789_") for word in text.split()]
    return [word for word in ["", *words] if word or not any(words)][-1]


@dataclass
class FormLayout:
    """Gathers the lists and the values that the forms of a corpus need.

    The keys in `heading` each start a head of their own, so what lies under them can share its fields.
    """

    lists: list[Listing] = field(default_factory=list)
    values: list[HeldValue] = field(default_factory=list)
    heading: set[str] = field(default_factory=set)
    _items: Iterator[int] = field(default_factory=count)
    _names: dict[Path, str] = field(default_factory=dict)

    def name(self, path: Path, *wishes: str) -> str:
        """The name of what lies at a path: the first wish that is free, or else the last with a number."""
        if path not in self._names:
            taken, wished = set(self._names.values()), [wish for wish in wishes if wish] or ["value"]
            numbered = (f"{wished[-1]}_{number}" for number in count(2))
            self._names[path] = next(
                name for names in (wished, numbered) for name in names if name not in taken
            )
        return self._names[path]

    def field(self, samples: Sequence[Sample], path: Path, *wishes: str) -> list[FormPiece]:
        quotes = {quote_of(sample.text) for sample in samples}
        quote, name = quotes.pop() if len(quotes) == 1 else "", self.name(path, *wishes)
        inner = slice(len(quote), -len(quote) or None)
        self.values += [HeldValue(sample.row, name, sample.text[inner], sample.items) for sample in samples]
        return [quote, Reference(name), quote]

    def bracketed(self, samples: Sequence[Sample], path: Path, name: str, outer: str) -> list[FormPiece]:
        """The pieces of the form for samples in brackets: the brackets, and the items that they hold."""
        groups = [group for sample in samples if (group := enclosed(sample.text))]
        if groups[0].is_element:
            return self._element(samples, groups, path, name)
        inner = [sample._replace(text=group.inner) for sample, group in zip(samples, groups, strict=True)]
        if _is_one_value(inner) and not groups[0].is_spaced:
            return [groups[0].opening, *self.field(inner, path, name, f"{outer}_{name}"), groups[0].closing]
        items = Successions(words_of(inner)).items() if groups[0].is_spaced else separated(inner, COMMA)
        is_list = groups[0].opening.endswith("[")
        return [groups[0].opening, *self.level(inner, items, path, name, is_list), groups[0].closing]

    def _element(
        self, samples: Sequence[Sample], groups: Sequence[Enclosed], path: Path, name: str
    ) -> list[FormPiece]:
        """The pieces of the form for an element: its attributes, and then its children or its text. Where it has
        neither, its tag may close itself.
        """
        pairs = list(zip(samples, groups, strict=True))
        named = [sample._replace(text=group.halves[0]) for sample, group in pairs]
        pieces = [groups[0].opening, *self.level(named, separated(named, " +"), path, name)]
        if not (
            full := [(s._replace(text=g.halves[1]), g) for s, g in pairs if not g.closing.endswith("/>")]
        ):
            return [*pieces, groups[0].closing]
        inner, empty = [sample for sample, _ in full], [g.closing for g in groups if g.closing.endswith("/>")]
        if sum(not sample.text or "<" in masked(sample.text) for sample in inner) > _SOME * len(inner):
            content = self._children(inner, (*path, ">"), name, inlines=not empty)
        else:
            content = self.field(inner, (*path, ">"), name, f"{name}_text")
        rest = [">", *content, full[0][1].closing]
        if not empty:
            return [*pieces, *rest]
        return [*pieces, self._list(Listing("", (Member(form_of(rest)),), otherwise=empty[0]), f"{name}_end")]

    def _children(self, samples: Sequence[Sample], path: Path, name: str, inlines: bool) -> list[FormPiece]:
        """The pieces of the form for an element's children. With text among them they are prose, which is one list
        in the order of the command.
        """
        rows = [
            [FlatItem(joint, "", text) for joint, text in split(sample.text, _CHILDREN)] for sample in samples
        ]
        if all((item.value or "").startswith("<") for row in rows for item in row):
            return self.level(samples, rows, path, name, inlines=inlines)
        found = defaultdict[Identity, Occurrences](list)
        for sample, row in zip(samples, rows, strict=True):
            for item in row:
                found[Identity("", sample.structure(item.value or ""))].append((sample, item))
        members = (
            Member(form_of(self._member(one, some, path, name, True, True)), True)
            for one, some in found.items()
        )
        return [self._list(Listing("", tuple(members), as_said=True, prose=True), name)]

    def level(
        self, samples: Sequence[Sample], items: Sequence[Sequence[FlatItem]], path: Path, name: str,
 is_list: bool = False,
        inlines: bool = True,
    ) -> list[FormPiece]:  # fmt: skip
        """The form for the items of some samples: what all have stands in it, and the rest in lists."""
        joints = Counter(item.joint for row in items for item in row[1:])
        usual = joints.most_common(1)[0][0] if joints else ", " if is_list else " "
        # so that a first joint is no exception
        is_padded = usual == " " and not any(row[0].joint for row in items if row)
        items = [
            [one._replace(joint=" ") if is_padded and not at else one for at, one in enumerate(row)]
            for row in items
        ]
        rows, found = _identified(samples, items, is_list), defaultdict[Identity, Occurrences](list)
        for sample, row in zip(samples, rows, strict=True):
            for identity, item in row:
                found[identity].append((sample, item))
        order, unordered = _order([[identity for identity, _ in row] for row in rows])
        repeated = {one for one in order if (is_list and not one.key) or _repeats(found[one])}
        always = {one for one in order if inlines and len(found[one]) == len(samples)} - repeated
        fixed = {one for one in always - unordered if len({item.joint for _, item in found[one]}) == 1}
        pieces = list[FormPiece]()
        for run in _runs(order, fixed, unordered, rows):
            forms = [
                self._member(one, found[one], path, name, one not in always, one in repeated) for one in run
            ]
            if run[0] in fixed:
                pieces += [found[run[0]][0][1].joint, *forms[0]]
                continue
            members = [
                Member(form_of(form), one in repeated, self._is_always(form, len(found[one]) / len(samples)))
                for one, form in zip(run, forms, strict=True)
            ]
            first, others = (some.most_common(1)[0][0] if some else usual for some in _joints(run, rows))
            others = first if others == usual != first and not _joints(run, rows)[1] and first else others
            listing = Listing("", tuple(members), others, first.lstrip(" "), not unordered.isdisjoint(run))
            pieces += [" " * first.startswith(" "), self._list(listing, name)]
        return [str(pieces[0]).lstrip(" "), *pieces[1:]] if is_padded and pieces else pieces

    def _is_always(self, form: Sequence[FormPiece], share: float) -> bool:
        """Whether a member of only lists, in such a share of the samples, is written when they are empty."""
        names = {piece.text for piece in form if isinstance(piece, Reference)}
        return _AGREED <= share <= 1 and bool(names) and names <= {listing.name for listing in self.lists}

    def _member(
        self, identity: Identity, found: "Occurrences", path: Path, outer: str, is_optional: bool, each: bool
    ) -> list[FormPiece]:
        key, opening, position = identity
        name = name_from(key) or name_from(opening) or (f"{outer}_{position}" if position else outer)
        wishes = name, f"{outer}_{'value' if name == outer else name}"
        samples = [sample._replace(text=key if item.value is None else item.value) for sample, item in found]
        if each:
            samples = [s._replace(items=(*s.items, next(self._items))) for s in samples]
        key = "" if found[0][1].value is None else key
        here = (
            *path,
            "" if key in self.heading else identity if name != outer and not position else (outer, identity),
        )
        is_constant = len({sample.text for sample in samples}) == 1
        is_said = any(map(samples[0].has_said, _QUOTED.findall(samples[0].text) or [samples[0].text]))
        if (
            is_constant
            and not is_optional
            and (len({sample.said for sample in samples}) >= _SURE or not is_said)
        ):
            return [key, samples[0].text]
        if opening and len(path) < _DEEPEST and (is_said or not is_constant):
            pieces = self.bracketed(samples, here, name, outer)
            if not is_optional or any(isinstance(piece, Reference) for piece in pieces):
                return [key, *pieces]
        return [key, *self.field(samples, here, *wishes)]

    def _list(self, listing: Listing, outer: str) -> Reference:
        """Add a list, and return a reference to it. An equal list that is there already serves in its place."""
        for known in self.lists:
            if replace(known, name="") == listing:
                return Reference(known.name)
        is_one_kind = len(listing.members) == 1 and listing.members[0].each
        name = self.name((len(self.lists), "list"), f"{outer}_{'list' if is_one_kind else 'options'}")
        self.lists.insert(0, replace(listing, name=name))
        return Reference(name)


Occurrences = list[tuple[Sample, FlatItem]]
Items = Sequence[tuple[Identity, FlatItem]]


def _is_one_value(samples: Sequence[Sample]) -> bool:
    """Whether brackets only quote text, as braces may: what they hold has spaces, and no names, quotes or brackets."""
    plain = not any(re.search(r"""["'=:(\[{]""", sample.text) for sample in samples)
    return plain and 2 * sum(bool(re.search(r"[^,] ", sample.text)) for sample in samples) > len(samples)


def _repeats(found: Occurrences) -> bool:
    return len({id(sample) for sample, _ in found}) < len(found)


def _identified(samples: Sequence[Sample], items: Sequence[Sequence[FlatItem]], is_list: bool) -> list[Items]:
    """Each sample's items, each with the identity of its member. Items with no key are told apart by their position,
    unless their number varies as in a list. Brackets that always hold the same, as in `COUNT(*)`, are just a word
    where other words can take their place. Empty brackets that may also be left out are a member of their own.
    """
    pairs = [(sample, item) for sample, row in zip(samples, items, strict=True) for item in row if item.value]
    texts = defaultdict[tuple[str, str], set[str | None]](set)
    for sample, item in pairs:
        texts[item.key, sample.structure(item.value or "")].add(item.value)
    counts = Counter((item.key, sample.structure(item.value or "")) for sample, item in pairs)

    def identity(sample: Sample, item: FlatItem) -> Identity:
        opening = sample.structure(item.value or "")
        is_word = item.key.endswith(" ") and item.key[-2].isalpha() and len(texts[item.key, opening]) == 1
        if (
            opening
            and not cast(Enclosed, enclosed(item.value or "")).inner
            and counts[item.key, opening] < _AGREED * len(samples)
        ):
            return Identity(item.key, item.value or "")
        return Identity(item.key, "" if is_word else opening)

    kinds = [[identity(sample, item) for item in row] for sample, row in zip(samples, items, strict=True)]
    later = _later_values(kinds, items)
    kinds = [
        [one._replace(position=2 * ((one, item.value) in later)) for one, item in zip(*row, strict=True)]
        for row in zip(kinds, items, strict=True)
    ]
    sizes = {row.count(Identity("")) for row in kinds} - {0}
    is_list = is_list or len(sizes) > 2 or sizes == {1}
    found = list[Items]()
    for identities, row in zip(kinds, items, strict=True):
        positions = count(1)
        numbered = (
            one if any(one) or is_list else one._replace(position=next(positions)) for one in identities
        )
        found.append(list(zip(numbered, row, strict=True)))
    return found


def _later_values(
    kinds: Sequence[Sequence[Identity]], items: Sequence[Sequence[FlatItem]]
) -> set[tuple[Identity, str | None]]:
    """The values of the second place, for each key that comes twice with a few values for each place, as in `is:pr
    is:open`.
    """
    pairs = defaultdict[Identity, list[list[str | None]]](list)
    for identities, row in zip(kinds, items, strict=True):
        for one in {one for one in identities if one.key and identities.count(one) > 1}:
            pairs[one].append(
                [item.value for other, item in zip(identities, row, strict=True) if other == one]
            )
    found = set[tuple[Identity, str | None]]()
    for one, some in pairs.items():
        firsts, seconds = {values[0] for values in some}, {values[-1] for values in some}
        is_settled = len(some) >= _SURE and 2 * (len(firsts) + len(seconds)) <= len(some)
        if is_settled and firsts.isdisjoint(seconds) and all(len(values) == 2 for values in some):
            found |= {(one, value) for value in seconds}
    return found


def _order(rows: Sequence[Sequence[Identity]]) -> tuple[list[Identity], set[Identity]]:
    """The order that most rows keep, and the stretch of it within which the rows keep none.

    Members that never meet are put in alphabetical order if all rows are, and otherwise by where they usually stand.
    """
    before, places = Counter[tuple[Identity, Identity]](), defaultdict[Identity, list[float]](list)
    for row in rows:
        before.update((a, b) for a, b in combinations(row, 2) if a != b)
        for at, one in enumerate(row):
            places[one].append((at + 0.5) / len(row))
    is_sorted = all(a.key.strip("\"'=: ") <= b.key.strip("\"'=: ") for a, b in before)
    waiting = sorted(places, key=lambda one: (one.key.strip("\"'=: ") * is_sorted, fmean(places[one]), one))
    owed = Counter[Identity]()  # by how many rows the members that still wait come before each
    for a, b in before:
        owed[b] += max(before[a, b] - before[b, a], 0)
    order = list[Identity]()
    while waiting:
        order.append(first := min(waiting, key=owed.__getitem__))
        waiting.remove(first)
        owed.subtract({one: max(before[first, one] - before[one, first], 0) for one in waiting})
    ranks = {one: rank for rank, one in enumerate(order)}
    flips = [(a, b) for (a, b) in before if ranks[a] > ranks[b]]
    if sum(map(before.__getitem__, flips)) < max(2, 0.002 * before.total()):
        return order, set()
    flipped = [ranks[one] for pair in flips for one in pair]
    return order, set(order[min(flipped) : max(flipped) + 1])


def _runs(
    order: Sequence[Identity], fixed: set[Identity], unordered: set[Identity], rows: Sequence[Items]
) -> Iterator[list[Identity]]:
    """Each fixed member alone, and the others in the longest runs that one opening and one separator serve."""
    run = list[Identity]()
    for is_unordered, group in groupby(order, unordered.__contains__):
        for block in [list(group)] if is_unordered else ([one] for one in group):
            joints = _joints([*run, *block], rows[:STUDIED])
            is_uneven = any(max(some.values(), default=0) < _AGREED * some.total() for some in joints)
            if run and (is_uneven or not fixed.isdisjoint((block[0], run[-1]))):
                yield run
                run = []
            run = [*run, *block]
    yield from [run] * bool(run)


def _joints(run: Sequence[Identity], rows: Sequence[Items]) -> tuple[Counter[str], Counter[str]]:
    """What stands before the first item of a run, and before the others."""
    members, first, others = set(run), Counter[str](), Counter[str]()
    for row in rows:
        joints = [item.joint for identity, item in row if identity in members]
        first.update(joints[:1])
        others.update(joints[1:])
    return first, others
