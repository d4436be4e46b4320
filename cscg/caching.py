"""A cache for numba's kernels whose faults cost a compilation, and not the run. `mirage.jit` uses it too.

numba has no public way to survive a damaged cache. So pyproject.toml bounds its version, and tests/test_jit.py
checks the private parts that are used here.
"""

from contextlib import suppress
from typing import Any

import numba.extending
from numba.core.caching import FunctionCache


def cached(dispatcher: Any) -> Any:
    """What `numba.njit` gave, with a cache if any folder for one can be written."""
    if numba.extending.is_jitted(dispatcher):  # not under NUMBA_DISABLE_JIT
        with suppress(RuntimeError, OSError):
            dispatcher._cache = _DispensableCache(dispatcher.py_func)
    return dispatcher


class _DispensableCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()  # an empty index, so that the next save succeeds
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)
