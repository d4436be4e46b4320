"""Where a network runs: the device, its precision, its randomness, and the processes that `torchrun` starts."""

import gc
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed
from numpy.typing import NDArray
from torch import Tensor, nn

from mirage.errors import MirageError

CPU = torch.device("cpu")


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """The device of a name. "auto" takes CUDA, then MPS, then the CPU. Under `torchrun`, each process has its GPU."""
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0  # it also counts unusable ones
    counts = {"cuda": gpus, "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    present, alone = [kind for kind, count in counts.items() if count], Team.current().size == 1
    best = next(kind for kind in present if kind != "mps" or alone)
    kind, _, index = (best if name == "auto" else str(name)).partition(":")
    if kind not in present or (index and not (index.isdecimal() and int(index) < counts[kind])):
        raise MirageError(f"there is no device '{name}' here; choose from auto, {', '.join(present)}")
    if kind == "mps" and not alone:
        raise MirageError(
            "torch cannot share MPS tensors among processes; run without torchrun, or use --device cpu"
        )
    return (
        torch.device(kind, int(index) if index else _own_gpu(gpus)) if kind == "cuda" else torch.device(kind)
    )


def _own_gpu(gpus: int) -> int:
    rank = int(os.environ.get("LOCAL_RANK", "0"))
    if (processes := max(rank + 1, int(os.environ.get("LOCAL_WORLD_SIZE", "1")))) > gpus:
        raise MirageError(
            f"torchrun started {processes} processes on this machine, and each needs a GPU of its own, but it "
            f"has {gpus}; use --nproc-per-node {gpus}, or --device cpu"
        )
    return rank


def to_device(array: NDArray[Any], device: torch.device) -> Tensor:
    """The array as a tensor on a device. It goes to CUDA from pinned memory, so as not to wait for queued work."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def reseed(seed: int, device: torch.device = CPU) -> None:
    """Seed the generators of the CPU and of `device`. `torch.manual_seed` would seed those of every GPU."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)
    elif device.type == "mps":
        torch.mps.manual_seed(seed)


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """What is drawn inside this, on the CPU or on `device`, depends on the seed alone, and disturbs nothing else."""
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        reseed(seed, device)
        yield


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """A context that computes in bf16 on a GPU that has it in hardware, and elsewhere changes nothing."""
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
        torch.distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        try:
            yield
        finally:
            # A DistributedDataParallel that outlived its group would close it while holding the GIL, and so
            # deadlock with a gloo thread that is still freeing a tensor.
            gc.collect()
            torch.distributed.destroy_process_group()

    def sharing(self, module: nn.Module) -> nn.Module:
        """`module`, with its gradients averaged over the processes while they are being computed."""
        return module if self.size == 1 else nn.parallel.DistributedDataParallel(module)

    def any(self, flag: bool) -> bool:
        """Whether it is true in any process. They agree on the CPU, without waiting for a GPU."""
        return flag if self.size == 1 else bool(self.mean(torch.tensor(float(flag))))

    def mean(self, values: Tensor) -> Tensor:
        """The mean of each value over the processes."""
        if self.size == 1:
            return values
        shares = values / self.size
        torch.distributed.all_reduce(shares)
        return shares
