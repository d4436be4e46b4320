"""How far to trust an answer: what the examples showed, the doubts about a new command, and its confidence."""
