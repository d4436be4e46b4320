"""Training a baseline, and what is measured on the way."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from mirage.baselines.baseline import FORMAT, Baseline, digest, words
from mirage.baselines.batches import BatchSampler, NumberedPairs, by_length
from mirage.baselines.library import library_tokens
from mirage.baselines.muon import Muon
from mirage.baselines.options import Options
from mirage.baselines.spacing import with_spacing
from mirage.baselines.transformer import choose
from mirage.baselines.vocabulary import PAD, TokenVocabulary
from mirage.corpus import Corpus, as_corpus
from mirage.errors import CorpusError, GrammarError
from mirage.files import StrPath
from mirage.grammar.tokens import Tokenizer
from mirage.interface import Grammar
from mirage.neural.curves import Panel, plot_curves
from mirage.neural.devices import Team
from mirage.neural.loop import Draw, Metrics, RunState, Schedule, TrainingTask, checkpoint_format, train
from mirage.storage import CHECKPOINT_FILE

CURVES_FILE = "curves.png"
MAX_LIBRARY = 8192  # tokens
MUON_RATE = 5  # times Adam's
SHORT_BETA2, LONG_BETA2 = 0.98, 0.999  # Adam remembers a gradient's size for 50 steps, or for 1,000

PANELS = (
    Panel(
        "Accuracy",
        {
            "iid_accuracy": "in distribution",
            "valid_accuracy": "out of distribution",
            "training_accuracy": "training examples",
        },
        limits=(-0.03, 1.03),
    ),
    Panel(
        "Loss",
        {"iid_loss": "in distribution", "valid_loss": "out of distribution", "loss": "training batches"},
        logarithmic=True,
    ),
    Panel(
        "Out-of-distribution loss, split",
        {"ever_right_loss": "examples ever right", "never_right_loss": "examples never right"},
    ),
)


def train_baseline(
    pairs: Iterable[Any],
    folder: StrPath,
    options: Options | None = None,
    *,
    valid: Iterable[Any] | None = None,
    iid: Iterable[Any] | None = None,
    library: Grammar | None = None,
    tokenizer: Tokenizer | None = None,
    device: str = "auto",
    progress: Callable[[RunState], None] | None = None,
) -> RunState:
    """Train in `folder`, or go on with the run that it holds. `Baseline.load(folder)` gives the model.

    The model that is kept is the most accurate on `valid`, which should be out of distribution; without it,
    the last. `iid` is held-out examples like the training ones, and is only logged.
    """
    options, corpus = options or Options(), as_corpus(pairs)
    given = {"iid": iid, "valid": valid}
    watched = {name: as_corpus(examples) for name, examples in given.items() if examples is not None}
    tokenizer = tokenizer or (_library_tokenizer(library, corpus) if library else Tokenizer())
    context = _context(library, tokenizer)
    sides = (words(tokenizer, side) for side in chain(corpus.inputs, corpus.outputs))
    selected_on = digest(watched["valid"]) if "valid" in watched else None
    baseline = Baseline(options, tokenizer, TokenVocabulary.of(chain(sides, [context])), context, selected_on)
    task = TranslationTask(baseline, corpus, watched)
    beta2 = _stored_beta2(Path(folder)) if options.beta2 is None else options.beta2
    beta2 = choose_beta2(task.examples, options.batch_size) if beta2 is None else beta2
    state = train(task, _schedule(options, beta2), folder, device=device, progress=progress)
    if Team.current().rank == 0:
        plot_curves(state.history, PANELS, Path(folder) / CURVES_FILE)
    return state


def _library_tokenizer(library: Grammar, corpus: Corpus) -> Tokenizer:
    """The library's tokenizer. A model writes no glue, so spacing that templates hold is read off the corpus."""
    return with_spacing(library.tokenizer, corpus.outputs) if library.needs_format_2 else library.tokenizer


def _context(library: Grammar | None, tokenizer: Tokenizer) -> tuple[str, ...]:
    tokens = words(tokenizer, library_tokens(library)) if library else []
    if len(tokens) > MAX_LIBRARY:
        raise GrammarError(
            f"the library takes {len(tokens):,} tokens, and a baseline's context holds {MAX_LIBRARY:,}; "
            "give a smaller grammar"
        )
    return tuple(tokens)


def choose_beta2(examples: NumberedPairs, batch_size: int) -> float:
    """Adam's beta2: `SHORT_BETA2`, unless some token stays out of the batches for longer than that remembers.

    While a token is absent, the softmax gives its embedding a tiny gradient, much the same for every absent
    token. Once Adam has forgotten the token's last large gradient, it scales the tiny one up to full steps.
    All rare tokens then drift the same way, until the model cannot tell them apart.
    """
    pairs = zip(examples.inputs, examples.outputs, strict=True)
    holding = Counter(token for source, target in pairs for token in {*source, *target})
    steps_between = len(examples.inputs) / (batch_size * min(holding.values()))
    return LONG_BETA2 if steps_between > 1 / (1 - SHORT_BETA2) else SHORT_BETA2


def _stored_beta2(folder: Path) -> float | None:
    """The beta2 of the run in `folder`, if there is one: a run goes on as it began."""
    if not (folder / CHECKPOINT_FILE).exists():
        return None
    stored = checkpoint_format(FORMAT).load(folder / CHECKPOINT_FILE)
    with stored.interpreting():
        return float(stored.settings["run"]["betas"][1])


def _schedule(options: Options, beta2: float) -> Schedule:
    return Schedule(
        options.steps,
        options.learning_rate,
        options.warmup,
        options.decay,
        betas=(0.9, beta2),
        weight_decay=options.weight_decay,
        evaluate_every=options.evaluate_every,
        seed=options.seed,
    )


class TranslationTask(TrainingTask[list[int]]):
    """Predict each token of an output from the input and the true tokens before it."""

    format = FORMAT

    def __init__(self, baseline: Baseline, corpus: Corpus, watched: dict[str, Corpus]) -> None:
        options = self.options = baseline.options
        self.model = self.network = baseline.network
        self.settings = {**baseline.settings(), "training_set": digest(corpus)}
        self.select_by = ("valid_accuracy",) if "valid" in watched else ()
        self.examples = baseline.examples(corpus, options.end_token)
        if not any(words(baseline.tokenizer, output) for output in corpus.outputs):
            raise CorpusError(
                "no output has a token to learn; check the columns and the tokens", corpus.source
            )
        self.sampler = BatchSampler(np.array(self.examples.lengths()), options.batch_size, options.seed)
        self.batch_tokens = options.batch_size * sum(map(len, self.examples.outputs)) / len(corpus)
        watched = watched if "iid" in watched else {"training": corpus, **watched}
        self.watched = {
            name: baseline.examples(_sample(examples, options.evaluate_on), options.end_token)
            for name, examples in watched.items()
        }

    def optimisers(self, schedule: Schedule) -> list[torch.optim.Optimizer]:
        if not self.options.muon:
            return super().optimisers(schedule)
        matrices = [layer.weight for layer in self.network.modules() if isinstance(layer, torch.nn.Linear)]
        taken = set(matrices)
        others = [weights for weights in self.network.parameters() if weights not in taken]
        muon = Muon(matrices, MUON_RATE * schedule.learning_rate, schedule.weight_decay / MUON_RATE)
        return [muon, schedule.adam(others)]

    def batches(self, draws: Iterator[Draw], device: torch.device) -> Generator[list[int], None, None]:
        return (self.sampler.rows(draw.step * draw.size + draw.rank).tolist() for draw in draws)

    def loss(self, batch: list[int], device: torch.device) -> dict[str, Tensor]:
        inputs, outputs = self.examples.batch(batch, device)
        # Over the mean number of tokens, not this batch's, so that sorting by length favours no example.
        return {"loss": _token_losses(self.network(inputs, outputs), outputs).sum() / self.batch_tokens}

    def evaluate(self, device: torch.device, notes: dict[str, Tensor]) -> Metrics:
        metrics: Metrics = {}
        for name, examples in self.watched.items():
            losses, right = self.measure(examples, device)
            metrics |= {
                f"{name}_accuracy": int(right.sum()) / len(right),
                f"{name}_loss": float(losses.mean()),
            }
            if name == "valid":
                notes["losses"] = torch.cat([notes.get("losses", torch.empty(0)), losses[None]])
                notes["ever_right"] = right | notes.get("ever_right", right)
        return metrics

    def measure(self, examples: NumberedPairs, device: torch.device) -> tuple[Tensor, Tensor]:
        """Each example's loss a token, and whether it is right.

        Greedy decoding is right exactly when every token is the best one given the true tokens before it, so
        one pass settles it. With no end token, that is the accuracy at the oracle length.
        """
        count = len(examples.inputs)
        losses, right = torch.zeros(count), torch.zeros(count, dtype=torch.bool)
        for rows in by_length(examples.lengths()):
            inputs, outputs = examples.batch(rows, device)
            scores, real = self.network(inputs, outputs), outputs != PAD
            losses[rows] = (_token_losses(scores, outputs).sum(1) / real.sum(1).clamp(min=1)).cpu()
            right[rows] = ((choose(scores, self.options.end_token) == outputs) | ~real).all(1).cpu()
        return losses, right

    def revise(self, history: list[Metrics], notes: dict[str, Tensor]) -> list[Metrics]:
        """Split every record's validation loss by whether an example has been right at any evaluation yet."""
        if not notes:
            return history
        groups = {"ever_right_loss": notes["ever_right"], "never_right_loss": ~notes["ever_right"]}
        return [
            {name: value for name, value in record.items() if name not in groups}
            | {name: float(losses[members].mean()) for name, members in groups.items() if members.any()}
            for record, losses in zip(history, notes["losses"], strict=True)
        ]


def _token_losses(scores: Tensor, outputs: Tensor) -> Tensor:
    losses = cross_entropy(scores.flatten(0, 1), outputs.flatten(), ignore_index=PAD, reduction="none")
    return losses.view_as(outputs)


def _sample(corpus: Corpus, size: int) -> Corpus:
    return corpus.subset(np.random.default_rng(0).permutation(len(corpus))[:size].tolist())
