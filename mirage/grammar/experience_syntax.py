"""How the section `from examples` is written and read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mirage.errors import GrammarError
from mirage.grammar.experience import BASE, PENALTIES, Experience
from mirage.grammar.spelling import quote
from mirage.grammar.weights_syntax import format_pairs, read_pairs, split_items

_WORDS_IN_A_LINE, _LETTERS_IN_A_LINE = 12, 40


def format_experience(experience: Experience) -> Iterator[str]:
    yield from ("", "from examples  # what confidence rests on; no output depends on it")
    if experience.checked:
        yield "  checked {} {}".format(*experience.checked)
    if experience.longest:
        yield f"  longest {experience.longest}"
    if experience.odds:
        yield from format_pairs("odds  ", experience.odds)
    for name, counts in (("slot", experience.slots), ("gap", experience.gaps)):
        for place, fillers in counts.items():
            yield from format_pairs(f"{name} {quote(place)}  ", fillers, str)
    for word, followers in experience.followers.items():
        yield from listed(f"next {quote(word)} ", followers)
    yield from listed("words", experience.words)
    yield from listed("letters", experience.letters, _LETTERS_IN_A_LINE)
    yield from listed("tags", experience.tags)


def listed(heading: str, words: Iterable[str], width: int = _WORDS_IN_A_LINE) -> Iterator[str]:
    ordered = sorted(words)
    for start in range(0, len(ordered), width):
        yield f"  {heading} " + " ".join(map(quote, ordered[start : start + width]))


class ExperienceReader:
    """Takes the section's lines, one at a time."""

    def __init__(self) -> None:
        self._settings, self._words = Experience(), set[str]()
        self._followers: dict[str, frozenset[str]] = {}
        self._counts: dict[str, dict[str, dict[str, int]]] = {"slot": {}, "gap": {}}

    @property
    def experience(self) -> Experience:
        slots, gaps = self._counts.values()
        words, followers = frozenset(self._words), self._followers
        return replace(self._settings, words=words, slots=slots, gaps=gaps, followers=followers)

    def read(self, line: str) -> None:
        match split_items(line):
            case ["checked", right, total] if 0 < _count(total) >= _count(right):
                self._settings = replace(self._settings, checked=(int(right), int(total)))
            case ["longest", tokens]:
                self._settings = replace(self._settings, longest=_count(tokens))
            case ["odds", *pairs]:
                self._settings = replace(self._settings, odds={**self._settings.odds, **_odds(pairs)})
            case ["words", *words]:
                self._words.update(words)
            case ["letters", *letters]:
                self._settings = replace(self._settings, letters=self._settings.letters.union(letters))
            case ["tags", *tags]:
                self._settings = replace(self._settings, tags=self._settings.tags.union(tags))
            case ["next", word, *words] if words:
                self._followers[word] = self._followers.get(word, frozenset()).union(words)
            case ["slot" | "gap" as name, place, *pairs] if len(pairs) % 2 == 0:
                counts = zip(pairs[::2], map(_count, pairs[1::2]), strict=True)
                self._counts[name].setdefault(place, {}).update(counts)
            case _:
                raise GrammarError(
                    "a line here is `checked RIGHT TOTAL`, `longest TOKENS`, `odds`, `next`, `words`, "
                    "`letters` or `tags` with a list, or `slot` or `gap` with a place and counts; "
                    "rules belong above `from examples`"
                )


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise GrammarError(f"found {text!r}, expected a count")
    return int(text)


def _odds(items: Sequence[str]) -> dict[str, float]:
    odds = read_pairs(items)
    if unknown := odds.keys() - {BASE, *PENALTIES}:
        raise GrammarError(f"found {min(unknown)!r}, expected {BASE} or one of {', '.join(PENALTIES)}")
    return odds
