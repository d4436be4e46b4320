"""What needs an extra says how to get it. `test_structure.py` runs the rest with no extra."""

import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from mirage import MirageError, ModelError
from mirage.extras import EXTRAS
from mirage.parsing.encoder import Encoder

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OPTIONAL = sorted({module for modules in EXTRAS.values() for module in modules})


@pytest.fixture
def light(monkeypatch, tmp_path):
    """As if no extra were installed."""
    monkeypatch.chdir(tmp_path)
    for module in OPTIONAL:
        monkeypatch.setitem(sys.modules, module, None)


def distributions_in(requirements):
    for requirement in map(Requirement, requirements):
        if requirement.name == PROJECT["name"]:
            for extra in requirement.extras:
                yield from distributions_in(PROJECT["optional-dependencies"][extra])
        else:
            yield from (requirement.name, *requirement.extras)  # dask[distributed] brings `distributed`


def test_each_extra_brings_the_modules_that_it_is_named_for():
    homes, always = packages_distributions(), set(distributions_in(PROJECT["dependencies"]))
    for extra, modules in EXTRAS.items():
        needed = {homes[module][0].lower() for module in modules}
        assert needed <= set(distributions_in(PROJECT["optional-dependencies"][extra])) - always


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("train", "train"),
        ("baseline train puzzle -o run", "train"),
        ("baseline eval run puzzle", "train"),
        ("zeroshot features data", "vision"),
        ("zeroshot train data -o model", "train"),
        ("zeroshot eval model data", "train"),
        ("zeroshot predict model image.png", "train"),
        ("induce puzzle --scheduler nowhere", "dask"),
    ],
)
def test_a_command_names_its_extra(run, light, tmp_path, command, extra):
    result = run(*command.split())
    assert result.exit_code == 2 and f"pip install 'mirage-schema[{extra}]'" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("package", "name", "extra"),
    [
        ("baselines", "Baseline", "train"),
        ("baselines", "train_baseline", "train"),
        ("zeroshot", "Model", "train"),
        ("zeroshot", "image_features", "vision"),
    ],
)
def test_a_public_name_names_its_extra(light, package, name, extra):
    with pytest.raises(MirageError, match=rf"{name} needs torch.*mirage-schema\[{extra}\]") as caught:
        getattr(import_module(f"mirage.{package}"), name)
    assert isinstance(caught.value, ImportError)


def test_an_encoder_names_its_extra(light):
    with pytest.raises(ModelError, match=r"needs torch and transformers.*mirage-schema\[encoder\]"):
        Encoder("folder")
