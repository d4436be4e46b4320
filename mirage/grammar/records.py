"""Records: outputs that are put together from fields, which weighted rules find in a command in any order.

A rule's category is its field. A *head* is a form for the whole output, and a *list* writes those of its members
whose fields have values:

    records
      flight -> book($arguments)
    list arguments  @between ", "
      | to="$city"
      | seats=$seats
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, cast

from mirage.errors import GrammarError, SolveError
from mirage.grammar.spelling import format_template, quote_all
from mirage.values.templates import Template, evaluate, outline
from mirage.values.text import GLUE, Copied, Tokens, concatenate, read_text, render

_PARTS = re.compile(r"[^\W_]+|[^\w\s]")
_STOP = re.compile(r"[.,;:!?)]")
_TERMS = re.compile(r'[^\s()\[\]{},"]+')


@dataclass(frozen=True)
class Form:
    """A template whose slot n is the field or the list `names[n]`."""

    template: Template
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return format_template(self.template, self.names)


class ItemCondition(NamedTuple):
    """On an item: that a rule gave its `field` one of the `texts`, in any case. With no texts, that none gave it."""

    field: str
    texts: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"@{'if' if self.texts else 'unless'} {quote_all((self.field, *self.texts))}"

    def holds(self, item: Sequence["Said"]) -> bool:
        values = {render(one.value).casefold() for one in item if one.field == self.field}
        return any(text.casefold() in values for text in self.texts) if self.texts else not values


@dataclass(frozen=True)
class Choice:
    """A head, by its name; or a value that the field `name` may have though no rule gives it one.

    Such a value is chosen by its cues, or in each item that meets its `condition`.
    """

    name: str
    form: Form
    weight: float = 0.0
    support: int | None = None
    condition: ItemCondition | None = None

    def __str__(self) -> str:
        return f"{self.name} -> {self.form}".rstrip()

    @cached_property
    def head_targets(self) -> tuple[str, ...]:
        """What a head's cues are listed under: its name, and each word, mark, pair of terms and name that it writes."""
        parts = _PARTS.findall(outline(self.form.template, " "))
        pairs = map(" ".join, pairwise(_TERMS.findall(outline(self.form.template, "$"))))
        return tuple(dict.fromkeys([self.name, *parts, *pairs, *(f"${name}" for name in self.form.names)]))

    @property
    def implied_target(self) -> str:
        return f"{self.name}={self.form}"


@dataclass(frozen=True)
class Member:
    """Written if its fields have values. One that names only lists needs one of them to have a member, or `always`.

    With `each` it is written once for each item. An item ends where one of its fields comes again, or one of `starts`,
    which may name a field that only divides the items. In a list that is `in_place`, it is written only `within` the
    values of those fields, or with none, outside all values.
    """

    form: Form
    each: bool = False
    always: bool = False
    starts: frozenset[str] = frozenset()
    within: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Listing:
    """Writes `opens` before its first member and `between` before each other: in their order, or `as_said`.

    With no member it writes `otherwise`. In `prose`, nothing stands before a member that starts with punctuation.
    One that is `in_place` writes the command as typed, with each member in place of the words that gave its value.
    """

    name: str
    members: tuple[Member, ...]
    between: str = " "
    opens: str = ""
    as_said: bool = False
    otherwise: str = ""
    prose: bool = False
    in_place: bool = False


class RecordError(GrammarError):
    """A fault of one head, list or member, which a reader of files can place."""

    def __init__(self, cause: str, part: Choice | Listing | Member) -> None:
        super().__init__(cause)
        self.args, self.part = (cause, part), part


class Said(NamedTuple):
    """A value that a rule gave a field, the position of the rule's first word, and the `span` of the value's words."""

    field: str
    value: Tokens
    start: int
    span: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Records:
    """Each set of fields in `apart` is looked for in a pass of its own, so that a word can serve several fields."""

    heads: tuple[Choice, ...] = ()
    lists: tuple[Listing, ...] = ()
    implied: tuple[Choice, ...] = ()
    apart: tuple[frozenset[str], ...] = ()

    def check(self, fields: frozenset[str]) -> None:
        """Raise a `GrammarError` unless each name is one of `fields`, an implied field, or a list further down."""
        if not self.heads:
            raise GrammarError("the section `records` needs a head, such as `call -> dial($who)`")
        known = set(fields.union(choice.name for choice in self.implied))
        names = {head.name: head for head in reversed(self.heads)}
        if again := [head for head in self.heads if names[head.name] is not head]:
            raise RecordError(
                f"two heads are called `{again[0].name}`; give each a name of its own", again[0]
            )
        for listing in (*reversed(self.lists), None):
            owners: Sequence[Member | Choice] = listing.members if listing else self.heads
            for owner in owners:
                if unknown := [name for name in owner.form.names if name not in known]:
                    raise RecordError(
                        f"`{owner.form}` names ${unknown[0]}, which is no rule's field and no list below it",
                        owner,
                    )
            if listing and listing.name in known:
                raise RecordError(
                    f"the list `{listing.name}` has the name of a field or of another list", listing
                )
            known.add(listing.name if listing else "")

    @property
    def forms(self) -> list[Form]:
        return [head.form for head in self.heads] + [m.form for one in self.lists for m in one.members]

    @cached_property
    def listed(self) -> dict[str, Listing]:
        return {listing.name: listing for listing in self.lists}

    @cached_property
    def _fields(self) -> dict[tuple[int, bool], frozenset[str]]:
        return {}

    def fields_of(self, form: Form, repeated: bool = True) -> frozenset[str]:
        """The fields that a form reads, also through lists. Unless `repeated`, only those written at most once."""
        if (key := (id(form), repeated)) not in self._fields:
            members = (m for name in form.names if name in self.listed for m in self.listed[name].members)
            inner = (
                self.fields_of(member.form, repeated) | member.starts
                for member in members
                if repeated or not member.each
            )
            self._fields[key] = frozenset(form.names).difference(self.listed).union(*inner)
        return self._fields[key]

    def __getstate__(self) -> dict[str, object]:
        """For pickling and copying, without what is cached."""
        return {name: getattr(self, name) for name in ("heads", "lists", "implied", "apart")}

    def pass_of(self, field: str) -> int:
        return next((number for number, fields in enumerate(self.apart, 1) if field in fields), 0)

    @cached_property
    def in_place(self) -> list[Listing]:
        return [listing for listing in self.lists if listing.in_place]

    def write(
        self, head: Choice, said: Sequence[Said], implied: Mapping[str, Tokens], typed: Sequence[str] = ()
    ) -> Tokens:
        """The output, given the values in the order of the command; or a `SolveError` if the head lacks one.

        `typed` has each token of the command, with the space before it.
        """
        texts = {one.name: _in_place(one, said, typed, "", (0, len(typed))) for one in self.in_place}
        implied = {**implied, **texts} if texts else implied
        values = self._values(head.form, said, implied)
        if None in values:
            raise SolveError(f"no words give `{head.form.names[values.index(None)]}`, which `{head}` needs")
        return cast(Tokens, evaluate(head.form.template, cast(list[Tokens], values)))

    def _values(self, form: Form, said: Sequence[Said], implied: Mapping[str, Tokens]) -> list[Tokens | None]:
        """For each name of a form: a list's text, or a field's first value, or None if it has none."""
        first = {one.field: one.value for one in reversed(said)}
        return [
            self._list(self.listed[name], said, implied)
            if name in self.listed and not self.listed[name].in_place
            else first.get(name, implied.get(name))
            for name in form.names
        ]

    def _list(self, listing: Listing, said: Sequence[Said], implied: Mapping[str, Tokens]) -> Tokens:
        items, start = list[tuple[int, Tokens]](), -1
        given = {one.field for one in said}.union(implied)
        for member in listing.members:
            fields = self.fields_of(member.form)
            if fields and not member.always and fields.isdisjoint(given):
                continue
            for item in (
                self.items(listing, member, said) if member.each else [[s for s in said if s.field in fields]]
            ):
                values = self._values(
                    member.form, item, self._with_defaults(item, implied) if member.each else implied
                )
                if member.each and None in values:
                    lacking = member.form.names[values.index(None)]
                    raise SolveError(f"no words give `{lacking}` for `{render(item[0].value)}`")
                is_idle = values and not any(values) and self.listed.keys() >= {*member.form.names}
                if None not in values and (member.always or not is_idle):
                    start = item[0].start if item else start
                    items.append(
                        (start, cast(Tokens, evaluate(member.form.template, cast(list[Tokens], values))))
                    )
        if not items:
            return read_text(listing.otherwise)
        ordered = sorted(items, key=lambda item: item[0]) if listing.as_said else items
        texts = [value for _, value in ordered]
        joints = [
            "" if listing.prose and _STOP.match(render(value[:1])) else listing.between for value in texts
        ]
        pairs = zip([listing.opens, *joints[1:]], texts, strict=True)
        return concatenate(part for joint, value in pairs for part in (_joint(joint), value))

    def _with_defaults(self, item: Sequence[Said], implied: Mapping[str, Tokens]) -> Mapping[str, Tokens]:
        fitting = (one for one in self._defaults if one.condition and one.condition.holds(item))
        return {**implied, **{one.name: cast(Tokens, one.form.template) for one in fitting}}

    @cached_property
    def _defaults(self) -> list[Choice]:
        return [choice for choice in reversed(self.implied) if choice.condition]

    def items(self, listing: Listing, member: Member, said: Sequence[Said]) -> Iterator[list[Said]]:
        """The values of each item of a member. In the order of the command, an item of another member ends one too."""
        fields, once = self.fields_of(member.form), self.fields_of(member.form, repeated=False)
        others = (self.fields_of(m.form) - fields for m in listing.members if listing.as_said and m.each)
        starts, item = member.starts.union(*others), list[Said]()
        for one in said:
            is_again = one.field in once and any(other.field == one.field for other in item)
            if item and (is_again or (one.field in starts and one.start > item[-1].start)):
                yield item
                item = []
            if one.field in fields:
                item.append(one)
        if item:
            yield item


def _in_place(
    listing: Listing, said: Sequence[Said], typed: Sequence[str], field: str, span: tuple[int, int]
) -> Tokens:
    """The typed text of a span, with each member's output in place of the words that gave it.

    Only members that may stand within `field` count; if `field` is "", those that stand within none.
    """

    def copied(start: int, stop: int) -> Tokens:
        return read_text(Copied("".join(typed[start:stop]).lstrip()))

    members = {one.form.names[0]: one for one in listing.members if field in (one.within or {""})}
    parts, (done, end) = list[tuple[int, Tokens]](), span
    for one in said:
        if one.field in members and done <= one.span[0] and one.span[1] <= end:
            is_copy = render(one.value) == render(copied(*one.span))
            others = [other for other in said if other is not one]
            value = _in_place(listing, others, typed, one.field, one.span) if is_copy else one.value
            written = cast(Tokens, evaluate(members[one.field].form.template, [value]))
            parts, done = [*parts, (done, copied(done, one.span[0])), (one.span[0], written)], one.span[1]
    parts = [(at, part) for at, part in [*parts, (done, copied(done, end))] if part]
    gaps = [(), *(_gap(typed[at].removesuffix(typed[at].lstrip())) for at, _ in parts[1:])]
    return concatenate(piece for gap, (_, part) in zip(gaps, parts, strict=False) for piece in (gap, part))


def _gap(spaces: str) -> Tokens:
    return () if spaces == " " else (GLUE, spaces, GLUE) if spaces else (GLUE,)


def _joint(text: str) -> Tokens:
    """Text to put between two values, glued to each unless it has a space on that side.

    >>> _joint(", ")
    (GLUE, ',')
    """
    return (
        *(GLUE,) * (not text.startswith(" ")),
        *read_text(text.strip(" ")),
        *(GLUE,) * (not text.endswith(" ")),
    )
