"""Arrays of every shape, layout and type, and what it means for results to agree."""

import warnings

import numpy as np
import pytest
from hypothesis import strategies as st

import upsweep

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float16", "float32", "float64"]
NUMBERS = ["bool", *INTEGERS, *FLOATS]
DATES = ["datetime64[ns]", "datetime64[D]", "timedelta64[s]"]

LAYOUTS = {
    "dense": lambda it: it,
    "fortran": lambda it: it.T.copy().T,
    "reversed": lambda it: np.flip(np.flip(it).copy()) if it.ndim else it,
    "gaps": lambda it: np.stack([it, it], -1)[..., 1],
    "swapped": lambda it: it.astype(it.dtype.newbyteorder()),
    "read-only": lambda it: np.broadcast_to(it, it.shape),
    "repeated": lambda it: np.broadcast_to(it[:1], it.shape) if it.ndim else it,
    "misaligned": lambda it: np.frombuffer(b"." + it.tobytes(), it.dtype, offset=1).reshape(
        it.shape
    ),
}


def _specials(dtype):
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        return [np.nan, -np.nan, np.inf, -np.inf, -0.0, limits.smallest_subnormal, limits.max]
    if dtype.kind in "mM":
        return ["NaT", 2**50 + 1]
    return [0, 1] if dtype.kind == "b" else [np.iinfo(dtype).min, np.iinfo(dtype).max]


def shapes(least_axes=0, most_axes=4):
    """Mostly tiny, and now and then with one axis past the size of a tile."""
    small = st.lists(
        st.sampled_from([3, 1, 2, 4, 5, 2, 3, 0]), min_size=least_axes, max_size=most_axes
    )
    long = st.tuples(
        st.sampled_from([33, 1025, 5000]),
        *[st.integers(1, 3)] * (max(least_axes, min(2, most_axes)) - 1),
    )
    return st.one_of(small, small, long.flatmap(st.permutations)).map(tuple)


@st.composite
def arrays(draw, dtypes=NUMBERS, shape=None, tame=False):
    """Tame items are small integers, NaNs and -0, so that sums are exact in any order."""
    shape = shape if isinstance(shape, tuple) else draw(shapes() if shape is None else shape)
    dtype, generator = (
        np.dtype(draw(st.sampled_from(dtypes))),
        np.random.default_rng(draw(st.integers(0, 999))),
    )
    spread = 2 if tame else draw(st.sampled_from([3, 100]))
    items = np.array(
        generator.integers(0 if dtype.kind in "ub" else -spread, spread + 1, shape)
    ).astype(dtype)
    specials = [np.nan, -0.0] if tame and dtype.kind == "f" else [] if tame else _specials(dtype)
    for special in draw(st.lists(st.sampled_from(specials), max_size=3)) if specials else []:
        items[generator.random(shape) < 0.2] = np.array(special, dtype)
    return LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))](items)


def one_axis(array):
    return st.none() | st.integers(-array.ndim, array.ndim - 1) if array.ndim else st.none()


def some_axes(array):
    several = st.sets(st.integers(0, array.ndim - 1)).map(tuple) if array.ndim else st.just(())
    return one_axis(array) | several


def offsets_into(array):
    inner = st.lists(st.integers(0, len(array)), max_size=5)
    return inner.map(lambda it: np.array([0, *sorted(it), len(array)]))


def quietly(function, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*arguments, **options)


def assert_same(actual, expected, tolerance=0):
    """The same kind, type, shape and values. `tolerance` counts the type's epsilons."""
    if isinstance(expected, tuple):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, tolerance)
        return
    assert isinstance(actual, np.ndarray if np.ndim(expected) else np.generic | np.ndarray)
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype.newbyteorder("="), expected.shape)
    if tolerance and expected.dtype.kind == "f":
        bound = tolerance * float(np.finfo(expected.dtype).eps)
        np.testing.assert_allclose(actual, expected, bound, bound)
    else:
        np.testing.assert_array_equal(actual, expected)


def assert_like_numpy(name, *arguments, tolerance=0, **options):
    """The function of this name gives NumPy's result, or raises NumPy's ValueError."""

    try:
        expected = quietly(getattr(np, name), *arguments, **options)
    except ValueError:
        with pytest.raises(ValueError):
            getattr(upsweep, name)(*arguments, **options)
    else:
        assert_same(quietly(getattr(upsweep, name), *arguments, **options), expected, tolerance)
