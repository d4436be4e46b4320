"""Induction of grammars whose values are integers. docs/method.md describes the method."""

from mirage.induction.levels.proposers.arithmetic.proposer import ArithmeticProposer

__all__ = ["ArithmeticProposer"]
