"""Multi-head attention, with an optional additive bias, on torch's fused kernels."""

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention

_FUSED_FROM = 48  # keys; with fewer, plain products beat the CPU's fused kernel
_ALIGNMENT = 8  # CUDA's fused kernels take only head widths that are a multiple of this, in bf16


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
        mixed = _fused(queries, keys, values, mask, queries.device.type)
    return mixed.transpose(1, 2).flatten(2)


def _fused(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, kind: str) -> Tensor:
    """torch's attention, with the inputs laid out as the kernel for that kind of device needs them."""
    width, parts = queries.shape[-1], [queries, keys, values]
    if kind == "cuda" and width % _ALIGNMENT:  # zeros add nothing to a score
        parts = [pad(part, (0, -width % _ALIGNMENT)) for part in parts]
    if kind == "mps":  # some versions of its kernel ignore strides
        parts = [part.contiguous() for part in parts]
    if bias is not None and (kind == "mps" or bias.stride(-1) != 1):
        bias = bias.contiguous()
    return scaled_dot_product_attention(parts[0], parts[1], parts[2], bias, scale=width**-0.5)[..., :width]
