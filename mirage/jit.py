"""How numba kernels are compiled: on first use, without the GIL, and cached where a cache can be written.
"""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    _stamp(function)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True)(function))
    except RuntimeError:  # no cache folder is writable
        return cast(Function, numba.njit(nogil=True, no_cfunc_wrapper=True)(function))


def routine(function: Function) -> Function:
    """A compiled function that only kernels call, and that allocates nothing.

    Without Python wrappers and reference counting it compiles and runs several times as fast.
    """
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(function))


def _stamp(function: Callable[..., Any]) -> None:
    """numba's cache misses a changed callee in another file, so such files become part of the cache's name.

    That covers the files whose compiled functions the kernel's module imports by name.
    """
    callees = (value.py_func for value in function.__globals__.values() if numba.extending.is_jitted(value))
    paths = sorted({inspect.getfile(callee) for callee in callees} - {inspect.getfile(function)})
    if paths:
        function.__qualname__ += f"_{zlib.crc32(b''.join(Path(path).read_bytes() for path in paths)):08x}"
