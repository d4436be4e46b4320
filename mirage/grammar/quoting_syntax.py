"""How the settings `copies …` are written and read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mirage.errors import GrammarError
from mirage.grammar.spelling import quote
from mirage.values.quoting import CONTEXTS, Quoting


def format_quoting(quoting: Quoting) -> Iterator[str]:
    if quoting.json:
        yield "copies escape json" + " ascii" * (quoting.json == "ascii")
    for name, context in CONTEXTS.items():
        for mark, written in quoting.escapes.get(context, {}).items():
            yield f"copies escape {name} {quote(mark)} {quote(written)}"
        if marks := quoting.refused.get(context):
            yield f"copies refuse {name} {quote(marks)}"
    for place, marks in sorted(quoting.allowed.items()):
        yield f"copies allow {quote(place)} {quote(marks)}"


def with_copies(quoting: Quoting, words: Sequence[str]) -> Quoting:
    """The quoting with what one more line `copies …` says, given the words after `copies`.

    >>> with_copies(Quoting(), ["escape", "json", "ascii"]).json
    'ascii'
    """
    match words:
        case ["escape", "json"]:
            return replace(quoting, json="unicode")
        case ["escape", "json", "ascii"]:
            return replace(quoting, json="ascii")
        case ["escape", name, mark, written] if name in CONTEXTS and len(mark) == 1:
            escapes = {**quoting.escapes.get(CONTEXTS[name], {}), mark: written}
            return replace(quoting, escapes={**quoting.escapes, CONTEXTS[name]: escapes})
        case ["refuse", name, marks] if name in CONTEXTS:
            marks = quoting.refused.get(CONTEXTS[name], "") + marks
            return replace(quoting, refused={**quoting.refused, CONTEXTS[name]: marks})
        case ["allow", place, marks]:
            for mark in marks:
                quoting = quoting.allowing(place, mark)
            return quoting
    raise GrammarError(
        "expected `copies escape json`, `copies escape WHERE MARK TEXT`, `copies refuse WHERE MARKS` or "
        f"`copies allow WORD MARKS`, where WHERE is {' or '.join(CONTEXTS)}"
    )
