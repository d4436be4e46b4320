"""Values and outputs that are unlike those of all the examples."""

import re
from collections.abc import Iterator

from mirage.grammar.characters import folded
from mirage.grammar.guards import Guards
from mirage.trust.guarding.readings import Seen
from mirage.trust.guarding.refusal import Refusal, some_of
from mirage.trust.guarding.wording import WORD, Wording


def unlisted_values(guards: Guards, seen: Seen) -> Iterator[Refusal]:
    for one in (one for one in seen.values if one.is_copy and one.is_written and one.place in guards.closed):
        text, listed = " ".join(seen.words[one.start : one.stop]), guards.closed[one.place]
        if folded(text) not in listed:
            place = f"`{one.place}`" if one.place else "a copied word"
            yield Refusal(
                f"{place} is always one of {some_of(sorted(listed))}, and never {text!r}", "closed", one.place
            )


def skipped_values(wording: Wording, seen: Seen) -> Iterator[Refusal]:
    """A refusal for each skipped unknown word that may be a value, which the answer would drop or replace."""
    for at in (at for at in seen.skipped if wording.is_unknown(seen.words[at])):
        cause, marker = f"the answer would leave out {seen.words[at]!r}", folded(seen.words[at - 1])
        if at and marker in wording.guards.markers:
            yield Refusal(f"{cause}, though a value always follows {marker!r}", "markers", marker)
        written = wording.guards.said.intersection(WORD.findall(folded(seen.output)))
        for unsaid in sorted(written.difference(map(folded, seen.words))):
            yield Refusal(f"{cause}, and have {unsaid!r}, which was not said", "said", unsaid)


def odd_forms(guards: Guards, command: str, output: str) -> Iterator[Refusal]:
    cause = f"the output would be {output!r}"
    if guards.forms and form_of(output) not in guards.forms:
        yield Refusal(f"{cause}, and every example has the form {' or '.join(sorted(guards.forms))}", "forms")
    if guards.once and repeats(command, output):
        yield Refusal(f"{cause}, which uses a part of the command twice, as no example does", "once")


def form_of(output: str) -> str:
    """
    >>> form_of("1998-10-28 PM")
    '9999-99-99 a'
    """
    return re.sub(r"[^\W\d_]+", "a", re.sub(r"\d", "9", output))


def repeats(command: str, output: str) -> bool:
    """Whether an output has some letter or digit of a command more often than that has it."""
    ours, theirs = command.casefold(), output.casefold()
    return any(theirs.count(letter) > ours.count(letter) > 0 for letter in set(theirs) if letter.isalnum())
