"""A scan or a reduction that is fed piece by piece."""

from typing import Any

import numpy as np

from . import _dtypes, _native
from ._native import Array
from ._places import Place, locate


class Carry:
    """A scan or a reduction whose pieces give the bits of one call on the whole array.

    It computes in `dtype`, by `numpy.add`, `multiply`, `minimum`, `maximum`, `fmin` or `fmax`. A
    piece's items count in row-major order, and each may be of any framework and on any device.
    Calls wait. With `reverse`, the last piece comes first, and indices count from the last item.

    >>> carry = upsweep.Carry("int64")
    >>> carry.scan([1, 2]), carry.scan([3, 4])
    (array([1, 3]), array([ 6, 10]))

    Another process can reduce a piece knowing only the index of its `first` item, and pickle that.

    >>> later = upsweep.Carry("int64", first=4).update([5])
    >>> carry.join(pickle.loads(pickle.dumps(later))).total, carry.items
    (np.int64(15), range(0, 5))
    """

    def __init__(
        self,
        dtype: Any,
        operator: np.ufunc = np.add,
        *,
        initial: Any = None,
        first: int = 0,
        reverse: bool = False,
    ) -> None:
        name = _dtypes.named(dtype)
        if name == "bool":
            raise TypeError("a carry computes in integers or floats, not in bool")
        start = None if initial is None else _dtypes.encode(initial, name)
        self._state = _native.Carry(operator.__name__, name, start, reverse, first)

    def __getstate__(self) -> bytes:
        return self._state.save()

    def __setstate__(self, saved: bytes) -> None:
        self._state = _native.Carry.restore(saved)

    @property
    def total(self) -> Any:
        """The reduction of the items so far, as a NumPy scalar."""
        return np.frombuffer(self._state.total(), self._state.dtype)[0]

    @property
    def items(self) -> range:
        """The indices of the items so far."""
        return range(*self._state.items())

    def update(self, piece: Any) -> "Carry":
        """Takes the next items, and returns itself."""
        place, items = self._take(piece)
        self._state = self._state.fed(place.queue, items, None, False)
        return self

    def scan(self, piece: Any, *, exclusive: bool = False) -> Any:
        """Takes the next items, and gives their part of the whole array's scan."""
        place, items = self._take(piece)
        results = place.empty(items.shape, self._state.dtype)
        self._state = self._state.fed(place.queue, items, results, exclusive)
        return place.give(results)

    def join(self, later: "Carry") -> "Carry":
        """Takes the items of a carry that starts where this one ends, and returns itself."""
        self._state = self._state.joined(later._state)
        return self

    def _take(self, piece: Any) -> tuple[Place, Array]:
        place = locate(piece)
        items = place.take(piece)
        if items.size:
            _dtypes.check_same_kind("the piece", items.dtype, self._state.dtype)
        return place, place.cast(items, self._state.dtype)
