"""A small frozen sentence encoder, whose vectors help the weights to choose. The rules still give every answer."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mirage.errors import MissingExtraError, ModelError
from mirage.extras import require_extra
from mirage.grammar.encoding import SUFFIX, Encoding

EncoderArray = NDArray[Any]

_LAYERS = (1, 3)  # early ones know most about a word itself
_AT_ONCE, _REMEMBERED, _LONGEST = 64, 20_000, 256  # commands; and word pieces in one


class Vectors(NamedTuple):
    """`tokens` has a row for each token of a command, and `whole` stands for all of it."""

    tokens: EncoderArray
    whole: EncoderArray


class Encoder:
    """From a model hub or a folder. Only safetensors are read, and no code of the model's is run."""

    def __init__(self, name: str) -> None:
        try:
            require_extra("encoder", "an encoder")
        except MissingExtraError as error:
            raise ModelError(str(error), name) from None
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        try:
            self._model = AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False
            ).eval()
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ModelError(f"the encoder cannot be loaded: {str(error).splitlines()[0]}", name) from None
        self._known = dict[tuple[str, ...], Vectors]()

    def vectors(self, commands: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[Vectors]:
        """The vectors of each command. A command is given as its tokens and the gap before each."""
        typed = [tuple(gap + word for word, gap in zip(*command, strict=True)) for command in commands]
        known = {pieces: found for pieces in typed if (found := self._known.get(pieces))}
        new = sorted(dict.fromkeys(pieces for pieces in typed if pieces not in known), key=len)
        for at in range(0, len(new), _AT_ONCE):
            known |= zip(new[at : at + _AT_ONCE], self._encoded(new[at : at + _AT_ONCE]), strict=True)
        self._known = (
            self._known | known if len(commands) > 1 and len(self._known) < _REMEMBERED else self._known
        )
        return [known[pieces] for pieces in typed]

    def _encoded(self, commands: Sequence[Sequence[str]]) -> list[Vectors]:
        import torch

        texts = ["".join(pieces).encode(errors="replace").decode() for pieces in commands]
        batch = self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=_LONGEST,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets, found = batch.pop("offset_mapping").numpy(), list[Vectors]()
        with torch.inference_mode():
            states = [
                layer.numpy() for layer in self._model(**batch, output_hidden_states=True).hidden_states
            ]
        for row, pieces in enumerate(commands):
            ends = np.array([0, *accumulate(map(len, pieces))])[:, None]
            starts, stops = offsets[row].T
            shares = ((starts < ends[1:]) & (stops > ends[:-1]) & (stops > starts)).astype(np.float32)
            layers = [_unit(shares @ states[min(layer, len(states) - 1)][row]) for layer in _LAYERS]
            found.append(
                Vectors(np.hstack(layers), _unit(batch["attention_mask"][row].numpy() @ states[-1][row]))
            )
        return found


@cache
def encoder_named(name: str) -> Encoder:
    return Encoder(name)


def encoder_of(encoding: Encoding | None) -> Encoder | None:
    """A grammar's encoder, or None if it has none or that cannot be used."""
    return encoder_named(encoding.name) if encoding and not fault_of(encoding) else None


def fault_of(encoding: Encoding) -> str:
    """Why a grammar's encoder cannot be used, or "" if it can."""
    return _failure(encoding.name) if encoding.arrays else f"its file `*{SUFFIX}` is not beside the grammar"


@cache
def _failure(name: str) -> str:
    try:
        encoder_named(name)
    except ModelError as error:
        return str(error)
    return ""


def _unit(vectors: EncoderArray) -> EncoderArray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
