"""The shape of a text: which kinds of character follow one another."""

from functools import lru_cache
from itertools import groupby

_START, _END = 20, 4  # runs that are kept of a long text


def runs_in(text: str) -> list[str]:
    return ["".join(run) for _, run in groupby(text, _kind)]


@lru_cache(maxsize=1 << 14)
def shape_of(text: str) -> str:
    """Each run of capitals, of other letters or of digits as one character.

    >>> shape_of("Turner, TINA (1939)")
    '<Aa, A (9)>'
    """
    kinds = "".join(kind for kind, _ in groupby(text, _kind))
    return f"<{kinds if len(kinds) <= _START + _END else kinds[:_START] + kinds[-_END:]}>"


def is_shape(filler: str) -> bool:
    return filler.startswith("<") and filler.endswith(">")


def _kind(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "9" if character.isdigit() else character
