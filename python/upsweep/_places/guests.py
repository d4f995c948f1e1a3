"""Which framework a value belongs to, and what becomes of one that is not the call's."""

import sys
from typing import Any

import numpy as np

from .. import _dtypes
from .._native import Array
from .on_numpy import as_array, from_numpy
from .place import Place

_ARRAY_TYPES = [("torch", "Tensor"), ("cupy", "ndarray"), ("jax", "Array"), ("jax.core", "Tracer")]


def framework_of(kind: type) -> str | None:
    """A framework that is not imported can have made no array."""
    for module, name in _ARRAY_TYPES:
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return module.partition(".")[0]
    return None


def take_guest(place: Place, value: Any, refusal: type[Exception] | None) -> Array:
    """Lists and numbers go to any device. So does a NumPy array, unless there is a `refusal`."""
    framework = framework_of(type(value))
    if framework is not None:
        raise TypeError(f"an array of {framework} is mixed with one of {place}")
    if place.gpu is None:
        return from_numpy(as_array(value))
    if refusal is not None and isinstance(value, np.ndarray) and value.ndim:
        raise refusal(f"expected all arrays on one device, but found {place} and numpy on cpu")
    items = as_array(value)
    # Unlike an upload, a fill does not wait, and can be captured.
    return place.upload(items) if items.ndim else place.full((), items, _dtypes.named(items.dtype))
