"""Reductions by an unsorted index."""

import operator
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _dtypes, _fusion, _native
from ._folding import for_type, operand
from ._native import Array
from ._places import Place, locate
from ._sort import check_one_axis

Reduce = Literal["sum", "prod", "min", "max", "mean", "var", "argmin", "argmax"]

_OPERATORS = {"sum": "add", "prod": "multiply", "min": "minimum", "max": "maximum"}
_OF_NEW_GROUPS = ("mean", "var", "argmin", "argmax")


def sum_by_index(place: Place, indices: Array, addends: Array, groups: int) -> Array:
    sums = place.empty((groups,), addends.dtype)
    _native.reduce_groups(place.queue, indices, addends, sums, for_type("add", sums.dtype), False)
    return sums


class _Rows:
    """An index, and the source with its axis first, as the library takes them."""

    def __init__(self, place: Place, index: Any, axis: int, ndim: int) -> None:
        self.place, self.indices = place, place.take_indices("index", index)
        check_one_axis("index", self.indices)
        self.axis = normalize_axis_index(axis, ndim)
        self._order = [self.axis, *range(self.axis), *range(self.axis + 1, ndim)]

    def first(self, array: Array) -> Array:
        return array.transposed(self._order) if self.axis else array

    def give(self, result: Array, out: Any) -> Any:
        back = [self._order.index(it) for it in range(result.ndim)]
        return self.place.give(result.transposed(back) if self.axis else result, out)

    def reduce(self, name: str, source: Array, result: Array, onto: bool) -> Array:
        """`source` broadcasts to a row for each index."""
        place = self.place
        values = self.first(source.broadcast_to(self._with_length(result, self.indices.size)))
        if not name.startswith("arg"):
            values = operand(place, values, result.dtype)
        if 0 not in result.shape[1:]:
            name, values = for_type(name, result.dtype), place.contiguous(values)
            _native.reduce_groups(place.queue, self.indices, values, result, name, onto)
        return result

    def _with_length(self, result: Array, length: int) -> tuple[int, ...]:
        others = result.shape[1:]
        return (*others[: self.axis], length, *others[self.axis :])

    def counts(self, result: Array) -> Array:
        """The rows of each group, in a shape that broadcasts to the result's."""
        counts = self.place.empty((result.shape[0], *[1] * (result.ndim - 1)), "int64")
        _native.count_bins(self.place.queue, self.indices, counts)
        return counts


def _into_new_groups(rows: _Rows, groups: int, source: Array, reduce: str) -> Array:
    place, own = rows.place, source.dtype
    dtype = {"sum": _dtypes.SUMS[own], "prod": _dtypes.SUMS[own], "min": own, "max": own}.get(
        reduce, "int64" if reduce.startswith("arg") else _dtypes.real(own)
    )
    result = place.empty((groups, *rows.first(source).shape[1:]), dtype)
    return rows.reduce(_OPERATORS.get(reduce, reduce), source, result, False)


def _onto_target(rows: _Rows, target: Array, source: Array, name: str, out: Any) -> Array:
    place = rows.place
    result = place.output(
        target.shape, target.dtype, None if rows.axis else out, source, rows.indices
    )
    if not result.overlaps(target):
        place.store(target, result)
    elif result.address != target.address or not target.is_contiguous:
        result = place.copy(target, target.dtype)
    return rows.reduce(name, source, result, True)


def _beside_target(rows: _Rows, target: Array, source: Array, reduce: str, has_own: bool) -> Array:
    """The reductions that need to know each group's size."""
    place, dtype = rows.place, _dtypes.working(target.dtype)
    fresh = place.empty(target.shape, dtype)
    rows.reduce(_OPERATORS.get(reduce, "add"), source, fresh, False)

    def combine(own: Any, result: Any, count: Any) -> Any:
        if reduce == "mean":
            result = (result + own if has_own else result) / (count + has_own).astype(dtype)
        return np.where(count > 0, result, own)

    return _fusion.compute(place, combine, target, fresh, rows.counts(fresh), dtype=target.dtype)


def index_reduce(
    target: Any,
    index: Any,
    source: Any,
    reduce: Reduce,
    axis: int = 0,
    *,
    include_self: bool = True,
    out: Any = None,
) -> Any:
    """`index_add` by another reduction.

    Without `include_self`, only slices that no index names keep their part of `target`. That may
    instead be the number of new groups, as `var`, `argmin` and `argmax` need. An empty one then
    gets the operator's identity, NaN, or the index -1.

    >>> upsweep.index_reduce([5, 5, 5], [0, 2, 0], [1, 9, 3], "max", include_self=False)
    array([3, 5, 9])
    >>> upsweep.index_reduce(3, [0, 2, 0], [1, 9, 3], "mean")
    array([ 2., nan,  9.])
    """
    if reduce not in _OPERATORS and reduce not in _OF_NEW_GROUPS:
        raise ValueError(
            f"reduce is {reduce!r}, but must be one of {[*_OPERATORS, *_OF_NEW_GROUPS]}"
        )
    place = locate(target, index, source, out)
    values = place.take(source)
    if isinstance(target, int | np.integer):
        values = values if values.ndim else values.view((1,))
        rows = _Rows(place, index, axis, values.ndim)
        return rows.give(_into_new_groups(rows, operator.index(target), values, reduce), out)

    own = place.take(target)
    rows = _Rows(place, index, axis, own.ndim)
    if hasattr(source, "dtype") or values.dtype in _dtypes.FLOATS:
        _dtypes.check_same_kind("source", values.dtype if values.size else own.dtype, own.dtype)
    if reduce in _OPERATORS and include_self:
        return rows.give(_onto_target(rows, rows.first(own), values, _OPERATORS[reduce], out), out)
    if reduce not in _OPERATORS and (reduce != "mean" or own.dtype not in _dtypes.FLOATS):
        raise TypeError(f"a target of {own.dtype} cannot take {reduce}: give the number of groups")
    return rows.give(_beside_target(rows, rows.first(own), values, reduce, include_self), out)


def index_add(target: Any, index: Any, source: Any, axis: int = 0, *, out: Any = None) -> Any:
    """`target`, with each slice `source[i]` along an axis added to its slice `index[i]`.

    It gives a new array unless `out` is passed, which may be `target`. A slice gets the `sum` of
    its addends, so every run and every device gives the same bits.

    >>> upsweep.index_add([[0, 0], [10, 10]], [1, 0, 1], [[1, 2], [3, 4], [5, 6]])
    array([[ 3,  4],
           [16, 18]])
    """
    return index_reduce(target, index, source, "sum", axis, out=out)
