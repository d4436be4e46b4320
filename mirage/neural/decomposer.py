"""The decomposer: a Transformer that reads a schema library and a working sequence, and marks the next step.

Its tokens are one for "no schema applies", one for each schema and one for each item of the sequence. One
layer is applied several times. Nothing has an absolute position or level: attention is biased by the relative
position of two items, by the relative precedence of two schemas, and, between a schema and an item, by the
network's own estimate that the pattern fits there.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pad

from mirage.grammar.rules import MAX_PATTERN
from mirage.neural import vocabulary
from mirage.neural.attention import attend, blocking, split_heads
from mirage.neural.options import BIAS_SCALE, LEAST_LOG_FIT, REACH, RELATIONS, Architecture
from mirage.neural.vocabulary import LEVEL, MAX_CATEGORIES, NAME, NOTHING, RIGHT, TOKEN_BITS, TOKEN_MASK


class StepLogits(NamedTuple):
    """What the decomposer makes of a batch, as logits."""

    marks: Tensor  # (batch, 1 + schemas * positions): that none applies, then each schema at each anchor
    comparisons: Tensor  # (batch, schemas, pattern items, positions): that the one item accepts the other


class CodeEmbedding(nn.Module):
    """A code as the sum of the vectors of its token, of its token's pool, and of its categories."""

    pools: Tensor
    bits: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        starts = torch.tensor(vocabulary.POOL_STARTS)
        self.register_buffer("pools", (torch.arange(vocabulary.SIZE)[:, None] >= starts).sum(1), False)
        self.register_buffer("bits", TOKEN_BITS + torch.arange(MAX_CATEGORIES + 1), False)
        self.tokens = nn.Parameter(torch.randn(vocabulary.SIZE, size) * size**-0.5)
        self.kinds = nn.Parameter(torch.zeros(len(starts) + 1, size))
        self.categories = nn.Parameter(nn.init.orthogonal_(torch.empty(MAX_CATEGORIES + 1, size)))
        self.tokens.data[vocabulary.MODIFIERS.stop :] *= 0.05

    def forward(self, codes: Tensor) -> Tensor:
        tokens = nn.functional.embedding(codes & TOKEN_MASK, self.tokens + self.kinds[self.pools])
        return tokens + (codes[..., None] >> self.bits & 1).to(tokens.dtype) @ self.categories


class Comparison(nn.Module):
    """Scores every item of every pattern against every item of the sequence, alike at all offsets."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.key = nn.Linear(size, size, bias=False)
        nn.init.eye_(self.key.weight)

    def forward(self, patterns: Tensor, items: Tensor) -> Tensor:
        """(batch, schemas, pattern items, size), (batch, positions, size) -> `StepLogits.comparisons`"""
        agreement: Tensor = patterns.flatten(1, 2) @ self.key(items).mT
        return BIAS_SCALE * (agreement.float() - 0.5).view(*patterns.shape[:3], -1)


class DecomposerLayer(nn.Module):
    """Self-attention and a feed-forward network, each after a norm."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.join = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = (split_heads(part, self.heads) for part in self.project(states).chunk(3, -1))
        attended: Tensor = states + self.join(attend(queries, keys, values, bias))
        change: Tensor = self.feed_forward(attended)
        return attended + change


class AttentionBias(nn.Module):
    """For each head, how much one token attends to another because of how the two are related."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.precedence = nn.Parameter(0.1 * torch.randn(RELATIONS, heads))
        self.distance = nn.Parameter(0.1 * torch.randn(2 * REACH + 1, heads))
        self.across = nn.Parameter(torch.zeros(2, heads, 1, 1))  # schema to item, and item to schema
        self.fitting = nn.Parameter(torch.linspace(0, 0.6, heads).repeat(2, 1)[..., None, None])

    def forward(self, relations: Tensor, fit: Tensor) -> Tensor:
        """(batch, heads, tokens, tokens), from the relations of schemas and their estimated `fit`."""
        places = torch.arange(fit.shape[-1], device=fit.device)
        distances = (places - places[:, None]).clamp(-REACH, REACH) + REACH
        among_items = (_one_hot(distances, 2 * REACH + 1) @ self.distance).permute(2, 0, 1)
        among_schemas = (relations @ self.precedence).permute(0, 3, 1, 2)
        to_items = self.across[0] + self.fitting[0] * fit[:, None]
        to_schemas = self.across[1] + self.fitting[1] * fit[:, None].mT
        above = torch.cat([among_schemas, to_items], -1)
        below = torch.cat([to_schemas, among_items.expand(len(fit), -1, -1, -1)], -1)
        return pad(BIAS_SCALE * torch.cat([above, below], -2), (1, 0, 1, 0))


class Pointer(nn.Module):
    """Scores each (schema, anchor) from the states of the two, its fit, and the fit of its rivals there."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.schema, self.anchor, self.none = (nn.Linear(width, size) for size in (width, width, 1))
        self.rivalry = nn.Parameter(torch.zeros(RELATIONS))

    def forward(self, states: Tensor, relations: Tensor, fit: Tensor) -> tuple[Tensor, Tensor]:
        none, schemas, items = self.norm(states).split([1, *fit.shape[1:]], 1)
        pairs = self.schema(schemas) @ self.anchor(items).mT * states.shape[-1] ** -0.5
        return self.none(none)[:, 0].float(), pairs.float() + BIAS_SCALE * (relations @ self.rivalry) @ fit


class Decomposer(nn.Module):
    """System 1. It is given codes and nothing else: no match is an input, and only padding is masked."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, width = architecture, architecture.width
        self.embed = CodeEmbedding(architecture.embedding)
        self.compare = Comparison(architecture.embedding)
        self.read_schema, self.read_item = (nn.Linear(architecture.embedding, width) for _ in range(2))
        self.associativity = nn.Embedding(2, width)
        self.none = nn.Parameter(torch.randn(1, 1, width))
        self.bias = AttentionBias(architecture.heads)
        self.layer = DecomposerLayer(width, architecture.heads)
        self.point = Pointer(width)

    def forward(self, libraries: Tensor, items: Tensor, widest: int = MAX_PATTERN) -> StepLogits:
        """Score the steps for library tables (batch, schemas, COLUMNS) and sequences (batch, positions).

        No pattern has more than `widest` items. The caller knows that, and finding it here would stall a GPU.
        """
        used, right = libraries[..., :widest] != NOTHING, libraries[..., RIGHT]
        patterns = self.embed(libraries[..., :widest]) * used[..., None]
        sequence = self.embed(pad(items, (0, widest - 1)))
        comparisons = self.compare(patterns, sequence)
        has_schema, has_item = used[..., 0], items != NOTHING
        present = has_schema[..., None] & has_item[:, None]
        fit, relations = _fit(comparisons, used, right) * present, _relations(libraries[..., LEVEL])

        schemas = self.read_schema(patterns.sum(2) / MAX_PATTERN + self.embed(libraries[..., NAME]))
        words = self.read_item(sequence[:, : items.shape[1]])
        states = torch.cat(
            [self.none.expand(len(items), 1, -1), schemas + self.associativity(right), words], 1
        )
        visible = pad(torch.cat([has_schema, has_item], 1), (1, 0), value=True)
        bias = self.bias(relations, fit) + blocking(visible)[:, None, None]
        for _ in range(self.architecture.depth):
            states = self.layer(states, bias)

        none, pairs = self.point(states, relations, fit)
        return StepLogits(torch.cat([none, (pairs + blocking(present)).flatten(1)], 1), comparisons)


def _fit(comparisons: Tensor, used: Tensor, right: Tensor) -> Tensor:
    """(batch, schemas, anchors): the estimated chance that every pattern item accepts its opposite."""
    widest = used.shape[-1]
    windows = comparisons.unfold(3, comparisons.shape[3] - widest + 1, 1)
    opposite = windows.diagonal(dim1=2, dim2=3)  # (batch, schemas, starts, pattern items)
    by_start = (logsigmoid(opposite.mT) * used[..., None]).sum(2).clamp(min=LEAST_LOG_FIT).exp()
    anchors = torch.arange(by_start.shape[-1], device=used.device)
    starts = anchors - (right * (used.sum(-1) - 1))[..., None]
    return by_start.gather(2, starts.clamp(min=0)) * (starts >= 0)


def _relations(levels: Tensor) -> Tensor:
    """(batch, schemas, schemas, RELATIONS), one-hot: where the second schema stands, seen from the first."""
    rows = torch.arange(levels.shape[1], device=levels.device)
    order = (levels[:, None] - levels[..., None]).sign() + (rows - rows[:, None]).sign()
    return _one_hot(order + 2, RELATIONS)


def _one_hot(classes: Tensor, count: int) -> Tensor:
    """The classes as one-hot rows. torch's own function reads them back to check them, on every device but CUDA."""
    return (classes[..., None] == torch.arange(count, device=classes.device)).float()
