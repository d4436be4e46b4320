"""An expected output beside the one that a grammar gave, token by token, as HTML."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from mirage.interface import Grammar
from mirage.notebook import escape

_CONTEXT = 12  # tokens kept before the first difference, in a long output
_SHOWN = 120  # tokens


def diff_html(grammar: Grammar, expected: str, got: str) -> tuple[str, str]:
    """The two, with what only the first has in `<del>` and what only the second has in `<ins>`."""
    split = str.split if grammar.values == "integer" else grammar.tokenizer.split
    tokens = [split(expected), split(got)]
    keys = [list(map(grammar.tokenizer.key, side)) for side in tokens]
    alike = next((n for n, (a, b) in enumerate(zip(*keys, strict=False)) if a != b), min(map(len, keys)))
    start = max(0, alike - _CONTEXT) if max(map(len, keys)) > _SHOWN else 0
    window = slice(start, start + _SHOWN)
    blocks = SequenceMatcher(None, keys[0][window], keys[1][window], autojunk=False).get_opcodes()

    def side(number: int, tag: str) -> str:
        shown = tokens[number][window]
        spans = [(kind, shown[slice(*bounds[2 * number : 2 * number + 2])]) for kind, *bounds in blocks]
        parts = [
            _joined(span) if kind == "equal" else f"<{tag}>{_joined(span)}</{tag}>"
            for kind, span in spans
            if span
        ]
        parts = ["…"] * (start > 0) + parts + ["…"] * (len(tokens[number]) > window.stop)
        return f"<code>{' '.join(parts) or '∅'}</code>"

    return side(0, "del"), side(1, "ins")


def _joined(tokens: Sequence[str]) -> str:
    return " ".join(escape(token, 80) for token in tokens)
