"""NumPy's arrays, and whatever NumPy can make an array of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _dtypes
from .._native import Array
from .place import Place, Shape
from .streams import cpu_queue

_PLAIN = frozenset(np.dtype(name) for name in _dtypes.ALL - {"bfloat16"})


class DatesError(TypeError):
    """An argument has dates or durations. The calls that take them catch this."""


def as_array(value: Any) -> NDArray[Any]:
    if type(value) is np.ndarray:
        return value
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):
        raise TypeError("a masked array would lose its mask: use its filled() or compressed()")
    if hasattr(value, "__cuda_array_interface__"):
        raise TypeError(f"give a {type(value).__name__} to torch, cupy or jax's from_dlpack first")
    return np.asarray(value)


def from_numpy(items: NDArray[Any]) -> Array:
    """It copies only what is misaligned, or in the other byte order."""
    if items.dtype in _PLAIN and items.flags.aligned:
        return Array(items.__dlpack__(max_version=(1, 0)), items)
    if items.dtype.kind in "mM":
        raise DatesError(f"this call does not take {items.dtype}")
    if _dtypes.supported(items.dtype.name) == "bfloat16":
        return Array(
            np.require(items, None, "A").view(np.uint16).__dlpack__(max_version=(1, 0)),
            items,
            "bfloat16",
        )
    return from_numpy(items.astype(items.dtype.name))


class OnNumpy(Place):
    framework = "numpy"

    def __init__(self) -> None:
        self.queue = cpu_queue()

    def take(self, value: Any) -> Array:
        return from_numpy(as_array(value))

    def take_output(self, out: Any) -> Array:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not a {type(out).__name__}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        return from_numpy(out)

    def write_back(self, result: Array, target: Array, out: Any) -> None:
        self.store(result, target)
        if target.owner is not out:
            out[...] = target.owner

    def empty(self, shape: Shape, dtype: str) -> Array:
        return from_numpy(np.empty(shape, dtype))

    def wrap(self, array: Array) -> Any:
        return array.owner if array.ndim else array.owner[()]
