"""Everything that can be chosen about a baseline, and the presets. Importing this does not load torch."""

from dataclasses import dataclass, replace

from mirage.errors import MirageError

VARIANTS = ("plain", "universal", "relative", "relative-universal")
EMBEDDINGS = ("teu", "none", "ped")
OPTIMISERS = ("auto", "adam", "muon")
_COUNTS = ("width", "heads", "layers", "feed_forward", "steps", "batch_size", "evaluate_every", "evaluate_on")


@dataclass(frozen=True)
class Options:
    """The defaults are the "cpu" preset."""

    variant: str = "relative-universal"
    embedding: str = "ped"
    end_token: bool = True
    width: int = 64
    heads: int = 4
    layers: int = 3  # of the encoder, and again of the decoder
    feed_forward: int = 128
    dropout: float = 0.1
    steps: int = 4000
    batch_size: int = 64
    optimiser: str = "auto"  # for the layers' matrices; every other parameter is Adam's
    learning_rate: float = 2e-3
    warmup: int = 200
    decay: float = 0.4  # the last share of the steps, over which the rate falls to zero
    evaluate_every: int = 250
    evaluate_on: int = 500  # at most this many examples of each set, the same ones every time
    seed: int = 0
    weight_decay: float = 0.0  # AdamW's: a step shrinks every weight by this times the learning rate
    beta2: float | None = None  # Adam's; None chooses it by how rare the corpus's rarest token is

    def __post_init__(self) -> None:
        for name, choices in (("variant", VARIANTS), ("embedding", EMBEDDINGS), ("optimiser", OPTIMISERS)):
            if getattr(self, name) not in choices:
                raise MirageError(
                    f"there is no {name} {getattr(self, name)!r}; choose from {', '.join(choices)}"
                )
        for name in _COUNTS:
            if getattr(self, name) < 1:
                raise MirageError(f"{name} must be at least 1, not {getattr(self, name)}")
        if self.width % self.heads or self.width % 2:
            raise MirageError(
                f"the width, {self.width}, must be even and a multiple of the {self.heads} heads"
            )
        if not 0 <= self.dropout < 1:
            raise MirageError(f"dropout must be at least 0 and below 1, not {self.dropout}")
        if not 0 < self.learning_rate < float("inf"):
            raise MirageError(f"the learning rate must be a positive number, not {self.learning_rate}")
        if not 0 <= self.weight_decay * self.learning_rate < 1:
            raise MirageError(
                f"the weight decay must be at least 0 and below 1 / the learning rate, not {self.weight_decay}"
            )
        if self.beta2 is not None and not 0 <= self.beta2 < 1:
            raise MirageError(f"beta2 must be at least 0 and below 1, not {self.beta2}")

    @property
    def relative(self) -> bool:
        return "relative" in self.variant

    @property
    def universal(self) -> bool:
        return "universal" in self.variant

    @property
    def muon(self) -> bool:
        """Whether the layers' matrices are trained by Muon.

        Muon fits in far fewer steps, and suits absolute positions. But with it a relative model learns to stop where
        the longest training output did, so "auto" gives those Adam.
        """
        return self.optimiser == "muon" or (self.optimiser == "auto" and not self.relative)


PRESETS = {
    "cpu": Options(),
    # The SCAN settings of Csordás, Irie and Schmidhuber (2021).
    "scan": replace(
        Options(),
        width=128,
        heads=8,
        feed_forward=256,
        steps=50_000,
        batch_size=256,
        optimiser="adam",
        learning_rate=1e-3,
        warmup=0,
        decay=0.0,
        evaluate_every=1000,
    ),
}
