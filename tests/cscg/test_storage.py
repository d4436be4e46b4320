import json
import subprocess
import sys

import numba
import numpy as np
import pytest

import cscg
from cscg import kernels, storage


@pytest.fixture
def saved(tmp_path):
    model = cscg.rebind(cscg.CSCG.random({"1": 2, 1: 1, 'é "\n': 3}, ["up", 0]), ["new"])
    cscg.save(model, tmp_path / "model.cscg")
    return model, tmp_path / "model.cscg"


def test_a_model_survives_saving(saved):
    model, path = saved
    loaded = cscg.load(path)
    assert (loaded.groups, loaded.actions, loaded.symbols) == (model.groups, model.actions, model.symbols)
    for name in ("initial", "transitions", "emissions"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(model, name))
    assert list(path.parent.iterdir()) == [path]


def test_a_newer_version_is_refused(saved, monkeypatch):
    monkeypatch.setattr(storage, "VERSION", 0)
    with pytest.raises(cscg.CSCGError, match=r"version 1.*upgrade"):
        cscg.load(saved[1])


def test_other_files_are_refused(saved):
    _, path = saved
    whole = path.read_bytes()
    writers = [
        lambda file: None,
        lambda file: file.write(b"some text"),
        lambda file: file.write(whole[:-40]),
        lambda file: file.write(whole[:100] + bytes(40) + whole[140:]),
        lambda file: np.save(file, np.eye(2)),
        lambda file: np.savez(file, other=np.eye(2)),
        lambda file: np.savez(file, header=json.dumps([1])),
        lambda file: np.savez(file, header=np.array([{}], dtype=object)),  # needs pickle
    ]
    for write in writers:
        with path.open("wb") as file:
            write(file)
        with pytest.raises(cscg.CSCGError, match=r"model\.cscg: this is not a model"):
            cscg.load(path)
    with pytest.raises(cscg.CSCGError, match="cannot be read"):
        cscg.load(path.parent / "absent")


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    model, path = saved
    before = path.read_bytes()

    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(cscg.CSCGError, match="cannot be written: No space"):
        cscg.save(model, path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_linked_file_stays_linked_and_a_read_only_one_is_refused(saved):
    _, path = saved
    (link := path.with_name("link.cscg")).hardlink_to(path)
    cscg.save(cscg.CSCG.random({"a": 1}, ["up"]), path)
    assert list(cscg.load(link).symbols) == ["a"]
    path.chmod(0o444)
    with pytest.raises(cscg.CSCGError, match="read-only"):
        cscg.save(saved[0], path)


def test_importing_loads_neither_numba_nor_mirage():
    code = "import sys, cscg; print(sorted({'numba', 'mirage', 'networkx'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_a_kernel_runs_where_it_cannot_be_cached(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(lambda x: x + 1)
    assert kernels._kernel(lambda x: x + 1)(1) == 2
