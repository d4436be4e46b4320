"""Tagged sentences: a word a line, as in CoNLL, or a sentence, a tab and its tags on one line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from mirage.corpus.delimited import ARROWS
from mirage.corpus.intents.sentences import Annotations, Sentence
from mirage.corpus.intents.tags import TAG, spans_of, tagged_sentence
from mirage.corpus.names import paired_columns
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError

_SAMPLE_LINES = 1000  # a text may go on for long before its first slot
_COMMENT = re.compile(r"#\s*(intent|text)(?:\s*[=:]\s*|\s+)(.*)", re.IGNORECASE)
_MOST_COLUMNS = 12  # CoNLL-U Plus has its tags in the eleventh
_HEADER = re.compile(r"(?!.-)(\w+[ _-])?(tag|label|slot|ner|bio|iob)s?", re.IGNORECASE)
_PAIRS = "if the file holds plain pairs, pass --format tsv"


class TaggedLine(NamedTuple):
    line: int
    text: str
    cells: list[str]

    def tags(self, column: int) -> list[str]:
        """The tags in that column; none if it holds anything else. ATIS has its intent in place of the last."""
        tags = self.cells[column].split() if column < len(self.cells) else []
        tags = tags[:-1] if self.is_framed else tags
        return tags if all(map(TAG.fullmatch, tags)) else []

    @property
    def is_framed(self) -> bool:
        return self.text.startswith("BOS ") and self.cells[0].endswith(" EOS")


def is_tagged(source: SourceFile) -> bool:
    """Whether one column is mostly tags, with a named slot and either an `O` or a slot of several words.

    Not all lines need fit, so that a damaged one gets an error. A header such as input/output means pairs.
    """
    rows = _sample(source)
    if not rows or paired_columns(rows[0].cells):
        return False
    if any(
        all(mark in row.text and "\t" not in row.text for row in rows) for mark in (*ARROWS, *",;|", "OUT:")
    ):
        return False
    column = _tag_column(rows)
    tagged = [tags for row in rows if (tags := row.tags(column))]
    tags = [tag for tags in tagged for tag in tags]
    spans = [span for span in spans_of(tags) if span[0][0].isalpha()]
    is_scheme = "O" in tags or any(tags[first][0] == "B" and last > first for _, first, last in spans)
    return 3 * len(tagged) >= 2 * len(rows) and bool(spans) and is_scheme


def read_bio(source: SourceFile) -> TextTable:
    found, sample = Annotations(source.name), _sample(source)
    column = _tag_column(sample)
    if not (tagged := [row for row in sample if row.tags(column)]):
        raise found.error(f"found no column of tags such as O and B-city; {_PAIRS}", 1)
    header = sample[0] if _HEADER.fullmatch("".join(sample[0].cells[column : column + 1])) else None
    rows = (row for row in _rows(source) if row != header)
    width = Counter(len(row.cells) for row in tagged).most_common(1)[0][0]
    read = _sentence_a_line if any(len(row.tags(column)) > 1 for row in tagged) else _word_a_line
    found.sentences += read(found, rows, [row for row in tagged if len(row.cells) == width], column)
    return found.table("bio")


def _rows(source: SourceFile) -> Iterator[TaggedLine]:
    """Each line with its cells.

    Cells are cut at tabs, or else at spaces. A blank line has none, and nor has -DOCSTART-.
    """
    for number, line in enumerate(source.lines(), 1):
        text = "" if line.lstrip().startswith("-DOCSTART-") else line.strip().lstrip("\ufeff")
        cells = text.split("\t" if "\t" in text else " ")
        yield TaggedLine(number, text, list(filter(None, map(str.strip, cells))))


def _sample(source: SourceFile) -> list[TaggedLine]:
    rows = islice(_rows(source), _SAMPLE_LINES)
    return [row for row in rows if len(row.cells) > 1 and not row.text.startswith("#")]


def _tag_column(rows: Sequence[TaggedLine]) -> int:
    """The last column that is mostly tags; failing that, the one with most."""
    counts = [sum(bool(row.tags(column)) for row in rows) for column in range(_MOST_COLUMNS)]
    return max(range(_MOST_COLUMNS), key=lambda column: (min(3 * counts[column], 2 * len(rows)), column))


def _word_a_line(
    found: Annotations, rows: Iterable[TaggedLine], sample: list[TaggedLine], column: int
) -> Iterator[Sentence]:
    others = [c for c in range(len(sample[0].cells)) if c != column]
    word = next((c for c in others if not all(row.cells[c].isdecimal() for row in sample)), others[0])
    if len(others) > 1:
        cause = (
            f"took words from column {word + 1} and tags from column {column + 1}, and passed over the others"
        )
        found.warn(cause, sample[0].line)
    blocks = [list(block) for is_filled, block in groupby(rows, lambda row: bool(row.cells)) if is_filled]
    lasts = [block[-1] for block in blocks if not block[-1].text.startswith("#")]
    ends_with_intent = len(lasts) > 1 and all(len(row.cells) == 1 for row in lasts)
    said: dict[str, str] = {}
    for block in blocks:
        if ends_with_intent and not block[-1].text.startswith("#"):
            said["intent"] = block.pop().text
        words = list(_without_comments(block, column, said))
        for row in words:
            if len(row.tags(column)) != 1 or len(row.cells) <= len(others):
                raise _misfit(found, row, f"{len(others) + 1} columns, with a tag such as O or B-city")
            if len(row.cells) > len(others) + 1:
                found.warn(f"passed over what follows column {len(others) + 1}", row.line)
        if words:
            columns = [row.cells[word] for row in words], [row.cells[column] for row in words]
            yield tagged_sentence(words[0].line, *columns, said.pop("intent", ""), said.pop("text", ""))
    if len(blocks) == 1:
        found.warn(
            f"took all lines for one sentence, as no empty line parts them; {_PAIRS}", blocks[0][0].line
        )


def _sentence_a_line(
    found: Annotations, rows: Iterable[TaggedLine], sample: list[TaggedLine], column: int
) -> Iterator[Sentence]:
    others = [c for c in range(len(sample[0].cells)) if c != column]
    text = max(
        others, key=lambda c: sum(len(row.cells[c].split()) == len(row.tags(column)) for row in sample)
    )
    labels = [c for c in others if c != text and not all(re.search(r"\d", row.cells[c]) for row in sample)]
    intent = labels[0] if len(labels) == 1 else None
    for other in sorted(set(others) - {text, intent}):
        found.warn(f"passed over column {other + 1}", sample[0].line)
    said: dict[str, str] = {}
    for row in _without_comments((row for row in rows if row.cells), column, said):
        if not (tags := row.tags(column)) or len(row.cells) != len(others) + 1:
            raise _misfit(
                found, row, f"{len(others) + 1} columns between tabs, one with tags such as O B-city"
            )
        words, name = row.cells[text].split(), said.pop("intent", "") if intent is None else row.cells[intent]
        if row.is_framed:
            words, tags, name = words[1:-1], tags[1:], row.cells[column].split()[-1]
        if len(words) != len(tags):
            raise _misfit(found, row, f"a tag for each of {len(words)} words, not {len(tags)} tags")
        yield tagged_sentence(row.line, words, tags, name)


def _without_comments(rows: Iterable[TaggedLine], column: int, said: dict[str, str]) -> Iterator[TaggedLine]:
    """The rows that are no comments. What `# intent` and `# text` say is put in `said`."""
    for row in rows:
        comment = _COMMENT.fullmatch(row.text)
        if not row.text.startswith("#") or (row.tags(column) and not re.match(r"# ?[\w-]+ ?[=:] ", row.text)):
            yield row
        elif comment:
            said[comment[1].lower()] = comment[2]


def _misfit(found: Annotations, row: TaggedLine, expected: str) -> CorpusError:
    return found.error(f"found {row.text[:60]!r}; expected {expected}; {_PAIRS}", row.line)
