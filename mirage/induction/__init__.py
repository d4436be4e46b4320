"""Finding a grammar from examples: three methods race to find structure, and one synthesiser explains values."""

from mirage.induction.api import induce
from mirage.induction.levels.examples import Example, Examples
from mirage.induction.levels.task import Proposer, Task
from mirage.induction.result import Result

__all__ = ["Example", "Examples", "Proposer", "Result", "Task", "induce"]
