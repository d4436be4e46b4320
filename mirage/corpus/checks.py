"""Things in a corpus that are allowed, but probably not meant."""

from collections.abc import Iterator, Sequence
from itertools import islice

from mirage.corpus.corpus import Corpus, Side, as_text

SHOWN = 5  # findings of one kind that are spelled out; the rest are counted


def check_corpus(corpus: Corpus, *, ignore_case: bool = False) -> list[str]:
    """Warn of one input with two outputs and, unless case is ignored, of words that differ only in case."""
    warnings = _conflicts(corpus, ignore_case)
    if not ignore_case:
        said, written = map(_case_variants, (corpus.inputs, corpus.outputs))
        # Words that both sides have in both forms are running text, which is copied as it is.
        warnings += _of_variants(corpus, corpus.inputs, "input", [one for one in said if one not in written])
        warnings += _of_variants(
            corpus, corpus.outputs, "output", [one for one in written if one not in said]
        )
    return warnings


def _conflicts(corpus: Corpus, ignore_case: bool) -> list[str]:
    found = _conflicting_positions(corpus, ignore_case)
    warnings = [
        f"{corpus.source}, lines {corpus.lines[first]} and {corpus.lines[second]}: "
        f"{_shown(corpus.inputs[first])} has two different outputs, "
        f"{_shown(corpus.outputs[first])} and {_shown(corpus.outputs[second])}"
        for first, second in islice(found, SHOWN)
    ]
    if more := sum(1 for _ in found):
        warnings.append(f"{corpus.source}: {more} more of its lines contradict an earlier one")
    return warnings


def _conflicting_positions(corpus: Corpus, ignore_case: bool) -> Iterator[tuple[int, int]]:
    outputs = corpus.outputs
    first_at: dict[str, int] = {}
    for position, command in enumerate(corpus.inputs):
        first = first_at.setdefault(_key(command, ignore_case), position)
        if first != position and _key(outputs[first], ignore_case) != _key(outputs[position], ignore_case):
            yield first, position


def _key(side: Side, ignore_case: bool) -> str:
    text = as_text(side)
    if "  " in text:
        text = " ".join(text.split())
    return text.casefold() if ignore_case else text


def _case_variants(sides: Sequence[Side]) -> list[list[str]]:
    spellings: dict[str, list[str]] = {}
    for word in sorted(_words_if_mixed_case(sides)):
        spellings.setdefault(word.casefold(), []).append(word)
    return [words for words in spellings.values() if len(words) > 1]


def _of_variants(corpus: Corpus, sides: Sequence[Side], role: str, groups: Sequence[list[str]]) -> list[str]:
    if not groups:
        return []
    listed = "; ".join(
        " and ".join(f"{word!r} (line {corpus.lines[_first_use(word, sides)]})" for word in words[:2])
        for words in groups[:SHOWN]
    )
    more = f"; and {len(groups) - SHOWN} more" if len(groups) > SHOWN else ""
    return [
        f"{corpus.source}: some {role} words differ only in case: {listed}{more}. "
        "If they are the same words, pass --ignore-case"
    ]


def _words_if_mixed_case(sides: Sequence[Side], batch: int = 2048) -> set[str]:
    """The vocabulary. Text that is all in one case has no variants, and is never cut into words."""

    def texts() -> Iterator[str]:
        return (" ".join(map(as_text, sides[start : start + batch])) for start in range(0, len(sides), batch))

    if all(text == text.lower() for text in texts()) or all(text == text.upper() for text in texts()):
        return set()
    return {word for text in texts() for word in set(text.split())}


def _first_use(word: str, sides: Sequence[Side]) -> int:
    return next(i for i, text in enumerate(map(as_text, sides)) if word in text and word in text.split())


def _shown(side: Side, width: int = 60) -> str:
    text = as_text(side)
    return repr(text if len(text) <= width else text[: width - 1] + "…")
