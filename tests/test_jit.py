"""What `mirage.jit`, `mirage.shipping` and `cscg.caching` take from numba's private parts.

Run these before raising numba's bound.
"""

import errno
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from mirage import shipping
from mirage.jit import allocating_routine, kernel, routine

SOURCE = "from {} as kernel\n\n@kernel\ndef double(x):\n    return 2 * x\n"

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture(params=["mirage.jit import kernel", "cscg.kernels import _kernel"])
def fresh(request, tmp_path, monkeypatch):
    """Call a kernel as a new process would, and tell whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text(SOURCE.format(request.param))

    def is_cached():
        double = runpy.run_path(str(tmp_path / "doubling.py"), run_name=__name__)["double"]
        assert double(21) == 42
        return bool(double.stats.cache_hits)

    return is_cached


@pytest.mark.parametrize(("suffix", "size"), [("nbi", 0), ("nbi", 40), ("nbc", 0)])
def test_a_damaged_cache_is_compiled_again_and_mended(fresh, tmp_path, suffix, size):
    assert not fresh()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    os.truncate(path, size)
    assert [fresh(), fresh()] == [False, True]


def test_a_cache_that_cannot_be_written_is_done_without(fresh, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)
        assert not fresh()
    assert not fresh()
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert not fresh()


@pytest.mark.parametrize("fresh", ["mirage.jit import kernel"], indirect=True)
@pytest.mark.parametrize("change", ["none", "touched", "edited", "damaged", "another numba"])
def test_a_shipped_kernel_serves_only_the_source_and_the_numba_of_its_build(
    fresh, tmp_path, monkeypatch, change
):
    source = tmp_path / "doubling.py"
    monkeypatch.setattr(shipping, "FOLDER", tmp_path / "compiled")
    with monkeypatch.context() as patch:
        patch.setattr(shipping, "building", True)
        assert not fresh()
    shutil.rmtree(tmp_path / "cache")
    if change == "touched":
        os.utime(source, (0, 0))
    elif change == "edited":
        source.write_text(source.read_text().replace("2 * x", "x + x"))
    elif change == "damaged":
        os.truncate(*shipping.FOLDER.glob("*.nbc"), 40)
    elif change == "another numba":
        monkeypatch.setattr(numba, "__version__", "0.1")
    assert [fresh(), fresh()] == [change in ("none", "touched"), True]


def test_the_warm_up_reaches_every_kernel_that_needs_no_extra():
    script = """
import sys, numba, mirage.warm_up
for exercise in mirage.warm_up.EXERCISES:
    exercise()
for module in [module for name, module in sys.modules.items() if name.startswith("mirage.")]:
    print(*(name for name, one in vars(module).items() if numba.extending.is_jitted(one) and one.signatures))
"""
    reached = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    sources = [path for path in Path(shipping.__file__).parent.rglob("*.py") if path.parent.name != "neural"]
    kernels = {
        name for path in sources for name in re.findall(r"@kernel\ndef (\w+)", path.read_text("utf-8"))
    }
    assert "anneal" in kernels
    assert kernels <= set(reached.split())


def test_a_function_with_no_place_for_a_cache_runs():
    assert kernel(eval("lambda x: x + 1"))(1) == 2


def test_a_routine_is_compiled_once_and_lightly_for_all_constants():
    levels, usual = [], numba.config.OPT

    class Listener(numba.core.event.Listener):
        def on_start(self, event):
            levels.append((numba.config.OPT, numba.config.LOOP_VECTORIZE))

        def on_end(self, event):
            pass

    add = routine(lambda x, y: x + y)
    with numba.core.event.install_listener("numba:compile", Listener()):
        assert kernel(eval("lambda x: add(x, 1) * add(x, 2)", {"add": add}))(1) == 6
    assert (len(add.signatures), set(levels), numba.config.OPT) == (1, {(1, 0)}, usual)


def test_routines_have_machine_code_only_within_a_kernel():
    first = routine(lambda row: row[0] + 1)
    filled = allocating_routine(eval("lambda size: np.full(size, 20)", {"np": np}))
    assert kernel(eval("lambda: 2 * first(filled(3))", {"first": first, "filled": filled}))() == 42
    for compiled in (*first.overloads.values(), *filled.overloads.values()):
        assert not compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
