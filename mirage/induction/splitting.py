"""The one split of a corpus that all methods are checked on.

Part of the check is held out by vocabulary. Rules that only list the names of their examples do well on rows drawn
at random, since those have the same names, and then fail on new ones.
"""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from mirage.corpus import as_text
from mirage.grammar.tokens import Text
from mirage.induction.data import Distinct

HOLD_OUT_FROM = 100  # distinct examples
_ONE_IN, _MOST = 5, 300  # of so many examples one is held out: with fewer, the calibration would be luck
_OPEN = 15  # different words that outputs echo, from which new commands are expected to bring more
_SURVEYED, _LARGE = 300, 5000  # examples; in more, the random ones have new words anyway
_FRESH = 0.15  # of the examples, which have a word of their own in a corpus that needs no such check
_WORDS = re.compile(r"[^\W\d_]{3,}")


def with_split(pairs: Distinct) -> Distinct:
    """With the held-out pairs last. No command is on both sides, in any case or spacing."""
    count = len(pairs.inputs)
    if count < HOLD_OUT_FROM:
        return pairs
    wanted = min(count // _ONE_IN, _MOST)
    rows = _by_vocabulary(pairs, wanted // 2) if count <= _LARGE else set()
    rows |= {
        *[row for row in range(count - 1, count - 1 - wanted, -1) if row not in rows][: wanted - len(rows)]
    }
    held = {_key(pairs.inputs[row]) for row in rows}
    is_held = np.array([_key(command) in held for command in pairs.inputs])
    order = np.argsort(is_held, kind="stable")
    return replace(pairs.reordered(order), held=int(is_held.sum()) if not is_held.all() else 0)


def _key(command: Text) -> str:
    return as_text(command).casefold().replace(" ", "")


def _by_vocabulary(pairs: Distinct, most: int) -> set[int]:
    """All the examples of some words that their outputs always echo, if there are many such words."""
    rows, plain = defaultdict[str, list[int]](list), set[str]()
    for row, (command, output) in enumerate(zip(pairs.inputs, pairs.outputs, strict=True)):
        if row == _SURVEYED and len(rows.keys() - plain) < _OPEN:
            return set()
        written = as_text(output).casefold()
        for word in dict.fromkeys(_WORDS.findall(as_text(command).casefold())):
            rows[word].append(row)
            if word[1:] not in written and word[:-1] not in written:
                plain.add(word)
    echoed = [some for word, some in rows.items() if word not in plain and len(some) <= most]
    if len({some[0] for some in echoed if len(some) == 1}) > _FRESH * len(pairs.inputs):
        return set()  # rows drawn at random have new words anyway
    held = set[int]()
    for some in echoed[::-1][len(echoed) // 3 :] if len(echoed) >= _OPEN else ():  # the last are the rarest
        held |= {*some} if not held or 3 * len(held.union(some)) <= 2 * most else set()
    return held
