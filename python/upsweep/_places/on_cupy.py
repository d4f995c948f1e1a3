"""CuPy's arrays."""

import threading
from functools import partial
from typing import Any

import cupy

from .. import _dtypes
from .._native import Array, Queue
from . import streams
from .guests import take_guest
from .place import Place, Shape

_PER_THREAD_STREAM = 2
_NO_ORDERING = -1


def _from_cupy(array: Any) -> Array:
    return Array(array.__dlpack__(stream=_NO_ORDERING, max_version=(1, 0)), array)


def _empty(gpu: int, shape: Shape | int, dtype: str = "uint8") -> Array:
    if cupy.cuda.runtime.getDevice() == gpu:
        return _from_cupy(cupy.empty(shape, dtype))
    with cupy.cuda.Device(gpu):
        return _from_cupy(cupy.empty(shape, dtype))


class OnCupy(streams.GpuPlace):
    framework = "cupy"
    gpu: int

    def __init__(self, gpu: int, stream: int) -> None:
        self.gpu, self.queue = gpu, Queue.on_current_stream(gpu, stream, partial(_empty, gpu))

    def take(self, value: Any) -> Array:
        if not isinstance(value, cupy.ndarray):
            return take_guest(self, value, TypeError)
        if value.data.device_id != self.gpu:
            raise ValueError(f"expected all arrays on cuda:{self.gpu}, but found {value.device}")
        if value.dtype.kind not in "biuf":
            _dtypes.supported(value.dtype.name)
        return _from_cupy(value)

    def take_output(self, out: Any) -> Array:
        if not isinstance(out, cupy.ndarray):
            raise TypeError(f"out must be a CuPy array, not a {type(out).__name__}")
        return self.take(out)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return _empty(self.gpu, shape, dtype)

    def wait(self) -> None:
        cupy.cuda.Device(self.gpu).synchronize()
        self.queue.check()


def on_device(gpu: int) -> Place:
    stream = cupy.cuda.get_current_stream(gpu).ptr
    key = ("cupy", gpu, stream, stream == _PER_THREAD_STREAM and threading.current_thread())
    return streams.known.get(key) or streams.remember(key, lambda: OnCupy(gpu, stream))


def locate(array: Any) -> Place:
    return on_device(array.data.device_id)
