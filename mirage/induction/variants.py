"""Variants of a few new examples, with other values in place of those that they copy.

From one example alone, a name that it copies would be taken for a part of the rule.
"""

import re
from collections import Counter
from random import Random
from string import ascii_lowercase

from mirage.corpus import as_text
from mirage.induction.lessons import Lesson
from mirage.induction.result import Pairs

_WORDS = re.compile(r"\w+")


def keywords(lesson: Lesson) -> set[str]:
    """The words that the news are about: the new ones that no output copies, or else each example's first new one."""
    found, is_new = set[str](), lesson.grammar.answerer.doubter.is_new
    for command, output in zip(*lesson.news, strict=True):
        new = list(filter(is_new, lesson.grammar.tokenizer.split(command)))
        found.update([word for word in new if word.casefold() not in as_text(output).casefold()] or new[:1])
    return {word.casefold() for word in found}


def varied(lesson: Lesson, times: int) -> Pairs:
    """Each unexplained example `times` over, with random words in place of those that it copies. A word stays if a
    rule names it, if it is a keyword, or if all of several examples have it.
    """
    news = [(as_text(command), as_text(output)) for command, output in zip(*lesson.news, strict=True)]
    counts = Counter(word for command, _ in news for word in _words(command))
    kept = {word for word, count in counts.items() if count == len(news) > 1}
    kept |= {word for word in keywords(lesson) if word.isalpha()} | {
        *map(str.casefold, lesson.grammar.vocabulary)
    }
    rng, inputs, outputs = Random(lesson.seed), list[str](), list[str]()
    for command, output in news * times:
        others = {word: _other(word, rng) for word in sorted(_words(command) & _words(output) - kept)}
        inputs.append(_with(command, others))
        outputs.append(_with(output, others))
    return Pairs(inputs, outputs)


def _words(text: str) -> set[str]:
    return set(_WORDS.findall(text.casefold()))


def _other(word: str, rng: Random) -> str:
    return "".join(
        rng.choice("123456789" if c.isdigit() else ascii_lowercase if c.isalpha() else c) for c in word
    )


def _with(text: str, others: dict[str, str]) -> str:
    """The text with some words replaced by others of the same length, which take on their capitals.

    >>> _with("Call Ann", {"ann": "xyz"})
    'Call Xyz'
    """

    def replaced(found: re.Match[str]) -> str:
        other = others.get(found[0].casefold(), found[0])
        return "".join(
            new.upper() if old.isupper() else new for old, new in zip(found[0], other, strict=False)
        )

    return _WORDS.sub(replaced, text)
