"""How the `facts` settings are written and read."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from mirage.errors import GrammarError
from mirage.grammar.spelling import quote_all
from mirage.values.notation import NAMINGS, ORDERS, Notation

_KEYS = tuple(field.name for field in fields(Notation))
_CHOICES = {"naming": NAMINGS, "order": ORDERS}
_ALWAYS = ("separator", "variables", "naming", "order")


def format_notation(notation: Notation) -> Iterator[str]:
    for key in _KEYS:
        value = getattr(notation, key)
        if value or key in _ALWAYS:
            yield f"facts {key} {quote_all(value if key == 'names' else [str(value)])}"


def with_setting(notation: Notation, key: str, words: Sequence[str]) -> Notation:
    """The notation with what one more line `facts KEY WORDS` says."""
    if key not in _KEYS:
        raise GrammarError(f"found {key!r}, expected one of {', '.join(_KEYS)}")
    if key == "names":
        return replace(notation, names=tuple(dict.fromkeys((*notation.names, *words))))
    word, choices = words[0], _CHOICES.get(key)
    if len(words) > 1:
        raise GrammarError(f'`facts {key}` takes one word; write text with spaces in quotes, as in " AND "')
    if choices and word not in choices:
        raise GrammarError(f"found {word!r}, expected {' or '.join(choices)}")
    if key == "variables" and "#" not in word:
        raise GrammarError('`facts variables` needs a `#` where the number goes, as in "x#"')
    if (key == "separator" and not word) or (key == "leading" and not word.strip()):
        raise GrammarError(f"`facts {key}` needs some text")
    if key == "first" and not (word.isascii() and word.isdigit() and len(word) < 10):
        raise GrammarError(f"found {word!r}, expected a whole number from 0 up")
    return replace(notation, **{key: int(word) if key == "first" else word})  # type: ignore[arg-type]
