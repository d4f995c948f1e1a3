"""Tracing: a function runs once on `Expr`s, whose operators add the steps of an expression.

The library's operations take operands of one type. Here they get NumPy's promotion and results.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import _dtypes
from ._dtypes import FLOATS, INTEGERS, SIGNED
from ._native import Builder

_NUMBERS = {bool: "bool", int: "int64", float: "float64"}


def _operator(name: str, method: str, dtypes: frozenset[str]) -> Callable[[Any, Any], Any]:
    """NumPy's dispatch takes several times as long as a step, so one without a cast skips it."""
    through_numpy, is_reflected = getattr(NDArrayOperatorsMixin, method), method.startswith("__r")

    def apply(item: "Expr", other: Any) -> Any:
        builder, dtype, kind = item.builder, item.dtype, type(other)
        if kind is Expr:
            is_alike = other.dtype == dtype and other.builder is builder
        else:
            is_alike = kind is int or (kind is float and dtype in FLOATS)
        if not is_alike or dtype not in dtypes:
            return through_numpy(item, other)
        value = other.value if kind is Expr else _parameter(builder, other, dtype)
        values = [value, item.value] if is_reflected else [item.value, value]
        return Expr(builder, builder.apply(name, values), dtype)

    return apply


class Expr(NDArrayOperatorsMixin):
    """One item, inside a traced function. It takes operators, ufuncs, `np.where` and `np.clip`."""

    __slots__ = ("builder", "dtype", "value")

    def __init__(self, builder: Builder, value: int, dtype: str) -> None:
        self.builder, self.value, self.dtype = builder, value, dtype

    __add__, __radd__ = (_operator("add", it, INTEGERS | FLOATS) for it in ("__add__", "__radd__"))
    __sub__, __rsub__ = (_operator("sub", it, INTEGERS | FLOATS) for it in ("__sub__", "__rsub__"))
    __mul__, __rmul__ = (_operator("mul", it, INTEGERS | FLOATS) for it in ("__mul__", "__rmul__"))
    __truediv__ = _operator("div", "__truediv__", FLOATS)
    __rtruediv__ = _operator("div", "__rtruediv__", FLOATS)

    def astype(self, dtype: Any) -> "Expr":
        """The item as another type. Integers wrap, and floats become integers toward zero."""
        return convert(self.builder, self, _dtypes.named(dtype))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        rule = _RULES.get(ufunc.__name__)
        # `a += b` names `a` as the output, and then binds it to what is returned.
        if rule is None or method != "__call__" or (options and options.keys() - {"out"}):
            raise TypeError(f"np.{ufunc.__name__} cannot be traced like this")
        return rule(*inputs)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, arguments: Any, options: Any
    ) -> Any:
        if function not in (np.where, np.clip):
            raise TypeError(f"np.{function.__name__} cannot be traced")
        return where(*arguments) if function is np.where else _clip(*arguments, **options)

    def __bool__(self) -> NoReturn:
        raise TypeError("a traced item has no value yet: use np.where, & and |, not if, and and or")

    def __float__(self) -> NoReturn:
        raise TypeError("a traced item has no value yet: use NumPy's functions, not those of math")


def dtype_of(operand: Any) -> str:
    if isinstance(operand, Expr):
        return operand.dtype
    if type(operand) in _NUMBERS:
        return _NUMBERS[type(operand)]
    if isinstance(operand, np.generic | np.ndarray) and operand.ndim == 0:
        return _dtypes.supported(operand.dtype.name)
    raise TypeError(
        f"a traced function met a {type(operand).__name__}: it can use its arguments and plain "
        "numbers, so pass an array as an argument"
    )


def _parameter(builder: Builder, number: Any, dtype: str) -> int:
    return builder.parameter(dtype, int.from_bytes(_dtypes.encode(number, dtype), "little"))


def convert(builder: Builder, operand: Any, dtype: str) -> Expr:
    if not isinstance(operand, Expr):
        return Expr(builder, _parameter(builder, operand, dtype), dtype)
    if operand.builder is not builder:
        raise ValueError("a traced item was kept from another call")
    if operand.dtype == dtype:
        return operand
    return Expr(builder, builder.cast(operand.value, dtype), dtype)


def _common_type(*operands: Any) -> str:
    kinds: list[Any] = [type(it) if type(it) in _NUMBERS else dtype_of(it) for it in operands]
    return _promoted(*kinds)


@functools.cache
def _promoted(*kinds: str | type) -> str:
    """Each is the name of an item's type, or the class of a Python number."""
    dtype = _dtypes.promote("bool", *[it for it in kinds if isinstance(it, str)])
    for kind in kinds:
        if isinstance(kind, type):
            dtype = _dtypes.promote_weakly(dtype, kind())
    return dtype


def _builder(*operands: Any) -> Builder:
    first = operands[0]
    return first.builder if isinstance(first, Expr) else _builder(*operands[1:])


def _alike(*operands: Any, dtype: str | None = None) -> list[Expr]:
    builder, dtype = _builder(*operands), dtype or _common_type(*operands)
    return [convert(builder, it, dtype) for it in operands]


def _step(name: str, *operands: Any, dtype: str | None = None, gives: str | None = None) -> Expr:
    builder, dtype = _builder(*operands), dtype or _common_type(*operands)
    values = [convert(builder, it, dtype).value for it in operands]
    return Expr(builder, builder.apply(name, values), gives or dtype)


def where(condition: Any, yes: Any, no: Any) -> Expr:
    builder, dtype = _builder(condition, yes, no), _common_type(yes, no)
    operands = [convert(builder, *it) for it in [(condition, "bool"), (yes, dtype), (no, dtype)]]
    return Expr(builder, builder.apply("select", [it.value for it in operands]), dtype)


def _clip(item: Any, min: Any = None, max: Any = None) -> Any:
    item = item if min is None else np.maximum(item, min)
    return item if max is None else np.minimum(item, max)


def _arithmetic(name: str, of_bools: str) -> Callable[..., Expr]:
    def apply(*items: Any) -> Expr:
        dtype = _common_type(*items)
        return _step(of_bools if dtype == "bool" else name, *items, dtype=dtype)

    return apply


def _of_floats(name: str) -> Callable[[Expr], Expr]:
    def apply(item: Expr) -> Expr:
        is_float = item.dtype in FLOATS
        return _step(name, item, dtype=None if is_float else _dtypes.promote(item.dtype, "float16"))

    return apply


def _rounding(name: str) -> Callable[[Expr], Expr]:
    return lambda item: _step(name, item) if item.dtype in FLOATS else item


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    in_python = getattr(operator, name)

    def compare(left: Any, right: Any) -> Any:
        dtype, types = _common_type(left, right), (dtype_of(left), dtype_of(right))
        if dtype in INTEGERS:
            least, greatest = _dtypes.limits(dtype)
            if any(type(it) is int and not least <= it <= greatest for it in (left, right)):
                numbers = [it if type(it) is int else 0 for it in (left, right)]
                return convert(_builder(left, right), in_python(*numbers), "bool")
        elif dtype == "float64" and INTEGERS.issuperset(types):
            # No type holds both a signed integer and a uint64.
            signed, known = (left, (-1, 0)) if types[0] in SIGNED else (right, (0, -1))
            unsigned = [it if isinstance(it, Expr) else it.astype("uint64") for it in (left, right)]
            exact = _step(name, *unsigned, dtype="uint64", gives="bool")
            return where(signed < 0, in_python(*known), exact)
        return _step(name, left, right, dtype="uint8" if dtype == "bool" else dtype, gives="bool")

    return compare


def _extreme(name: str, of_bools: str) -> Callable[[Any, Any], Expr]:
    def passing_nans(left: Any, right: Any) -> Expr:
        left, right = _alike(left, right)
        result = _arithmetic(name, of_bools)(left, right)
        has_nans = result.dtype in FLOATS
        return where((left != left) | (right != right), np.nan, result) if has_nans else result

    return passing_nans


def _numbers(*operands: Any) -> list[Expr]:
    """Where NumPy has no operation on booleans, it takes them as `int8`."""
    return _alike(*operands, dtype="int8" if _common_type(*operands) == "bool" else None)


def _divmod(left: Any, right: Any) -> tuple[Expr, Expr]:
    """The library rounds toward zero, and Python down."""
    left, right = _numbers(left, right)
    if left.dtype not in INTEGERS:
        raise TypeError("// and % can be traced only for integers")
    quotient, rest = _step("div", left, right), where(right == 0, 0, _step("rem", left, right))
    is_over = (rest != 0) & ((rest < 0) != (right < 0))
    return quotient - is_over, where(is_over, rest + right, rest)


def _power(base: Any, exponent: Any) -> Any:
    dtype = _common_type(base, exponent)
    if dtype in FLOATS:
        is_square = type(exponent) is int and exponent == 2
        return base * base if is_square else _step("pow", base, exponent)
    if type(exponent) is not int or exponent < 0:
        raise TypeError("an integer's exponent can be traced only if it is a plain int from 0 up")
    result = convert(base.builder, 1, dtype)
    for bit in f"{exponent:b}":
        result = result * result * base if bit == "1" else result * result
    return result


def _shift(name: str) -> Callable[[Any, Any], Expr]:
    def shift(item: Any, count: Any) -> Expr:
        item, count = _numbers(item, count)
        bits = 8 * _dtypes.SIZES[item.dtype]
        emptied = _step("shr", item, bits - 1) if name == "shr" and item.dtype in SIGNED else 0
        return where((count >= 0) & (count < bits), _step(name, item, count), emptied)

    return shift


def _logical(name: str) -> Callable[..., Expr]:
    return lambda *items: _step(name, *items, dtype="bool")


_RULES: dict[str, Callable[..., Any]] = {
    "add": _arithmetic("add", "or"),
    "multiply": _arithmetic("mul", "and"),
    "subtract": functools.partial(_step, "sub"),
    "divide": lambda *items: _step("div", *items, dtype=_dtypes.real(_common_type(*items))),
    "floor_divide": lambda *items: _divmod(*items)[0],
    "remainder": lambda *items: _divmod(*items)[1],
    "divmod": _divmod,
    "power": _power,
    "square": lambda item: _step("mul", *_numbers(item, item)),
    "positive": lambda item: item,
    "negative": functools.partial(_step, "neg"),
    "absolute": lambda item: item if item.dtype == "bool" else _step("abs", item),
    "fmin": _arithmetic("min", "and"),
    "fmax": _arithmetic("max", "or"),
    "minimum": _extreme("min", "and"),
    "maximum": _extreme("max", "or"),
    "less": _comparison("lt"),
    "less_equal": _comparison("le"),
    "greater": _comparison("gt"),
    "greater_equal": _comparison("ge"),
    "equal": _comparison("eq"),
    "not_equal": _comparison("ne"),
    "isnan": lambda item: item != item,
    "isinf": lambda item: abs(item) == np.inf,
    "isfinite": lambda item: abs(item) < np.inf,
    "invert": functools.partial(_step, "not"),
    "left_shift": _shift("shl"),
    "right_shift": _shift("shr"),
    "rint": _of_floats("round"),
    **{name: _rounding(name) for name in ("floor", "ceil", "trunc")},
    **{name: _of_floats(name) for name in ("sqrt", "exp", "log", "sin", "cos", "tanh")},
    **{f"bitwise_{name}": functools.partial(_step, name) for name in ("and", "or", "xor")},
    **{f"logical_{name}": _logical(name) for name in ("and", "or", "xor", "not")},
}
