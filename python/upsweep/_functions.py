"""Maps, scans and reductions by the user's own function."""

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _dtypes, _native, _trace
from ._fusion import Fusion
from ._layout import Groups, Lines, broadcast
from ._native import Array, Fused, Operator
from ._places import Place, locate

_NUMBERS = (int, float, np.number, np.bool)


def map(function: Callable[..., Any], *arrays: Any, out: Any = None) -> Any:
    """`function` of the items of `arrays`, which broadcast, in one pass with no temporaries.

    It runs once, on symbolic items, which take operators, NumPy's common ufuncs, `np.where`,
    `np.clip` and `.astype`. If it returns a tuple, so does this call.

    >>> upsweep.map(lambda a, b: np.where(a > b, a - b, 0), [5, 1, 7], [2, 2, 2])
    array([3, 0, 5])
    """
    place = locate(*arrays, out)
    operands = [it if isinstance(it, _NUMBERS) else place.take(it) for it in arrays]
    inputs = [it for it in operands if isinstance(it, Array)]
    fusion = Fusion(place, broadcast(*inputs))
    result = function(*(fusion.item(it) if isinstance(it, Array) else it for it in operands))
    if isinstance(result, tuple):
        if out is not None:
            raise TypeError("out needs a function with one result")
        return tuple(place.give(it) for it in fusion.stored(result))
    output = place.output(fusion.shape, fusion.output(result), out, *inputs)
    fusion.store(output)
    return place.give(output, out)


class _Columns:
    """An array, or a tuple of them, as items whose numbers have one type and lie side by side."""

    def __init__(self, x: Any, offsets: Any) -> None:
        self.is_tuple = isinstance(x, tuple)
        given = x if self.is_tuple else (x,)
        self.place: Place = locate(*given, offsets)
        arrays = [self.place.take(it) for it in given]
        self.dtype = _dtypes.promote(*(it.dtype for it in arrays))
        shape = broadcast(*arrays)
        self.arrays = [it.broadcast_to(shape) for it in arrays]

    def numbers(self, name: str, item: Any) -> tuple[Any, ...]:
        if not self.is_tuple:
            return (item,)
        if not isinstance(item, tuple) or len(item) != len(self.arrays):
            raise TypeError(f"{name} must be a tuple of {len(self.arrays)}, as the input is")
        return item

    def operator(self, function: Callable[[Any, Any], Any], identity: Any) -> Operator:
        fusion = Fusion(self.place, ())
        operands = [tuple(fusion.lanes(self.dtype, len(self.arrays))) for _ in range(2)]
        result = function(*(it if self.is_tuple else it[0] for it in operands))
        results = self.numbers("the function's result", result)
        for number in results:
            _dtypes.check_same_kind("the function's result", _trace.dtype_of(number), self.dtype)
        fusion.output(*results, dtype=self.dtype)
        numbers = self.numbers("identity", identity)
        return fusion.builder.operator(b"".join(_dtypes.encode(it, self.dtype) for it in numbers))

    def source(self, arranged: list[Array]) -> Array | Fused:
        if len(arranged) == 1:
            return arranged[0]
        fusion = Fusion(self.place, arranged[0].shape)
        fusion.output(*builtins.map(fusion.item, arranged), dtype=self.dtype)
        return fusion.bind()

    def room(self, shape: tuple[int, ...]) -> Array:
        return self.place.empty((*shape, len(self.arrays)) if self.is_tuple else shape, self.dtype)

    def give(self, items: Array, give: Callable[[Array], Any]) -> Any:
        if not self.is_tuple:
            return give(items)
        fusion = Fusion(self.place, items.shape[:-1])
        return tuple(give(it) for it in fusion.stored(fusion.columns(items)))


def scan(
    function: Callable[[Any, Any], Any],
    x: Any,
    identity: Any,
    axis: int | None = -1,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    offsets: Any = None,
) -> Any:
    """The running results of an associative `function`, which is traced as for `map`.

    It gets the earlier operand first, and must change nothing with `identity`. If `x` is a tuple of
    arrays, items are tuples too. So this is `h[i] = a[i] * h[i - 1] + b[i]`:

    >>> a, b = np.full(4, 0.5), np.ones(4)
    >>> upsweep.scan(lambda p, q: (p[0] * q[0], p[1] * q[0] + q[1]), (a, b), (1, 0))[1]
    array([1.   , 1.5  , 1.75 , 1.875])
    """
    columns = _Columns(x, offsets)
    place, operator = columns.place, columns.operator(function, identity)
    lines = [Lines(place, it, axis, offsets) for it in columns.arrays]
    source, result = columns.source([it.items for it in lines]), columns.room(lines[0].items.shape)
    if offsets is not None:
        place.fill(result, 0)
    _native.scan(place.queue, source, result, operator, lines[0].cuts, exclusive, reverse)
    return columns.give(result, lines[0].give)


def reduce(
    function: Callable[[Any, Any], Any],
    x: Any,
    identity: Any,
    axis: int | None = -1,
    *,
    keepdims: bool = False,
    offsets: Any = None,
) -> Any:
    """The last result of that `scan`, or `identity` if there are no items.

    >>> upsweep.reduce(lambda a, b: a ^ b, [[1, 2, 4], [7, 7, 5]], 0)
    array([7, 5])
    """
    columns = _Columns(x, offsets)
    place, operator = columns.place, columns.operator(function, identity)
    groups = Groups(place, columns.arrays[0], axis, keepdims, offsets)
    source, result = (
        columns.source(list(builtins.map(groups.rows, columns.arrays))),
        columns.room(groups.shape),
    )
    if result.size:
        _native.reduce(place.queue, source, result, operator, groups.cuts)
    return columns.give(result, place.give)
