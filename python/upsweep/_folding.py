"""What the reductions share: which items count, and folding those by a built-in operator."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _dtypes, _fusion, _native
from ._layout import Axes, Groups
from ._native import Array, Operator
from ._places import Place, locate


def identity(operator: str, dtype: str) -> float:
    """The item that changes nothing. Adding +0 would change a -0."""
    least, greatest = _dtypes.limits(dtype)
    zero, lacking = (-0.0, np.nan) if dtype in _dtypes.FLOATS else (0, None)
    neutral = {"add": zero, "multiply": 1, "minimum": greatest, "maximum": least}
    return neutral.get(operator, lacking or (greatest if operator == "fmin" else least))


def for_type(operator: str, dtype: str) -> str:
    """Booleans add by `or`, and multiply by `and`."""
    return (
        {"add": "maximum", "multiply": "minimum"}.get(operator, operator)
        if dtype == "bool"
        else operator
    )


def operand(place: Place, array: Array, dtype: str) -> Array:
    """The array, converted unless the library can do that as it computes in `dtype`."""
    if array.dtype == dtype:
        return array
    stored = "uint8" if array.dtype == "bool" else array.dtype
    widens = _dtypes.promote(stored, dtype) == dtype
    return (
        array
        if widens or (dtype in _dtypes.FLOATS and stored in _dtypes.INTEGERS)
        else place.cast(array, dtype)
    )


class Counted(Groups):
    """Groups of which a mask, or being NaN, may leave items out."""

    def __init__(
        self,
        a: Any,
        axis: Axes,
        keepdims: bool,
        where: Any,
        offsets: Any,
        out: Any,
        skips_nans: bool = False,
    ) -> None:
        place = locate(a, where, offsets, out)
        super().__init__(place, place.take(a), axis, keepdims, offsets)
        self.mask = None if where is True else place.take(where)
        if self.mask is not None and self.mask.dtype != "bool":
            raise TypeError(f"where must be bool, not {self.mask.dtype}")
        self.skips_nans = skips_nans and self.array.dtype in _dtypes.FLOATS
        self.is_plain = self.mask is None and self.offsets is None and not self.skips_nans
        self._rows: list[Array] = []

    def along_axis(self, name: str, dtype: str, out: Any = None, correction: int = 0) -> Array:
        """The library's reduction of this name, of groups that are plain."""
        (array, axis), result = self.along(), self.output(dtype, out)
        array = operand(self.place, array, dtype)
        _native.reduce_axis(self.place.queue, array, axis, result, name, correction)
        return result

    def fused(self, operator: str, dtype: str, term: Callable[..., Any], *others: Array) -> Array:
        """Folds `term` of each item that counts, and of its items of `others`."""
        place, masks = self.place, [] if self.mask is None else [self.mask]
        if self.are_empty:
            return place.full(self.shape, identity(operator, dtype), dtype)
        self._rows = self._rows or [self.rows(it) for it in [self.array, *masks]]

        def counted(item: Any, *rest: Any) -> Any:
            value = term(item, *rest[len(masks) :]).astype(dtype)
            for counts in [*rest[: len(masks)], *([item == item] if self.skips_nans else [])]:
                value = np.where(counts, value, identity(operator, dtype)).astype(dtype)
            return value

        items = _fusion.fuse(place, dtype, counted, *self._rows, *others)
        result = place.empty(self.shape, dtype)
        _native.reduce(place.queue, items, result, Operator(operator), self.cuts)
        return result

    def fold(self, operator: str, dtype: str, initial: Any, out: Any) -> Any:
        place, operator = self.place, for_type(operator, dtype)
        if self.is_plain and initial is None and not self.are_empty:
            return place.give(self.along_axis(operator, dtype, out), out)
        result = self.fused(operator, _dtypes.working(dtype), lambda item: item)
        if initial is not None or operator == "add":
            # Without items, or with only -0, a sum is +0.
            start = np.array(0 if initial is None else initial, result.dtype)
            result = _fusion.compute(place, lambda it: getattr(np, operator)(it, start), result)
        return place.give(place.cast(result, dtype), out)
