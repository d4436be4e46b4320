"""The decomposer's size and its training, with their defaults. Importing this does not load torch."""

from dataclasses import dataclass, field

from mirage.errors import MirageError

REACH = 2  # items further apart than this differ only in their direction
RELATIONS = 5  # of two schemas: an earlier level, earlier in its level, itself, later, a later level
BIAS_SCALE = 8.0  # biases must grow far larger than weights, and Adam moves both at one speed
LEAST_LOG_FIT = -30.0  # smaller fits would become denormal numbers, which are slow


@dataclass(frozen=True)
class Architecture:
    """The size of a decomposer. `depth` is how often its one layer is applied."""

    width: int = 48
    heads: int = 4
    depth: int = 4
    embedding: int = 96

    def __post_init__(self) -> None:
        for name, size in vars(self).items():
            if not isinstance(size, int) or not 1 <= size <= 1024:
                raise MirageError(f"the network's {name} must be 1 to 1,024, and is {size}")
        if self.width % self.heads:
            raise MirageError(f"a width of {self.width} cannot be shared among {self.heads} heads")


@dataclass(frozen=True)
class TrainingOptions:
    """Commands have up to `max_length` tokens in training, and up to twice as many in validation."""

    architecture: Architecture = field(default_factory=Architecture)
    steps: int = 6000
    batch_size: int = 64  # states, in each process
    learning_rate: float = 2e-3
    max_length: int = 60
    validation_states: int = 2048
    evaluate_every: int = 750
    seed: int = 0
    workers: int | None = (
        None  # processes that draw batches; by default none on the CPU, else the spare cores
    )
