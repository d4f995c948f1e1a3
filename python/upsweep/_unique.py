"""Distinct items, membership, and sorts by several keys."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _dates, _dtypes, _fusion, _native
from ._fusion import Fusion
from ._layout import Lines
from ._native import MOST_COLUMNS, Array
from ._places import Place, locate
from ._sort import alike, nans_last

Column = tuple[Array, tuple[bool, bool]]

_ASCENDING = nans_last(False)


def _few_enough(place: Place, columns: list[Column]) -> list[Column]:
    """A row's rank by the first columns can stand for them."""
    while len(columns) > MOST_COLUMNS:
        ranks, count = place.empty((columns[0][0].size,), "int64"), place.empty((), "int64")
        _native.unique(place.queue, columns[:MOST_COLUMNS], count, inverse=ranks)
        columns = [(ranks, _ASCENDING), *columns[MOST_COLUMNS:]]
    return columns


@_dates.handled_by(_dates.each_as_keys)
def lexsort(keys: Any, axis: int = -1, *, descending: bool | Sequence[bool] = False) -> Any:
    """The indices that sort by several keys, of which the last decides, as by `numpy.lexsort`.

    The keys may have different types, and `descending` may have a flag for each.

    >>> upsweep.lexsort(([0.5, 2.5, 1.5], [7, 3, 3]), descending=[True, False])
    array([1, 2, 0])
    """
    keys = list(keys)
    place, directions = locate(*keys), np.broadcast_to(descending, len(keys))
    arrays = [place.take_keys(it) for it in keys]
    if len({it.shape for it in arrays}) != 1:
        raise ValueError(f"there must be keys, of one shape, not {[it.shape for it in arrays]}")
    lines = [Lines(place, it, axis) for it in arrays]
    columns = [(it.items, nans_last(down)) for it, down in zip(lines, directions, strict=True)][
        ::-1
    ]
    indices, width = lines[0].output(place.offered("int64")), lines[0].items.shape[-1]
    if indices.size <= width:
        _native.sort_by_columns(place.queue, _few_enough(place, columns), indices)
        return lines[0].give(indices)
    fusion = Fusion(place, indices.shape)
    [line_numbers] = fusion.stored([fusion.position("row", "uint32")])
    columns = _few_enough(place, [(line_numbers, _ASCENDING), *columns])
    _native.sort_by_columns(place.queue, columns, indices)
    return lines[0].give(_fusion.compute(place, lambda it: it % width, indices))


def _apart_if_nan(place: Place, items: Array) -> Array:
    """A key that differs wherever an item is NaN."""
    fusion = Fusion(place, items.shape)
    item = fusion.item(items)
    return fusion.stored([np.where(item == item, 0, fusion.position("index", "uint32") + 1)])[0]


def _distinct(
    place: Place, keys: list[Array], wanted: Sequence[bool], dtype: str | None = None
) -> list[Any]:
    """The distinct keys if given their `dtype`, then the firsts, the inverse and the counts."""
    shape, count = keys[0].shape, place.empty((), "int64")
    types = [dtype, *(place.offered("int64") if it else None for it in wanted)]
    found = [None if it is None else place.empty(shape, it) for it in types]
    _native.unique(
        place.queue, _few_enough(place, [(it, _ASCENDING) for it in keys]), count, *found
    )
    size = int(place.download(count))
    return [it if it is None or it is found[2] else it.view((size,)) for it in found]


def _pick_rows(place: Place, rows: Array, chosen: Array) -> Array:
    width, picked = (
        math.prod(rows.shape[1:]),
        place.empty((chosen.size, *rows.shape[1:]), rows.dtype),
    )
    fusion = Fusion(place, (chosen.size, width))
    start = fusion.item(chosen.view((chosen.size, 1))).astype("int64") * width
    [indices] = fusion.stored([start + fusion.position("column", "int64")])
    _native.gather(place.queue, rows, indices, picked)
    return picked


def _distinct_items(
    place: Place, array: Array, wanted: Sequence[bool], equal_nan: bool
) -> list[Any]:
    items = place.flat(array)
    found = _distinct(place, [items], wanted, items.dtype)
    may_be_nan = not equal_nan and items.dtype in _dtypes.FLOATS and items.size
    if may_be_nan and np.isnan(place.download(found[0].view((), found[0].size - 1))):
        found = _distinct(place, [items, _apart_if_nan(place, items)], [True, *wanted[1:]])
        found[0] = _pick_rows(place, items, found[1])
    if wanted[1] and array.ndim != 1:
        found[2] = found[2].view(array.shape)
    return found


def _distinct_slices(place: Place, array: Array, wanted: Sequence[bool], axis: int) -> list[Any]:
    others = [it for it in range(array.ndim) if it != axis]
    columns, size = place.contiguous(array.transposed([*others, axis])), array.shape[axis]
    width = math.prod(columns.shape[:-1])
    keys = [columns.view((size,), it * size) for it in range(width)] or [
        place.full((size,), 0, "int8")
    ]
    if array.dtype in _dtypes.FLOATS and array.size:
        # As in NumPy, a slice with a NaN equals no other.
        peaks = place.empty((size,), array.dtype)
        _native.reduce_axis(place.queue, columns.view((width, size)), 0, peaks, "maximum")
        keys.append(_apart_if_nan(place, peaks))
    found = _distinct(place, keys, [True, *wanted[1:]])
    picked = _pick_rows(place, place.contiguous(array.transposed([axis, *others])), found[1])
    found[0] = (
        picked.transposed([*range(1, axis + 1), 0, *range(axis + 1, array.ndim)])
        if axis
        else picked
    )
    return found


@_dates.handled_by(_dates.distinct)
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct items or slices, always in order, as by `numpy.unique`. It waits.

    >>> upsweep.unique([7, 3, 7, 1], return_inverse=True, return_counts=True)
    (array([1, 3, 7]), array([2, 1, 2, 0]), array([1, 1, 2]))
    """
    place, wanted = locate(ar), (return_index, return_inverse, return_counts)
    array = place.take(ar)
    axis = None if axis is None else normalize_axis_index(axis, array.ndim)
    if axis is None or array.ndim == 1:
        found = _distinct_items(place, array, wanted, equal_nan)
    else:
        found = _distinct_slices(place, array, wanted, axis)
    results = [
        place.give(it) for it, is_wanted in zip(found, (True, *wanted), strict=True) if is_wanted
    ]
    return tuple(results) if any(wanted) else results[0]


@_dates.handled_by(_dates.contained)
def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Any:
    """Whether each item of `element` is among `test_elements`, as by `numpy.isin`. No NaN is.

    >>> upsweep.isin([4, 5, 2, 9], [7, 2, 5])
    array([False,  True,  True, False])
    """
    place = locate(element, test_elements)
    given = [place.take_keys(element), place.take_keys(test_elements)]
    types = {it.dtype for it in given}
    # No type holds both, but they can be equal only where the highest bit is clear.
    mixes_signs = "uint64" in types and not types.isdisjoint(_dtypes.SIGNED)
    items, keys = [place.cast(it, "int64") for it in given] if mixes_signs else alike(place, *given)
    flags = place.empty(items.shape, "bool")
    _native.contains(place.queue, keys, items, flags)
    if mixes_signs or invert or items.dtype in _dtypes.FLOATS:

        def correct(flag: Any, item: Any) -> Any:
            return (flag & (item >= 0 if mixes_signs else item == item)) != bool(invert)

        flags = _fusion.compute(place, correct, flags, items)
    return place.give(flags)
