"""How numba kernels are compiled: on first use, without the GIL, and cached where a cache can be written.

numba's cache does not notice a changed callee in another file, so a kernel calls only kernels of its own file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True)(function))
    except RuntimeError:  # no cache folder is writable
        return cast(Function, numba.njit(nogil=True, no_cfunc_wrapper=True)(function))


def routine(function: Function) -> Function:
    """A compiled function that only kernels call, and that allocates nothing.

    Without Python wrappers and reference counting it compiles and runs several times as fast.
    """
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(function))
