from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from arrays import (
    DATES,
    NUMBERS,
    arrays,
    assert_like_numpy,
    assert_same,
    offsets_into,
    one_axis,
    shapes,
)

KEYS = NUMBERS + DATES
VECTORS = shapes(1, 1)


def stable_order(a, axis, descending):
    """By ranks, since NaNs come last in both directions."""
    a, axis = (a.ravel(), 0) if axis is None else (a, axis)
    ranks = np.unique(a, return_inverse=True)[1].reshape(a.shape)
    ranks = np.where(a != a, a.size, -ranks if descending else ranks)
    order = np.argsort(ranks, axis, kind="stable")
    return np.take_along_axis(a, order, axis), order


@given(arrays(KEYS), st.data(), st.booleans())
def test_sorts_are_stable(a, data, descending):
    axis = data.draw(one_axis(a))
    items, order = stable_order(a, axis, descending)
    assert_same(upsweep.sort(a, axis, descending=descending), items)
    assert_same(upsweep.argsort(a, axis, descending=descending), order)
    assert_like_numpy("argsort", a, axis, kind="stable")


@given(arrays(KEYS), st.data(), st.booleans())
def test_top_k_is_the_start_of_a_sort(a, data, largest):
    axis = data.draw(one_axis(a))
    expected = stable_order(a, axis, largest)
    k = data.draw(st.integers(0, expected[0].shape[axis or 0]))
    starts = tuple(np.take(it, np.arange(k), axis or 0) for it in expected)
    assert_same(upsweep.top_k(a, k, axis, largest), starts)


@given(arrays(NUMBERS, VECTORS), st.data(), st.booleans())
def test_segments_are_treated_one_by_one(a, data, descending):
    offsets = data.draw(offsets_into(a))
    each = [stable_order(it, 0, descending) for it in np.split(a, offsets[1:-1])]
    items, orders = (np.concatenate(it) for it in zip(*each, strict=True))
    assert_same(upsweep.sort(a, descending=descending, offsets=offsets), items)
    assert_same(upsweep.argsort(a, descending=descending, offsets=offsets), orders)
    filled = [[*order, -1, -1][:2] for _, order in each]
    assert upsweep.top_k(a, 2, largest=descending, offsets=offsets).indices.tolist() == filled


def test_items_outside_the_segments_are_defined():
    assert upsweep.sort([9, 3, 2, 1], offsets=[1, 3]).tolist() == [9, 2, 3, 1]
    assert upsweep.argsort([9, 3, 2, 1], offsets=[1, 3]).tolist() == [0, 1, 0, 0]
    assert upsweep.cumsum([9, 3, 2, 1], offsets=[1, 3]).tolist() == [0, 3, 5, 0]


def pairs(first_shape, second_shape):
    kinds = st.sampled_from([NUMBERS, NUMBERS, DATES[:1], DATES[2:]])
    return kinds.flatmap(lambda it: st.tuples(arrays(it, first_shape), arrays(it, second_shape)))


@given(pairs(VECTORS, None), st.sampled_from(["left", "right"]))
def test_searchsorted(pair, side):
    a, v = pair
    assert_like_numpy("searchsorted", np.sort(a), v, side)
    assert_like_numpy("searchsorted", a, v, side, np.argsort(a))


@given(pairs(None, None), st.booleans())
def test_isin(pair, invert):
    expected = (pair[0][..., np.newaxis] == pair[1].ravel()).any(-1) != invert
    assert_same(upsweep.isin(*pair, invert=invert), expected)


@given(arrays(KEYS), st.tuples(st.booleans(), st.booleans(), st.booleans()), st.booleans())
def test_unique(a, wanted, equal_nan):
    equal_nan |= a.dtype.kind in "mM"
    assert_like_numpy("unique", a.astype(a.dtype.newbyteorder("=")), *wanted, equal_nan=equal_nan)


@given(arrays(["int8", "int64", "uint16"], shapes(1)), st.data())
def test_unique_along_an_axis(a, data):
    axis = data.draw(st.integers(-a.ndim, a.ndim - 1))
    assert_like_numpy("unique", a.astype(a.dtype.name) // 64, True, True, True, axis)


@given(shapes(1), st.data())
def test_lexsort(shape, data):
    keys = data.draw(st.lists(arrays(KEYS, shape), min_size=1, max_size=4))
    assert_like_numpy("lexsort", keys, data.draw(st.integers(-len(shape), len(shape) - 1)))


def test_more_keys_than_the_library_takes_at_once():
    table = np.random.default_rng(1).random((50, 40)) > np.linspace(1, 0.8, 40)
    assert_like_numpy("lexsort", table.T[::-1])
    assert_like_numpy("unique", np.where(table, np.nan, 0)[:, :9], True, True, True, 0)
    assert_like_numpy("unique", table, True, True, True, 0)


def test_lexsort_takes_rows_of_a_matrix_and_directions():
    keys = np.array([[3, 1, 2, 1], [0, 1, 0, 1]])
    assert_like_numpy("lexsort", keys)
    assert upsweep.lexsort(keys, descending=[False, True]).tolist() == [1, 3, 2, 0]


@given(pairs(VECTORS, VECTORS), st.booleans())
def test_merge(pair, descending):
    dtype = np.result_type(*pair)
    a, b = (stable_order(it.astype(dtype), 0, descending)[0] for it in pair)
    positions = (np.arange(len(a)), len(a) + np.arange(len(b)))
    expected = stable_order(np.concatenate([a, b]), 0, descending)
    assert_same(upsweep.merge(a, b, positions, descending), expected)


@given(arrays(["int32"], VECTORS), arrays(["int32"], VECTORS))
def test_merge_sets(a, b):
    left, right = Counter(a.tolist()), Counter(b.tolist())
    for operation, expected in {
        "union": left | right,
        "intersection": left & right,
        "difference": left - right,
        "symmetric_difference": (left - right) + (right - left),
    }.items():
        found = upsweep.merge_sets(np.sort(a), np.sort(b), operation)
        assert found.tolist() == sorted(expected.elements())


@pytest.mark.parametrize("letters", [st.text("ab\0é\ud800😀", max_size=9), st.binary(max_size=9)])
@given(st.data(), st.booleans())
def test_strings_sort_as_in_python(letters, data, descending):
    strings = data.draw(st.lists(letters))
    order = sorted(range(len(strings)), key=strings.__getitem__, reverse=descending)
    assert upsweep.text.argsort(strings, descending=descending).tolist() == order
    assert upsweep.text.sort(strings, descending=descending) == [strings[it] for it in order]


@given(st.binary(max_size=200))
def test_suffix_array(text):
    expected = sorted(range(len(text)), key=lambda it: text[it:])
    assert upsweep.text.suffix_array(text).tolist() == expected
