"""A trained network with the names, pairs and calibration that it needs to be used."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from mirage.errors import ModelError
from mirage.files import StrPath
from mirage.storage import Format
from mirage.zeroshot.dataset import AttributeObject
from mirage.zeroshot.networks import NETWORKS, NetworkShape, PairScorer
from mirage.zeroshot.options import Extractor, Options

FORMAT = Format("zero-shot model", 1)
IMAGES_AT_ONCE, PAIRS_AT_ONCE = 64, 64


class Prediction(NamedTuple):
    pair: AttributeObject
    probability: float
    seen: bool


@dataclass(frozen=True)
class PairVocabulary:
    """The pairs that training shows, and those that only the val and test lists name."""

    seen: tuple[AttributeObject, ...]
    unseen: tuple[AttributeObject, ...]

    @property
    def attributes(self) -> list[str]:
        return sorted({pair.attribute for pair in self.seen + self.unseen})

    @property
    def objects(self) -> list[str]:
        return sorted({pair.object for pair in self.seen + self.unseen})

    def encode(self, pairs: Sequence[AttributeObject]) -> Tensor:
        """[pairs, 2], as the networks number words."""
        attributes = {name: number for number, name in enumerate(self.attributes)}
        objects = {name: number for number, name in enumerate(self.objects, len(attributes))}
        for pair in pairs:
            if pair.attribute not in attributes or pair.object not in objects:
                word = pair.object if pair.attribute in attributes else pair.attribute
                raise ModelError(
                    f"the model has no embedding for {word!r}, of the pair '{pair}'; "
                    "train it on a data set whose pair lists have that word"
                )
        return torch.tensor([(attributes[pair.attribute], objects[pair.object]) for pair in pairs])

    def network(self, width: int, options: Options) -> PairScorer:
        return NETWORKS[options.model](NetworkShape(width, len(self.attributes), len(self.objects)), options)


@dataclass(frozen=True, eq=False)
class Model:
    network: PairScorer
    vocabulary: PairVocabulary
    options: Options
    extractor: Extractor | None
    epoch: int = 0
    bias: float = 0.0  # added to the scores of unseen pairs; the best on the validation images

    def scores(self, features: Tensor, pairs: Sequence[AttributeObject]) -> Tensor:
        """[images, pairs], without the bias."""
        if (found := features.shape[1]) != (expected := self.network.shape.features):
            raise ModelError(
                f"the features are {found} wide, and the model was trained on features {expected} wide; "
                "use features from the same network, or train again"
            )
        device = self.network.mean.device
        blocks = torch.split(self.vocabulary.encode(pairs).to(device), PAIRS_AT_ONCE)
        with torch.no_grad():
            rows = [
                torch.cat([self.network(batch.to(device), block) for block in blocks], dim=1).cpu()
                for batch in torch.split(features, IMAGES_AT_ONCE)
            ]
        return torch.cat(rows)

    def predict(self, features: Tensor, top: int = 1, all_pairs: bool = False) -> list[list[Prediction]]:
        """Each image's likeliest pairs: of those that the data set lists, or of all that its words make."""
        words, seen = self.vocabulary, set(self.vocabulary.seen)
        pairs = words.seen + words.unseen
        if all_pairs:
            pairs = tuple(AttributeObject(*names) for names in product(words.attributes, words.objects))
        biases = torch.tensor([0.0 if pair in seen else self.bias for pair in pairs])
        best = (self.scores(features, pairs) + biases).softmax(dim=1).topk(min(top, len(pairs)))
        return [
            [Prediction(pairs[i], chance, pairs[i] in seen) for i, chance in zip(*row, strict=True)]
            for row in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    def check_extractor(self, extractor: Extractor | None) -> None:
        if extractor and self.extractor and extractor != self.extractor:
            raise ModelError(
                f"the features come from {extractor}, and the model was trained on {self.extractor}; "
                "run `mirage zeroshot features` with those settings, or train again"
            )

    def save(self, path: StrPath) -> None:
        settings = {
            "width": self.network.shape.features,
            "seen": self.vocabulary.seen,
            "unseen": self.vocabulary.unseen,
            "options": asdict(self.options),
            "extractor": self.extractor and asdict(self.extractor),
            "epoch": self.epoch,
            "bias": self.bias,
        }
        FORMAT.save(path, self.network.state_dict(), settings)

    @classmethod
    def load(cls, path: StrPath, device: torch.device | str = "cpu") -> "Model":
        stored = FORMAT.load(path)
        settings = stored.settings
        with stored.interpreting():
            seen, unseen = (
                tuple(AttributeObject(*names) for names in settings[kind]) for kind in ("seen", "unseen")
            )
            vocabulary, options = PairVocabulary(seen, unseen), Options(**settings["options"])
            extractor = settings["extractor"] and Extractor(**settings["extractor"])
            network = vocabulary.network(settings["width"], options)
            stored.restore(network)
            return cls(
                network.to(device), vocabulary, options, extractor, settings["epoch"], settings["bias"]
            )
