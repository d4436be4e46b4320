"""Reading, checking, writing and splitting examples."""

from mirage.corpus.appending import append_examples, check_appendable
from mirage.corpus.checks import check_corpus
from mirage.corpus.corpus import Corpus, Side, as_corpus, as_text
from mirage.corpus.reading import FORMATS, read_commands, read_corpus
from mirage.corpus.splits import (
    Split,
    split_at_random,
    split_by_length,
    split_by_phrase,
    split_by_primitive,
    without_phrases,
)
from mirage.corpus.writing import TEXT_FORMATS, format_pairs, write_corpus

__all__ = [
    "FORMATS",
    "TEXT_FORMATS",
    "Corpus",
    "Side",
    "Split",
    "append_examples",
    "as_corpus",
    "as_text",
    "check_appendable",
    "check_corpus",
    "format_pairs",
    "read_commands",
    "read_corpus",
    "split_at_random",
    "split_by_length",
    "split_by_phrase",
    "split_by_primitive",
    "without_phrases",
    "write_corpus",
]
