"""How the sections `records`, `list` and `implied` are written."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from mirage.grammar.records import Choice, Listing, Member, Records
from mirage.grammar.spelling import quote, quote_all
from mirage.grammar.weights import ANYWHERE, Weights
from mirage.grammar.weights_syntax import format_weight
from mirage.values.expressions import as_json

_HINTS = 3  # words that are shown beside a choice

NotedLine = tuple[str, str]  # a line, and its notes


def record_sections(
    records: Records, weights: Weights, fields: frozenset[str]
) -> Iterator[tuple[str, list[NotedLine]]]:
    """Each section's heading, and its rows. `@starts` names only the `fields` that rules give."""
    yield "records", [_choice(head, weights.cues.get((ANYWHERE, head.name), {})) for head in records.heads]
    for listing in records.lists:
        members = (
            replace(m, starts=m.starts & fields, each=m.each > listing.in_place) for m in listing.members
        )
        yield list_heading(listing), list(map(member_row, members))
    if records.implied:
        rows = [_choice(one, weights.cues.get((ANYWHERE, one.implied_target), {})) for one in records.implied]
        yield "implied  # values of fields that no rule gives", rows


def list_heading(listing: Listing) -> str:
    if listing.in_place:
        return f"list {listing.name}  @in-place"
    notes = [f"@opens {as_json(listing.opens)}"] * bool(listing.opens)
    notes += [
        f"@between {as_json(listing.between)}",
        *["@as-said"] * listing.as_said,
        *["@prose"] * listing.prose,
    ]
    notes += [f"@otherwise {as_json(listing.otherwise)}"] * bool(listing.otherwise)
    return f"list {listing.name}  {' '.join(notes)}"


def _choice(choice: Choice, cues: Mapping[str, float]) -> NotedLine:
    notes = str(choice.condition or f"@weight {format_weight(choice.weight)}")
    notes += f" @support {choice.support}" * (choice.support is not None)
    telling = (key for key in cues if cues[key] > 0 and key.isalpha())
    hints = sorted(telling, key=lambda key: -cues[key])[:_HINTS]
    return f"{quote(choice.name)} -> {choice.form}".rstrip(), notes + f"  # {', '.join(hints)}" * bool(hints)


def member_row(member: Member) -> NotedLine:
    notes = ["@each"] * member.each + ["@always"] * member.always
    notes += [f"@within {quote_all(sorted(member.within))}"] * bool(member.within)
    return f"| {member.form}", " ".join(
        notes + [f"@starts {quote_all(sorted(member.starts))}"] * bool(member.starts and member.each)
    )
