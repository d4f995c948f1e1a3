"""The types of items, which go by NumPy's names, and NumPy's rules for them."""

import functools
from typing import Any

import numpy as np

SIGNED = frozenset({"int8", "int16", "int32", "int64"})
UNSIGNED = frozenset({"uint8", "uint16", "uint32", "uint64"})
INTEGERS = SIGNED | UNSIGNED
HALVES = frozenset({"float16", "bfloat16"})
FLOATS = HALVES | {"float32", "float64"}
ALL = INTEGERS | FLOATS | {"bool"}

SIZES = {name: 2 if name in HALVES else np.dtype(name).itemsize for name in ALL}

#: The type of a sum or a product.
SUMS = (
    {name: name for name in FLOATS}
    | dict.fromkeys(SIGNED | {"bool"}, "int64")
    | dict.fromkeys(UNSIGNED, "uint64")
)


@functools.lru_cache(256)
def named(dtype: Any) -> str:
    """The name of a type of NumPy's, or of a framework's."""
    text = str(dtype).removeprefix("torch.")
    return supported(text if text in ALL else np.dtype(dtype).name)


def supported(name: str) -> str:
    if name not in ALL:
        hint = ": see upsweep.text" if name.lower().startswith(("str", "bytes")) else ""
        raise TypeError(f"Upsweep takes booleans, integers and real floats, but not {name}{hint}")
    return name


def real(dtype: str) -> str:
    """The type of a mean or a quotient."""
    return dtype if dtype in FLOATS else "float64"


def working(dtype: str) -> str:
    """The type that results of this one are computed in, to be rounded once."""
    return "float32" if dtype in HALVES else dtype


def wide(dtype: str) -> str:
    """A type of at least four bytes that holds this one."""
    return working(dtype) if dtype in FLOATS or SIZES[dtype] >= 4 else "int32"


def _stand_in(dtype: str) -> str:
    return "float16" if dtype == "bfloat16" else dtype


@functools.cache
def promote(*dtypes: str) -> str:
    """The least type that holds them all."""
    common = np.result_type(*map(_stand_in, dtypes)).name
    if common == "float16" and "bfloat16" in dtypes:
        return "float32" if "float16" in dtypes else "bfloat16"
    return common


def promote_weakly(dtype: str, number: float) -> str:
    """A Python number gives way to any type of its kind, or of a higher one."""
    if isinstance(number, float):
        return real(dtype)
    return "int64" if dtype == "bool" and not isinstance(number, bool) else dtype


@functools.cache
def check_same_kind(name: str, source: str, target: str) -> None:
    if not np.can_cast(_stand_in(source), _stand_in(target), "same_kind"):
        raise TypeError(f"cannot cast {name} from {source} to {target} by the rule 'same_kind'")


@functools.cache
def limits(dtype: str) -> tuple[float, float]:
    """The least value and the greatest."""
    if dtype in INTEGERS:
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (False, True) if dtype == "bool" else (-np.inf, np.inf)


def encode(number: Any, dtype: str) -> bytes:
    """The bytes of one item."""
    if dtype != "bfloat16":
        return np.array(number, dtype).reshape(()).tobytes()
    single = np.float32(number)
    bits = int(single.view(np.uint32))
    nearest_even = 0x7FC0 if np.isnan(single) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return nearest_even.to_bytes(2, "little")
