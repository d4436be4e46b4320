"""Training on the seen pairs, keeping the epoch with the best validation AUC."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from mirage.errors import MirageError
from mirage.files import StrPath
from mirage.neural.devices import seeded
from mirage.zeroshot.calibration import sweep
from mirage.zeroshot.dataset import Dataset
from mirage.zeroshot.embeddings import read_embeddings
from mirage.zeroshot.model import Model, PairVocabulary
from mirage.zeroshot.networks import ModularNetwork, PairScorer, unit_variance
from mirage.zeroshot.options import LEARNING_RATES, Options


@dataclass(frozen=True)
class Epoch:
    """How an epoch went. `best` is the model of the best epoch up to and including this one."""

    number: int
    loss: float
    validation_auc: float
    best: Model


def train(
    dataset: Dataset,
    options: Options | None = None,
    *,
    embeddings: StrPath | None = None,
    device: torch.device | str = "cpu",
    progress: Callable[[Epoch], None] | None = None,
) -> Model:
    """Train a model. The words' vectors start from the GloVe-format file `embeddings`, or at random."""
    options = options or Options()
    features, labels = dataset.examples("train")
    validation, answers = dataset.examples("val")
    with seeded(options.seed):
        model = _untrained(dataset, options, embeddings)
    network = model.network.to(device)
    features, seen = features.to(device), model.vocabulary.encode(model.vocabulary.seen).to(device)
    truth = seen[labels]
    network.prepare(features, truth)
    best, best_auc = model, -1.0
    for number, loss in enumerate(_epochs(network, features, truth, seen, options), 1):
        scores = model.scores(validation, dataset.candidates("val"))
        if not scores.isfinite().all():
            raise MirageError(f"training diverged in epoch {number}; lower the learning rate")
        curve = sweep(scores.numpy(), answers.numpy(), len(seen))
        if curve.auc >= best_auc:
            best = replace(model, network=copy.deepcopy(network), epoch=number, bias=curve.best_bias)
            best_auc = curve.auc
        if progress:
            progress(Epoch(number, loss, curve.auc, best))
    return best


def batches(
    images: int, pairs: int, options: Options, generator: torch.Generator
) -> Iterator[tuple[Tensor, Tensor]]:
    """One epoch: the numbers of each batch's images, and of the negative pairs that they share.

    ConceptDrop keeps a random part of the pairs from being negatives for the whole epoch.
    """
    dropped = min(round(options.concept_drop * pairs), pairs - 1)
    kept = torch.randperm(pairs, generator=generator)[dropped:]
    for batch in torch.split(torch.randperm(images, generator=generator), options.batch_size):
        yield batch, kept[torch.randperm(len(kept), generator=generator)[: options.negatives]]


def _epochs(
    network: PairScorer, features: Tensor, truth: Tensor, seen: Tensor, options: Options
) -> Iterator[float]:
    """Train, and yield the mean loss after each epoch."""
    rate = options.learning_rate or LEARNING_RATES[options.model]
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
    generator = torch.Generator().manual_seed(options.seed)
    for _ in range(options.epochs):
        total = features.new_zeros(())
        for batch, negatives in batches(len(features), len(seen), options, generator):
            loss = network.loss(features[batch], truth[batch], seen[negatives])
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.detach() * len(batch)
        yield float(total) / len(features)


def _untrained(dataset: Dataset, options: Options, embeddings: StrPath | None) -> Model:
    unseen = tuple(sorted({*dataset.unseen("val"), *dataset.unseen("test")}))
    vocabulary, width = PairVocabulary(dataset.pairs["train"], unseen), dataset.features.values.shape[1]
    if embeddings is None:
        return Model(vocabulary.network(width, options), vocabulary, options, dataset.features.extractor)
    if options.model != "modular":
        raise MirageError(f"the {options.model} model uses no word embeddings; leave out the file")
    vectors = read_embeddings(embeddings, vocabulary.attributes + vocabulary.objects)
    options = replace(options, embedding_width=vectors.shape[1])
    network = vocabulary.network(width, options)
    assert isinstance(network, ModularNetwork)
    network.embeddings.load_state_dict({"weight": unit_variance(vectors)})
    return Model(network, vocabulary, options, dataset.features.extractor)
