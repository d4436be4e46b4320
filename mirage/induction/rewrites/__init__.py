"""The method for outputs that are their commands with local changes: in words, or within them."""
