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
            if parts := self._index(signature, context.codegen()).load(signature):
                return CompileResult._rebuild(context, *parts)
        return None if building else self._cache.load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not building:
            self._cache.save_overload(signature, compiled)
        elif not compiled.library.has_dynamic_globals:  # which are addresses in this process
            FOLDER.mkdir(exist_ok=True)
            self._index(signature, compiled.codegen).save(signature, compiled._reduce())

    def _index(self, signature: Any, codegen: Any) -> Any:
        """The index of the shipped code, which reads as empty if numba, the platform or the module's text has changed.

        Each signature has one of its own, since several processes of the build write at once.
        """
        function, (triple, *_) = self._function, codegen.magic_tuple()
        module, types = Path(inspect.getfile(function)), zlib.crc32(str(signature).encode())
        name = f"{module.stem}.{function.__qualname__}.{types:08x}.{sys.implementation.cache_tag}"
        return IndexDataCacheFile(FOLDER, name, (triple, zlib.crc32(module.read_bytes())))
