"""How numba kernels are compiled: unless they were shipped, on first use, without the GIL, and cached if that can be.

A new user waits for this, so it is kept short. numba has no public way to do that: pyproject.toml bounds its version,
and tests/test_jit.py checks the private parts that are used here.
"""

import inspect
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock

from cscg.caching import cached
from mirage.collector import collector_paused
from mirage.shipping import shipped

Function = TypeVar("Function", bound=Callable[..., Any])

_njit = partial(numba.njit, nogil=True, no_cfunc_wrapper=True, error_model="numpy")


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    _stamp(function)
    return cast(Function, shipped(cached(_lightly(_njit()(function)))))


def routine(function: Function) -> Function:
    """A compiled function that only kernels call, and that allocates nothing.

    Without reference counting it compiles and runs several times as fast.
    """
    return cast(Function, _lightly(_njit_for_kernels(_nrt=False)(function)))


def allocating_routine(function: Function) -> Function:
    """A compiled function that only kernels call, and that makes arrays."""
    return cast(Function, _lightly(_njit_for_kernels(_nrt=True)(function)))


class _RoutineCode(JITCodeLibrary):  # type: ignore[misc]
    """A routine's code, left as it is until a kernel has linked it in.

    numba would optimise it and make machine code of it, and then do both again within each of its callers.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _RoutineCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx  # a copy, for this function alone
        self.state.library = _RoutineCode(context.codegen(), function.__qualname__)
        key = object().__dir__  # callers find the code by this, which must be a built-in like no other
        context.get_executable = lambda *_: key
        return super().compile_extra(function)


_njit_for_kernels = partial(_njit, no_cpython_wrapper=True, pipeline_class=_RoutineCompiler)


def _lightly(dispatcher: Any) -> Any:
    """Compile at -O1, without vectorising, and once for all constant arguments.

    Our loops are short and branchy: they run no slower so, and compile in about 60% of the time. numba has only
    global settings for this, so they are changed just while it holds its lock for one of our functions.
    """
    if not numba.extending.is_jitted(dispatcher):  # NUMBA_DISABLE_JIT
        return dispatcher
    compile_for, config = dispatcher.compile, numba.config

    def compile_lightly(types: Any) -> Any:
        with global_compiler_lock, collector_paused():
            usual = config.OPT, config.LOOP_VECTORIZE
            config.OPT, config.LOOP_VECTORIZE = type(config.OPT)(1), 0
            try:
                return compile_for(tuple(map(numba.types.unliteral, types)))
            finally:
                config.OPT, config.LOOP_VECTORIZE = usual

    dispatcher.compile = compile_lightly
    return dispatcher


def _stamp(function: Callable[..., Any]) -> None:
    """numba's cache misses a changed callee in another file, so such files become part of the cache's name.

    That covers the files whose compiled functions the kernel's module imports by name.
    """
    callees = (value.py_func for value in function.__globals__.values() if numba.extending.is_jitted(value))
    paths = sorted({inspect.getfile(callee) for callee in callees} - {inspect.getfile(function)})
    if paths:
        function.__qualname__ += f"_{zlib.crc32(b''.join(Path(path).read_bytes() for path in paths)):08x}"
