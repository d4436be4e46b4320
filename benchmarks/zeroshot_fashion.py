"""Fashion-MNIST photographs under rendered attributes, written in the field's layout."""

import gzip

import numpy as np
import torch
from PIL import Image, ImageFilter

from mirage.zeroshot.dataset import IMAGES, METADATA, SPLIT

OBJECTS = ("t-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot")
SIDE, MARGIN = 110, 7
Y, X = np.mgrid[:SIDE, :SIDE]

# Images of each seen and of each unseen pair.
COUNTS = {"train": (40, 0), "val": (5, 30), "test": (10, 40)}


def through_pillow(grey, change):
    return np.asarray(change(Image.fromarray(grey.astype(np.uint8))), dtype=float)


def wave(rng, angle, period):
    return np.sin((X * np.cos(angle) + Y * np.sin(angle)) * 2 * np.pi / period + rng.uniform(0, 2 * np.pi))


def dyed(colour):
    return lambda grey, rng: grey[..., None] * np.clip(colour + rng.normal(0, 0.08, 3), 0, 1)


def striped(grey, rng):
    return grey * np.where(wave(rng, rng.uniform(0, np.pi), rng.uniform(8, 14)) > 0, 1, 0.55)


def dotted(grey, rng):
    period = rng.uniform(10, 16)
    return grey * np.where(wave(rng, 0, period) + wave(rng, np.pi / 2, period) > 1.2, 0.3, 1)


def wrinkled(grey, rng):
    def moved(axis):
        shift = sum(wave(rng, rng.uniform(0, np.pi), rng.uniform(14, 28)) for _ in range(3))
        return np.clip(np.rint(axis + 1.5 * shift), 0, SIDE - 1).astype(int)

    return grey[moved(Y), moved(X)]


def torn(grey, rng):
    for y, x in rng.choice(np.argwhere(grey > grey.mean()), 3):
        grey = grey * (np.hypot((Y - y) / rng.uniform(3, 10), (X - x) / rng.uniform(3, 10)) > 1)
    return grey


def faded(grey, rng):
    return grey * rng.uniform(0.3, 0.5) + rng.uniform(60, 110)


def grainy(grey, rng):
    return grey * rng.normal(1, rng.uniform(0.15, 0.3), grey.shape)


def blurred(grey, rng):
    return through_pillow(grey, lambda image: image.filter(ImageFilter.GaussianBlur(rng.uniform(2.5, 4))))


def tilted(grey, rng):
    angle = rng.choice([-1, 1]) * rng.uniform(20, 40)
    return through_pillow(grey, lambda image: image.rotate(angle, Image.Resampling.BILINEAR))


def small(grey, rng):
    margin = int(rng.integers(18, 27))
    return np.pad(through_pillow(grey, lambda image: image.resize((SIDE - 2 * margin,) * 2)), margin)


def plain(grey, rng):
    return grey


ATTRIBUTES = {"red": dyed((1, 0.3, 0.3)), "blue": dyed((0.3, 0.45, 1))} | {
    render.__name__: render
    for render in (striped, dotted, wrinkled, torn, faded, grainy, blurred, tilted, small, plain)
}


def photographs(source, part, rng):
    """For each object, its photographs in random order, to be used once each."""
    images = np.frombuffer(gzip.decompress((source / f"{part}-images-idx3-ubyte.gz").read_bytes())[16:], "u1")
    labels = np.frombuffer(gzip.decompress((source / f"{part}-labels-idx1-ubyte.gz").read_bytes())[8:], "u1")
    images = images.reshape(-1, 28, 28)
    return {name: iter(rng.permutation(images[labels == label])) for label, name in enumerate(OBJECTS)}


def split_pairs(rng):
    """The seen pairs, and each phase's unseen ones: of every object, one for val and two for test."""
    attributes = rng.permutation(list(ATTRIBUTES)).tolist()

    def diagonal(offset):
        return [
            (attributes[(number + offset) % len(attributes)], name) for number, name in enumerate(OBJECTS)
        ]

    unseen = {"train": [], "val": diagonal(0), "test": diagonal(4) + diagonal(8)}
    pairs = [(attribute, name) for attribute in ATTRIBUTES for name in OBJECTS]
    return [pair for pair in pairs if pair not in unseen["val"] + unseen["test"]], unseen


def render(photograph, attribute, rng):
    enlarged = Image.fromarray(photograph).resize((SIDE - 2 * MARGIN,) * 2, Image.Resampling.BICUBIC)
    pixels = ATTRIBUTES[attribute](np.pad(np.asarray(enlarged, dtype=float), MARGIN), rng)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def build(source, folder):
    """Write the data set. Only its test images come from Fashion-MNIST's test file."""
    rng = np.random.default_rng(0)
    seen, unseen = split_pairs(rng)
    training, testing = photographs(source, "train", rng), photographs(source, "t10k", rng)
    (folder / SPLIT).mkdir(parents=True, exist_ok=True)
    metadata = []
    for phase, (per_seen, per_unseen) in COUNTS.items():
        counts = dict.fromkeys(seen, per_seen) | dict.fromkeys(unseen[phase], per_unseen)
        (folder / SPLIT / f"{phase}_pairs.txt").write_text("".join(f"{a} {o}\n" for a, o in counts))
        for (attribute, name), count in counts.items():
            (folder / IMAGES / f"{attribute}_{name}").mkdir(parents=True, exist_ok=True)
            for number in range(count):
                image = f"{attribute}_{name}/{phase}{number}.png"
                photograph = next((testing if phase == "test" else training)[name])
                render(photograph, attribute, rng).save(folder / IMAGES / image, compress_level=1)
                metadata.append({"image": image, "attr": attribute, "obj": name, "set": phase})
    torch.save(metadata, folder / METADATA)
