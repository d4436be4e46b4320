"""Finding a grammar from examples: one hypothesis, objective, template solver and set of edits."""

from mirage.induction.api import induce
from mirage.induction.levels.examples import Example, Examples
from mirage.induction.levels.task import Proposer, Task
from mirage.induction.result import Result

__all__ = ["Example", "Examples", "Proposer", "Result", "Task", "induce"]
