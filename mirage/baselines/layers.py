"""The parts of a Transformer layer. States are (batch, length, width)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mirage.baselines.options import Options
from mirage.neural.attention import attend, split_heads


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """(positions,) -> (positions, width). A position may be negative."""
    angles = positions[:, None] * 10_000 ** (-torch.arange(0, width, 2, device=positions.device) / width)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


class Dropout(nn.Dropout):
    """On a CPU, drawing the mask dominates a small model's step. This gets four decisions from each draw."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        draws = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        uniform = draws.view(torch.int16)[: input.numel()].view(input.shape).to(input.dtype)
        return input * uniform.ge_(self.p * 2**16 - 2**15).div_(1 - self.p)


@dataclass
class Cache:
    """The keys and values, (batch, heads, length, head width), of the tokens that attention has seen."""

    keys: Tensor
    values: Tensor

    def __add__(self, later: "Cache") -> "Cache":
        """This cache with the tokens of `later` after its own. A batch of one stands before every row of `later`."""
        rows = len(later.keys)
        return Cache(
            torch.cat([self.keys.expand(rows, -1, -1, -1), later.keys], 2),
            torch.cat([self.values.expand(rows, -1, -1, -1), later.values], 2),
        )

    def __getitem__(self, rows: Tensor) -> "Cache":
        return Cache(self.keys[rows], self.values[rows])


class Attention(nn.Module):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.heads = options.heads
        self.query = nn.Linear(options.width, options.width, bias=False)
        self.key_value = nn.Linear(options.width, 2 * options.width, bias=False)
        self.output = nn.Linear(options.width, options.width, bias=False)

    def remember(self, states: Tensor) -> Cache:
        return Cache(*split_heads(self.key_value(states), 2 * self.heads).chunk(2, 1))

    def forward(self, states: Tensor, seen: Cache, mask: Tensor | None) -> Tensor:
        queries, bias = self.position(split_heads(self.query(states), self.heads), seen.keys.shape[2], mask)
        mixed: Tensor = self.output(attend(queries, seen.keys, seen.values, bias))
        return mixed

    def position(self, queries: Tensor, keys: int, mask: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """The queries and the bias, with whatever this attention knows of positions added."""
        return queries, mask


class RelativeAttention(Attention):
    """Transformer-XL's self-attention: score(i, j) = (q_i + u) . k_j + (q_i + v) . W sinusoid(i - j)."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.distance = nn.Linear(options.width, options.width, bias=False)
        self.content_bias = nn.Parameter(torch.zeros(options.heads, 1, options.width // options.heads))
        self.distance_bias = nn.Parameter(torch.zeros_like(self.content_bias))

    def position(self, queries: Tensor, keys: int, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """The queries, and a bias for each distance to a key. The queries stand at the last of the keys' positions."""
        _, heads, count, head_width = queries.shape
        distances = torch.arange(keys - 1, -count - 1, -1, device=queries.device)
        table = self.distance(sinusoids(distances, heads * head_width)).unflatten(1, (heads, -1))
        scores = torch.einsum("bhid,rhd->bhir", queries + self.distance_bias, table * head_width**-0.5)
        # Rereading the rows one item shorter slides each by one, which puts distance i - j in column j.
        bias = torch.unflatten(scores.flatten(2)[..., count - 1 : -1], 2, (count, -1))[..., :keys]
        return queries + self.content_bias, bias if mask is None else bias + mask


class Residual(nn.Module):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.dropout, self.norm = Dropout(options.dropout), nn.LayerNorm(options.width)

    def forward(self, states: Tensor, change: Tensor) -> Tensor:
        normalised: Tensor = self.norm(states + self.dropout(change))
        return normalised


class TransformerLayer(nn.Module):
    """Self-attention, attention to the source if this is a decoder's layer, and a feed-forward network."""

    def __init__(self, options: Options, decoder: bool) -> None:
        super().__init__()
        self.attention = RelativeAttention(options) if options.relative else Attention(options)
        self.after_attention = Residual(options)
        if decoder:
            self.source_attention, self.after_source = Attention(options), Residual(options)
        self.feed_forward = nn.Sequential(
            nn.Linear(options.width, options.feed_forward),
            nn.ReLU(),
            nn.Linear(options.feed_forward, options.width),
        )
        self.after_feed_forward = Residual(options)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)

    def forward(
        self,
        states: Tensor,
        mask: Tensor | None,
        past: Cache | None = None,
        source: Cache | None = None,
        source_mask: Tensor | None = None,
    ) -> tuple[Tensor, Cache]:
        """The new states, and `past` with these tokens added."""
        seen = self.attention.remember(states)
        seen = seen if past is None else past + seen
        states = self.after_attention(states, self.attention(states, seen, mask))
        if source is not None:
            states = self.after_source(states, self.source_attention(states, source, source_mask))
        return self.after_feed_forward(states, self.feed_forward(states)), seen
