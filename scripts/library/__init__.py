"""Converts CLDR's data, and the words in `words/`, into the grammar files of `grammars/library`."""
