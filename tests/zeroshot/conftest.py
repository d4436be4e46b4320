from itertools import product

import pytest
import torch

from mirage.zeroshot import Dataset, Options, train
from mirage.zeroshot.dataset import FEATURES, METADATA, SPLIT

ATTRIBUTES = ("wet", "Faux.Fur", "old", "$\\x$")
OBJECTS = ("dog", "Boots.Mid-Calf", "old", "_café")  # "old" is a word of both kinds
UNSEEN = {
    "train": [],
    "val": [("wet", "dog"), ("old", "old")],
    "test": [("Faux.Fur", "Boots.Mid-Calf"), ("$\\x$", "_café")],
}
SEEN = [pair for pair in product(ATTRIBUTES, OBJECTS) if pair not in UNSEEN["val"] + UNSEEN["test"]]


def write_dataset(folder, width=13):
    """A data set with no images, whose features are an attribute's vector plus an object's, and noise."""
    generator = torch.Generator().manual_seed(0)
    attributes, objects = torch.randn(2, 4, width, generator=generator)
    (folder / SPLIT).mkdir(parents=True)
    metadata, rows = [], []
    for phase, count in {"train": 8, "val": 3, "test": 3}.items():
        pairs = SEEN + UNSEEN[phase]
        (folder / SPLIT / f"{phase}_pairs.txt").write_text("".join(f"{a} {o}\n" for a, o in pairs), "utf-8")
        for (a, o), number in product(pairs, range(count)):
            metadata.append({"image": f"{a}_{o}/{phase}{number}.png", "attr": a, "obj": o, "set": phase})
            noise = 0.2 * torch.randn(width, generator=generator)
            rows.append(attributes[ATTRIBUTES.index(a)] + objects[OBJECTS.index(o)] + noise)
    content = {"files": [entry["image"] for entry in metadata], "features": 50 * torch.stack(rows) + 300}
    torch.save(content, folder / FEATURES, _use_new_zipfile_serialization=False)  # as old as the field's
    torch.save(metadata, folder / METADATA)
    return folder


@pytest.fixture
def make_dataset():
    return write_dataset


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "data")


@pytest.fixture
def edit():
    """Change the contents of a `.t7` file in place."""

    def change(path, how):
        content = torch.load(path, weights_only=True)
        how(content)
        torch.save(content, path)

    return change


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    return Dataset.load(write_dataset(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def model_file(dataset, tmp_path_factory):
    """A modular network, trained with the default settings."""
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    train(dataset, Options()).save(path)
    return path
