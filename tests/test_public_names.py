"""The list of public names in `docs/api.md` is true, and the manual's code keeps to it."""

import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def listed():
    """Each package in the table, and its names."""
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    section = page.split("## Public names\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([\w.]+)` \|([^|]*)\|", section, re.M)
    return {package: re.findall(r"`(\w+)`", names) for package, names in rows}


PUBLIC = listed()


@pytest.mark.parametrize("package", PUBLIC)
def test_each_listed_name_imports(package):
    module = import_module(package)
    assert PUBLIC[package]
    assert not [name for name in PUBLIC[package] if not hasattr(module, name)]


@pytest.mark.parametrize("package", PUBLIC)
def test_all_agrees_with_the_list(package):
    assert sorted(import_module(package).__all__) == sorted(PUBLIC[package])


def test_every_subpackage_that_exports_names_is_listed():
    packages = [f"mirage.{path.parent.name}" for path in ROOT.glob("mirage/*/__init__.py")]
    exporting = {package for package in packages if hasattr(import_module(package), "__all__")}
    assert {"mirage", "cscg", *exporting} == set(PUBLIC)


def test_the_manual_imports_only_listed_names():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    imports = re.findall(r"^from ((?:mirage|cscg)[\w.]*) import ([\w, ]+)", text, re.M)
    used = {f"{package}.{name.strip()}" for package, names in imports for name in names.split(",")}
    assert used
    assert used <= {*PUBLIC, *(f"{package}.{name}" for package in PUBLIC for name in PUBLIC[package])}
