"""Every error that MIRAGE raises on purpose."""


class MirageError(Exception):
    """The root of them all. Its text says where, what was found and what to do."""


class FileError(MirageError):
    """Something is wrong at a place in a file. `source`, `line` and `column` are None where unknown."""

    def __init__(
        self, cause: str, source: str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(cause, source, line, column)
        self.cause, self.source, self.line, self.column = cause, source, line, column

    def __str__(self) -> str:
        place = [self.source, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.cause}" if where else self.cause


class CorpusError(FileError):
    """Examples cannot be read."""


class GrammarError(FileError):
    """A grammar cannot be read, or breaks a rule of the formalism."""


class ModelError(FileError):
    """Weights, a checkpoint or features are missing, damaged or made for something else."""


class SolveError(MirageError):
    """A command has no answer: an unknown word, a stuck reduction, or a limit passed."""


class MissingExtraError(MirageError, ImportError):
    """A feature needs an optional part of the install. The text gives the command that adds it."""
