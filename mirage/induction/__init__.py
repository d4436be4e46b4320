"""Finding a grammar from examples: one hypothesis, objective, template solver and set of edits."""

from mirage.induction.api import induce
from mirage.induction.examples import Example, Examples
from mirage.induction.result import Result
from mirage.induction.task import Proposer, Task

__all__ = ["Example", "Examples", "Proposer", "Result", "Task", "induce"]
