"""Features of images, from a frozen pretrained ResNet. This needs the `vision` extra."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mirage.errors import FileError, ModelError
from mirage.extras import require_extra
from mirage.files import StrPath
from mirage.zeroshot.dataset import IMAGES, LabelledImage, read_records
from mirage.zeroshot.features import Features
from mirage.zeroshot.options import Extractor

BATCH = 32
CROP = 0.875  # the part of an image's shorter side that the network sees
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)

ImagesCallback = Callable[[int, int], None]


def extract_features(
    folder: StrPath,
    extractor: Extractor,
    device: torch.device | str = "cpu",
    progress: ImagesCallback | None = None,
) -> Features:
    """Features of every labelled image of a data set."""
    paths = {record.image: _locate(Path(folder, IMAGES), record) for record in read_records(Path(folder))}
    if os.path.isdir(extractor.name):  # so that `predict` finds it from anywhere
        extractor = replace(extractor, name=os.path.realpath(extractor.name))
    return Features(
        tuple(paths), image_features(list(paths.values()), extractor, device, progress), extractor
    )


def image_features(
    paths: Sequence[StrPath],
    extractor: Extractor,
    device: torch.device | str = "cpu",
    progress: ImagesCallback | None = None,
) -> torch.Tensor:
    """The ResNet's pooled last layer, [images, width]."""
    for path in paths:
        if not os.path.isfile(path):
            raise FileError("there is no image file here", os.fspath(path))
    resnet = _load_resnet(extractor.name).to(device, memory_format=torch.channels_last)
    batches = []
    for start in range(0, len(paths), BATCH):
        pixels = torch.stack([read_image(path, extractor.size) for path in paths[start : start + BATCH]])
        with torch.no_grad():
            batches.append(resnet(pixels.to(device).permute(0, 3, 1, 2)).pooler_output.flatten(1).cpu())
        if progress:
            progress(start + len(pixels), len(paths))
    return torch.cat(batches)


def read_image(path: StrPath, size: int) -> torch.Tensor:
    """The centre of an image, upright and normalised as for ImageNet, [size, size, 3]."""
    require_extra("vision", "reading images", "PIL")
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I;16"):
            image = image.point(lambda value: value / 257)
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as problem:
        raise FileError(f"cannot be read as an image ({problem}); replace it", os.fspath(path)) from None
    x, y, reach = image.width / 2, image.height / 2, min(image.size) * CROP / 2
    box = (x - reach, y - reach, x + reach, y + reach)
    centre = image.convert("RGB").resize((size, size), Image.Resampling.BILINEAR, box)
    pixels = torch.from_numpy(np.array(centre)) / 255
    return (pixels - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_DEVIATION)


def _locate(images: Path, record: LabelledImage) -> Path:
    """An image's path. Its folder may be `attr obj` where the metadata says `attr_obj`."""
    path = images / record.image
    spaced = images / str(record.pair) / path.name
    return spaced if not path.exists() and spaced.exists() else path


def _load_resnet(name: str) -> Any:
    require_extra("vision", "reading images", "transformers")
    import transformers

    try:
        with _silenced(transformers.logging):
            kind = transformers.PretrainedConfig.get_config_dict(name)[0].get("model_type")
            if kind != "resnet":
                raise ValueError("its config.json is missing, or is not that of a transformers ResNet")
            resnet, report = transformers.ResNetModel.from_pretrained(
                name, use_safetensors=True, output_loading_info=True
            )
        if any("num_batches_tracked" not in key for key in report["missing_keys"]):
            raise ValueError("some of its weights are missing")
    except Exception as problem:  # the hub, its HTTP client and safetensors each raise their own
        reason = str(problem).partition("\n")[0].rstrip(".")
        raise ModelError(
            f"cannot be loaded ({reason}); name a ResNet on Hugging Face, or a folder that holds one", name
        ) from None
    return resnet.float().eval()


@contextmanager
def _silenced(logging: Any) -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
