"""How far to trust an answer: the doubts about it, and its confidence."""
