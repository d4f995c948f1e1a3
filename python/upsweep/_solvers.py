"""Sparse products and tridiagonal systems."""

import math
from typing import Any

import numpy as np

from . import _dtypes, _native
from ._layout import Lines
from ._places import Home, locate


def _csr_arrays(matrix: Any) -> tuple[Any, Any, Any]:
    if hasattr(matrix, "tocsr"):
        rows = matrix.tocsr()
        return rows.indptr, rows.indices, rows.data
    if hasattr(matrix, "to_sparse_csr"):
        rows = matrix.to_sparse_csr()
        return rows.crow_indices(), rows.col_indices(), rows.values()
    raise TypeError(f"a {type(matrix).__name__} is no sparse matrix of SciPy, CuPy or PyTorch")


class SparseMatrix:
    """A copy of a sparse matrix of SciPy, CuPy or PyTorch, laid out for products with `@`.

    It lies where its source does, or for SciPy's where the array `like` does. Making it waits. Its
    products repeat exactly on one device, but devices round differently.

    >>> matrix = upsweep.SparseMatrix(scipy.sparse.csr_array([[1.0, 0, 2], [0, 3, 0]]))
    >>> matrix @ [1, 10, 100]
    array([201.,  30.])
    """

    def __init__(self, matrix: Any, *, like: Any = None) -> None:
        arrays = _csr_arrays(matrix)
        place = locate(like, *arrays)
        if len(matrix.shape) != 2:
            raise ValueError(f"a matrix has two axes, but the shape is {matrix.shape}")
        offsets, columns, values = (
            place.upload(it)
            if place.gpu is not None and isinstance(it, np.ndarray)
            else place.take(it)
            for it in arrays
        )
        self.shape: tuple[int, int] = (matrix.shape[0], matrix.shape[1])
        self._home, self._dtype = Home(place), _dtypes.wide(values.dtype)
        offsets, columns = place.contiguous(offsets), place.contiguous(columns)
        values = place.cast(values, self._dtype)
        self._matrix = _native.Matrix(place.queue, self.shape[1], offsets, columns, values)

    def __matmul__(self, x: Any) -> Any:
        """The product with a vector, or with each column of a matrix, in this matrix's type."""
        place, (height, width) = self._home.place(x), self.shape
        given = place.take(x)
        if given.ndim not in (1, 2) or given.shape[0] != width:
            raise ValueError(f"cannot multiply shapes {self.shape} and {given.shape}")
        if _dtypes.promote(given.dtype, self._dtype) != self._dtype:
            raise TypeError(f"the matrix is {self._dtype}, which does not hold {given.dtype}")
        lines = Lines(place, given, 0)
        vectors = place.cast(lines.items, self._dtype)
        result = place.empty((*given.shape[1:], height), self._dtype)
        for it in range(math.prod(given.shape[1:])):
            vector, product = (
                vectors.view((width,), it * width),
                result.view((height,), it * height),
            )
            self._matrix.multiply(place.queue, vector, product)
        return lines.give(result)


def solve_tridiagonal(
    lower: Any, diagonal: Any, upper: Any, right: Any, axis: int = -1, *, out: Any = None
) -> Any:
    """Solves `lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = right[i]` along an axis.

    The arguments broadcast, and a system's first `lower` and last `upper` are ignored. It pivots
    where it must. A singular system is a `DataError`. Devices round differently.

    >>> upsweep.solve_tridiagonal(-1, 2, -1, [1.0, 0.0, 1.0])
    array([1., 1., 1.])
    """
    given = (lower, diagonal, upper, right)
    place = locate(*given, out)
    arrays = [None if type(it) in (int, float) else place.take(it) for it in given]
    shape = np.broadcast_shapes(*(it.shape for it in arrays if it is not None))
    dtype = _dtypes.promote("float32", *(it.dtype for it in arrays if it is not None))
    lines = [
        Lines(
            place, place.full(shape, number, dtype) if it is None else it.broadcast_to(shape), axis
        )
        for number, it in zip(given, arrays, strict=True)
    ]
    inputs = [place.cast(it.items, dtype) for it in lines]
    x, width = place.empty(inputs[0].shape, dtype), inputs[0].shape[-1]
    if x.size:
        _native.solve_tridiagonal(place.queue, inputs, x, (x.size // width, width))
    return lines[0].give(x, out)
