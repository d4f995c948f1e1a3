import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import upsweep
from arrays import (
    DATES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    arrays,
    assert_like_numpy,
    assert_same,
    offsets_into,
    one_axis,
    quietly,
    shapes,
    some_axes,
)

# NumPy rounds each step of a float16 sum along most axes, where we round once.
SUMMED = ["bool", *INTEGERS, "float32", "float64"]
METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]


@pytest.mark.parametrize(
    "name", ["sum", "nansum", "mean", "nanmean", "var", "nanvar", "std", "nanstd"]
)
@given(arrays(SUMMED, tame=True), st.data(), st.booleans())
def test_sums_and_moments(name, a, data, keepdims):
    options = {"axis": data.draw(some_axes(a)), "keepdims": keepdims}
    if data.draw(st.booleans()):
        options["where"] = data.draw(arrays(["bool"], a.shape[1:]))
    if "var" in name or "std" in name:
        options["ddof"] = data.draw(st.sampled_from([0, 1, 0.5]))
    assert_like_numpy(name, a, **options, tolerance=0 if "sum" in name else 1000)


@pytest.mark.parametrize(
    "name", ["cumsum", "nancumsum", "cumprod", "nancumprod", "sum", "prod", "nanprod"]
)
@given(arrays(SUMMED, tame=True), st.data(), st.sampled_from([None, "float64", "int16", "bool"]))
def test_results_have_the_type_asked_for(name, a, data, dtype):
    assume(a.dtype.kind != "f" or dtype in (None, "float64"))
    a = np.sign(a * 1).astype(a.dtype) if "prod" in name else a
    assert_like_numpy(name, a, data.draw(one_axis(a)), dtype)


@given(arrays(INTEGERS), st.data())
def test_integers_wrap(a, data):
    axis = data.draw(one_axis(a))
    for name in ("cumsum", "cumprod", "sum", "prod"):
        assert_like_numpy(name, a, axis)
    assert_like_numpy("sum", a, axis, initial=7)


@pytest.mark.parametrize("name", ["cumsum", "sum", "mean", "var", "nanmean", "nansum"])
@given(arrays(["float16"], tame=True), st.data())
def test_halves_are_rounded_once(name, a, data):
    function, axis = getattr(upsweep, name), data.draw(one_axis(a))
    assert_same(function(a, axis), function(a.astype("float32"), axis).astype("float16"))


@pytest.mark.parametrize("name", ["cumsum", "sum", "mean", "var"])
def test_the_bits_do_not_depend_on_the_layout(name):
    a, function = (
        np.random.default_rng(1).normal(size=(3001, 7)).astype("float32"),
        getattr(upsweep, name),
    )
    assert_same(function(a, 0), np.stack([function(it.copy()) for it in a.T], -1))


def test_a_large_mean_costs_the_variance_nothing():
    assert upsweep.var(np.float32([1e6, 1e6 + 1] * 8)) == 0.25


@pytest.mark.parametrize("name", ["min", "max", "nanmin", "nanmax"])
@given(arrays(NUMBERS + DATES), st.data(), st.booleans())
def test_extremes(name, a, data, keepdims):
    options = {"axis": data.draw(some_axes(a)), "keepdims": keepdims}
    if a.dtype.kind not in "mM" and data.draw(st.booleans()):
        options |= {"initial": 1, "where": data.draw(arrays(["bool"], a.shape))}
    assert_like_numpy(name, a, **options)


@pytest.mark.parametrize("name", ["argmin", "argmax", "nanargmin", "nanargmax"])
@given(st.data(), st.booleans())
def test_where_extremes_lie(name, data, keepdims):
    # NumPy's nan forms may point at a NaN that ties with an infinity, and know no NaT.
    a = data.draw(arrays(tame=True) if "nan" in name else arrays(NUMBERS + DATES))
    assert_like_numpy(name, a, data.draw(one_axis(a)), keepdims=keepdims)


@pytest.mark.parametrize("name", ["median", "nanmedian"])
@given(arrays(INTEGERS + FLOATS, tame=True), st.data(), st.booleans())
def test_medians(name, a, data, keepdims):
    assume(a.size and a.ndim)
    assert_like_numpy(
        name, a, data.draw(some_axes(a).filter(lambda it: it != ())), keepdims=keepdims
    )


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
@given(
    st.data(),
    st.sampled_from(METHODS),
    st.sampled_from([0.5, 1, [0.3], [1.0, 0.0, 0.77], [[0.1], [0.9]]]),
)
def test_quantiles(name, data, method, q):
    a = data.draw(arrays(INTEGERS + FLOATS, shapes(1), tame=method in ("linear", "midpoint")))
    assume(a.size and (name == "quantile" or np.ndim(q) < 2))
    axis, keepdims = data.draw(one_axis(a)), data.draw(st.booleans())
    found = getattr(upsweep, name)(a, q, axis, method=method, keepdims=keepdims)
    # NumPy's type changes with a NaN among the items, and with its release.
    plain = np.quantile(np.ones(2, a.dtype), q, method=method)
    assert found.dtype == plain.dtype.newbyteorder("=") or q == 1
    expected = quietly(getattr(np, name), a, q, axis, method=method, keepdims=keepdims)
    assert_same(found, np.asarray(expected).astype(found.dtype), tolerance=8)


def test_no_items_have_no_median():
    assert (
        np.isnan(upsweep.median([])) and np.isnan(upsweep.quantile(np.empty((2, 0)), 0.5, 1)).all()
    )
    assert upsweep.median(np.empty((0, 3)), 1).shape == (0,)


@given(arrays(DATES[2:], shapes(1)), st.data(), st.sampled_from(METHODS))
def test_durations_are_summed_and_interpolated(a, data, method):
    assume(a.size)
    a, axis = a.astype(DATES[2]), data.draw(one_axis(a))
    for name in ("sum", "cumsum", "mean", "median"):
        assert_like_numpy(name, a, axis)
    assert_like_numpy("quantile", a, [0.3, 0.8], axis, method=method)


def test_a_quantile_of_dates_keeps_its_nanoseconds():
    dates = np.datetime64("2026-01-01", "ns") + np.array([1, 9, 3, 5])
    assert (
        upsweep.median(dates) == upsweep.quantile(dates, 0.5) == dates[0] + np.timedelta64(3, "ns")
    )


@pytest.mark.parametrize(
    "name",
    [
        "sum",
        "nansum",
        "mean",
        "nanvar",
        "std",
        "min",
        "nanmax",
        "argmax",
        "median",
        "cumsum",
        "nancumsum",
    ],
)
@given(arrays(["int16", "float64"], shapes(1, 1), tame=True), st.data())
def test_segments(name, a, data):
    offsets = data.draw(offsets_into(a))
    found, parts = getattr(upsweep, name)(a, offsets=offsets), np.split(a, offsets[1:-1])
    results = np.split(found, offsets[1:-1]) if "cum" in name else found
    for result, part in zip(results, parts, strict=True):
        if len(part) or name.endswith(("sum", "mean", "var", "std", "median")):
            assert_same(result, quietly(getattr(np, name), part), tolerance=1000)


@given(arrays(NUMBERS + DATES))
def test_nonzero(a):
    assert_like_numpy("nonzero", a)


@given(arrays(["bool", *INTEGERS[:-1]], shapes(1, 1), tame=True), st.data(), st.integers(0, 5))
def test_bincount(x, data, minlength):
    assert_like_numpy("bincount", x, minlength=minlength)
    assume(x.size)
    assert_like_numpy("bincount", abs(x), data.draw(arrays(NUMBERS, x.shape, tame=True)), minlength)


@given(arrays(INTEGERS + FLOATS[1:], tame=True), st.data(), st.booleans())
def test_histogram(a, data, density):
    bins = data.draw(st.sampled_from([1, 3, 10, [-1, 0, 2], [-1.5, 0.0, 0.5, 1.0]]))
    limits = data.draw(st.sampled_from([None, (-1, 1), (0.5, 7.0)]))
    weights = data.draw(st.none() | arrays(["int64"], a.shape, tame=True))
    assert_like_numpy(
        "histogram", a.astype(a.dtype.name), bins, limits, density, weights, tolerance=4
    )


@given(arrays(SUMMED[1:], shapes(1), tame=True), st.data())
def test_index_add(target, data):
    axis = data.draw(st.integers(0, target.ndim - 1))
    size = target.shape[axis]
    index = np.array(
        data.draw(st.lists(st.integers(0, size - 1), max_size=40)) if size else [], int
    )
    shape = (*target.shape[:axis], len(index), *target.shape[axis + 1 :])
    source, expected = data.draw(arrays([target.dtype.name], shape, tame=True)), target.copy()
    np.add.at(expected, (*[slice(None)] * axis, index), source)
    assert_same(upsweep.index_add(target, index, source, axis), expected)
    in_place = target.copy()
    assert upsweep.index_add(in_place, index, source, axis, out=in_place) is in_place
    np.testing.assert_array_equal(in_place, expected)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean"])
@given(st.lists(st.integers(0, 3), max_size=9), st.data(), st.booleans())
def test_index_reduce(name, index, data, include_self):
    target, source = (data.draw(arrays(["float64"], (it, 2), tame=True)) for it in (4, len(index)))
    found = upsweep.index_reduce(target, index, source, name, include_self=include_self)
    for group, (result, own) in enumerate(zip(found, target, strict=True)):
        rows = [*source[np.equal(index, group)], *[own] * include_self]
        assert_same(result, getattr(np, name)(rows, 0) if rows else own, tolerance=4)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean", "var", "argmin", "argmax"])
@given(arrays(SUMMED, (2, 9), tame=True))
def test_index_reduce_into_new_groups(name, source):
    expected = np.stack([quietly(getattr(np, name), source[:, it::3], 1) for it in range(3)], 1)
    expected = expected * 3 + np.arange(3) if "arg" in name else expected
    assert_same(upsweep.index_reduce(3, np.arange(9) % 3, source, name, 1), expected, tolerance=8)


def test_a_group_is_summed_as_its_own_array_would_be():
    generator = np.random.default_rng(2)
    index, source = (
        generator.integers(0, 3, 10_000),
        generator.normal(size=10_000).astype("float32"),
    )
    expected = [upsweep.sum(source[index == group]) for group in range(3)]
    assert upsweep.index_add(np.zeros(3, "float32"), index, source).tolist() == expected
