"""What `mirage.jit` and `cscg.caching` take from numba's private parts. Run these before raising numba's bound."""

import errno
import os
import runpy

import numba
import numpy as np
import pytest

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
