"""What a glance at some examples says of their rewrites. It orders the race, and keeps no entry out."""

import re
from collections import Counter
from collections.abc import Callable
from statistics import median

from mirage.induction.data import TextPairs
from mirage.induction.rarities import words_in
from mirage.induction.rewrites.differences import difference
from mirage.induction.thresholds import USUALLY
from mirage.shapes import shape_of

_OFTEN = 0.5  # of the examples
_KEPT = 0.3  # of a command, which stays in running text
_OPEN, _FEWEST = 0.25, 20  # different words, for each word and in all, where words are not from a short list
_SHORT, _FORMS = 4, 10  # words in an output; and shapes
_HEADS, _BRACKETS = 8, frozenset("({[='`")
_MARKS = re.compile(r"(?:[^\w\s]|_)+")


def is_usual(pairs: TextPairs, test: Callable[[list[str], list[str]], bool]) -> bool:
    """Whether most commands and their outputs pass a test of their words."""
    return sum(test(a.split(), b.split()) for a, b in pairs) >= USUALLY * len(pairs)


def is_code(pairs: TextPairs) -> bool:
    """Whether the outputs put brackets or quotes around a command's text, or one of a few heads before it.

    >>> is_code([("call Ann", "call('Ann')")]), is_code([("colour", "color")])
    (True, False)
    """
    firsts = ((re.findall(r"\w+", b.casefold())[:1], re.findall(r"\w+", a.casefold())) for a, b in pairs)
    heads = Counter(first[0] for first, said in firsts if first and first[0] not in said)
    headed = sum(count for _, count in heads.most_common(_HEADS) if count > 2)
    bracketed = sum(bool(_BRACKETS.intersection(output).difference(command)) for command, output in pairs)
    return headed >= USUALLY * len(pairs) or bracketed > _OFTEN * len(pairs)


def is_marked_up(pairs: TextPairs) -> bool:
    """Whether the commands often lose two marks, and their plain words stay, with the spaces between them."""
    losing = (Counter(_MARKS.findall(a)) - Counter(_MARKS.findall(b)) for a, b in pairs)
    runs = [run in b for a, b in pairs for run in re.findall(r"(?=(\b[^\W_]+ [^\W_]+\b))", a)]
    return sum(lost.total() > 1 for lost in losing) > _KEPT * len(pairs) and sum(runs) > USUALLY * len(runs)


def is_running_text(pairs: TextPairs) -> bool:
    """Whether one end and much else of each command stays, and the words that go seldom turn up elsewhere."""
    if not is_usual(pairs, lambda a, b: a[:1] == b[:1] or a[-1:] == b[-1:]):
        return False
    differences, moving = [difference(*pair) for pair in pairs], 0
    for (text, output), (image, changes) in zip(pairs, differences, strict=True):
        gone = (w for a, b in changes for w in words_in(text[a:b]) if w not in output[image[a] : image[b]])
        lost = Counter(words_in(text)) - Counter(words_in(output))
        moving += any(not lost[word] for word in gone)
    return median(one.kept for one in differences) >= _KEPT and moving <= _OFTEN * len(pairs)


def has_many_forms(pairs: TextPairs) -> bool:
    """Whether short outputs with numerals come in many shapes, as written amounts, dates and times do."""
    outputs = [
        output for _, output in pairs if any(map(str.isdigit, output)) and len(output.split()) <= _SHORT
    ]
    return len(outputs) >= _OFTEN * len(pairs) and len(set(map(shape_of, outputs))) >= _FORMS


def has_open_words(pairs: TextPairs) -> bool:
    words = [word for command, _ in pairs for word in command.split()]
    return len(set(words)) >= max(_OPEN * len(words), _FEWEST)


def is_word_for_word(pairs: TextPairs) -> bool:
    return is_usual(pairs, lambda a, b: len(a) == len(b))


def is_spelled(pairs: TextPairs) -> bool:
    """Whether the outputs have no new digits, and a word for each word, or else either side is one word."""
    is_numeric = not is_usual(pairs, lambda a, b: {*filter(str.isdigit, "".join(b))} <= {*"".join(a)})
    return not is_numeric and (is_word_for_word(pairs) or is_usual(pairs, lambda a, b: 1 in (len(a), len(b))))
