"""Counting items, and finding those that are not zero."""

import math
import operator
from typing import Any

import numpy as np

from . import _dates, _dtypes, _fusion, _native
from ._fusion import Fusion
from ._groups import sum_by_index
from ._native import Array, Operator
from ._places import Place, locate
from ._sort import alike, check_one_axis


@_dates.handled_by(_dates.ordered("a", nat_is_greatest=False, gives_dates=False))
def nonzero(a: Any) -> tuple[Any, ...]:
    """For each axis, the indices of the items that are not zero, as by `numpy.nonzero`. It waits.

    >>> upsweep.nonzero([[0, 5], [7, 0]])
    (array([0, 1]), array([1, 0]))
    """
    place = locate(a)
    array = place.take_keys(a)
    if array.ndim == 0:
        raise ValueError("a 0-d array has no indices: give it an axis first")
    items, count, dtype = place.flat(array), place.empty((), "int64"), place.offered("int64")
    flags = _fusion.fuse(place, "int64", lambda it: it != 0, items)
    _native.reduce(place.queue, flags, count, Operator("add"), None)
    found = place.empty((int(place.download(count)),), dtype)

    fusion = Fusion(place, items.shape)
    fusion.output(fusion.position("index", dtype))
    fusion.output(fusion.item(items) != 0)
    _native.filter(place.queue, fusion.bind(), found, count)
    if array.ndim == 1:
        return (place.give(found),)
    axes = [(math.prod(array.shape[axis + 1 :]), size) for axis, size in enumerate(array.shape)]
    return tuple(place.give(_coordinates(place, found, *axis)) for axis in axes)


def _coordinates(place: Place, indices: Array, stride: int, size: int) -> Array:
    return _fusion.compute(place, lambda it: it // stride % size, indices)


def _extent(place: Place, items: Array) -> list[Any]:
    """The least and the greatest of some items along one axis. It waits."""
    ends = place.empty((2,), items.dtype)
    for end, name in enumerate(("minimum", "maximum")):
        _native.reduce_axis(place.queue, items, 0, ends.view((1,), end), name)
    return list(place.download(ends))


def bins_needed(place: Place, bins: Array) -> int | None:
    """One more than the greatest, or None if one is negative. It waits.

    Read as unsigned, a negative one is the greatest, so one read finds either.
    """
    unsigned = bins.view(bins.shape, 0, "u" + bins.dtype.removeprefix("u"))
    greatest = place.empty((), unsigned.dtype)
    _native.reduce_axis(place.queue, unsigned, 0, greatest, "maximum")
    found = int(place.download(greatest))
    return found + 1 if found <= _dtypes.limits(bins.dtype)[1] else None


def _take_weights(place: Place, weights: Any, shape: tuple[int, ...]) -> Array:
    array = place.take(weights)
    if array.shape != shape:
        raise ValueError(f"weights have shape {array.shape}, but the items have {shape}")
    return place.flat(array)


def tally(place: Place, bins: Array, weights: Array | None, size: int) -> Array:
    """The items in each of so many bins, or their weight."""
    if weights is not None:
        return sum_by_index(place, bins, weights, size)
    counts = place.empty((size,), place.offered("int64"))
    _native.count_bins(place.queue, bins, counts)
    return counts


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    """How often each integer from 0 up occurs, or the sum of its weights, as by `numpy.bincount`.

    It waits for the greatest, which sets the length. Sums have the same bits on every device.

    >>> upsweep.bincount([0, 2, 2], weights=[0.5, 1.0, 2.0])
    array([0.5, 0. , 3. ])
    """
    place = locate(x, weights)
    bins = place.take(x)
    check_one_axis("x", bins)
    if bins.dtype in _dtypes.FLOATS and bins.size:
        raise TypeError(f"x must be integers, not {bins.dtype}")
    bins = place.cast(bins, _dtypes.wide(bins.dtype) if bins.size else "int64")
    size = bins_needed(place, bins) if bins.size else 0
    if size is None or operator.index(minlength) < 0:
        raise ValueError("neither an item of x nor minlength may be negative")
    if weights is not None:
        weights = place.cast(_take_weights(place, weights, bins.shape), "float64")
    return place.give(tally(place, bins, weights, max(size, minlength)))


def _edges(place: Place, items: Array, bins: Any, limits: Any) -> Array:
    """NumPy makes and checks them, from the items' type and extremes."""
    if isinstance(bins, str):
        raise ValueError(f"bins is {bins!r}, but must be their number or their edges")
    dtype = {"bool": "uint8", "bfloat16": "float32"}.get(items.dtype, items.dtype)
    is_count = np.ndim(bins) == 0
    ends = _extent(place, items) if is_count and limits is None and items.size else []
    given = operator.index(bins) if is_count else place.download(place.take_keys(bins))
    return place.upload(np.histogram_bin_edges(np.array(ends, dtype), given, limits))


def _bins_by_search(place: Place, items: Array, edges: Array) -> Array:
    """The bin of each item, where one more at the end takes those outside."""
    (edges, items), outside = alike(place, edges, items), edges.size - 1
    places = place.empty(items.shape, "int32")
    _native.search(place.queue, edges, items, places, "right")

    def bin_of(item: Any, after: Any, last_edge: Any) -> Any:
        return np.where(after == 0, outside, after - 1 - (item == last_edge))

    return _fusion.compute(place, bin_of, items, places, edges.view((), outside))


def histogram(
    a: Any,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: Any = None,
) -> tuple[Any, Any]:
    """The counts in some bins, and the bins' edges, as by `numpy.histogram`. It waits.

    >>> upsweep.histogram([0.1, 0.4, 0.5, 1.0, np.nan], bins=2, range=(0, 1))
    (array([2, 2]), array([0. , 0.5, 1. ]))
    """
    place = locate(a, bins, weights)
    array = place.take_keys(a)
    items = place.flat(array)
    edges = _edges(place, items, bins, range)
    size = edges.size - 1
    if size < 1:
        raise ValueError("bins must have at least two edges")
    if weights is None and _dtypes.promote(items.dtype, edges.dtype) in _dtypes.FLOATS:
        counts, items = place.empty((size,), "int64"), place.cast(items, _dtypes.real(items.dtype))
        _native.count_floats(place.queue, items, place.cast(edges, "float64"), counts)
    else:
        addends = None if weights is None else _take_weights(place, weights, array.shape)
        counts = tally(place, _bins_by_search(place, items, edges), addends, size + 1)
    counts = counts.view((size,))
    if density:
        found, widths = place.download(counts), np.diff(place.download(edges)).astype(np.float64)
        counts = place.upload(found / widths / found.sum())
    return place.give(counts), place.give(edges)
