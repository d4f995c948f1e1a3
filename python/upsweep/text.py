"""Sorting strings and suffixes."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from . import _native
from ._native import Array
from ._places import Place, locate
from ._sort import check_one_axis, nans_last

__all__ = ["argsort", "sort", "suffix_array"]

_Text = TypeVar("_Text", str, bytes)


def _take_bytes(place: Place, name: str, text: Any) -> Array:
    if isinstance(text, str):
        raise TypeError(f"{name} must be bytes, since positions count those: encode() it")
    is_buffer = isinstance(text, bytes | bytearray | memoryview)
    if is_buffer and place.gpu is not None:
        return place.upload(np.frombuffer(text, np.uint8))
    array = place.take(np.frombuffer(text, np.uint8) if is_buffer else text)
    if array.dtype != "uint8":
        raise TypeError(f"{name} must be bytes or uint8, not {array.dtype}")
    check_one_axis(name, array)
    return place.contiguous(array)


def _joined(strings: Any) -> tuple[bytes, Any]:
    """UTF-8 has the order of code points."""
    items = strings.tolist() if hasattr(strings, "tolist") else list(strings)
    if all(isinstance(it, str) for it in items):
        items = [it.encode(errors="surrogatepass") for it in items]
    elif not all(isinstance(it, bytes) for it in items):
        raise TypeError("strings must all be str or all be bytes, unless offsets are given")
    offsets = np.zeros(len(items) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, items), np.int64, len(items)), out=offsets[1:])
    return b"".join(items), offsets


def argsort(strings: Any, *, offsets: Any = None, descending: bool = False) -> Any:
    """The indices that sort strings stably, as Python's `sorted` would. It waits.

    With `offsets`, string `i` is the bytes `strings[offsets[i]:offsets[i + 1]]`, as in Arrow, and
    those may lie on a GPU.

    >>> upsweep.text.argsort(["pear", "fig", "pea"])
    array([1, 2, 0])
    >>> upsweep.text.argsort(b"pearfigpea", offsets=[0, 4, 7, 10])
    array([1, 2, 0])
    """
    if offsets is None:
        strings, offsets = _joined(strings)
    place = locate(strings, offsets)
    text, cuts = _take_bytes(place, "strings", strings), place.take_indices("offsets", offsets)
    indices = place.empty((max(cuts.size - 1, 0),), place.offered("int64"))
    _native.sort_strings(place.queue, text, cuts, indices, nans_last(descending))
    return place.give(indices)


def sort(strings: Sequence[_Text], *, descending: bool = False) -> list[_Text]:
    """A sorted list of the strings.

    >>> upsweep.text.sort(["pear", "fig", "pea"])
    ['fig', 'pea', 'pear']
    """
    items = list(strings)
    return [items[it] for it in argsort(items, descending=descending).tolist()]


def suffix_array(text: Any) -> Any:
    """Where each suffix of up to 2**31 - 1 bytes starts, in their order, as `int32`. It waits.

    >>> upsweep.text.suffix_array(b"banana")
    array([5, 3, 1, 0, 4, 2], dtype=int32)
    """
    place = locate(text)
    items = _take_bytes(place, "text", text)
    suffixes = place.empty(items.shape, "int32")
    _native.suffix_array(place.queue, items, suffixes)
    return place.give(suffixes)
