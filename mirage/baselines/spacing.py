"""Learning what a corpus puts between the tokens of its outputs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mirage.grammar.tokens import Text, Tokenizer

_SAMPLE = 300
_CHARS_AND_SPACES = "."


def with_spacing(tokenizer: Tokenizer, outputs: Sequence[Text]) -> Tokenizer:
    """The tokenizer that joins outputs as the corpus wrote them."""
    step = max(1, len(outputs) // _SAMPLE)
    texts = [text for text in outputs[::step] if isinstance(text, str)] if tokenizer.tokens != "words" else []
    gaps = Counter(gap for text in texts for gap in _gaps(text, tokenizer))
    spacers = Counter(gap for _, gap, _ in gaps.elements() if gap)
    if not spacers:
        return replace(tokenizer, joiner="" if gaps or tokenizer.tokens == "chars" else " ")
    spaced = [(left, right) for left, gap, right in gaps if gap]
    tight = [(left, right) for left, gap, right in gaps if not gap]
    before = {right for _, right in tight} - {right for _, right in spaced}
    after = {left for left, right in tight if right not in before} - {left for left, _ in spaced}
    marks = {token for token in before if not token.isalnum()}
    if all(left in after or right in marks for left, right in tight):
        before = marks  # so that words never seen are spaced as these are
    elif tokenizer.tokens == "chars":
        return replace(tokenizer, tokens=_CHARS_AND_SPACES, joiner="")
    return replace(
        tokenizer,
        joiner=spacers.most_common(1)[0][0],
        glue_before=frozenset(before),
        glue_after=frozenset(after),
    )


def _gaps(text: str, tokenizer: Tokenizer) -> Iterator[tuple[str, str, str]]:
    """Each two neighbouring tokens, and the text between them."""
    spans, at = [], 0
    for token in tokenizer.split(text):
        start = max(text.find(token, at), at)
        at = start + len(token)
        spans.append((token, start, at))
    for (left, _, stop), (right, start, _) in pairwise(spans):
        yield left, re.sub(r"\s+", " ", text[stop:start]), right
