"""Reading the sections `records`, `list` and `implied`, and the setting `apart`."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from lark import Token

from mirage.grammar.file_tokens import SyntaxTree, fault, notes_of, placed_at, weight_of, word_of
from mirage.grammar.records import Choice, Form, ItemCondition, Listing, Member, Records
from mirage.grammar.weights import renumbered
from mirage.values.expressions import refs_in
from mirage.values.templates import Template
from mirage.values.text import Glue


class RecordsReader:
    """`template` reads a template's tokens, given the names of its slots.

    `places` has a token for each head, list and member that was read, by its `id`.
    """

    def __init__(self, template: Callable[[Sequence[Token], list[str]], Template]) -> None:
        self.template, self.places = template, dict[int, Token]()
        self.apart: list[Sequence[Token]] = []  # the fields of each such setting
        self._within: list[Token] = []
        self._starts: list[tuple[Token, Member]] = []

    def records(
        self, heads: Sequence[SyntaxTree], lists: Sequence[SyntaxTree], implied: Sequence[SyntaxTree]
    ) -> Records | None:
        """The records that the sections `records`, `list` and `implied` describe, or None if the file has none.

        Each argument has the parts of one kind of section, which start with their headings.
        """
        if not heads:
            if others := [*(first for first, *_ in (*self.apart, *lists)), *implied[:1]]:
                raise fault(others[0], "`apart`, `list` and `implied` need a section `records`")
            return None
        chosen = [
            tuple(self._choice(*one.children) for one in some if not isinstance(one, Token))
            for some in (heads, implied)
        ]
        if odd := [head for head in chosen[0] if head.condition]:
            raise fault(
                self.places[id(odd[0])], "`@if` and `@unless` go with an implied value, and not with a head"
            )
        for choice in chosen[1]:
            if not all(isinstance(part, str | Glue) for part in choice.form.template):
                raise fault(
                    self.places[id(choice)], f"an implied value is plain text, and `{choice.form}` is not"
                )
        apart = tuple(frozenset(map(word_of, tokens)) for tokens in self.apart)
        return Records(chosen[0], tuple(self._listing(*parts) for parts in lists), chosen[1], apart)

    def check_names(self, records: Records, fields: frozenset[str]) -> None:
        """Refuse a name after `apart`, `@starts` or `@if` that would have no effect, given the rules' fields."""
        seen = set[str]()
        for token in (token for tokens in self.apart for token in tokens):
            if (name := word_of(token)) not in fields:
                raise fault(token, f"`apart` names `{name}`, which is no rule's field")
            if name in seen:
                raise fault(token, f"`{name}` is already `apart`; a field is looked for in one pass")
            seen.add(name)
        for token, member in self._starts:
            if not member.each:
                raise fault(token, "`@starts` says where an item starts, so it goes with `@each`")
            if word_of(token) not in fields | records.fields_of(member.form):
                raise fault(token, f"`@starts` names `{word_of(token)}`, which is no rule's field")
        if odd := [token for token in self._within if word_of(token) not in fields]:
            raise fault(odd[0], f"`@within` names `{word_of(odd[0])}`, which is no rule's field")
        for choice in records.implied:
            if choice.condition and (name := choice.condition.field) not in fields:
                raise fault(
                    self.places[id(choice)], f"the condition names `{name}`, which is no rule's field"
                )

    def _choice(self, name: Token, template: SyntaxTree, given: SyntaxTree, notes: SyntaxTree) -> Choice:
        weight, (fixed, support) = weight_of(notes.children, weighted=True), notes_of(notes.children)
        if fixed:
            raise fault(name, "only a rule can be `@fixed`, and not a head or an implied value")
        words = tuple(map(word_of, given.children))
        condition = ItemCondition(words[0], words[1:]) if words else None
        choice = Choice(word_of(name), self._form(template.children), weight or 0.0, support, condition)
        self.places[id(choice)] = name
        return choice

    def _listing(self, heading: Token, joining: SyntaxTree, *lines: SyntaxTree) -> Listing:
        with placed_at(heading):
            members = tuple(self._member(heading, *line.children) for line in lines)
        listing, notes = Listing(heading.split()[1], members), iter(joining.children)
        for note in notes:
            if note == "@as-said":
                listing = replace(listing, as_said=True)
            elif note == "@prose":
                listing = replace(listing, prose=True)
            elif note == "@in-place":
                listing = self._in_place(listing)
            elif note == "@opens":
                listing = replace(listing, opens=word_of(next(notes)))
            elif note == "@otherwise":
                listing = replace(listing, otherwise=word_of(next(notes)))
            else:
                listing = replace(listing, between=word_of(next(notes)))
        if not listing.in_place and (odd := [member for member in members if member.within]):
            raise fault(self.places[id(odd[0])], "`@within` goes with a list that is `@in-place`")
        self.places[id(listing)] = heading
        return listing

    def _in_place(self, listing: Listing) -> Listing:
        members = tuple(replace(member, each=True) for member in listing.members)
        for old, new in zip(listing.members, members, strict=True):
            self.places[id(new)] = self.places[id(old)]
            if len(old.form.names) != 1:
                raise fault(self.places[id(old)], "a member of a list that is `@in-place` names one field")
        return replace(listing, members=members, in_place=True)

    def _member(self, heading: Token, template: SyntaxTree, repeating: SyntaxTree) -> Member:
        notes = repeating.children
        named, note = defaultdict[str, list[Token]](list), ""
        for token in notes:
            note = note if token.type in ("WORD", "QUOTED") else token
            named[note] += [token] * (token is not note)
        starts, within = (frozenset(map(word_of, named[note])) for note in ("@starts", "@within"))
        form = self._form(template.children)
        member = Member(form, "@each" in notes, "@always" in notes, starts, within)
        self.places[id(member)] = (template.children or [heading])[0]
        self._starts += [(token, member) for token in named["@starts"]]
        self._within += named["@within"]
        return member

    def _form(self, tokens: Sequence[Token]) -> Form:
        """The form that a template spells, with its slots numbered in the order in which they first occur."""
        names = list(dict.fromkeys(re.findall(r"\$\{?(\w+)", " ".join(tokens))))
        template = self.template(tokens, names)
        used = list(dict.fromkeys(ref.slot for ref in refs_in(template)))
        numbers = [used.index(slot) if slot in used else 0 for slot in range(len(names))]
        return Form(renumbered(template, numbers), tuple(names[slot] for slot in used))
