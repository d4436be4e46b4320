"""The one split of a corpus that all methods are checked on.

Part of the check is held out by vocabulary. Rules that only list the names of their examples do well on rows drawn
at random, since those have the same names, and then fail on new ones.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain

import numpy as np

from mirage.corpus import as_text
from mirage.grammar.tokens import Text
from mirage.induction.data import Distinct
from mirage.induction.thresholds import LARGE

HOLD_OUT_FROM = 100  # distinct examples
_ONE_IN, _MOST = 5, 300  # of so many examples one is held out: with fewer, the calibration would be luck
# different words in a place, from which more are expected; and the share that are copied
_OPEN, _COPIED = 12, 0.9
_FRESH = 0.015  # of the examples: if so many have a word of their own, the random ones have new words too
_WORDS = re.compile(r"([^\W\d_]{2,})")


def with_split(pairs: Distinct) -> Distinct:
    """The pairs reordered so that the held-out ones come last. No command is on both sides, in any case or spacing."""
    count = len(pairs.inputs)
    if count < HOLD_OUT_FROM:
        return pairs
    wanted = min(count // _ONE_IN, _MOST)
    keys = list(map(_key, pairs.inputs))
    sizes, held, taken = Counter(keys), set[str](), 0
    for row in chain(
        sorted(_by_vocabulary(pairs, wanted // 2)) if count <= LARGE else (), reversed(range(count))
    ):
        if taken >= wanted:
            break
        taken += sizes[keys[row]] * (keys[row] not in held)
        held.add(keys[row])
    is_held = np.array([key in held for key in keys])
    order = np.argsort(is_held, kind="stable")
    return replace(pairs.reordered(order), held=int(is_held.sum()) if not is_held.all() else 0)


def _key(command: Text) -> str:
    return "".join(as_text(command).casefold().split())


def _by_vocabulary(pairs: Distinct, most: int) -> set[int]:
    """The rows to hold out by vocabulary: all the examples of some words that are only ever copied. There are none
    if enough examples have a word of their own.
    """
    names, rows = _names(pairs), defaultdict[str, list[int]](list)
    for row, command in enumerate(pairs.inputs if names else ()):
        for word in dict.fromkeys(_WORDS.findall(as_text(command).casefold())):
            rows[word] += [row] * (word in names)
    groups = [some for some in rows.values() if 0 < len(some) <= most]
    if len({some[0] for some in groups if len(some) == 1}) > _FRESH * len(pairs.inputs):
        return set()
    held = set[int]()
    for some in groups[::-1][len(groups) // 3 :]:  # the last are the rarest
        held |= {*some} if not held or 3 * len(held.union(some)) <= 2 * most else set()
    return held


def _names(pairs: Distinct) -> set[str]:
    """The words of open places: those in the outputs that hold many different words, and nearly always a copied one.

    A place is told by the word and the marks before it, and the mark after it. Where there are only spaces,
    a name cannot be told from a word of the notation.
    """
    copied, total, plain = (
        defaultdict[tuple[str, ...], list[str]](list),
        Counter[tuple[str, ...]](),
        set[str](),
    )
    for command, output in zip(pairs.inputs, pairs.outputs, strict=True):
        said, cut = set(_WORDS.findall(as_text(command).casefold())), _WORDS.split(as_text(output).casefold())
        plain |= said.difference(cut)
        for at in range(1, len(cut), 2):
            key = "" if at < 2 or cut[at - 2] in said else cut[at - 2]
            total[place := (key, cut[at - 1][-2:], cut[at + 1][:1])] += 1
            copied[place] += [cut[at]] * (cut[at] in said)
    marked = (place for place in copied if "".join(place).strip())
    open_places = (copied[place] for place in marked if len(copied[place]) >= _COPIED * total[place])
    return {word for some in open_places if len(set(some)) >= _OPEN for word in some} - plain
