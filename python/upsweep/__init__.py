"""Sorts, selection, scans and groups for NumPy, PyTorch, CuPy and JAX.

A call runs where its arguments lie, returns their kind of array, and gives the same bits on the GPU
and the CPU. Where NumPy has a function, ours has its name and its arguments.

>>> upsweep.top_k([0.1, 0.7, 0.2], 2).indices
array([1, 2])
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import bz2, random, text
from ._carry import Carry
from ._counts import bincount, histogram, nonzero
from ._errors import DataError
from ._extremes import argmax, argmin, max, min, nanargmax, nanargmin, nanmax, nanmin
from ._functions import map, reduce, scan
from ._groups import index_add, index_reduce
from ._hash import HashTable, MultiHashTable
from ._moments import mean, nanmean, nanstd, nanvar, std, var
from ._native import __version__
from ._places import synchronize
from ._select import TopK, median, nanmedian, nanquantile, quantile, top_k
from ._solvers import SparseMatrix, solve_tridiagonal
from ._sort import argsort, merge, merge_sets, searchsorted, sort
from ._sums import cumprod, cumsum, nancumprod, nancumsum, nanprod, nansum, prod, sum
from ._unique import isin, lexsort, unique
from .random import sample

__all__ = [
    "Carry",
    "DataError",
    "HashTable",
    "MultiHashTable",
    "SparseMatrix",
    "TopK",
    "__version__",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "bz2",
    "cumprod",
    "cumsum",
    "histogram",
    "index_add",
    "index_reduce",
    "isin",
    "lexsort",
    "map",
    "max",
    "mean",
    "median",
    "merge",
    "merge_sets",
    "min",
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmedian",
    "nanmin",
    "nanprod",
    "nanquantile",
    "nanstd",
    "nansum",
    "nanvar",
    "nonzero",
    "prod",
    "quantile",
    "random",
    "reduce",
    "sample",
    "scan",
    "searchsorted",
    "solve_tridiagonal",
    "sort",
    "std",
    "sum",
    "synchronize",
    "text",
    "top_k",
    "unique",
    "var",
]

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        """`upsweep.torch` imports PyTorch, so it waits until it is asked for."""
        if name == "torch":
            return importlib.import_module(".torch", __name__)
        raise AttributeError(f"module 'upsweep' has no attribute {name!r}")
