import json

import pytest
import torch

from mirage import MirageError
from mirage.neural.devices import seeded
from mirage.zeroshot import Extractor, image_features
from mirage.zeroshot.dataset import FEATURES, read_records
from mirage.zeroshot.features import Features
from mirage.zeroshot.vision import read_image

Image = pytest.importorskip("PIL.Image")


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    config = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[10], depths=[1], layer_type="basic")
    folder = tmp_path_factory.mktemp("resnet")
    with seeded(0):
        transformers.ResNetForImageClassification(config).save_pretrained(folder)
    return folder


def test_from_images_to_a_prediction(run, folder, resnet, tmp_path):
    for number, record in enumerate(read_records(folder)):
        image = folder / "images" / record.image.replace("wet_", "wet ")
        image.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (9, 12), (number, 255 - number, 0)).save(image)
    extract = ("zeroshot", "features", folder, "--model", resnet, "--size", 32)
    assert "exists already" in run(*extract).stderr
    result = run(*extract, "--force")
    assert (result.exit_code, result.stderr) == (0, "")
    assert Features.load(folder / FEATURES).values.shape == (180, 10)

    model, name = tmp_path / "model", "old_dog/test1.png"
    run("zeroshot", "train", folder, "-o", model, "--epochs", 1, "--modules", 2)
    direct = json.loads(run("zeroshot", "predict", model, folder / "images" / name, "--json").stdout)
    stored = json.loads(
        run("zeroshot", "predict", model, name, "--features", folder / FEATURES, "--json").stdout
    )
    assert direct == stored | {
        "image": direct["image"],
        "probability": pytest.approx(stored["probability"], rel=1e-3),
    }

    run(*extract, "--force", "--size", 33)
    assert "at 33 pixels, and the model was trained on" in run("zeroshot", "eval", model, folder).stderr


@pytest.mark.parametrize(
    ("mode", "colour", "grey"), [("L", 51, 0.2), ("I;16", 51 * 257, 0.2), ("RGBA", (0, 0, 0, 0), 1.0)]
)
def test_any_kind_of_image_is_normalised_as_for_imagenet(tmp_path, mode, colour, grey):
    Image.new(mode, (50, 20), colour).save(tmp_path / "a.png")
    expected = torch.tensor([(grey - 0.485) / 0.229, (grey - 0.456) / 0.224, (grey - 0.406) / 0.225])
    torch.testing.assert_close(read_image(tmp_path / "a.png", 8), expected.expand(8, 8, 3))


def test_a_bad_image_or_network_is_named(tmp_path, resnet):
    with pytest.raises(MirageError, match=r"a\.png: there is no image file"):
        image_features([tmp_path / "a.png"], Extractor(str(resnet)))
    (tmp_path / "a.png").write_text("not an image")
    with pytest.raises(MirageError, match=r"a\.png: cannot be read as an image"):
        image_features([tmp_path / "a.png"], Extractor(str(resnet)))
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(MirageError, match="not that of a transformers ResNet"):
        image_features([tmp_path / "a.png"], Extractor(str(tmp_path)))
