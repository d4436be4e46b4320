import pytest
import torch

from mirage import MirageError
from mirage.neural.devices import seeded
from mirage.zeroshot import Dataset, Model, Options, evaluate, train, training
from mirage.zeroshot.dataset import FEATURES
from mirage.zeroshot.networks import ModularNetwork, NetworkShape, linear_svms

PAIRS = torch.tensor([[0, 2], [0, 3], [1, 3], [1, 4]])


@pytest.fixture
def network():
    with seeded(0):
        network = ModularNetwork(NetworkShape(5, 2, 3), Options(layers=3, modules=4, module_width=6))
        torch.nn.init.normal_(network.biases)
        return network


@pytest.fixture
def features():
    return torch.randn(3, 5, generator=torch.Generator().manual_seed(0))


def module_by_module(network, image, pair):
    outputs = network.first(image).relu().chunk(4)
    for layer, gates in enumerate(network.gatings(pair[None])[0]):
        inputs = [sum(gates[j, k] * outputs[k] for k in range(4)) for j in range(4)]
        outputs = [
            (network.weights[layer, j] @ inputs[j] + network.biases[layer, j, :, 0]).relu() for j in range(4)
        ]
    return torch.cat(outputs) @ network.last


def test_the_batched_network_agrees_with_running_each_module(network, features):
    expected = [torch.stack([module_by_module(network, image, pair) for pair in PAIRS]) for image in features]
    torch.testing.assert_close(network(features, PAIRS), torch.stack(expected))
    torch.testing.assert_close(network.gatings(PAIRS).sum(dim=-1), torch.ones(4, 2, 4))


def test_an_image_is_compared_with_the_negatives_only_and_never_with_itself(network, features):
    scores = network(features, PAIRS)
    compared = [[0, 2, 3], [1, 2, 3], [2, 3]]
    losses = [-scores[i].take(torch.tensor(columns)).log_softmax(0)[0] for i, columns in enumerate(compared)]
    torch.testing.assert_close(network.loss(features, PAIRS[:3], PAIRS[2:]), sum(losses) / 3)


def test_concept_drop_withholds_other_negatives_in_each_epoch():
    options, generator = (
        Options(batch_size=2, negatives=6, concept_drop=0.25),
        torch.Generator().manual_seed(0),
    )
    used = []
    for _ in range(2):
        images, negatives = zip(*training.batches(101, 20, options, generator), strict=True)
        assert sorted(torch.cat(images).tolist()) == list(range(101))
        assert {len(each.unique()) for each in negatives} == {6}
        used.append(set(torch.cat(negatives).tolist()))
    assert len(used[0]) == len(used[1]) == 15
    assert used[0] != used[1]


def test_the_svm_finds_the_known_optimum():
    # The points ±1 give (1 - w)² + 0.1 w², which is least at w = 1 / 1.1.
    # Points past the margin add nothing, so with two of them it is (1 - w)² / 2 + 0.1 w².
    points = torch.tensor([[1.0], [-1.0]])
    assert linear_svms(points, points).item() == pytest.approx(1 / 1.1, abs=1e-3)
    points = torch.tensor([[1.0], [-1.0], [9.0], [-9.0]])
    assert linear_svms(points, points.sign()).item() == pytest.approx(0.5 / 0.6, abs=1e-3)


@pytest.mark.parametrize("name", ["redwine", "independent"])
def test_each_baseline_recognises_unseen_pairs_and_survives_saving(dataset, name, tmp_path):
    model = train(dataset, Options(model=name, batch_size=16, epochs=15))
    model.save(tmp_path / "model")
    metrics = evaluate(Model.load(tmp_path / "model"), dataset).metrics()
    assert metrics == evaluate(model, dataset).metrics()
    assert metrics["auc"] > 0.7


def test_the_epoch_with_the_best_validation_auc_is_kept(dataset, monkeypatch):
    def then_forget(network, *arguments, learn=training._epochs):
        yield from learn(network, *arguments)
        torch.nn.init.zeros_(network.last)
        yield 0.0

    monkeypatch.setattr(training, "_epochs", then_forget)
    epochs = []
    model = train(dataset, Options(epochs=5, modules=6, learning_rate=0.01), progress=epochs.append)
    aucs = [epoch.validation_auc for epoch in epochs]
    assert aucs[model.epoch - 1] == max(aucs) > aucs[-1]
    assert evaluate(model, dataset, "val").metrics()["auc"] == max(aucs)


def test_weights_depend_on_the_seed_and_on_neither_test_images_nor_file_order(folder, edit):
    def weights(seed):
        model = train(Dataset.load(folder), Options(epochs=2, modules=3, seed=seed))
        return torch.cat([value.flatten() for value in model.network.state_dict().values()])

    def spoil(content):
        content["features"][["/test" in file for file in content["files"]]] = 0
        content.update(files=content["files"][::-1], features=content["features"].flip(0))

    before = weights(0)
    edit(folder / FEATURES, spoil)
    edit(next(folder.glob("metadata*")), list.reverse)
    assert before.equal(weights(0))
    assert not before.equal(weights(1))


def test_divergence_is_reported(dataset):
    with pytest.raises(MirageError, match="diverged in epoch 1; lower the learning rate"):
        train(dataset, Options(modules=2, learning_rate=1e30))
