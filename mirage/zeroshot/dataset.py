"""The field's layout of a data set: pair lists for three phases, metadata, and features."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch

from mirage.errors import CorpusError
from mirage.files import StrPath, decode, read_bytes
from mirage.zeroshot.features import Features, load_t7

PHASES = ("train", "val", "test")
SPLIT = "compositional-split-natural"
METADATA = f"metadata_{SPLIT}.t7"
FEATURES = "features.t7"
IMAGES = "images"


class AttributeObject(NamedTuple):
    attribute: str
    object: str

    def __str__(self) -> str:
        return f"{self.attribute} {self.object}"


class LabelledImage(NamedTuple):
    image: str
    pair: AttributeObject
    phase: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """The pairs listed for each phase, the labelled images, and their features.

    `skipped` has the images that were left out because no list has their pair.
    """

    folder: Path
    pairs: Mapping[str, tuple[AttributeObject, ...]]
    records: tuple[LabelledImage, ...]
    features: Features
    skipped: tuple[LabelledImage, ...] = ()

    @classmethod
    def load(cls, folder: StrPath, features: StrPath | None = None, skip_unlisted: bool = False) -> "Dataset":
        """Read a folder. An image whose pair is in no list is left out, as the field's loaders do.

        One whose pair is listed only for another phase is an error, or with `skip_unlisted` is left out too.
        """
        root = Path(folder)
        records = read_records(root)
        pairs = {phase: read_pairs(root / SPLIT / f"{phase}_pairs.txt") for phase in PHASES}
        allowed = {phase: {*pairs["train"], *pairs[phase]} for phase in PHASES}
        anywhere = set[AttributeObject]().union(*pairs.values())
        skipped = tuple(record for record in records if record.pair not in anywhere)
        misplaced = [r for r in records if r.pair in anywhere and r.pair not in allowed[r.phase]]
        if misplaced and not skip_unlisted:
            raise CorpusError(_outside_the_splits(misplaced), str(root / METADATA))
        listed = tuple(record for record in records if record.pair in allowed[record.phase])
        return cls(root, pairs, listed, Features.load(features or root / FEATURES), skipped)

    def unseen(self, phase: str) -> tuple[AttributeObject, ...]:
        seen = set(self.pairs["train"])
        return tuple(pair for pair in self.pairs[phase] if pair not in seen)

    def candidates(self, phase: str) -> tuple[AttributeObject, ...]:
        """What an image of that phase may show: the seen pairs, then the phase's unseen ones."""
        return self.pairs["train"] + self.unseen(phase)

    def untaught_words(self) -> list[str]:
        """The listed attributes and objects that no training image shows."""
        shown = {
            word for record in self.records if record.phase == "train" for word in enumerate(record.pair)
        }
        listed = {word for pairs in self.pairs.values() for pair in pairs for word in enumerate(pair)}
        return [name for _, name in sorted(listed - shown)]

    def examples(self, phase: str) -> tuple[torch.Tensor, torch.Tensor]:
        """A phase's features [images, width], and each image's index among its candidates [images]."""
        records = [record for record in self.records if record.phase == phase]
        index = {pair: number for number, pair in enumerate(self.candidates(phase))}
        labels = [index[record.pair] for record in records]
        kinds = {"seen" if label < len(self.pairs["train"]) else "unseen" for label in labels}
        for kind in ("seen",) if phase == "train" else ("seen", "unseen"):
            if kind not in kinds:
                raise CorpusError(
                    f"the {phase} set has no images of {kind} pairs; add some "
                    "(a pair is seen if train_pairs.txt lists it, and val and test need both kinds)",
                    str(self.folder / METADATA),
                )
        return self.features.rows([record.image for record in records]), torch.tensor(labels)


def read_pairs(path: Path) -> tuple[AttributeObject, ...]:
    """The distinct pairs of a file with one `attribute object` a line, sorted."""
    pairs = set()
    for number, line in enumerate(
        decode(read_bytes(path, CorpusError), str(path), CorpusError).split("\n"), 1
    ):
        if words := re.sub("[\ufeff\x1a]", "", line).split():
            if len(words) != 2:
                cause = f"expected an attribute, a space and an object, found {line.strip()[:60]!r}"
                raise CorpusError(f"{cause}; join the words of one name with dots", str(path), number)
            pairs.add(AttributeObject(*words))
    if not pairs:
        raise CorpusError("lists no pairs; write one `attribute object` a line", str(path))
    return tuple(sorted(pairs))


def read_records(folder: Path) -> list[LabelledImage]:
    """The metadata's images in order of name, without those marked `NA`."""
    if not folder.is_dir():
        raise CorpusError(f"is not a folder; give the one that holds {METADATA} and {SPLIT}/", str(folder))
    path = folder / METADATA
    entries = load_t7(path, "a data set needs this list of {image, attr, obj, set}")
    if not isinstance(entries, list | tuple):
        raise CorpusError("should be a list of {image, attr, obj, set}", str(path))
    if not (records := sorted(_records(entries, str(path)))):
        raise CorpusError("has no labelled images: it is empty, or every entry is NA", str(path))
    return records


def _records(entries: list[object] | tuple[object, ...], source: str) -> Iterator[LabelledImage]:
    for number, entry in enumerate(entries, 1):
        match entry:
            case {"attr": "NA"} | {"obj": "NA"} | {"set": "NA"}:
                pass
            case {"image": str(image), "attr": str(attribute), "obj": str(thing), "set": str(phase)}:
                if phase not in PHASES:
                    raise CorpusError(f"entry {number} has set {phase!r}; use train, val, test or NA", source)
                yield LabelledImage(image, AttributeObject(attribute, thing), phase)
            case _:
                cause = f"entry {number} should give image, attr, obj and set as text, found {entry!r:.100}"
                raise CorpusError(cause, source)


def _outside_the_splits(records: list[LabelledImage]) -> str:
    image, pair, phase = records[0]
    lists = "train_pairs.txt" if phase == "train" else f"train_pairs.txt or {phase}_pairs.txt"
    return (
        f"the {phase} image {image!r} shows the pair '{pair}', which is not in {lists}; list the pair, "
        f"or pass --skip-unlisted to leave out such images ({len(records)} in all)"
    )
