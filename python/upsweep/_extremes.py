"""The least and the greatest items, and where they lie."""

from typing import Any

from . import _dates, _dtypes, _fusion, _native
from ._folding import Counted
from ._layout import Axes, Groups
from ._places import locate


def _with_dates(nat_is_greatest: bool, *names: str) -> _dates.Handler:
    return _dates.ordered("a", *names, nat_is_greatest=nat_is_greatest, gives_dates=bool(names))


def _extreme(operator: str, items: Counted, initial: Any, out: Any) -> Any:
    if initial is None and items.mask is not None:
        raise ValueError(f"{operator} has no identity, so where needs an initial value")
    if initial is None and items.offsets is None and items.width == 0:
        raise ValueError(f"there is no {operator} of no items, unless initial is given")
    return items.fold(operator, items.array.dtype, initial, out)


def _position(name: str, a: Any, axis: int | None, out: Any, keepdims: bool, offsets: Any) -> Any:
    place = locate(a, offsets, out)
    if isinstance(axis, tuple):
        raise TypeError(f"{name} takes one axis, not a tuple")
    groups = Groups(place, place.take_keys(a), axis, keepdims, offsets)
    skips_nans, result = name.startswith("nan"), groups.output(place.offered("int64"), out)
    if offsets is not None:
        ordering = (name.endswith("max"), not skips_nans)
        _native.extremum(place.queue, groups.rows(), result, ordering, groups.cuts)
        return place.give(result, out)
    if groups.width == 0:
        raise ValueError(f"there is no {name} of no items")
    array, along = groups.along()
    if skips_nans and array.dtype in _dtypes.FLOATS and result.size:
        least, worst = place.empty((result.size,), array.dtype), place.empty((), array.dtype)
        _native.reduce_axis(place.queue, array, along, least, "fmin")
        _native.reduce_axis(place.queue, least, 0, worst, "minimum")
        if place.download(_fusion.compute(place, lambda it: it != it, worst)):
            raise ValueError(f"there is no {name} of items that are all NaN")
    _native.reduce_axis(place.queue, array, along, result, name)
    return place.give(result, out)


@_dates.handled_by(_with_dates(False, "initial"))
def min(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """The least item, or NaN if there is one, as by `numpy.min`.

    With `offsets`, an empty segment gives the type's greatest value.

    >>> upsweep.min([[4, 2], [1, 3]], axis=1)
    array([2, 1])
    """
    return _extreme("minimum", Counted(a, axis, keepdims, where, offsets, out), initial, out)


@_dates.handled_by(_with_dates(True, "initial"))
def max(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """The greatest item, or NaN if there is one, as by `numpy.max`.

    With `offsets`, an empty segment gives the type's least value.

    >>> upsweep.max([4, 2, 1, 3], offsets=[0, 2, 4])
    array([4, 3])
    """
    return _extreme("maximum", Counted(a, axis, keepdims, where, offsets, out), initial, out)


@_dates.handled_by(_with_dates(True, "initial"))
def nanmin(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """`min` of the items that are not NaN, or NaN if all are.

    >>> upsweep.nanmin([4, np.nan, 2])
    np.float64(2.0)
    """
    return _extreme("fmin", Counted(a, axis, keepdims, where, offsets, out), initial, out)


@_dates.handled_by(_with_dates(False, "initial"))
def nanmax(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    offsets: Any = None,
) -> Any:
    """`max` of the items that are not NaN, or NaN if all are.

    >>> upsweep.nanmax([4, np.nan, 2])
    np.float64(4.0)
    """
    return _extreme("fmax", Counted(a, axis, keepdims, where, offsets, out), initial, out)


@_dates.handled_by(_with_dates(False))
def argmin(
    a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False, offsets: Any = None
) -> Any:
    """Where the least item or a NaN first occurs, as by `numpy.argmin`.

    With `offsets`, indices count from the start of their segment, and an empty one gives -1.

    >>> upsweep.argmin([4, 1, 1, 7, 3], offsets=[0, 3, 3, 5])
    array([ 1, -1,  1])
    """
    return _position("argmin", a, axis, out, keepdims, offsets)


@_dates.handled_by(_with_dates(True))
def argmax(
    a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False, offsets: Any = None
) -> Any:
    """`argmin`, for the greatest.

    >>> upsweep.argmax([[4, 9], [7, 7]], axis=1)
    array([1, 0])
    """
    return _position("argmax", a, axis, out, keepdims, offsets)


@_dates.handled_by(_with_dates(True))
def nanargmin(
    a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False, offsets: Any = None
) -> Any:
    """`argmin` of the items that are not NaN. Without `offsets`, it waits to see if there are any.

    >>> upsweep.nanargmin([np.nan, 4, 2])
    np.int64(2)
    """
    return _position("nanargmin", a, axis, out, keepdims, offsets)


@_dates.handled_by(_with_dates(False))
def nanargmax(
    a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False, offsets: Any = None
) -> Any:
    """`nanargmin`, for the greatest.

    >>> upsweep.nanargmax([np.nan, 4, 2])
    np.int64(1)
    """
    return _position("nanargmax", a, axis, out, keepdims, offsets)
