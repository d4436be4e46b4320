"""How the sections `records`, `list` and `implied` are written, and how the notes of a list are read."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mirage.errors import GrammarError
from mirage.grammar.records import Choice, Listing, Member, Records
from mirage.grammar.spelling import quote, quote_all
from mirage.grammar.weights import ANYWHERE, Weights
from mirage.grammar.weights_syntax import format_weight
from mirage.values.expressions import as_json

_HINTS = 3  # words that are shown beside a choice

Row = tuple[str, str]  # a line, and its notes


def record_sections(records: Records, weights: Weights) -> Iterator[tuple[str, list[Row]]]:
    """Each section's heading, and its rows."""
    yield "records", [_choice(head, weights.cues.get((ANYWHERE, head.name), {})) for head in records.heads]
    for listing in records.lists:
        notes = [f"@opens {as_json(listing.opens)}"] * bool(listing.opens)
        notes += [f"@between {as_json(listing.between)}", *["@as-said"] * listing.as_said]
        yield f"list {listing.name}  {' '.join(notes)}", list(map(_member, listing.members))
    if records.implied:
        rows = [_choice(one, weights.cues.get((ANYWHERE, one.implied_target), {})) for one in records.implied]
        yield "implied  # values of fields that no rule gives", rows


def _choice(choice: Choice, cues: Mapping[str, float]) -> Row:
    notes = f"@weight {format_weight(choice.weight)}" + f" @support {choice.support}" * (
        choice.support is not None
    )
    hints = sorted((key for key in cues if cues[key] > 0 and key.isalpha()), key=lambda key: -cues[key])[
        :_HINTS
    ]
    return f"{quote(choice.name)} -> {choice.form}".rstrip(), notes + f"  # {', '.join(hints)}" * bool(hints)


def _member(member: Member) -> Row:
    notes = ["@each"] * member.each + ["@always"] * member.always
    return f"| {member.form}", " ".join(
        notes + [f"@starts {quote_all(sorted(member.starts))}"] * bool(member.starts)
    )


def listing_of(name: str, members: Sequence[Member], notes: Sequence[str]) -> Listing:
    """`notes` are the tokens after the list's name, as they were typed."""
    listing, rest = Listing(name, tuple(members)), list(notes)
    while rest:
        if (note := rest.pop(0)) == "@as-said":
            listing = replace(listing, as_said=True)
            continue
        try:
            text = json.loads(rest.pop(0), strict=False)
        except ValueError:
            raise GrammarError(f"{note} takes a JSON string: write a backslash as \\\\") from None
        listing = replace(listing, opens=text) if note == "@opens" else replace(listing, between=text)
    return listing
