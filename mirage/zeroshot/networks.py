"""Three ways to score how well an attribute-object pair describes an image.

Throughout, `features` is [images, width], `pairs` is [pairs, 2] (the numbers of an attribute and of an
object, among the attributes followed by the objects), and scores are [images, pairs].
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from mirage.zeroshot.options import Options

GATING_WIDTH = 64
COMPOSER_WIDTH = 256
SVM_PENALTY = 0.1
SVM_ITERATIONS = 60


@dataclass(frozen=True)
class NetworkShape:
    features: int
    attributes: int
    objects: int

    @property
    def words(self) -> int:
        return self.attributes + self.objects


class PairScorer(nn.Module):
    """Scores (image, pair). Features are standardised as the training images' were."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, shape: NetworkShape, options: Options) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("mean", torch.zeros(shape.features))
        self.register_buffer("deviation", torch.ones(shape.features))

    def prepare(self, features: Tensor, truth: Tensor) -> None:
        """Fit what is fixed before training. `truth` [images, 2] holds each image's pair."""
        self.mean = features.mean(dim=0)
        deviation = features.std(dim=0, correction=0)
        # A feature that is nearly constant in training must not explode on other images.
        self.deviation = deviation.clamp(min=0.1 * float(deviation.mean()) or 1.0)

    def standardised(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation

    def loss(self, features: Tensor, truth: Tensor, negatives: Tensor) -> Tensor:
        """Cross-entropy of each image's own pair against the `negatives`, and against nothing else."""
        both, words = torch.cat([truth, negatives]), self.shape.words
        # One number for each pair, since MPS has `unique` over rows only in the newest versions of torch.
        numbers, columns = torch.unique(both[:, 0] * words + both[:, 1], return_inverse=True)
        pairs = torch.stack([numbers // words, numbers % words], dim=1)
        own = columns[: len(truth)]
        compared = own[:, None] == torch.arange(len(pairs), device=own.device)
        compared[:, columns[len(truth) :]] = True
        return cross_entropy(self(features, pairs).masked_fill(~compared, -torch.inf), own)


class ModularNetwork(PairScorer):
    """Layers of small modules, wired anew for each pair by a gating network that reads its two words."""

    def __init__(self, shape: NetworkShape, options: Options) -> None:
        super().__init__(shape, options)
        self.count, self.width, depth = options.modules, options.module_width, options.layers - 1
        self.embeddings = nn.Embedding(shape.words, options.embedding_width)
        self.gating = nn.Sequential(
            nn.Linear(2 * options.embedding_width, GATING_WIDTH),
            nn.ReLU(),
            nn.Linear(GATING_WIDTH, depth * self.count**2),
        )
        self.first = nn.Linear(shape.features, self.count * self.width)
        self.weights = nn.Parameter(torch.randn(depth, self.count, self.width, self.width) / self.width**0.5)
        self.biases = nn.Parameter(torch.zeros(depth, self.count, self.width, 1))
        self.last = nn.Parameter(torch.randn(self.count * self.width) / self.width**0.5)

    def gatings(self, pairs: Tensor) -> Tensor:
        """[pairs, layers - 1, modules, modules]: each module's weights, summing to 1, on the layer before."""
        logits: Tensor = self.gating(self.embeddings(pairs).flatten(1))
        return logits.view(len(pairs), -1, self.count, self.count).softmax(dim=-1)

    def forward(self, features: Tensor, pairs: Tensor) -> Tensor:
        # The first layer does not depend on the pair, so it runs once. Images stay on the last axis:
        # then both mixing the modules and applying them are plain matrix products, with no transposing.
        outputs: Tensor = self.first(self.standardised(features)).relu().T.reshape(self.count, -1)
        for gates, weights, biases in zip(
            self.gatings(pairs).unbind(1), self.weights, self.biases, strict=True
        ):
            inputs = (gates @ outputs).view(len(pairs), self.count, self.width, len(features))
            outputs = (weights @ inputs).add_(biases).relu_().flatten(2)
        return (self.last.expand(len(pairs), 1, -1) @ outputs.view(len(pairs), -1, len(features)))[:, 0].T


class RedWine(PairScorer):
    """A linear SVM for each word, and a small network that composes two of them into a pair's classifier."""

    classifiers: Tensor

    def __init__(self, shape: NetworkShape, options: Options) -> None:
        super().__init__(shape, options)
        self.register_buffer("classifiers", torch.zeros(shape.words, shape.features))
        self.composer = nn.Sequential(
            nn.Linear(2 * shape.features, COMPOSER_WIDTH),
            nn.LeakyReLU(0.1),
            nn.Linear(COMPOSER_WIDTH, COMPOSER_WIDTH),
            nn.LeakyReLU(0.1),
            nn.Linear(COMPOSER_WIDTH, shape.features),
        )

    def prepare(self, features: Tensor, truth: Tensor) -> None:
        super().prepare(features, truth)
        signs = features.new_full((len(features), self.shape.words), -1).scatter(1, truth, 1)
        self.classifiers = unit_variance(linear_svms(self.standardised(features), signs))

    def forward(self, features: Tensor, pairs: Tensor) -> Tensor:
        composed: Tensor = self.composer(self.classifiers[pairs].flatten(1))
        return self.standardised(features) @ composed.T / math.sqrt(self.shape.features)


class IndependentClassifiers(PairScorer):
    """One linear classifier of attributes and one of objects: a pair scores log p(attribute) p(object)."""

    def __init__(self, shape: NetworkShape, options: Options) -> None:
        super().__init__(shape, options)
        self.attribute = nn.Linear(shape.features, shape.attributes)
        self.object = nn.Linear(shape.features, shape.objects)

    def log_probabilities(self, features: Tensor) -> Tensor:
        inputs = self.standardised(features)
        return torch.cat([self.attribute(inputs).log_softmax(1), self.object(inputs).log_softmax(1)], dim=1)

    def forward(self, features: Tensor, pairs: Tensor) -> Tensor:
        return self.log_probabilities(features)[:, pairs].sum(dim=2)

    def loss(self, features: Tensor, truth: Tensor, negatives: Tensor) -> Tensor:
        """Each classifier's own cross-entropy; no pair is ever a negative."""
        return -self.log_probabilities(features).gather(1, truth).sum(dim=1).mean()


NETWORKS: dict[str, type[PairScorer]] = {
    "modular": ModularNetwork,
    "redwine": RedWine,
    "independent": IndependentClassifiers,
}


def unit_variance(rows: Tensor) -> Tensor:
    """Each row scaled so that its entries are about as large as those of a fresh embedding."""
    return normalize(rows, dim=1) * math.sqrt(rows.shape[1])


def linear_svms(features: Tensor, signs: Tensor) -> Tensor:
    """The weights [classes, width] of squared-hinge SVMs, for `signs` [images, classes] of 1 and -1."""
    weights = features.new_zeros(signs.shape[1], features.shape[1], requires_grad=True)
    biases = features.new_zeros(signs.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [weights, biases], max_iter=SVM_ITERATIONS, history_size=10, line_search_fn="strong_wolfe"
    )

    def objective() -> Tensor:
        optimiser.zero_grad()
        shortfall = (1 - signs * (features @ weights.T + biases)).relu()
        loss = shortfall.square().mean(dim=0).sum() + SVM_PENALTY * weights.square().sum()
        torch.autograd.backward(loss)
        return loss

    optimiser.step(objective)  # type: ignore[no-untyped-call]
    return weights.detach()
