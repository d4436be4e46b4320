"""Phrase structure and its categories, from every way in which small rules could derive each example."""
