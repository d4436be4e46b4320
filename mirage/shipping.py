"""The kernels that are compiled when the wheel is built, and shipped in it.

They are made for the plainest processor of their kind, and serve wherever Python, numba and the system are those of
the build. Anywhere else they are not found, and numba compiles and caches its own. tests/test_jit.py checks the private
parts of numba that are used here.
"""

import inspect
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba.extending
from numba.core.caching import IndexDataCacheFile
from numba.core.compiler import CompileResult

FOLDER = Path(__file__).with_name("compiled")
building = False  # set by the build, so that what is compiled goes into the folder


def shipped(dispatcher: Any) -> Any:
    """What `numba.njit` gave, which now looks among the shipped kernels before it looks in its cache."""
    if numba.extending.is_jitted(dispatcher):  # not under NUMBA_DISABLE_JIT
        dispatcher._cache = _ShippedFirst(dispatcher.py_func, dispatcher._cache)
    return dispatcher


class _ShippedFirst:
    def __init__(self, function: Any, cache: Any) -> None:
        self._function, self._cache = function, cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(Exception):  # reading a damaged file can raise anything
            if parts := self._index(context.codegen()).load(signature):
                return CompileResult._rebuild(context, *parts)
        return None if building else self._cache.load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if building:
            FOLDER.mkdir(exist_ok=True)
            self._index(compiled.codegen).save(signature, compiled._reduce())
        else:
            self._cache.save_overload(signature, compiled)

    def _index(self, codegen: Any) -> Any:
        """numba's index checks its own version. Installing changes a file's time, so the text tells if it is fresh."""
        function, (system, *_) = self._function, codegen.magic_tuple()
        module = Path(inspect.getfile(function))
        name = f"{module.stem}.{function.__qualname__}.{sys.implementation.cache_tag}"
        return IndexDataCacheFile(FOLDER, name, (system, zlib.crc32(module.read_bytes())))
