"""Induction for corpora with a large lexicon, literal output structure or word categories."""

from mirage.induction.categories.proposer import CategoryProposer

__all__ = ["CategoryProposer"]
