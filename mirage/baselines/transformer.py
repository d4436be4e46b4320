"""One encoder-decoder Transformer with the variants of Csordás, Irie and Schmidhuber (2021)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mirage.baselines.layers import Cache, TransformerLayer, sinusoids
from mirage.baselines.options import Options
from mirage.baselines.vocabulary import END, PAD, START
from mirage.neural.attention import blocking


class PositionedEmbedding(nn.Module):
    """Tokens E and absolute positions P. teu is sqrt(d) E + P, none is E + P, ped is E + P / sqrt(d)."""

    def __init__(self, options: Options, tokens: int) -> None:
        super().__init__()
        self.width, self.absolute = options.width, not options.relative
        self.weight = nn.Parameter(torch.empty(tokens, self.width))
        self.token_scale = self.width**0.5 if options.embedding == "teu" else 1.0
        self.position_scale = self.width**-0.5 if options.embedding == "ped" else 1.0
        if options.embedding == "teu":
            nn.init.xavier_uniform_(self.weight)
        elif options.embedding == "ped":
            nn.init.kaiming_normal_(self.weight)
        else:
            nn.init.normal_(self.weight)

    def forward(self, tokens: Tensor, offset: int = 0) -> Tensor:
        states = nn.functional.embedding(tokens, self.weight) * self.token_scale
        if not self.absolute:
            return states
        positions = torch.arange(offset, offset + tokens.shape[1], device=tokens.device)
        return states + sinusoids(positions, self.width) * self.position_scale


class Stack(nn.Module):
    """The layers of the encoder or the decoder. A universal stack has one layer, applied at every depth."""

    def __init__(self, options: Options, decoder: bool) -> None:
        super().__init__()
        self.distinct = [
            TransformerLayer(options, decoder) for _ in range(1 if options.universal else options.layers)
        ]
        self.layers = nn.ModuleList(self.distinct)
        self.repeats = options.layers // len(self.distinct)

    def forward(
        self,
        states: Tensor,
        mask: Tensor | None,
        past: Sequence[Cache] = (),
        source: "EncodedSource | None" = None,
    ) -> tuple[Tensor, list[Cache]]:
        """The last states, and a cache for each depth."""
        seen = []
        for depth, layer in enumerate(self.distinct * self.repeats):
            reading = (source.caches[depth % len(self.distinct)], source.mask) if source else ()
            states, cache = layer(states, mask, past[depth] if past else None, *reading)
            seen.append(cache)
        return states, seen


@dataclass(frozen=True)
class EncodedSource:
    """An encoded batch, as each distinct layer of the decoder reads it."""

    caches: list[Cache]
    mask: Tensor

    def __getitem__(self, rows: Tensor) -> "EncodedSource":
        return EncodedSource([cache[rows] for cache in self.caches], self.mask[rows])


class Transformer(nn.Module):
    """Inputs, outputs and the output layer share one embedding. Token arrays are (batch, length), padded.

    `context` is the tokens that stand before every input: the schema library. They attend only to one
    another, so they are encoded once a batch, and the input and the output attend to them.
    """

    context: Tensor

    def __init__(self, options: Options, tokens: int, context: Sequence[int] = ()) -> None:
        super().__init__()
        self.embedding = PositionedEmbedding(options, tokens)
        self.encoder, self.decoder = Stack(options, decoder=False), Stack(options, decoder=True)
        self.output_bias = nn.Parameter(torch.zeros(tokens))
        self.register_buffer("context", torch.tensor([context], dtype=torch.long), persistent=False)

    def encode(self, inputs: Tensor) -> EncodedSource:
        offset = self.context.shape[1]
        mask = nn.functional.pad(blocking(inputs != PAD), (offset, 0))[:, None, None]
        context, past = self.encoder(self.embedding(self.context), None) if offset else (None, [])
        states, _ = self.encoder(self.embedding(inputs, offset), mask, past)
        readers = [layer.source_attention.remember for layer in self.decoder.distinct]
        return EncodedSource(
            [read(states) if context is None else read(context) + read(states) for read in readers], mask
        )

    def decode(
        self, tokens: Tensor, source: EncodedSource, past: Sequence[Cache] = ()
    ) -> tuple[Tensor, list[Cache]]:
        """Scores for the token after each of `tokens`, which follow those in `past`; and the longer past."""
        count, offset = tokens.shape[1], past[0].keys.shape[2] if past else 0
        earlier = torch.ones(count, offset + count, dtype=torch.bool, device=tokens.device).tril(offset)
        states, seen = self.decoder(self.embedding(tokens, offset), blocking(earlier), past, source)
        return nn.functional.linear(states, self.embedding.weight, self.output_bias), seen

    def forward(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        """Scores, (batch, length, tokens), for each token of `outputs` given the true ones before it."""
        shifted = nn.functional.pad(outputs[:, :-1], (1, 0), value=START)
        return self.decode(shifted, self.encode(inputs))[0]

    @torch.no_grad()
    def generate(self, inputs: Tensor, limits: Tensor, may_end: bool = True) -> list[list[int]]:
        """Decode greedily, until each row ends or has `limits[row]` tokens. Finished rows leave the batch."""
        outputs: list[list[int]] = [[] for _ in inputs]
        rows = torch.arange(len(inputs), device=inputs.device)
        source, tokens = self.encode(inputs), torch.full_like(rows, START)
        past: list[Cache] = []
        for length in range(int(limits.max())):
            going = (tokens != END) & (limits[rows] > length)
            if not going.all():
                rows, tokens, source = rows[going], tokens[going], source[going]
                past = [cache[going] for cache in past]
                if not len(rows):
                    break
            scores, past = self.decode(tokens[:, None], source, past)
            tokens = choose(scores[:, 0], may_end)
            for row, token in zip(rows.tolist(), tokens.tolist(), strict=True):
                if token != END:
                    outputs[row].append(token)
        return outputs


def choose(scores: Tensor, may_end: bool) -> Tensor:
    """The best token that may be written: one of the corpus, or the end."""
    first = END if may_end else END + 1
    return scores[..., first:].argmax(-1) + first
