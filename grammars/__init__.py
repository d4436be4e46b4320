"""Bundled grammars and the corpora that they were induced from."""
