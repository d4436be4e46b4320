"""What the cues of a grammar of records look at: the keys of a command's tokens, and where each role finds them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from mirage.grammar.rules import Schema
from mirage.grammar.spelling import format_template
from mirage.grammar.weights import ENDING

START, END = "<start>", "<end>"
FIRST, INSIDE, LAST = range(3)  # where in a value a token stands
WORD, OUTLINE, SUFFIX, SPACING = range(4)  # the keys of a token
_ALL, _BROAD = (WORD, OUTLINE, SUFFIX, SPACING), (WORD, OUTLINE)
# Each cue of a value: the tokens where it counts, its role, the offset of the token that it looks at, and the key.
VALUE_CUES = tuple(
    (where, role, offset, key)
    for where, role, offsets, keys in (
        (FIRST, "first", [0], _ALL),
        (FIRST, "before", [-1], _BROAD),
        (FIRST, "two-before", [-2], _BROAD),
        (FIRST, "earlier", [-3, -4, -5], [WORD]),
        (INSIDE, "inside", [0], _ALL),
        (LAST, "last", [0], _ALL[:-1]),
        (LAST, "after", [1], (*_BROAD, SPACING)),
        (LAST, "two-after", [2], _BROAD),
        (LAST, "later", [3], [WORD]),
    )
    for offset in offsets
    for key in keys
)
_DIGITS = 6  # that an outline tells apart

Keys = tuple[str, str, str, str]


def token_keys(words: Sequence[str], gaps: Sequence[str]) -> list[Keys]:
    """For each token: itself, its outline, its ending if it is a long word, and whether a space stands before it.

    >>> token_keys(["Boston", "21"], ["", ""])
    [('boston', '<Aa>', '~ton', '<spaced>'), ('21', '<99>', '', '<joined>')]
    """
    return [
        (*_own_keys(word), "<spaced>" if gap or not at else "<joined>")
        for at, (word, gap) in enumerate(zip(words, gaps, strict=True))
    ]


@lru_cache(maxsize=1 << 16)
def _own_keys(word: str) -> tuple[str, str, str]:
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else "." for c in word)
    outline = (
        "9" * min(len(word), _DIGITS) if word.isdigit() else "".join(kind for kind, _ in groupby(kinds))[:4]
    )
    is_long = len(word) > ENDING + 1 and word.isalpha()
    return word.casefold(), f"<{outline}>", f"~{word[-ENDING:].casefold()}" * is_long


def command_keys(words: Sequence[str]) -> list[str]:
    """What the cues of heads and implied values look at: each word, and each two neighbours. Numerals are alike.

    >>> command_keys(["Buy", "12"])
    ['buy', '<9>', '<start> buy', 'buy <9>', '<9> <end>']
    """
    keys = ["<9>" if word.isdigit() else word.casefold() for word in words]
    return list(dict.fromkeys([*keys, *map(" ".join, pairwise([START, *keys, END]))]))


def head_key(name: str) -> str:
    """The key by which `anywhere` cues of fields and implied values depend on the head."""
    return f"<head {name}>"


def value_targets(schema: Schema) -> tuple[str, ...]:
    """What a rule's cues are listed under: its field, and if it has slots, the field with its template."""
    own = f"{schema.category}={format_template(schema.meaning.template, 'xyzuvwst')}"
    return (schema.category or "", own)[: 1 + bool(schema.slots)]
