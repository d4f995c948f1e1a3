"""Sorts, and what needs sorted keys."""

from typing import Any, Literal

from . import _dates, _dtypes, _native
from ._layout import Lines, take_offsets
from ._native import Array
from ._places import Place, locate

Pair = tuple[Any, Any]
SetOperation = Literal["union", "intersection", "difference", "symmetric_difference"]


def nans_last(descending: bool) -> tuple[bool, bool]:
    """The library's ordering, as `(descending, nans_first)`."""
    return bool(descending), False


def _check_kind(kind: str | None, order: None) -> None:
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise ValueError(f"kind is {kind!r}, which is no sort of NumPy's")
    if order is not None:
        raise TypeError("structured arrays are not taken: give their fields to lexsort")


@_dates.handled_by(_dates.ordered("a", nat_is_greatest=_dates.ascends, gives_dates=True))
def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    offsets: Any = None,
    out: Any = None,
) -> Any:
    """A sorted copy, as by `numpy.sort`. NaNs come last in both directions.

    With `offsets`, each segment `a[offsets[i]:offsets[i + 1]]` is sorted by itself.

    >>> upsweep.sort([3.0, np.nan, 1.0, 2.0], descending=True)
    array([ 3.,  2.,  1., nan])
    >>> upsweep.sort([3, 1, 2, 9, 4], offsets=[0, 3, 5])
    array([1, 2, 3, 4, 9])
    """
    _check_kind(kind, order)
    place = locate(a, offsets, out)
    lines = Lines(place, place.take(a), axis, offsets)
    keys, result = lines.items, lines.output(lines.items.dtype, out)
    if offsets is not None:
        # Items that lie in no segment stay as they are.
        place.store(keys, result)
    _native.sort_keys(place.queue, keys, result, nans_last(descending), lines.cuts)
    return lines.give(result, out)


@_dates.handled_by(_dates.ordered("a", nat_is_greatest=_dates.ascends, gives_dates=False))
def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    offsets: Any = None,
    out: Any = None,
) -> Any:
    """The indices that sort `a`, as by `numpy.argsort`. Equal items always keep their order.

    With `offsets`, indices count from the start of their segment.

    >>> upsweep.argsort([5, 9, 5, 1], descending=True)
    array([1, 0, 2, 3])
    """
    _check_kind(kind, order)
    place = locate(a, offsets, out)
    lines = Lines(place, place.take_keys(a), axis, offsets)
    indices = lines.output(place.offered("int64"), out)
    _native.sort_indices(place.queue, lines.items, indices, nans_last(descending), lines.cuts)
    return lines.give(indices, out)


def alike(place: Place, *arrays: Array) -> list[Array]:
    """The arrays, contiguous and in one type."""
    dtype = _dtypes.promote(*(it.dtype for it in arrays))
    return [place.cast(it, dtype) for it in arrays]


def check_one_axis(name: str, *arrays: Array) -> None:
    for array in arrays:
        if array.ndim != 1:
            raise ValueError(f"{name} must have one axis, but the shape is {array.shape}")


@_dates.handled_by(_dates.ordered("a", "v", nat_is_greatest=True, gives_dates=False))
def searchsorted(
    a: Any, v: Any, side: Literal["left", "right"] = "left", sorter: Any = None
) -> Any:
    """Where each item of `v` belongs in the sorted `a`, as by `numpy.searchsorted`.

    >>> upsweep.searchsorted([1, 3, 3, 7], [3, 8], side="right")
    array([3, 4])
    """
    place = locate(a, v, sorter)
    keys, needles = alike(place, place.take_keys(a), place.take_keys(v))
    check_one_axis("a", keys)
    if sorter is not None:
        order, unsorted = place.take_indices("sorter", sorter), keys
        keys = place.empty(keys.shape, keys.dtype)
        _native.gather(place.queue, unsorted, order, keys)
    places = place.empty(needles.shape, place.offered("int64"))
    _native.search(place.queue, keys, needles, places, side)
    return place.give(places)


def _with_room(place: Place, name: str, left: Any, right: Any) -> list[Array]:
    """Two inputs, and an output as long as both."""
    inputs = alike(place, place.take(left), place.take(right))
    check_one_axis(name, *inputs)
    return [*inputs, place.empty((inputs[0].size + inputs[1].size,), inputs[0].dtype)]


def _segments(place: Place, offsets: Pair | None, keys: list[Array]) -> list[Array] | list[None]:
    if offsets is None:
        return [None, None]
    return [take_offsets(place, *it) for it in zip(offsets, keys[:2], strict=True)]


@_dates.handled_by(_dates.ordered("a", "b", nat_is_greatest=_dates.ascends, gives_dates=True))
def merge(
    a: Any,
    b: Any,
    values: Pair | None = None,
    descending: bool = False,
    *,
    offsets: Pair | None = None,
) -> Any:
    """The stable merge of two sorted arrays, and with a pair of `values` also theirs.

    With a pair of `offsets`, each segment of `a` meets that of `b`, and the results lie end to end.

    >>> upsweep.merge([1, 4], [1, 3], values=([10, 40], [11, 30]))
    (array([1, 1, 3, 4]), array([10, 11, 30, 40]))
    >>> upsweep.merge([5, 7, 1, 3], [6, 2], offsets=([0, 2, 4], [0, 1, 2]))
    array([5, 6, 7, 1, 2, 3])
    """
    place = locate(a, b, *(values or ()), *(offsets or ()))
    keys = _with_room(place, "keys", a, b)
    moved = None if values is None else _with_room(place, "values", *values)
    results = [keys[2]] if moved is None else [keys[2], moved[2]]
    if offsets is not None:
        # The segments may leave items out, and so room at the end.
        results = [place.fill(it, 0) for it in results]
    _native.merge(place.queue, keys, moved, nans_last(descending), _segments(place, offsets, keys))
    return place.give(keys[2]) if moved is None else tuple(map(place.give, results))


@_dates.handled_by(_dates.ordered("a", "b", nat_is_greatest=_dates.ascends, gives_dates=True))
def merge_sets(
    a: Any,
    b: Any,
    operation: SetOperation,
    descending: bool = False,
    *,
    offsets: Pair | None = None,
) -> Any:
    """A set operation on two sorted arrays, whose items may repeat as in a `Counter`. It waits.

    With a pair of `offsets`, as for `merge`, it also gives the offsets of the results.

    >>> upsweep.merge_sets([1, 2, 2, 5], [2, 5, 7], "difference")
    array([1, 2])
    >>> upsweep.merge_sets([5, 7, 1, 3], [7, 2], "union", offsets=([0, 2, 4], [0, 1, 2]))
    (array([5, 7, 1, 2, 3]), array([0, 2, 5]))
    """
    place = locate(a, b, *(offsets or ()))
    keys = _with_room(place, "keys", a, b)
    cuts = _segments(place, offsets, keys)
    ends = place.empty((1,) if cuts[0] is None else cuts[0].shape, "int64")
    _native.combine_sets(place.queue, keys, ends, operation, nans_last(descending), cuts)
    result = place.give(keys[2].view((int(place.download(ends.view((), ends.size - 1))),)))
    return result if offsets is None else (result, place.give(ends))
