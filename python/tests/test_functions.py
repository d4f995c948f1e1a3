import functools
import math
import operator

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import upsweep
from arrays import FLOATS, INTEGERS, NUMBERS, arrays, assert_same, offsets_into, quietly, shapes

EXACT = """add subtract multiply divide floor_divide remainder minimum maximum fmin fmax less
less_equal greater greater_equal equal not_equal bitwise_and bitwise_or bitwise_xor left_shift
right_shift logical_and logical_or logical_xor logical_not invert negative absolute
square sqrt floor ceil trunc rint isnan isinf isfinite""".split()  # noqa: SIM905


def numpys_result(function, operands):
    """None where NumPy refuses the operands, as `map` then must."""
    try:
        return quietly(function, *operands)
    except (TypeError, OverflowError):
        with pytest.raises((TypeError, ValueError, OverflowError)):
            upsweep.map(function, *operands)
        return None


@pytest.mark.parametrize("name", [*EXACT, "exp", "log", "sin", "cos", "tanh"])
@given(arrays(shape=(40,)), arrays(shape=(40,)) | st.sampled_from([True, 3, -2, 0.5]))
def test_ufuncs_have_numpys_types_and_results(name, a, b):
    ufunc = getattr(np, name)
    operands = (a, b)[: ufunc.nin]
    if (expected := numpys_result(ufunc, operands)) is None:
        return
    assume(name not in ("floor_divide", "remainder") or expected.dtype.kind != "f")
    assert_same(upsweep.map(ufunc, *operands), expected, tolerance=0 if name in EXACT else 4)


@pytest.mark.parametrize("function", [operator.add, operator.sub, operator.mul, operator.truediv])
@given(arrays(shape=(40,)), st.data(), st.booleans())
def test_operators_have_numpys_types_and_results(function, a, data, is_reflected):
    numbers = st.sampled_from([True, 3, -2, 0.5, -0.0])
    b = data.draw(arrays([a.dtype.name], a.shape) | arrays(shape=a.shape) | numbers)
    operands = (b, a) if is_reflected else (a, b)
    if (expected := numpys_result(function, operands)) is not None:
        assert_same(upsweep.map(function, *operands), expected)


@given(arrays(INTEGERS + FLOATS, (9,), tame=True), st.integers(0, 5))
def test_powers(a, exponent):
    assert_same(upsweep.map(lambda it: it**exponent, a), a**exponent, tolerance=2)


@given(shapes(), st.data())
def test_arguments_broadcast(shape, data):
    def narrowed():
        sizes = [data.draw(st.sampled_from([size, 1])) for size in shape]
        return data.draw(
            arrays(NUMBERS[1:], tuple(sizes[data.draw(st.integers(0, len(shape))) :]), tame=True)
        )

    def function(a, b, c):
        return np.where(a > b, np.clip(a, 0, 1), +c) * 2, (a != c).astype(np.int16)

    operands = [narrowed() for _ in range(3)]
    whole = np.broadcast_shapes(*(it.shape for it in operands))
    expected = tuple(np.broadcast_to(it, whole) for it in function(*operands))
    assert_same(upsweep.map(function, *operands), expected)


def compose(first, second):
    return first[0] * second[0], first[1] * second[0] + second[1]


@given(arrays(["int64"], shapes(1, 2)), st.data(), st.booleans(), st.booleans())
def test_a_scan_keeps_its_operands_in_order(a, data, exclusive, reverse):
    b, axis = data.draw(arrays(["int64"], a.shape)), data.draw(st.integers(0, a.ndim - 1))
    factors, terms = np.moveaxis(a, axis, 0), np.moveaxis(b, axis, 0)
    state, expected = (
        (np.ones(factors.shape[1:], int), np.zeros(factors.shape[1:], int)),
        np.empty(terms.shape, int),
    )
    for step in range(len(terms))[:: -1 if reverse else 1]:
        before, item = state, (factors[step], terms[step])
        state = quietly(compose, *((item, state) if reverse else (state, item)))
        expected[step] = (before if exclusive else state)[1]
    found = upsweep.scan(compose, (a, b), (1, 0), axis, exclusive=exclusive, reverse=reverse)
    assert_same(found[1], np.moveaxis(expected, 0, axis))
    if not reverse:
        assert_same(upsweep.reduce(compose, (a, b), (1, 0), axis), state)


@given(arrays(["bool", *INTEGERS], shapes(1, 1)), st.data())
def test_segments_of_a_traced_operator(a, data):
    offsets = data.draw(offsets_into(a))
    parts = np.split(a, offsets[1:-1])
    scanned = np.concatenate([np.bitwise_xor.accumulate(it) for it in parts])
    assert_same(upsweep.scan(np.bitwise_xor, a, 0, offsets=offsets), scanned)
    totals = [functools.reduce(np.bitwise_xor, it, 0) for it in parts]
    assert upsweep.reduce(np.bitwise_xor, a, 0, offsets=offsets).tolist() == totals


def test_a_closure_is_read_at_each_call():
    assert [upsweep.map(lambda it: it * scale, [2])[0] for scale in (3, 4)] == [6, 8]  # noqa: B023


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda it: it if it > 0 else 0, "np.where"),
        (math.exp, "those of math"),
        (np.arctan, "arctan cannot be traced"),
        (np.sum, "sum cannot be traced"),
        (lambda it: it + np.ones(2), "pass an array as an argument"),
        (lambda it: it % 2, "only for integers"),
        (lambda it: None, "NoneType"),
    ],
)
def test_what_cannot_be_traced_says_so(function, message):
    with pytest.raises(TypeError, match=message):
        upsweep.map(function, [1.0, 2.0])


def test_an_operator_may_not_lose_its_fraction():
    with pytest.raises(TypeError, match="float64 to int64"):
        upsweep.scan(lambda a, b: (a + b) / 2, [1, 2], 0)
