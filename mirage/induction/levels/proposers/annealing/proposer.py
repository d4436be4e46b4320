"""The edit proposer."""

from collections.abc import Iterator

from mirage.induction.levels.descent import leaves_only_noise
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.proposers.annealing.board import board_for
from mirage.induction.levels.proposers.annealing.chain import Chain
from mirage.induction.levels.task import Task

STAGE = 45  # steps for each word worth editing
_ATTEMPTS = 4  # in a round; twice as many for each round without improvement
_STAGES = 9  # in one attempt
_MOST_WORDS = 60  # more than this many are not worth more steps
_ROUNDS = 16  # of the search, after which it makes no more attempts
_SMALL = 15  # rules; once all is explained, each so many earn one more round of shortening
_PATIENCE = 3  # rounds without improvement, while some example is wrong


class EditProposer:
    """Edits patterns, templates and levels. One attempt in four first goes on from the best grammar."""

    name = "edits"

    def __init__(self, waits: bool = False) -> None:
        self.waits = waits  # on a large corpus, for a round of the other proposers

    def attempts(self, task: Task) -> int:
        if task.examples.values != "tokens" or task.round >= _ROUNDS or task.examples.is_lines:
            return 0
        if task.grammar.computes or task.grammar.has_shapes:
            return 0  # its table cannot hold those rules
        if (
            task.origin != self.name
            and task.grammar.rules
            and leaves_only_noise(task.grammar, task.wrong, task.examples)
        ):
            return 0
        if task.grammar.categories and (task.origin == "start" or task.examples.protected.any()):
            return 0  # the user's categories would be lost
        if self.waits and not task.is_small and task.round == 0 and task.origin != self.name:
            return 0
        if not len(task.wrong):
            return _ATTEMPTS if task.stale <= min(len(task.grammar.rules) // _SMALL, _PATIENCE) else 0
        return _ATTEMPTS << task.stale if task.stale < _PATIENCE else 0

    def propose(self, task: Task) -> Iterator[Hypothesis]:
        board = board_for(task)
        if len(board.sample):
            chain = Chain(board, task.seed, task.stopped)
            if task.attempt % 2 and not len(task.wrong):
                chain.work["slicing"] = 0  # a slice may only undo what another rule should not have written
            stage = STAGE * min(board.editable, _MOST_WORDS)
            slower = 1 + task.attempt // _ATTEMPTS  # a round's later attempts make fewer and longer runs
            chain.explore(
                _STAGES * stage,
                slower * stage,
                going_on=task.attempt % _ATTEMPTS == 0 and bool(task.grammar.rules),
            )
            yield board.hypothesis(chain.best)
