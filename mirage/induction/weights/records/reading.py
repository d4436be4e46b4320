"""Reading a corpus's outputs as records, from the outputs themselves and with no notation built in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mirage.grammar.records import Choice, Form
from mirage.induction.weights.records.flat import Successions, Word, words_of
from mirage.induction.weights.records.items import COMMA, MOSTLY, FlatItem, Sample, separated, separator_of
from mirage.induction.weights.records.layout import FormLayout, FormPiece, form_of
from mirage.induction.weights.records.scanning import enclosed

# examples that each of many heads needs to have a form of its own; with fewer, all share one list
_OWN_FORM = 8
_MANY = 4  # heads
_TELLING = 0.85  # of the keys that would go with a first value by chance; with fewer, it is a head
_INNER_KEY = re.compile(r"""[({,]\s*["']?([^\W\d]\w*)["']?\s*[:=]""")


class Outputs(NamedTuple):
    """The heads, the number of each example's head, and the lists and values. `apart` has any known passes."""

    heads: list[Choice]
    head_of: dict[int, int]
    layout: FormLayout
    apart: tuple[frozenset[str], ...] = ()

    def add(self, samples: Sequence[Sample], name: str, pieces: Sequence[FormPiece]) -> None:
        self.head_of.update((sample.row, len(self.heads)) for sample in samples)
        self.heads.append(Choice(name, form_of(pieces), support=len(samples)))

    def change_forms(self, change: Callable[[Form], Form]) -> None:
        """Put `change(form)` in place of the form of each head, and of each member of a list."""
        self.heads[:] = [replace(head, form=change(head.form)) for head in self.heads]
        self.layout.lists[:] = [
            replace(one, members=tuple(replace(m, form=change(m.form)) for m in one.members))
            for one in self.layout.lists
        ]

    def name(self, text: str) -> str:
        """A free name for a new head, made from the last words of the text that it starts with."""
        words = re.findall(r"[^\W\d]\w*", text)
        return self.layout.name(
            ("head", len(self.heads)), "_".join(words[-3:]), "_".join(words[-3:]) or "record"
        )


Reader = Callable[[Sequence[Sample]], Outputs]


def as_records(samples: Sequence[Sample]) -> Outputs:
    """The outputs read as records: a head for each way to start, with fields that come and go on their own."""
    outputs, ends = Outputs([], {}, FormLayout()), Counter(sample.text[-1:] for sample in samples)
    end = ";" * (ends[";"] >= MOSTLY * len(samples))
    samples = [sample._replace(text=sample.text.removesuffix(end)) for sample in samples]
    groups = [enclosed(sample.text) for sample in samples]
    if sum(map(bool, groups)) >= MOSTLY * len(samples):
        listed, spaced = list[tuple[Sample, str, str]](), defaultdict[tuple[str, str], list[Sample]](list)
        elements = defaultdict[str, list[Sample]](list)
        for sample, group in zip(samples, groups, strict=True):
            if group and group.is_element:
                elements[group.opening].append(sample)
            elif group and group.is_spaced:
                spaced[group.opening, group.closing].append(sample._replace(text=group.inner))
            elif group:
                listed.append((sample._replace(text=group.inner), group.opening, group.closing + end))
        _add_separated(outputs, listed, COMMA)
        for opening, some in elements.items():
            name = outputs.name(opening)
            outputs.add(some, name, [*outputs.layout.bracketed(some, (), name, name), end])
        for (opening, closing), some in spaced.items():
            _add_flat(outputs, some, opening, closing + end)
    elif separator := separator_of(samples):
        _add_separated(outputs, [(sample, "", end) for sample in samples], separator)
    else:
        _add_flat(outputs, samples, "", end)
    return outputs


def _add_separated(outputs: Outputs, framed: Sequence[tuple[Sample, str, str]], separator: str) -> None:
    """Add heads for outputs whose items a separator divides. Each comes with the text before and after its items,
    and a first item may be a tag.
    """
    samples = [sample for sample, _, _ in framed]
    items = separated(samples, separator)
    firsts = [row[0].key + (row[0].value or "") if row else "" for row in items]
    is_tagged = len({row[0].key for row in items if row}) == 1 and not any(
        sample.structure(row[0].value or "") for sample, row in zip(samples, items, strict=True) if row
    )
    is_tagged = is_tagged and len({opening for _, opening, _ in framed}) == 1
    is_tagged = is_tagged and _tells(firsts, [_keys_within(row[1:]) for row in items])
    keys = {row[0].key for row in items if row}
    is_keyed = len(keys) > 1 and all(row and row[0].key for row in items)
    is_keyed = is_keyed and not any(item.key in keys for row in items for item in row[1:])
    outputs.layout.heading.update(keys if is_keyed else ())
    heads = defaultdict[tuple[str, str, str], list[int]](list)
    for number, ((_, opening, closing), row) in enumerate(zip(framed, items, strict=True)):
        tag = row[0].joint + firsts[number] if is_tagged and row else ""
        heads[opening + tag, closing, row[0].key if is_keyed else (row[0].value or "") if tag else ""].append(
            number
        )
    items = [row[is_tagged:] for row in items]
    is_shared = len(heads) > _MANY and min(map(len, heads.values())) < _OWN_FORM
    is_shared = is_shared and all(item.key for row in items for item in row)
    shared = outputs.layout.level(samples, items, (), "field", inlines=False) if is_shared else []
    for (opening, closing, title), numbers in heads.items():
        some, name = [samples[number] for number in numbers], outputs.name(title or opening)
        is_list = opening.endswith("[")
        own = (
            shared
            if is_shared
            else outputs.layout.level(some, [items[n] for n in numbers], (), name, is_list)
        )
        outputs.add(some, name, [opening, *own, closing])


def _keys_within(items: Sequence[FlatItem]) -> set[str]:
    return {key for item in items for key in (item.key, *_INNER_KEY.findall(item.value or ""))}


def _tells(firsts: Sequence[str], keys: Sequence[set[str]]) -> bool:
    """Whether some first items are a few recurring words, each of which goes with only some of the keys."""
    counts, seen = Counter(firsts), defaultdict[str, set[str]](set)
    for first, some in zip(firsts, keys, strict=True):
        seen[first] |= some
    recurring = sum(count for count in counts.values() if count > 2) >= MOSTLY * len(firsts)
    worded = not any(re.search(r"""(?:^|[\s=:"'])-?\d""", first) for first in counts)
    shares = [count / len(keys) for count in Counter(key for some in keys for key in some).values()]
    by_chance = sum(count * (1 - (1 - share) ** count) for count in counts.values() for share in shares)
    return recurring and worded and sum(len(seen[first]) for first in firsts) < _TELLING * by_chance


def _add_flat(outputs: Outputs, samples: Sequence[Sample], opening: str, closing: str) -> None:
    cut = words_of(samples)
    for numbers, size in _heads(cut, list(range(len(samples))), 0, 0):
        start = "".join(word.joint + word.text for word in cut[numbers[0]][:size])
        some = [samples[n]._replace(text=samples[n].text[len(start) :]) for n in numbers]
        items = Successions([cut[n][size:] for n in numbers]).items()
        name = outputs.name(opening + start or "record")
        outputs.add(some, name, [opening, start, *outputs.layout.level(some, items, (), name), closing])


def _heads(
    cut: Sequence[Sequence[Word]], numbers: list[int], at: int, size: int
) -> Iterator[tuple[list[int], int]]:
    """The outputs of each head, and how many words it has. A word splits them if it tells which others follow."""
    groups = defaultdict[str, list[int]](list)
    for number in numbers:
        word = cut[number][at] if at < len(cut[number]) else None
        groups[
            word.joint + word.text if word and (word.is_frame or word.key[-1:] in ("=", ":")) else ""
        ].append(number)
    later = [{word.kind for word in cut[number][at + 1 :]} for number in numbers]
    is_optional = any(text.strip() in some for text in groups for some in later)
    firsts = [cut[number][at].text if at < len(cut[number]) else "" for number in numbers]
    keys = {cut[some[0]][at].key for some in groups.values() if at < len(cut[some[0]])}
    if "" in groups or (len(keys) > 1 and not keys <= {""} and any(k in s for k in keys for s in later)):
        yield numbers, size
    elif len(groups) == 1:
        yield from _heads(cut, numbers, at + 1, size)
    elif not is_optional and _tells(firsts, later):
        yield from (head for some in groups.values() for head in _heads(cut, some, at + 1, at + 1))
    else:
        yield numbers, size
