"""Hash tables that are built from whole arrays, and queried with whole arrays."""

from typing import Any

import numpy as np

from . import _dtypes, _fusion, _native
from ._fusion import Fusion
from ._native import Array
from ._places import Home, Place, locate


class _Table:
    def __init__(self, keys: Any, values: Any, space: float, keeps_all: bool) -> None:
        place = locate(keys, values)
        stored_keys = place.take_indices("keys", keys)
        if values is None:
            fusion = Fusion(place, stored_keys.shape)
            [stored] = fusion.stored([fusion.position("index", place.offered("int64"))])
        else:
            stored = place.take(values)
        if stored.shape != stored_keys.shape:
            raise ValueError(f"keys have shape {stored_keys.shape}, but values {stored.shape}")
        self._home, self._key_type, self._dtype = Home(place), stored_keys.dtype, stored.dtype
        self._pairs = stored.size
        stored = place.cast(stored, stored.dtype if keeps_all else _dtypes.wide(stored.dtype))
        self._table = _native.Table(place.queue, stored_keys, stored, space, keeps_all)

    def __len__(self) -> int:
        return len(self._table)

    def _look_up(self, keys: Any, dtype: str, missing: Any, flags: bool) -> tuple[Place, Array]:
        """The values, or else the flags that say which keys were found."""
        place = self._home.place(keys)
        given = place.take_indices("keys", keys)
        wanted = place.cast(given, self._key_type)
        values = place.empty(wanted.shape, dtype)
        found = place.empty(wanted.shape, "bool") if flags else None
        self._table.lookup(place.queue, wanted, values, found, _dtypes.encode(missing, dtype))
        result, otherwise = (values, missing) if found is None else (found, False)
        if np.can_cast(given.dtype, wanted.dtype):
            return place, result
        # A key that the table's type cannot hold has wrapped around to another.
        return place, _fusion.compute(
            place, lambda it, a, b: np.where(a == b, it, otherwise), result, given, wanted
        )


class HashTable(_Table):
    """A table from integer keys to `values`, or without those to the keys' indices.

    Of equal keys the first wins. `space` is the slots for each distinct key, from 1.05 to 2.
    Building waits for the device, and a lookup does not. `len` is the number of distinct keys.

    >>> table = upsweep.HashTable([10, 20, 10], [0.5, 1.5, 2.5])
    >>> table.get([20, 30, 10], np.nan)
    array([1.5, nan, 0.5])
    >>> table.contains([20, 30]), len(table)
    (array([ True, False]), 2)
    """

    def __init__(self, keys: Any, values: Any = None, *, space: float = 1.5) -> None:
        super().__init__(keys, values, space, False)

    def get(self, keys: Any, default: float) -> Any:
        """The value of each key, or `default` for one that the table lacks."""
        if self._dtype not in _dtypes.FLOATS and isinstance(default, float | np.floating):
            raise TypeError(f"default is {default}, but the values are {self._dtype}")
        # Their own type refuses a number that the wider one would take.
        _dtypes.encode(default, self._dtype)
        place, values = self._look_up(keys, _dtypes.wide(self._dtype), default, False)
        return place.give(place.cast(values, self._dtype))

    def contains(self, keys: Any) -> Any:
        """Whether the table has each key."""
        place, found = self._look_up(keys, _dtypes.wide(self._dtype), 0, True)
        return place.give(found)


class MultiHashTable(_Table):
    """A `HashTable` that keeps every value of a key, as a join needs.

    >>> table = upsweep.MultiHashTable([20, 10, 20], [1, 2, 3])
    >>> table.values(), table.spans([20, 30])
    (array([2, 1, 3]), (array([1, 0]), array([2, 0])))
    """

    def __init__(self, keys: Any, values: Any = None, *, space: float = 1.5) -> None:
        super().__init__(keys, values, space, True)

    def values(self) -> Any:
        """A copy of all values, grouped by ascending key, and then in their first order."""
        place = self._home.place()
        values = place.empty((self._pairs,), self._dtype)
        self._table.copy_contents(place.queue, values)
        return place.give(values)

    def spans(self, keys: Any) -> tuple[Any, Any]:
        """For each key, where its values start among `values()`, and their number."""
        place, spans = self._look_up(keys, "int64", 0, False)
        fusion, halves = _fusion.trace(place, lambda it: (it & 0xFFFF_FFFF, it >> 32), spans)
        starts, counts = fusion.stored(halves)
        return place.give(starts), place.give(counts)
