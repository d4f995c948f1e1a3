"""Means and variances."""

from typing import Any

import numpy as np

from . import _dates, _dtypes, _fusion, _native, _sums
from ._folding import Counted
from ._fusion import Fusion
from ._layout import Axes
from ._native import Array


def _real_type(items: Counted, dtype: Any) -> str:
    name = _dtypes.real(items.array.dtype) if dtype is None else _dtypes.named(dtype)
    if name not in _dtypes.FLOATS:
        raise TypeError(f"dtype must be a float, not {name}")
    return name


def _means_and_counts(items: Counted, dtype: str) -> tuple[Array, Array]:
    counts = items.fused("add", "int64", lambda item: (item == item) | True)
    sums = items.fused("add", dtype, lambda item: item)
    return _fusion.compute(items.place, lambda it, n: it / n.astype(dtype), sums, counts), counts


def _mean(items: Counted, dtype: Any, out: Any) -> Any:
    place, dtype = items.place, _real_type(items, dtype)
    if items.is_plain:
        return place.give(items.along_axis("mean", dtype, out), out)
    means, _ = _means_and_counts(items, _dtypes.working(dtype))
    return place.give(place.cast(means, dtype), out)


def _beside_items(items: Counted, values: Array) -> Array:
    """A value of each group, in a shape that broadcasts to `items.rows()`."""
    if items.offsets is None:
        return values.view((values.size, 1))
    place, fusion = items.place, Fusion(items.place, (items.width,))
    [indices] = fusion.stored([fusion.position("index", items.offsets.dtype)])
    inner_bounds = items.offsets.view((values.size - 1,), 1)
    segments, spread = place.empty(indices.shape, "int64"), place.empty(indices.shape, values.dtype)
    _native.search(place.queue, inner_bounds, indices, segments, "right")
    _native.gather(place.queue, values, segments, spread)
    return spread


def _variance(items: Counted, dtype: str, ddof: float, out: Any) -> Array:
    if items.is_plain and isinstance(ddof, int) and 0 <= ddof < 2**32:
        return items.along_axis("var", dtype, out, ddof)
    working = _dtypes.working(dtype)
    means, counts = _means_and_counts(items, working)
    if not means.size:
        return items.place.cast(means, dtype)
    beside = _beside_items(items, means)
    squares = items.fused("add", working, lambda it, mean: (it.astype(working) - mean) ** 2, beside)

    def divide(total: Any, count: Any) -> Any:
        degrees = np.maximum(count - ddof, 0).astype(working)
        # NumPy's nanvar gives NaN where its var divides by zero.
        return total / np.where(degrees > 0, degrees, np.nan if items.skips_nans else 0)

    return _fusion.compute(items.place, divide, squares, counts, dtype=dtype)


def _spread(items: Counted, dtype: Any, ddof: float, out: Any, takes_root: bool) -> Any:
    place, dtype = items.place, _real_type(items, dtype)
    if not takes_root:
        return place.give(_variance(items, dtype, ddof, out), out)
    variances = _variance(items, _dtypes.working(dtype), ddof, None)
    return place.give(_fusion.compute(place, np.sqrt, variances, dtype=dtype), out)


@_dates.handled_by(_dates.averaged(_sums.sum))
def mean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    offsets: Any = None,
) -> Any:
    """The mean, as by `numpy.mean`, with the same bits on every device. That of no items is NaN.

    >>> upsweep.mean([[1, 2], [3, 5]], axis=1)
    array([1.5, 4. ])
    """
    return _mean(Counted(a, axis, keepdims, where, offsets, out), dtype, out)


def nanmean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    offsets: Any = None,
) -> Any:
    """`mean` of the items that are not NaN.

    >>> upsweep.nanmean([1, np.nan, 2])
    np.float64(1.5)
    """
    return _mean(Counted(a, axis, keepdims, where, offsets, out, True), dtype, out)


def var(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    offsets: Any = None,
) -> Any:
    """The variance, as by `numpy.var`. It reads the items twice, so a large mean costs no accuracy.

    >>> upsweep.var([2, 4, 6], ddof=1)
    np.float64(4.0)
    """
    return _spread(Counted(a, axis, keepdims, where, offsets, out), dtype, ddof, out, False)


def nanvar(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    offsets: Any = None,
) -> Any:
    """`var` of the items that are not NaN.

    >>> upsweep.nanvar([2, np.nan, 6])
    np.float64(4.0)
    """
    return _spread(Counted(a, axis, keepdims, where, offsets, out, True), dtype, ddof, out, False)


def std(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    offsets: Any = None,
) -> Any:
    """The square root of `var`.

    >>> upsweep.std([1, 3, 2, 8], offsets=[0, 2, 4])
    array([1., 3.])
    """
    return _spread(Counted(a, axis, keepdims, where, offsets, out), dtype, ddof, out, True)


def nanstd(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    offsets: Any = None,
) -> Any:
    """The square root of `nanvar`.

    >>> upsweep.nanstd([2, np.nan, 6])
    np.float64(2.0)
    """
    return _spread(Counted(a, axis, keepdims, where, offsets, out, True), dtype, ddof, out, True)
