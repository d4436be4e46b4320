"""Reading, checking, writing and splitting examples."""

from mirage.corpus.checks import check_corpus
from mirage.corpus.corpus import Corpus, Side, as_corpus, as_text
from mirage.corpus.reading import FORMATS, read_corpus

__all__ = ["FORMATS", "Corpus", "Side", "as_corpus", "as_text", "check_corpus", "read_corpus"]
