"""The streams that calls have run on."""

import atexit
import os
import sys
import threading
from abc import abstractmethod
from collections.abc import Callable, Hashable
from pathlib import Path

from .. import _native
from .._native import Queue
from .place import Place

# CuPy can make a stream for each request, and nothing says when one is gone.
_MOST_STREAMS = 256


class _Thread(threading.local):
    """A CPU stream runs one call at a time, so each thread has its own."""

    def __init__(self) -> None:
        self.queue = Queue.on_cpu()


def cpu_queue() -> Queue:
    return _thread.queue


class GpuPlace(Place):
    """A place that is kept from call to call, since its stream may have bad data to report."""

    @abstractmethod
    def wait(self) -> None:
        """Waits for the work queued here, and raises what it found."""


known: dict[Hashable, GpuPlace] = {}
_thread = _Thread()


def remember(key: Hashable, make: Callable[[], GpuPlace]) -> GpuPlace:
    if not known:
        point_to_nvrtc()
    if len(known) >= _MOST_STREAMS:
        oldest = known.pop(next(iter(known)), None)
        if oldest is not None:
            oldest.queue.check()
    return known.setdefault(key, make())


def point_to_nvrtc() -> None:
    """PyTorch, CuPy, JAX and our extras all get it from NVIDIA's wheels, or from conda."""
    wheels = [str(it) for root in sys.path for it in sorted(Path(root).glob("nvidia/*/lib"))]
    _native.look_for_nvrtc_in([*wheels, f"{sys.prefix}/lib"])


def synchronize() -> None:
    """Waits for every GPU that Upsweep has used, and raises a `DataError` for bad data found there.

    >>> upsweep.synchronize()
    """
    for place in list(known.values()):
        place.wait()


def _forget_gpus() -> None:
    """CUDA does not survive a fork, and neither would freeing what it made."""
    _inherited.extend(known.values())
    known.clear()


_inherited: list[GpuPlace] = []
atexit.register(synchronize)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_gpus)
