"""Sub-grammars whose phrases are single words, such as the names of months, as terms."""

import re

from mirage.grammar.phrase_rules import OneOf
from mirage.grammar.phrasebook import Phrasebook
from mirage.report.translation.alphabets import CLOSE, CLOSE_VALUE, OPEN, OPEN_VALUE, SPACE
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import EngineTerm, first, rewrite
from mirage.values.expressions import FIND, READ

_MOST_VALUES = 40  # each is one call inside another, and a spreadsheet nests 64


def names_of(book: Phrasebook) -> dict[str, str]:
    """The value of each word in lower case, which may end in a point."""
    names = dict[str, str]()
    for rule in book.rules:
        item = rule.pattern[0]
        is_word = len(rule.pattern) == 1 and not (rule.category or book.listed or book.compounds)
        if not (is_word and isinstance(item, OneOf)):
            raise Inexpressible("its phrases are more than a list of words")
        for word in item.words:
            if not re.fullmatch(r"[a-z]+\.? [A-Za-z0-9]+", f"{word.lower()} {rule.value(())}"):
                raise Inexpressible(f"its phrase `{word}` is not a plain word with a plain value")
            names.setdefault(word.lower(), rule.value(()))
    if len(book.rules) > _MOST_VALUES or any(names.get(w.rstrip("."), v) != v for w, v in names.items()):
        raise Inexpressible("it has too many values, or a point changes one")
    return names


def called(book: Phrasebook, text: EngineTerm, way: str) -> EngineTerm:
    names = names_of(book)
    text = rewrite(text, r"([\p{L}]+)", rf"{OPEN}\1{CLOSE}")
    for value in dict.fromkeys(names.values()):
        words = [word for word in names if names[word] == value]
        pointed = "|".join(word[:-1] for word in words if word.endswith("."))
        plain = "|".join(word for word in words if not word.endswith("."))
        ways = [rf"{OPEN}(?:{pointed}){CLOSE}\."] * bool(pointed) + [f"{OPEN}(?:{plain}){CLOSE}"] * bool(
            plain
        )
        text = rewrite(text, "(?i)" + "|".join(ways), OPEN_VALUE + value + CLOSE_VALUE)
    if way == READ:
        text = rewrite(rewrite(text, f"([0-9²³¹]){OPEN_VALUE}", r"\1 "), f"{CLOSE_VALUE}([0-9²³¹])", r" \1")
        return rewrite(text, f"[{OPEN}{CLOSE}{OPEN_VALUE}{CLOSE_VALUE}]", "")
    around = f"[^{OPEN_VALUE}]*" if way == FIND else f"[{SPACE}]*"
    pattern = f"^{around}{OPEN_VALUE}([^{CLOSE_VALUE}]*){CLOSE_VALUE}{around}$"
    return rewrite(first(text, pattern), pattern, r"\1")
