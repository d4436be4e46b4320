"""A Transformer with its vocabulary: text in, text out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from mirage.baselines.batches import NumberedPairs, by_length, padded
from mirage.baselines.options import Options
from mirage.baselines.transformer import Transformer
from mirage.baselines.vocabulary import END, TokenVocabulary
from mirage.corpus import Corpus, as_corpus
from mirage.errors import CorpusError, ModelError, SolveError
from mirage.files import StrPath
from mirage.grammar.tokens import Text, Tokenizer
from mirage.neural.devices import choose_device, seeded
from mirage.neural.loop import checkpoint_format
from mirage.storage import CHECKPOINT_FILE, MODEL_FILE, Format

FORMAT = Format("baseline model", 1)
MAX_TOKENS = 2048  # in an input or an output: attention needs memory in proportion to the square
OVERRUN = 8  # when scoring, an output this much longer than the expected one is wrong already, and is cut off
# A run resumes only with equal settings. The first two may change, and the schedule stores the others.
_SCHEDULE_ONLY = ("steps", "evaluate_every", "weight_decay", "beta2")


@dataclass(frozen=True)
class BaselineScore:
    """`outputs` and `right` have an item for each example."""

    outputs: list[str] = field(repr=False)
    right: list[bool] = field(repr=False)

    @property
    def accuracy(self) -> float:
        return sum(self.right) / len(self.right)


@dataclass(frozen=True)
class Baseline:
    """`library` is the tokens in the model's context. `selected_on` is a digest of its validation set."""

    options: Options
    tokenizer: Tokenizer
    vocabulary: TokenVocabulary = field(repr=False)
    library: tuple[str, ...] = field(default=(), repr=False)
    selected_on: str | None = field(default=None, repr=False)

    @cached_property
    def network(self) -> Transformer:
        with seeded(self.options.seed):
            return Transformer(self.options, len(self.vocabulary), self.vocabulary.encode(self.library))

    @staticmethod
    def load(folder: StrPath, *, last: bool = False, device: str = "auto") -> "Baseline":
        """The model that a training run kept, or with `last` the one at its latest checkpoint."""
        path = Path(folder)
        if not path.exists():
            raise ModelError("no such folder; give the one that `mirage baseline train -o` wrote", str(path))
        if last:
            stored = checkpoint_format(FORMAT).load(path / CHECKPOINT_FILE)
        else:
            stored = FORMAT.load(path / MODEL_FILE if path.is_dir() else path)
        with stored.interpreting():
            baseline = Baseline._from_settings(stored.settings["run"] if last else stored.settings)
            stored.restore(baseline.network, "model." if last else "")
        baseline.network.to(choose_device(device))
        return baseline

    def solve_many(self, commands: Iterable[Text], limit: int = 256) -> list[str]:
        """The greedy output for each command, of at most `limit` tokens."""
        if isinstance(commands, str):
            raise SolveError("solve_many takes a list of commands, not one string")
        inputs = [self.encode(command) for command in commands]
        if any(len(tokens) > MAX_TOKENS + 1 for tokens in inputs):
            raise SolveError(f"a command passes the baselines' limit of {MAX_TOKENS:,} tokens")
        outputs = self._generate(inputs, [limit] * len(inputs), self.options.end_token)
        return [self._text(output) for output in outputs]

    def score(self, pairs: Iterable[Any], *, oracle_length: bool = False) -> BaselineScore:
        """Decode every input and compare, token for token. An oracle says how long each output must be."""
        examples = self.examples(as_corpus(pairs), end_token=False)
        limits = [len(expected) + (0 if oracle_length else OVERRUN) for expected in examples.outputs]
        outputs = self._generate(examples.inputs, limits, self.options.end_token and not oracle_length)
        right = [output == expected for output, expected in zip(outputs, examples.outputs, strict=True)]
        return BaselineScore([self._text(output) for output in outputs], right)

    def _generate(self, inputs: list[list[int]], limits: list[int], may_end: bool) -> list[list[int]]:
        device = self.network.eval().output_bias.device
        outputs: dict[int, list[int]] = {}
        for rows in by_length([len(tokens) + len(self.library) // 4 for tokens in inputs]):
            batch = padded([inputs[row] for row in rows], device)
            lengths = torch.tensor([limits[row] for row in rows], device=device)
            outputs.update(zip(rows, self.network.generate(batch, lengths, may_end), strict=True))
        return [outputs[row] for row in range(len(inputs))]

    def _text(self, numbers: Sequence[int]) -> str:
        return self.tokenizer.join(self.vocabulary.decode(numbers))

    # The rest serves training and the commands, and is not part of the public interface.

    def was_selected_on(self, corpus: Corpus) -> bool:
        return self.selected_on == digest(corpus)

    def unseen(self, corpus: Corpus) -> dict[str, int]:
        """How often each token of the inputs occurs that the model reads as unknown, commonest first."""
        known = set(self.vocabulary.tokens)
        counts = Counter(token for command in corpus.inputs for token in words(self.tokenizer, command))
        return {token: count for token, count in counts.most_common() if token not in known}

    def encode(self, text: Text, end_token: bool = True) -> list[int]:
        return self.vocabulary.encode(words(self.tokenizer, text)) + [END] * end_token

    def examples(self, corpus: Corpus, end_token: bool) -> NumberedPairs:
        """A corpus as the numbers of its tokens. Inputs always carry the end token, and outputs if `end_token`."""
        inputs = [self.encode(command) for command in corpus.inputs]
        outputs = [self.encode(output, end_token) for output in corpus.outputs]
        for line, source, target in zip(corpus.lines, inputs, outputs, strict=True):
            if (length := max(len(source) - 1, len(target) - end_token)) > MAX_TOKENS:
                raise CorpusError(
                    f"this example has {length:,} tokens on one side, and a baseline takes at most "
                    f"{MAX_TOKENS:,}; shorten it or leave it out",
                    corpus.source,
                    line,
                )
        return NumberedPairs(inputs, outputs)

    def settings(self) -> dict[str, Any]:
        """All but the weights, as JSON, less the options that only the training schedule stores."""
        options = {k: v for k, v in asdict(self.options).items() if k not in _SCHEDULE_ONLY}
        return {
            "options": options,
            "tokenizer": self.tokenizer.settings(),
            "library": self.library,
            "vocabulary": self.vocabulary.tokens,
            "validation_set": self.selected_on,
        }

    @staticmethod
    def _from_settings(settings: dict[str, Any]) -> "Baseline":
        tokenizer: dict[str, Any] = {
            k: frozenset(v) if isinstance(v, list) else v for k, v in dict(settings["tokenizer"]).items()
        }
        return Baseline(
            Options(**settings["options"]),
            Tokenizer(**tokenizer),
            TokenVocabulary(tuple(settings["vocabulary"])),
            tuple(settings["library"]),
            settings["validation_set"],
        )


def words(tokenizer: Tokenizer, text: Text) -> list[str]:
    tokens = tokenizer.split(text)
    return [tokenizer.key(token) for token in tokens] if tokenizer.ignore_case else tokens


def digest(corpus: Corpus) -> str:
    return hashlib.sha256(json.dumps(list(corpus)).encode()).hexdigest()
