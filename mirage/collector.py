"""Making the garbage collector run seldom, or not at all."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG = 50_000  # new objects between collections; Python's few hundred cost a search a seventh of its time


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that keeps all it makes until it ends, where a search for cycles would only take time.

    A collector that was off stays off, since another thread may be inside this.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def collector_relaxed() -> Iterator[None]:
    """For work that makes many objects and few cycles. A collector that is as lax already is left alone."""
    young, *older = gc.get_threshold()
    is_eager = 0 < young < _YOUNG
    if is_eager:
        gc.set_threshold(_YOUNG, *older)
    try:
        yield
    finally:
        if is_eager:
            gc.set_threshold(young, *older)
