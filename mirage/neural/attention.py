"""Multi-head attention, with an optional additive bias, on torch's fused kernels."""

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_FUSED_FROM = 48  # keys; with fewer, plain products beat the CPU's fused kernel


def split_heads(states: Tensor, heads: int) -> Tensor:
    """(batch, length, width) -> (batch, heads, length, width / heads)"""
    return torch.unflatten(states, -1, (heads, -1)).transpose(1, 2)


def blocking(allowed: Tensor) -> Tensor:
    """The bias that hides every key where `allowed` is false. Each query must be allowed one key."""
    return torch.where(allowed, 0.0, -torch.inf)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    """Mix `values` by softmax(queries . keys / sqrt(head width) + bias), and join the heads.

    The inputs are split into heads, `bias` broadcasts to (batch, heads, queries, keys), and the result is
    (batch, queries, width).
    """
    learned_bias = bias is not None and bias.requires_grad
    if queries.is_cpu and (learned_bias or keys.shape[2] < _FUSED_FROM):
        # The CPU's fused kernel has no gradient for a bias, and torch's fallback is slower than this.
        scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
        mixed: Tensor = (scores if bias is None else scores + bias).softmax(-1) @ values
    else:
        mask = None if bias is None else bias.to(queries.dtype)
        mixed = scaled_dot_product_attention(queries, keys, values, mask)
    return mixed.transpose(1, 2).flatten(2)
