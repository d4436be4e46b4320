"""Muon (Jordan et al. 2024): momentum, with each weight matrix's update made nearly orthogonal.

torch's own needs version 2.9, and works on one matrix at a time in bf16, which most CPUs only emulate.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ITERATIONS = 4
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315  # the authors' Newton-Schulz polynomial


def orthogonalise(matrices: Tensor) -> Tensor:
    """(count, rows, columns): keep each matrix's singular vectors, and move its singular values towards 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    result: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = result @ result.mT
        factor = torch.baddbmm(gram, gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        result = torch.baddbmm(result, factor, result, beta=_LINEAR)
    return result


class Muon(torch.optim.Optimizer):
    """For weight matrices only. Those of one shape are updated together."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float = 0.0) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": alike} for alike in by_shape.values()]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            updates = orthogonalise(torch.stack([self._direction(matrix) for matrix in group["params"]]))
            rate = group["lr"] * max(1, updates.shape[1] / updates.shape[2]) ** 0.5
            for matrix, update in zip(group["params"], updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=rate)

    def _direction(self, matrix: Tensor) -> Tensor:
        """The gradient, with Nesterov momentum."""
        state, gradient = self.state[matrix], matrix.grad
        assert gradient is not None
        if not state:
            state["momentum"] = torch.zeros_like(matrix)
        return gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
