"""PyTorch's tensors."""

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
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}

_NO_GRADIENTS = (
    "this call has no gradient, but a tensor needs one: detach() it, or call PyTorch's own "
    "function after upsweep.torch.install()"
)


class OnTorch(Place):
    framework = "torch"

    def __init__(self, device: torch.device, queue: Queue) -> None:
        self.device, self.queue = device, queue

    def take(self, value: Any) -> Array:
        if isinstance(value, torch.Tensor):
            if value.requires_grad and torch.is_grad_enabled():
                raise RuntimeError(_NO_GRADIENTS)
            if forward_ad._current_level >= 0 and forward_ad.unpack_dual(value).tangent is not None:
                raise RuntimeError(_NO_GRADIENTS)
        return self.take_keys(value)

    def take_keys(self, value: Any) -> Array:
        if not isinstance(value, torch.Tensor):
            return take_guest(self, value, RuntimeError)
        if value.device != self.device:
            raise RuntimeError(
                f"expected all tensors on one device, but found {self.device} and {value.device}"
            )
        if value.dtype not in _NAMES:
            _dtypes.supported(str(value.dtype))
        # A negation may be pending, which the memory does not show.
        return Array(to_dlpack(value.resolve_neg() if value.is_neg() else value), value)

    def take_output(self, out: Any) -> Array:
        if not isinstance(out, torch.Tensor) or out.is_neg():
            raise TypeError(f"out must be a plain tensor, not a {type(out).__name__}")
        target = self.take(out)
        # So that autograd notices, if it saved the old items.
        torch.autograd.graph.increment_version(out)
        return target

    def empty(self, shape: Shape, dtype: str) -> Array:
        tensor = torch.empty(size=shape, dtype=_DTYPES[dtype], device=self.device)
        return Array(to_dlpack(tensor), tensor)


class OnTorchGpu(OnTorch, streams.GpuPlace):
    def __init__(self, gpu: int, stream: int) -> None:
        self.gpu = gpu
        super().__init__(
            torch.device("cuda", gpu), Queue.on_current_stream(gpu, stream, self.scratch)
        )

    def wait(self) -> None:
        torch.cuda.synchronize(self.device)
        self.queue.check()


_CPU = torch.device("cpu")


def on_device(gpu: int | None) -> Place:
    if gpu is None:
        return OnTorch(_CPU, streams.cpu_queue())
    # The public way makes an object, and takes twenty times as long.
    stream = torch._C._cuda_getCurrentRawStream(gpu)
    key = ("torch", gpu, stream)
    return streams.known.get(key) or streams.remember(key, lambda: OnTorchGpu(gpu, stream))


def locate(tensor: Any) -> Place:
    if tensor.is_cuda:
        return on_device(tensor.get_device())
    if not tensor.is_cpu:
        raise TypeError(f"Upsweep runs on the CPU and on NVIDIA GPUs, not on {tensor.device}")
    return on_device(None)
