"""Generators, hash tables, sparse matrices, tridiagonal systems and `.bz2` files."""

import bz2
import copy
import io
import pickle

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import upsweep
from arrays import INTEGERS, NUMBERS, arrays, assert_same, shapes
from upsweep.random import Generator


@given(st.lists(st.integers(0, 3000), min_size=2, max_size=6))
def test_a_carry_gives_the_bits_of_one_call(cuts):
    items = np.random.default_rng(1).random(3000, np.float32)
    pieces, sums = np.split(items, sorted(cuts)), upsweep.cumsum(items)
    carry, joined = upsweep.Carry("float32"), upsweep.Carry("float32")
    assert_same(np.concatenate([carry.scan(it) for it in pieces]), sums)
    for piece in pieces:
        later = upsweep.Carry("float32", first=joined.items.stop).update(piece)
        joined.join(pickle.loads(pickle.dumps(later)))
    assert joined.total == carry.total == sums[-1]


def test_a_carry_takes_every_option_and_refuses_what_it_would_cut():
    carry = upsweep.Carry("uint8", np.maximum, initial=2, reverse=True)
    assert_same(carry.scan(np.uint8([1, 5, 0]), exclusive=True), np.uint8([5, 2, 2]))
    assert copy.copy(carry).update(np.uint8([9])).total == 9 and carry.total == 5
    with pytest.raises(TypeError, match="float64 to uint8"):
        carry.update([0.5])
    with pytest.raises(ValueError, match="starts at item 0"):
        carry.join(carry)


def test_xorwow_gives_curands_numbers():
    assert Generator(1234, "xorwow").random(dtype=np.float32) == pytest.approx(0.14546764, abs=1e-7)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_goes_on_where_the_generator_is(clone):
    generator = Generator(5)
    first = generator.normal(size=7)
    assert_same(clone(generator).normal(size=9), generator.normal(size=9))
    assert_same(Generator(5).normal(size=7), first)
    assert_same(Generator(5, offset=3).normal(size=4), first[3:])


def test_unseeded_generators_differ():
    assert Generator().integers(2**62) != Generator().integers(2**62)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_integers_reach_both_ends(dtype):
    high = 1 if dtype == "bool" else np.iinfo(dtype).max
    drawn = Generator(1).integers(high - 1, high, (10, 10), dtype, endpoint=True)
    assert_same(np.unique(drawn), np.array([high - 1, high], dtype))
    with pytest.raises(ValueError, match="no range"):
        Generator(1).integers(0, high + 2, 3, dtype)


def test_a_generator_fills_out():
    out = np.zeros((4, 6), np.float32)[:, ::2]
    assert Generator(3).random(dtype=np.float32, out=out) is out
    assert_same(out, Generator(3).random((4, 3), np.float32))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.1, 0, 0.6, 0.3]),
        ({"top_k": 2}, [0, 0, 2 / 3, 1 / 3]),
        ({"top_p": 0.5}, [0, 0, 1, 0]),
    ],
)
def test_samples_follow_their_weights(options, expected):
    weights = np.broadcast_to([[1.0], [0.0], [6.0], [3.0]], (4, 20_000))
    with np.errstate(divide="ignore"):
        logits = {"weights": 2 * np.log(weights) + 900, "temperature": 2}
    for given_as in ({"weights": weights}, logits):
        choices = upsweep.sample(generator=Generator(1), axis=0, **given_as, **options)
        shares = np.bincount(choices, minlength=4) / len(choices)
        assert shares == pytest.approx(expected, abs=0.02) and shares[1] == 0


def test_a_seed_stands_for_a_generator():
    weights = np.ones((50, 9))
    assert_same(upsweep.sample(weights, 7), upsweep.sample(weights, Generator(7)))


def test_each_segment_gets_a_sample():
    assert upsweep.sample([0, 1, 5, 0, 0], Generator(1), offsets=[0, 2, 5]).tolist() == [1, 0]
    with pytest.raises(upsweep.DataError):
        upsweep.sample([1.0, -1.0], Generator(1))


@given(arrays(INTEGERS, shapes(1, 1)), arrays(INTEGERS), st.data())
def test_tables_are_like_dictionaries(keys, wanted, data):
    values, groups = data.draw(arrays(NUMBERS, keys.shape)), {}
    for position, key in enumerate(keys.tolist()):
        groups.setdefault(key, []).append(position)
    matches = [groups.get(key, []) for key in wanted.ravel().tolist()]

    table = upsweep.HashTable(keys, values)
    firsts = np.array([values[it[0]] if it else 1 for it in matches], values.dtype)
    assert_same(table.get(wanted, 1), firsts.reshape(wanted.shape))
    assert np.ravel(table.contains(wanted)).tolist() == [bool(it) for it in matches]
    assert len(table) == len(groups)

    table = upsweep.MultiHashTable(keys)
    positions, spans = table.values(), zip(*map(np.ravel, table.spans(wanted)), strict=True)
    assert [positions[start : start + count].tolist() for start, count in spans] == matches


@given(arrays(["int8", "int64", "float32", "float64"], shapes(2, 2), tame=True), st.data())
def test_sparse_products(dense, data):
    dense = np.nan_to_num(dense).astype(dense.dtype.name)
    x = data.draw(
        arrays(["int8"], (dense.shape[1], *data.draw(st.sampled_from([(), (2,)]))), tame=True)
    )
    form = data.draw(st.sampled_from([scipy.sparse.csr_array, scipy.sparse.coo_matrix]))
    product = upsweep.SparseMatrix(form(dense)) @ x
    np.testing.assert_array_equal(product, dense.astype(float) @ x, strict=False)


@given(shapes(1, 3), st.data(), st.sampled_from(["float32", "float64"]))
def test_tridiagonal_solutions_satisfy_their_equations(shape, data, dtype):
    axis = data.draw(st.integers(0, len(shape) - 1))
    lower, upper, right = np.random.default_rng(4).uniform(-1, 1, (3, *shape)).astype(dtype)
    x = upsweep.solve_tridiagonal(lower, 3, upper, right, axis)
    assert x.dtype == dtype
    lower, upper, right, x = (np.moveaxis(it, axis, 0) for it in (lower, upper, right, x))
    left = 3 * x
    left[1:] += lower[1:] * x[:-1]
    left[:-1] += upper[:-1] * x[1:]
    np.testing.assert_allclose(left, right, atol=50 * np.finfo(dtype).eps)


def test_a_singular_system_is_named():
    with pytest.raises(upsweep.DataError, match="singular: number 1"):
        upsweep.solve_tridiagonal(1, [[3, 3], [1, 1]], 1, np.ones((2, 2)))


@given(st.binary(), st.integers(1, 3000), st.integers(1, 9))
def test_bz2_and_the_standard_library_read_each_other(piece, repeats, level):
    data = piece * repeats
    assert bz2.decompress(upsweep.bz2.compress(bytearray(data), level)) == data
    assert upsweep.bz2.decompress(bz2.compress(data, level) * 2) == data * 2


def test_bz2_files_are_appended_to_and_read_by_line(tmp_path):
    path = tmp_path / "log.bz2"
    for mode in ("xt", "at"):
        with upsweep.bz2.open(path, mode, encoding="utf-8") as file:
            file.write(f"é {mode}\n")
    with pytest.raises(ValueError, match="compresslevel"):
        upsweep.bz2.open(path, "w", 0)
    with upsweep.bz2.open(path, "rt", encoding="utf-8") as file:
        assert list(file) == ["é xt\n", "é at\n"]
    assert bz2.decompress(path.read_bytes()).decode() == "é xt\né at\n"


def test_bz2_reports_damage_and_the_files_own_errors():
    with pytest.raises(OSError, match="cut short"):
        upsweep.bz2.decompress(bz2.compress(b"to be")[:-5])

    class Unreadable(io.BytesIO):
        def read(self, size):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        upsweep.bz2.open(Unreadable()).read()
