"""Words that open or close nearly every command and nothing within one, such as a full stop."""

from collections import Counter
from collections.abc import Sequence

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.categories.shapes import ANY, Shape, is_slot
from mirage.induction.categories.vocabulary import Sentence

_NEARLY_ALL = 0.95


def unframed(sentences: Sequence[Sentence]) -> tuple[Shape | None, list[Sentence]]:
    """The schema that takes the frame off, if there is a frame, and what is inside it."""
    if not sentences:
        return None, []
    patterns = [shape.pattern for _, shape in sentences]
    before = _opening(patterns, MAX_PATTERN - 1)
    after = _opening([pattern[::-1] for pattern in patterns], MAX_PATTERN - 1 - len(before))[::-1]
    if not before + after:
        return None, list(sentences)
    back = {position + len(before): position for position in range(max(map(len, patterns)))}
    inside = slice(len(before), -len(after) or None)
    return Shape(before + ANY + after, chr(len(before))), [
        (words[inside], Shape(pattern[inside], template.translate(back)))
        for words, (pattern, template) in sentences
        if pattern.startswith(before) and pattern.endswith(after) and len(pattern[inside]) > 1
    ]


def _opening(patterns: list[str], longest: int) -> str:
    opening = ""
    while patterns and len(opening) < longest:
        [(longer, count)] = Counter(pattern[: len(opening) + 1] for pattern in patterns).most_common(1)
        elsewhere = sum(longer[-1] in pattern[len(longer) :] for pattern in patterns)
        if longer == opening or is_slot(longer[-1]) or count - elsewhere < _NEARLY_ALL * len(patterns):
            break
        opening = longer
    return opening
