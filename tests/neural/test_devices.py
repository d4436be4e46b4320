"""Choosing a device, seeding it and attending on it. GPUs are mocked."""

from contextlib import nullcontext

import pytest
import torch

from mirage.errors import MirageError
from mirage.neural import attention
from mirage.neural.attention import attend, blocking, split_heads
from mirage.neural.devices import choose_device, seeded


@pytest.fixture
def machine(monkeypatch):
    """Pretend to be the last of `processes` that torchrun started."""

    def pretend(gpus=0, usable=True, mps=False, processes=1, rank=None):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: usable and gpus > 0)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
        for scope in ("", "LOCAL_"):
            monkeypatch.setenv(f"{scope}RANK", str(processes - 1 if rank is None else rank))
            monkeypatch.setenv(f"{scope}WORLD_SIZE", str(processes))

    return pretend


@pytest.mark.parametrize(
    ("settings", "chosen"),
    [
        ({"gpus": 2, "mps": True}, "cuda:0"),
        ({"gpus": 2, "processes": 2}, "cuda:1"),
        ({"gpus": 2, "usable": False}, "cpu"),
        ({"mps": True}, "mps"),
        ({"mps": True, "processes": 2}, "cpu"),
        ({}, "cpu"),
    ],
)
def test_auto_takes_cuda_then_mps_then_the_cpu(machine, settings, chosen):
    machine(**settings)
    assert str(choose_device()) == chosen
    for absent in ("cuda:2", "cuda:x", "abacus"):
        with pytest.raises(MirageError, match=f"no device '{absent}'"):
            choose_device(absent)


@pytest.mark.parametrize("rank", [0, 2])
def test_every_process_says_that_there_are_too_few_gpus(machine, rank):
    machine(gpus=2, processes=3, rank=rank)
    with pytest.raises(MirageError, match=r"started 3 processes.*use --nproc-per-node 2"):
        choose_device()
    assert str(choose_device("cpu")) == "cpu"


def test_processes_cannot_share_mps(machine):
    machine(mps=True, processes=2)
    with pytest.raises(MirageError, match="run without torchrun"):
        choose_device("mps")


@pytest.mark.parametrize(("device", "inside"), [("cpu", ["old", "old"]), ("cuda:1", ["old", 7])])
def test_seeding_touches_only_its_own_gpu_and_restores_it(monkeypatch, device, inside):
    states, current = ["old", "old"], [0]
    for name, mock in {
        "device": lambda device: nullcontext(current.append(device.index)),
        "manual_seed": lambda seed: states.__setitem__(current[-1], seed),
        "manual_seed_all": lambda seed: states.__setitem__(slice(None), [seed, seed]),
        "get_rng_state": lambda device: states[device.index],
        "set_rng_state": lambda state, device: states.__setitem__(device.index, state),
    }.items():
        monkeypatch.setattr(torch.cuda, name, mock)
    before = torch.get_rng_state()
    with seeded(7, torch.device(device)):
        assert (states, torch.initial_seed()) == (inside, 7)
    assert states == ["old", "old"] and torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("length", [5, 60])
@pytest.mark.parametrize("learned", [False, True])
def test_every_path_of_attention_follows_the_formula(length, learned):
    with seeded(0):
        queries, keys, values = torch.randn(3, 2, 2, length, 4)
        bias = torch.randn(length, length, requires_grad=learned) + blocking(torch.arange(length) != 1)
    expected = (queries @ keys.mT / 2 + bias).softmax(-1) @ values
    torch.testing.assert_close(attend(queries, keys, values, bias), torch.cat(expected.unbind(1), -1))


@pytest.mark.parametrize(
    ("kind", "suits"), [("cuda", lambda part: part.shape[-1] == 16), ("mps", torch.Tensor.is_contiguous)]
)
def test_fused_attention_gets_inputs_that_suit_the_device(monkeypatch, kind, suits):
    def kernel(queries, keys, values, bias, scale):
        assert all(map(suits, (queries, keys, values))) and bias.stride(-1) == 1
        return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)

    monkeypatch.setattr(attention, "scaled_dot_product_attention", kernel)
    with seeded(0):
        queries, keys, values = (split_heads(part, 4) for part in torch.randn(3, 2, 5, 48))
        bias = torch.randn(5, 5).T
    expected = (queries @ keys.mT / 12**0.5 + bias).softmax(-1) @ values
    torch.testing.assert_close(attention._fused(queries, keys, values, bias, kind), expected)
