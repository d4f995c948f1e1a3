"""PyTorch's tensors."""

from functools import partial
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from .. import _dtypes
from .._native import Array, Queue
from . import streams
from .guests import take_guest
from .place import Place, Shape

_DTYPES = {name: getattr(torch, name) for name in _dtypes.ALL}

_NO_GRADIENTS = (
    "this call has no gradient, but a tensor needs one: detach() it, or call PyTorch's own "
    "function after upsweep.torch.install()"
)


_Tensor = torch.Tensor
# The public way makes an object, and takes many times as long. A build for the CPU has neither.
_current_stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)


def _has_tangent(tensor: Any) -> bool:
    """A kernel of `upsweep.torch` runs below autograd, which has seen to it and cannot be asked."""
    is_below = torch._C._dispatch_tls_is_dispatch_key_excluded(
        torch.DispatchKey.AutogradFunctionality
    )
    return not is_below and forward_ad.unpack_dual(tensor).tangent is not None


def _scratch(gpu: int, size: int) -> Array:
    tensor = torch.empty(size, dtype=torch.uint8, device=torch.device("cuda", gpu))
    return Array(to_dlpack(tensor), tensor)


class OnTorch(Place):
    framework = "torch"

    def __init__(self, device: torch.device, queue: Queue) -> None:
        self.device, self.queue = device, queue
        self._number = -1 if self.gpu is None else self.gpu

    def take(self, value: Any, is_discrete: bool = False) -> Array:
        if not isinstance(value, _Tensor):
            return take_guest(self, value, RuntimeError)
        if value.get_device() != self._number:
            raise RuntimeError(
                f"expected all tensors on one device, but found {self.device} and {value.device}"
            )
        if not is_discrete and (
            (value.requires_grad and torch.is_grad_enabled())
            or (forward_ad._current_level >= 0 and _has_tangent(value))
        ):
            raise RuntimeError(_NO_GRADIENTS)
        try:
            # A negation may be pending, which the memory does not show.
            return Array(to_dlpack(value.resolve_neg() if value.is_neg() else value), value)
        except TypeError:
            _dtypes.supported(str(value.dtype).removeprefix("torch."))
            raise

    def take_keys(self, value: Any) -> Array:
        return self.take(value, True)

    def take_output(self, out: Any) -> Array:
        if not isinstance(out, _Tensor) or out.is_neg():
            raise TypeError(f"out must be a plain tensor, not a {type(out).__name__}")
        target = self.take(out)
        # So that autograd notices, if it saved the old items.
        torch.autograd.graph.increment_version(out)
        return target

    def empty(self, shape: Shape, dtype: str) -> Array:
        # Naming `size` spares PyTorch an overload, and halves the time.
        tensor = torch.empty(size=shape, dtype=_DTYPES[dtype], device=self.device)
        return Array(to_dlpack(tensor), tensor)


class OnTorchGpu(OnTorch, streams.GpuPlace):
    def __init__(self, gpu: int, stream: int) -> None:
        self.gpu = gpu
        queue = Queue.on_current_stream(gpu, stream, partial(_scratch, gpu))
        super().__init__(torch.device("cuda", gpu), queue)

    def wait(self) -> None:
        torch.cuda.synchronize(self.device)
        self.queue.check()


_CPU = torch.device("cpu")


def on_device(gpu: int | None) -> Place:
    if gpu is None:
        return OnTorch(_CPU, streams.cpu_queue())
    key = ("torch", gpu, _current_stream(gpu))
    return streams.known.get(key) or streams.remember(key, partial(OnTorchGpu, *key[1:]))


def locate(tensor: Any) -> Place:
    if tensor.is_cuda:
        return on_device(tensor.get_device())
    if not tensor.is_cpu:
        raise TypeError(f"Upsweep runs on the CPU and on NVIDIA GPUs, not on {tensor.device}")
    return on_device(None)
