"""Whether texts are in a notation that nests."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from mirage.corpus import as_text
from mirage.grammar.tokens import Text

# different depths of brackets, in a language that nests; and a usual share of texts
_NESTED, _USUAL = 3, 0.03
_BRACKETS = re.compile(r"[][(){}]")


def are_nested(texts: Sequence[Text]) -> bool:
    """Whether brackets often nest to many different depths, or those of one kind ever do.

    >>> are_nested(["a", "f(a)", "f(g(a))"]), are_nested(["f(a)", "f(a, [b])"])
    (True, False)
    """
    brackets = [_BRACKETS.findall(as_text(text)) for text in texts]

    def depths(opening: str, closing: str) -> Counter[int]:
        steps = ([(mark in opening) - (mark in closing) for mark in some] for some in brackets)
        return Counter(max(accumulate(some, initial=0)) for some in steps)

    usual = sum(count >= _USUAL * len(texts) for count in depths("([{", ")]}").values())
    return max(usual, *(len(depths(*kind).keys() - {0}) for kind in ("()", "[]", "{}"))) >= _NESTED
