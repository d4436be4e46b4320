import copy
from dataclasses import asdict

import numpy as np
import pytest
import safetensors.torch
import torch

from mirage.errors import ModelError
from mirage.neural.decomposer import Decomposer
from mirage.neural.devices import seeded
from mirage.neural.options import Architecture
from mirage.neural.stream import draw_batch
from mirage.neural.vocabulary import LEVEL
from mirage.neural.weights import FORMAT, SHIPPED, load_network
from mirage.storage import Format


@pytest.fixture(scope="module")
def model():
    model = Decomposer(Architecture())
    FORMAT.load(SHIPPED).restore(model)
    return model.eval()


@pytest.fixture(scope="module")
def batch():
    return draw_batch(np.random.default_rng(3), 24, (20, 30), range(1000))


def scores(model, batch, device="cpu"):
    with torch.no_grad():
        return model(
            torch.tensor(batch.libraries, device=device), torch.tensor(batch.items, device=device)
        ).marks


def test_the_shipped_network_is_small(model):
    assert sum(weights.numel() for weights in model.parameters()) <= 400_000
    assert SHIPPED.stat().st_size < 5_000_000


def test_the_model_card_describes_the_shipped_weights(model):
    card, settings = SHIPPED.with_name("MODEL_CARD.md").read_text("utf-8"), FORMAT.load(SHIPPED).settings
    assert f"{sum(weights.numel() for weights in model.parameters()):,}" in card
    assert f"--steps {settings['training']['steps']} --seed {settings['training']['seed']}" in card
    assert f"step {settings['record']['step']:,}" in card


def test_only_padding_is_masked(model, batch):
    schemas, items = np.count_nonzero(batch.libraries[..., 0], 1), np.count_nonzero(batch.items, 1)
    assert scores(model, batch).isfinite().sum(1).tolist() == (1 + schemas * items).tolist()


def test_a_state_scores_the_same_alone_and_padded_in_a_batch(model, batch):
    def finite(rows):
        return sorted(row[row.isfinite()].softmax(0).max().item() for row in rows)

    alone = [scores(model, part)[0] for part in batch.split(len(batch.marks))]
    assert finite(alone) == pytest.approx(finite(scores(model, batch)), abs=1e-4)


def test_only_the_order_of_levels_matters(model, batch):
    spread = copy.deepcopy(batch)
    spread.libraries[..., LEVEL] *= 1000
    assert torch.equal(scores(model, spread), scores(model, batch))


@pytest.mark.parametrize("seed", range(4))
def test_numpy_gives_the_shipped_networks_scores(model, seed):
    batch = draw_batch(np.random.default_rng(seed), 12, (1, 60), range(1000))
    for part in (batch, *batch.split(4)):
        found = load_network().marks(part.libraries, part.items)
        np.testing.assert_allclose(found, scores(model, part), atol=1e-3)


@pytest.mark.parametrize(
    ("architecture", "attention"),
    [(Architecture(6, 3, 2, 5), 1), (Architecture(4, 4, 1, 8), 1), (Architecture(8, 1, 1, 8), 100)],
    ids=["odd sizes", "heads of width 1", "attention that overflows"],
)
def test_numpy_gives_the_scores_of_any_weights(tmp_path, batch, architecture, attention):
    with seeded(0), torch.no_grad():
        model = Decomposer(architecture)
        for weights in model.parameters():
            weights += 0.3 * torch.randn_like(weights)
        model.bias.distance *= attention
    FORMAT.save(tmp_path / "model.safetensors", model.state_dict(), {"architecture": asdict(architecture)})
    found = load_network(tmp_path).marks(batch.libraries, batch.items)
    np.testing.assert_allclose(found, scores(model, batch), atol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU to compare with the CPU")
def test_cuda_agrees_with_the_cpu(model, batch):
    from mirage.neural.devices import mixed_precision

    expected, on_gpu = scores(model, batch).softmax(-1), copy.deepcopy(model).cuda()
    assert torch.allclose(scores(on_gpu, batch, "cuda").softmax(-1).cpu(), expected, atol=1e-3)
    with mixed_precision(torch.device("cuda")):
        assert torch.equal(scores(on_gpu, batch, "cuda").argmax(-1).cpu(), expected.argmax(-1))


def save(path, settings, kind=FORMAT):
    kind.save(path, Decomposer(Architecture(width=8)).state_dict(), {"architecture": settings})


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "cannot be read"),
        (lambda path: path.write_bytes(SHIPPED.read_bytes()[:-100]), "truncated"),
        (lambda path: safetensors.torch.save_file({"w": torch.ones(1).bfloat16()}, path), "BF16.*float32"),
        (lambda path: save(path, asdict(Architecture(width=16))), "do not fit the network"),
        (lambda path: save(path, {"width": 10**9}), "width must be"),
        (lambda path: save(path, {"colour": 1}), "settings make no sense"),
        (lambda path: save(path, {}, Format("baseline model")), "where a decomposer is needed"),
        (lambda path: save(path, {}, Format(FORMAT.kind, FORMAT.version + 1)), "upgrade"),
    ],
)
def test_bad_weights_get_a_clear_error(tmp_path, write, cause):
    write(tmp_path / "mine.safetensors")
    with pytest.raises(ModelError, match=rf"mine\.safetensors: .*{cause}"):
        load_network(tmp_path / "mine.safetensors")
