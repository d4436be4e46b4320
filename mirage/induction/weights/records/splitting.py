"""Taking apart a field whose values no few rules explain: into two fields, or into a list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirage.grammar.records import Form, Listing, Member
from mirage.induction.weights.records.items import MOSTLY
from mirage.induction.weights.records.layout import FormLayout, HeldValue, Reference, form_of, pieces_of
from mirage.induction.weights.records.reading import Outputs
from mirage.values.decimals import NUMERAL

_JOINTS = [re.compile(one) for one in (r" [^\W\d_]+ ", r"\s*[^\w\s]\s*", r"(?<=\d)[^\W\d_](?=\d)", " ")]
_EDGES = (r"(?<=[^\W\d])(?=\d)", r"(?<=\d)(?=[^\W\d])")  # between letters and digits
_TRIED = 3  # joints
_LISTED = 0.1  # of the values, which must have several items for a list


class ValueCut(NamedTuple):
    """A way to cut a field's values at a joint. `pieces` has the parts of each: two unless it `is_list`, and none
    for a value that is empty or lacks the joint.
    """

    joint: str
    is_list: bool
    pieces: list[list[str]]

    def holes(self) -> list[list[tuple[int, str]]]:
        """For each new field: its texts, each after the number of the value that it is from."""
        if self.is_list:
            return [[(number, text) for number, some in enumerate(self.pieces) for text in some]]
        return [[(number, some[side]) for number, some in enumerate(self.pieces) if some] for side in (0, 1)]


def cuts(texts: Sequence[str]) -> Iterator[ValueCut]:
    """The ways to cut some texts: in two, at the first or last of a joint that nearly all have; and into lists, at
    one that only some have.

    >>> next(cuts(["a-b", "c-d"])).pieces
    [['a', 'b'], ['c', 'd']]
    """
    filled = [text for text in texts if text]
    if 2 * sum(bool(NUMERAL.fullmatch(text)) for text in filled) > len(filled):
        return
    found_in = (
        dict.fromkeys(joint for kind in _JOINTS for joint in kind.findall(text[1:-1])) for text in filled
    )
    counts = Counter(joint for joints in found_in for joint in joints)
    shared = [(joint, re.escape(joint)) for joint, count in counts.items() if count >= MOSTLY * len(filled)]
    shared.sort(key=lambda one: sum(text.count(one[0]) for text in filled))
    for joint, pattern in [*shared[:_TRIED], *(("", edge) for edge in _EDGES)]:
        found = [[match.span() for match in re.finditer(pattern, text)] for text in texts]
        if sum(map(bool, found)) >= MOSTLY * len(filled):
            for side in (0, -1)[: 1 + any(len(some) > 1 for some in found)]:
                pairs = zip(texts, found, strict=True)
                yield ValueCut(
                    joint, False, [[t[: s[side][0]], t[s[side][1] :]] if s else [] for t, s in pairs]
                )
    varying = [
        joint
        for joint, count in counts.most_common()
        if _LISTED * len(filled) <= count < MOSTLY * len(filled)
    ]
    for joint in sorted(varying, key=len, reverse=True)[:_TRIED]:
        yield ValueCut(joint, True, [text.split(joint) if text else [] for text in texts])


def apply(cut: ValueCut, name: str, values: Sequence[HeldValue], outputs: Outputs) -> list[HeldValue]:
    """The values of the new fields. The field becomes a list of that name, whose one member writes them."""
    layout: FormLayout = outputs.layout
    names = [
        layout.name((name, side), f"{name}_{part}")
        for side, part in enumerate(["item"] if cut.is_list else ["start", "end"])
    ]
    form = form_of(
        [Reference(names[0])] if cut.is_list else [Reference(names[0]), cut.joint, Reference(names[1])]
    )
    if cut.is_list or not all(value.text for value in values):
        layout.lists.append(Listing(name, (Member(form, each=cut.is_list),), cut.joint))
    else:
        outputs.change_forms(lambda old: _with(old, name, form))
    return [
        values[number]._replace(field=new, text=text)
        for new, hole in zip(names, cut.holes(), strict=True)
        for number, text in hole
    ]


def _with(form: Form, name: str, inner: Form) -> Form:
    """A form with another in place of one of its names."""
    return form_of(
        [
            piece
            for old in pieces_of(form)
            for piece in (pieces_of(inner) if old == Reference(name) else [old])
        ]
    )
