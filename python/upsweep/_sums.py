"""Sums and products, running or whole."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _dates, _dtypes, _fusion, _native
from ._folding import Counted, for_type, operand
from ._layout import Axes, Lines
from ._native import Operator
from ._places import locate


def _total(operator: str, items: Counted, dtype: Any, initial: Any, out: Any) -> Any:
    own = items.place.offered(_dtypes.SUMS[items.array.dtype])
    return items.fold(operator, own if dtype is None else _dtypes.named(dtype), initial, out)


def _accumulate(
    operator: str,
    a: Any,
    axis: int | None,
    dtype: Any,
    out: Any,
    offsets: Any,
    nan: int | None = None,
) -> Any:
    place = locate(a, offsets, out)
    array = place.take(a)
    own, shape = array.dtype, array.shape
    if dtype is None:
        dtype = place.offered(_dtypes.SUMS[own])
    else:
        dtype = _dtypes.named(dtype)
        operator = for_type(operator, dtype)
    if nan is not None and own in _dtypes.FLOATS:
        array = _fusion.compute(place, lambda it: np.where(it == it, it, nan), array)
    if offsets is not None:
        lines, working = Lines(place, array, axis, offsets), _dtypes.working(dtype)
        result, items = lines.output(working), place.cast(lines.items, working)
        _native.scan(place.queue, items, result, Operator(operator), lines.cuts)
        return place.give(place.cast(result, dtype), out)
    if not shape or (axis is None and len(shape) > 1):
        array, shape = place.flat(array), (array.size,)
    axis = 0 if axis is None else normalize_axis_index(axis, len(shape))
    # A short scan takes little longer than a few calls in Python, so the usual one makes few.
    result = place.empty(shape, dtype) if out is None else place.output(shape, dtype, out, array)
    items = array if own == dtype else operand(place, array, dtype)
    _native.scan_axis(place.queue, items, axis, result, operator)
    return (
        place.wrap(result) if out is None and result.owner is not None else place.give(result, out)
    )


@_dates.handled_by(_dates.summed)
def sum(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """The sum, as by `numpy.sum`. Floats add in a fixed tree, so every device gives the same bits.

    With `offsets`, there is one for each segment `a[offsets[i]:offsets[i + 1]]`.

    >>> upsweep.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    >>> upsweep.sum([1, 2, 3, 4], offsets=[0, 1, 1, 4])
    array([1, 0, 9])
    """
    items = Counted(a, axis, keepdims, where, offsets, out)
    return _total("add", items, dtype, initial, out)


def nansum(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """`sum` of the items that are not NaN.

    >>> upsweep.nansum([1, np.nan, 2])
    np.float64(3.0)
    """
    items = Counted(a, axis, keepdims, where, offsets, out, True)
    return _total("add", items, dtype, initial, out)


def prod(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """The product, as by `numpy.prod`.

    >>> upsweep.prod([2, 3, 4])
    np.int64(24)
    """
    items = Counted(a, axis, keepdims, where, offsets, out)
    return _total("multiply", items, dtype, initial, out)


def nanprod(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """`prod` of the items that are not NaN.

    >>> upsweep.nanprod([2, np.nan, 4])
    np.float64(8.0)
    """
    items = Counted(a, axis, keepdims, where, offsets, out, True)
    return _total("multiply", items, dtype, initial, out)


@_dates.handled_by(_dates.summed)
def cumsum(
    a: Any, axis: int | None = None, dtype: Any = None, out: Any = None, *, offsets: Any = None
) -> Any:
    """The running sums, as by `numpy.cumsum`. With `offsets`, each segment starts anew.

    Every device gives the same bits, and an item that is not negative never lowers the sum.

    >>> upsweep.cumsum([1, 2, 3, 4], offsets=[0, 2, 4])
    array([1, 3, 3, 7])
    """
    return _accumulate("add", a, axis, dtype, out, offsets)


def nancumsum(
    a: Any, axis: int | None = None, dtype: Any = None, out: Any = None, *, offsets: Any = None
) -> Any:
    """`cumsum`, with each NaN taken as 0.

    >>> upsweep.nancumsum([1, np.nan, 2])
    array([1., 1., 3.])
    """
    return _accumulate("add", a, axis, dtype, out, offsets, 0)


def cumprod(
    a: Any, axis: int | None = None, dtype: Any = None, out: Any = None, *, offsets: Any = None
) -> Any:
    """The running products, as by `numpy.cumprod`.

    >>> upsweep.cumprod([1, 2, 3, 4])
    array([ 1,  2,  6, 24])
    """
    return _accumulate("multiply", a, axis, dtype, out, offsets)


def nancumprod(
    a: Any, axis: int | None = None, dtype: Any = None, out: Any = None, *, offsets: Any = None
) -> Any:
    """`cumprod`, with each NaN taken as 1.

    >>> upsweep.nancumprod([2, np.nan, 3])
    array([2., 2., 6.])
    """
    return _accumulate("multiply", a, axis, dtype, out, offsets, 1)
