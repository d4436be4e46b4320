"""Where a network runs: the device, its precision, and the processes that `torchrun` starts."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import torch
import torch.distributed

from mirage.errors import MirageError


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """The name "auto" takes CUDA, then MPS, then the CPU. Under `torchrun`, each process has its GPU."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    present = [kind for kind, count in counts.items() if count]
    kind, _, index = (present[0] if name == "auto" else str(name)).partition(":")
    if kind == "cuda" and not index:
        index = os.environ.get("LOCAL_RANK", "0")
    if kind not in present or (index and not (index.isdecimal() and int(index) < counts[kind])):
        raise MirageError(f"there is no device '{name}' here; choose from auto, {', '.join(present)}")
    return torch.device(kind, int(index)) if kind == "cuda" else torch.device(kind)


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bf16 on a GPU that has it in hardware. Elsewhere, float32."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return nullcontext()


@dataclass(frozen=True)
class Team:
    """This process's place among those that train one model. Rank 0 evaluates and writes."""

    rank: int = 0
    size: int = 1

    @classmethod
    def current(cls) -> "Team":
        if "MASTER_ADDR" not in os.environ:
            return cls()
        return cls(int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1")))

    @contextmanager
    def connected(self, device: torch.device) -> Iterator[None]:
        if self.size == 1 or torch.distributed.is_initialized():
            yield
            return
        if device.type == "cuda":
            torch.cuda.set_device(device)
        torch.distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        try:
            yield
        finally:
            torch.distributed.destroy_process_group()

    def average(self, tensors: list[torch.Tensor]) -> None:
        """Replace each tensor by its mean over the processes, in one exchange."""
        if self.size == 1:
            return
        flat = torch.cat([tensor.flatten() for tensor in tensors]) / self.size
        torch.distributed.all_reduce(flat)
        for tensor, mean in zip(
            tensors, flat.split_with_sizes([tensor.numel() for tensor in tensors]), strict=True
        ):
            tensor.copy_(mean.view_as(tensor))
