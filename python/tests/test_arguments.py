"""What calls do with `out`, with odd inputs and with bad ones."""

import tracemalloc

import numpy as np
import pytest

import upsweep
from arrays import LAYOUTS, assert_same

ITEMS = np.array([[3, 1, 2], [9, 7, 8]], np.float32)

WITH_OUT = {
    "sort": lambda a, **it: upsweep.sort(a, **it),
    "sort down": lambda a, **it: upsweep.sort(a, 0, descending=True, **it),
    "argsort": lambda a, **it: upsweep.argsort(a, **it),
    "cumsum": lambda a, **it: upsweep.cumsum(a, 1, **it),
    "sum": lambda a, **it: upsweep.sum(a, 0, **it),
    "nanmean": lambda a, **it: upsweep.nanmean(a, **it),
    "max": lambda a, **it: upsweep.max(a, 1, **it),
    "argmin": lambda a, **it: upsweep.argmin(a, 1, **it),
    "quantile": lambda a, **it: upsweep.quantile(a, [0.1, 0.5], 0, **it),
    "map": lambda a, **it: upsweep.map(np.add, a, a[0], **it),
    "index_add": lambda a, **it: upsweep.index_add(a, [1, 1], a, **it),
}


@pytest.mark.parametrize("call", WITH_OUT.values(), ids=WITH_OUT)
class TestOut:
    @pytest.mark.parametrize("layout", ["dense", "fortran", "reversed", "gaps", "swapped"])
    @pytest.mark.parametrize("dtype", [None, "float64"])
    def test_is_filled(self, call, layout, dtype):
        expected = call(ITEMS)
        out = LAYOUTS[layout](np.zeros_like(expected, dtype))
        assert call(ITEMS, out=out) is out
        np.testing.assert_array_equal(out, expected)

    def test_may_overlap_the_input(self, call):
        expected, items = call(ITEMS), ITEMS.copy()
        out = items.ravel()[: expected.size].reshape(expected.shape)
        assert_same(call(items, out=out), np.asarray(expected, np.float32))

    def test_is_checked(self, call):
        expected = np.asarray(call(ITEMS))
        with pytest.raises(ValueError, match="out has shape"):
            call(ITEMS, out=np.zeros(7))
        with pytest.raises(ValueError, match="read-only"):
            call(ITEMS, out=LAYOUTS["read-only"](expected))
        with pytest.raises(TypeError, match="same_kind"):
            call(ITEMS, out=expected.astype(bool))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: upsweep.sort([1j]), TypeError, "complex128"),
        (lambda: upsweep.sort(["a"]), TypeError, "upsweep.text"),
        (lambda: upsweep.HashTable([1], [2]).get([3], 0.5), TypeError, "default is 0.5"),
        (lambda: upsweep.sum([None]), TypeError, "object"),
        (lambda: upsweep.sum(np.ma.array([1, 2], mask=[0, 1])), TypeError, "mask"),
        (lambda: upsweep.var(np.array([1], "m8[s]")), TypeError, "timedelta64"),
        (lambda: upsweep.sum(np.array([1], "M8[s]")), TypeError, "dates cannot be added"),
        (lambda: upsweep.sort(ITEMS, 2), np.exceptions.AxisError, "axis 2"),
        (lambda: upsweep.cumsum(ITEMS, -3), np.exceptions.AxisError, "axis -3"),
        (lambda: upsweep.sum(ITEMS, (0, 0)), ValueError, "repeated axis"),
        (lambda: upsweep.top_k(ITEMS, 4), ValueError, "k is 4"),
        (lambda: upsweep.quantile(ITEMS, 1.5), ValueError, "from 0 to 1"),
        (lambda: upsweep.quantile(ITEMS, 0.5, method="hazen"), ValueError, "hazen"),
        (lambda: upsweep.searchsorted([1], 1, "middle"), ValueError, "side"),
        (lambda: upsweep.sort([1, 2], offsets=[0, 3]), upsweep.DataError, "offsets"),
        (lambda: upsweep.sum([1, 2], offsets=[0.0, 2.0]), TypeError, "offsets must be integers"),
        (lambda: upsweep.sum(ITEMS, offsets=[0, 2]), ValueError, "one axis"),
        (lambda: upsweep.index_add([0, 0], [2], [1]), IndexError, "index"),
        (lambda: upsweep.index_add([0, 0], [-1], [1]), IndexError, "index"),
        (lambda: upsweep.index_add([0, 0], [1], [0.5]), TypeError, "float64 to int64"),
        (lambda: upsweep.index_add([0, 0], [1], [1, 2]), ValueError, "broadcast"),
        (lambda: upsweep.map(np.add, [1, 2], [1, 2, 3]), ValueError, "broadcast"),
        (lambda: upsweep.bincount([2**60]), (MemoryError, ValueError), "allocate|too big"),
        (lambda: upsweep.cumsum(np.broadcast_to(1.0, (2**50,))), MemoryError, "allocate"),
    ],
)
def test_bad_arguments_raise_numpys_exceptions(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("name", ["sort", "cumsum", "sum", "mean", "median", "argmax"])
def test_a_contiguous_array_is_not_copied(name):
    items, function = np.ones((1000, 1000)), getattr(upsweep, name)
    tracemalloc.start()
    result = function(items, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + items.nbytes / 10


def test_lists_tuples_and_numbers_become_arrays():
    assert_same(upsweep.sort((True, False)), np.array([False, True]))
    assert_same(upsweep.cumsum(range(4)), np.array([0, 1, 3, 6]))
    assert_same(upsweep.sum(2.5), np.float64(2.5))
    assert_same(
        upsweep.max([np.datetime64("2026-01-02"), np.datetime64("2025")]),
        np.datetime64("2026-01-02"),
    )
