"""What the cues of a grammar of records look at: the keys of a command's tokens, and where each role finds them."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby, pairwise

from mirage.grammar.rules import Schema
from mirage.grammar.spelling import format_template
from mirage.grammar.weights import ENDING

START, END, ANY_FIELD = "<start>", "<end>", "*"
NEW = "<new>"  # stands for a token that no cue of a value lists
FIRST, INSIDE, LAST = range(3)  # where in a value a token stands
WORD, OUTLINE, SUFFIX, HASH, SPACING = KEYS = range(5)  # the keys of a token
_ALL, _BROAD = KEYS, (WORD, OUTLINE)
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
_STEM = 4  # letters

Keys = tuple[str, ...]


def token_keys(words: Sequence[str], gaps: Sequence[str]) -> list[Keys]:
    """For each token: itself, its outline, its ending if it is a long word, its hash, and whether a space is before it.

    >>> token_keys(["Boston", "21"], ["", ""])
    [('boston', '<Aa>', '~ton', '<x1ba7>', '<spaced>'), ('21', '<99>', '', '', '<joined>')]
    """
    return [
        (*_own_keys(word), "<spaced>" if gap or not at else "<joined>")
        for at, (word, gap) in enumerate(zip(words, gaps, strict=True))
    ]


@lru_cache(maxsize=1 << 16)
def _own_keys(word: str) -> Keys:
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else "." for c in word)
    outline = (
        "9" * min(len(word), _DIGITS) if word.isdigit() else "".join(kind for kind, _ in groupby(kinds))[:4]
    )
    is_long = len(word) > ENDING + 1 and word.isalpha()
    return word.casefold(), f"<{outline}>", f"~{word[-ENDING:].casefold()}" * is_long, hashed(word)


def hashed(word: str) -> str:
    """A key for a word of letters that does not spell it: one word in 65,536 has the same. Other tokens have none."""
    return f"<x{zlib.crc32(word.casefold().encode()) & 0xFFFF:04x}>" if word.isalpha() else ""


def command_hash(words: Sequence[str]) -> str:
    """A key that only this command is likely to have."""
    return f"<x{zlib.crc32(' '.join(words).casefold().encode(errors='replace')):08x}>"


def is_hashed(key: str) -> bool:
    return key.startswith("<x")


def stem(word: str) -> str:
    """The key that `alarm` shares with `alarms`. Short words and other tokens have none."""
    return f"{word[:_STEM].casefold()}~" if len(word) >= _STEM and word.isalpha() else ""


def is_spelled(key: str) -> bool:
    """Whether a key is one token or two, and not just something of a token.

    >>> list(map(is_spelled, ["<start> go", "go~", "~ing", "<Aa>", "buy <9>"]))
    [True, False, False, False, False]
    """
    words = [word for word in key.split() if word not in (START, END)]
    return bool(words) and not any(word[1:] and (word[0] in "<~" or word[-1] == "~") for word in words)


def command_keys(words: Sequence[str]) -> list[str]:
    """What the cues of heads and implied values look at: each word, stem and pair of words, and the hashes.

    >>> command_keys(["Boston", "12"])[:-1]
    ['boston', 'bost~', '<x1ba7>', '<9>', '<start> boston', 'boston <9>', '<9> <end>']
    """
    own = list(map(_word_keys, words))
    pairs = map(" ".join, pairwise([START, *(keys[0] for keys in own), END]))
    return list(dict.fromkeys(chain(*own, pairs, [command_hash(words)])))


@lru_cache(maxsize=1 << 16)
def _word_keys(word: str) -> Keys:
    return ("<9>",) if word.isdigit() else (word.casefold(), *filter(None, (stem(word), hashed(word))))


def head_key(name: str) -> str:
    """The key by which `anywhere` cues of fields and implied values depend on the head."""
    return f"<head {name}>"


def value_targets(schema: Schema) -> tuple[str, ...]:
    """The names under which a rule's cues are listed.

    They are its field; the field with its template, if it has slots; and two kinds that it shares with other fields:
    each word of the field's name, as `*city`, and `ANY_FIELD`.
    """
    field = schema.category or ""
    own = [f"{field}={format_template(schema.meaning.template, 'xyzuvwst')}"] * bool(schema.slots)
    parts = [f"*{word}" for word in field.split("_") if word.isalpha()]
    return tuple(dict.fromkeys([field, *own, *parts, ANY_FIELD]))
