"""JAX's arrays.

JAX does not tell its stream, so on a GPU a call runs on one of ours, and DLPack orders the two. A
result is written to an array of JAX's that nobody else has seen, and then imported as a new one.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp

from .. import _dtypes
from .._native import Array, Queue
from . import streams
from .guests import take_guest
from .place import Place, Shape


class OnJax(Place):
    framework = "jax"

    def __init__(self, device: Any, queue: Queue) -> None:
        self.device, self.queue = device, queue

    def take(self, value: Any) -> Array:
        if not isinstance(value, jax.Array):
            return take_guest(self, value, None)
        if _device_of(value) != self.device:
            raise ValueError(f"expected all arrays on {self.device}, but found {value.device}")
        _dtypes.supported(value.dtype.name)
        return Array(value.__dlpack__(stream=self.queue.handle), value)

    def take_output(self, out: Any) -> Array:
        raise TypeError("JAX's arrays never change, so out cannot be given")

    def offered(self, dtype: str) -> str:
        return str(jax.dtypes.canonicalize_dtype(dtype).name)

    def empty(self, shape: Shape, dtype: str) -> Array:
        if self.offered(dtype) == dtype:
            return self.take(jnp.empty(shape, dtype, device=self.device))
        return self.empty((2 * math.prod(shape),), "uint32").view(shape, 0, dtype)


class OnJaxGpu(OnJax, streams.GpuPlace):
    def __init__(self, device: Any) -> None:
        self.gpu = device.local_hardware_id
        super().__init__(device, Queue.on_own_stream(device.local_hardware_id))

    def wrap(self, array: Array) -> Any:
        return jax.dlpack.from_dlpack(_Pending(array.owner, self.queue))

    def wait(self) -> None:
        self.queue.synchronize()


class _Pending:
    """An array that our stream is still writing."""

    def __init__(self, array: Any, queue: Queue) -> None:
        self.array, self.queue = array, queue

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __dlpack__(self, *, stream: int, **options: Any) -> Any:
        self.queue.hand_over(stream)
        return self.array.__dlpack__(stream=stream, **options)


def _device_of(array: Any) -> Any:
    if isinstance(array, jax.core.Tracer):
        raise TypeError("Upsweep takes concrete arrays, so call it outside jit, grad and vmap")
    device, *others = array.devices()
    if others:
        raise ValueError("an array is spread over several devices")
    return device


def _on(device: Any) -> Place:
    if device.platform == "cpu":
        return OnJax(device, streams.cpu_queue())
    return streams.known.get(device) or streams.remember(device, lambda: OnJaxGpu(device))


def on_device(gpu: int | None) -> Place:
    if gpu is None:
        return _on(jax.local_devices(backend="cpu")[0])
    return _on({it.local_hardware_id: it for it in jax.local_devices(backend="gpu")}[gpu])


def locate(array: Any) -> Place:
    return _on(_device_of(array))
