"""What a call needs of a framework."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _dtypes, _native
from .._native import Array, Builder, Queue

Shape = tuple[int, ...]


class Place(ABC):
    """A framework, a device and a stream: where a call finds its arrays, and leaves its results."""

    #: That of the framework's module.
    framework: str
    #: The GPU's number, or None on the CPU.
    gpu: int | None = None
    queue: Queue

    def __str__(self) -> str:
        return f"{self.framework} on {'cpu' if self.gpu is None else f'cuda:{self.gpu}'}"

    @abstractmethod
    def take(self, value: Any) -> Array:
        """An argument whose items flow into a result."""

    def take_keys(self, value: Any) -> Array:
        """An argument that only decides indices or counts, so that no gradient can be lost."""
        return self.take(value)

    @abstractmethod
    def take_output(self, out: Any) -> Array:
        """The caller's array, to be written."""

    @abstractmethod
    def empty(self, shape: Shape, dtype: str) -> Array:
        """A contiguous array from the framework's allocator."""

    def wrap(self, array: Array) -> Any:
        """The caller's kind of array for a whole one from `empty`."""
        return array.owner

    def offered(self, dtype: str) -> str:
        """The type that the framework has for results of this one."""
        return dtype

    def take_indices(self, name: str, value: Any) -> Array:
        """Contiguous integers of 32 or 64 bits."""
        array = self.take(value)
        if array.dtype not in _dtypes.INTEGERS and array.size:
            raise TypeError(f"{name} must be integers, not {array.dtype}")
        is_wide = array.dtype in _dtypes.INTEGERS and _dtypes.SIZES[array.dtype] >= 4
        return self.contiguous(array) if is_wide else self.cast(array, "int64")

    def full(self, shape: Shape, number: Any, dtype: str) -> Array:
        return self.fill(self.empty(shape, dtype), number)

    def fill(self, array: Array, number: Any) -> Array:
        _native.fill(self.queue, array, _dtypes.encode(number, array.dtype))
        return array

    def upload(self, items: NDArray[Any]) -> Array:
        array = self.empty(items.shape, _dtypes.supported(items.dtype.name))
        _native.upload(self.queue, items.astype(array.dtype, copy=False).tobytes(), array)
        return array

    def download(self, array: Array) -> NDArray[Any]:
        """Waits. A `bfloat16` arrives as a `float32`."""
        array = self.cast(array, "float32" if array.dtype == "bfloat16" else array.dtype)
        return np.frombuffer(_native.download(self.queue, array), array.dtype).reshape(array.shape)

    def contiguous(self, array: Array) -> Array:
        return array if array.is_contiguous else self.copy(array, array.dtype)

    def flat(self, array: Array) -> Array:
        return self.contiguous(array).view((array.size,))

    def cast(self, array: Array, dtype: str) -> Array:
        """The items, contiguous and of this type. They are copied only if need be."""
        return self.contiguous(array) if array.dtype == dtype else self.copy(array, dtype)

    def copy(self, array: Array, dtype: str) -> Array:
        copy = self.empty(array.shape, dtype)
        self.store(array, copy)
        return copy

    def store(self, source: Array, target: Array) -> None:
        """Copies between arrays of one shape, and of any strides and types."""
        if source.dtype == target.dtype:
            _native.copy(self.queue, source, target)
        elif target.is_contiguous:
            builder = Builder()
            builder.output([builder.cast(builder.input(source.dtype, 1)[0], target.dtype)])
            items = builder.bind([(self.contiguous(source), "item")], source.size, 1)
            _native.evaluate(self.queue, items, [target])
        else:
            _native.copy(self.queue, self.cast(source, target.dtype), target)

    def output(self, shape: Shape, dtype: str, out: Any, *inputs: Array) -> Array:
        """Where to compute a result: in `out` if that can be done, and else in a new array."""
        if out is not None:
            target = self._checked_output(out, shape, dtype)
            is_apart = not any(map(target.overlaps, inputs))
            if target.dtype == dtype and target.is_contiguous and is_apart:
                return target
        return self.empty(shape, dtype)

    def give(self, result: Array, out: Any = None) -> Any:
        """Hands a result, or a view of one, to the caller."""
        if out is None:
            if result.owner is None:
                result = self.copy(result, self.offered(result.dtype))
            return self.wrap(result)
        if result.owner is not out:
            self.write_back(result, self._checked_output(out, result.shape, result.dtype), out)
        return out

    def write_back(self, result: Array, target: Array, out: Any) -> None:
        self.store(result, target)

    def _checked_output(self, out: Any, shape: Shape, dtype: str) -> Array:
        target = self.take_output(out)
        if target.shape != shape:
            raise ValueError(f"out has shape {target.shape}, but the result has {shape}")
        _dtypes.check_same_kind("the result", dtype, target.dtype)
        return target
