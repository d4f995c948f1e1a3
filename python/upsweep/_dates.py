"""NumPy's dates and durations, which the library sees as `int64`.

NaT is the least `int64`. Subtracting one wraps it to the greatest, and keeps the others in order.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import NDArray

from ._places import DatesError

_P = ParamSpec("_P")
_Arguments = dict[str, Any]
Handler = Callable[[Callable[..., Any], _Arguments], Any]


def handled_by(handler: Handler) -> Callable[[Callable[_P, Any]], Callable[_P, Any]]:
    """Lets a function take dates. If it meets any, `handler` gets it and its arguments by name."""

    def decorate(function: Callable[_P, Any]) -> Callable[_P, Any]:
        @functools.wraps(function)
        def call(*positional: _P.args, **named: _P.kwargs) -> Any:
            try:
                return function(*positional, **named)
            except DatesError:
                bound = inspect.signature(function).bind(*positional, **named)
            bound.apply_defaults()
            out = bound.arguments.pop("out", None)
            result = handler(function, bound.arguments)
            if out is None:
                return result
            np.copyto(out, result)
            return out

        return call

    return decorate


def _ticks(dates: Any, dtype: np.dtype[Any] | None = None) -> NDArray[np.int64]:
    dates = np.asarray(dates)
    return np.asarray(dates, (dtype or dates.dtype).newbyteorder("=")).view(np.int64)


def _dates(ticks: Any, dtype: np.dtype[Any]) -> Any:
    return np.asarray(ticks).view(dtype.newbyteorder("="))[()]


def _as_keys(dates: Any, nat_is_greatest: bool, dtype: np.dtype[Any] | None = None) -> Any:
    return np.subtract(_ticks(dates, dtype), 1) if nat_is_greatest else _ticks(dates, dtype)


def ordered(
    *names: str, nat_is_greatest: bool | Callable[[_Arguments], bool], gives_dates: bool
) -> Handler:
    """For a function that only compares the arguments `names`. Its first result may be dates."""

    def handle(function: Callable[..., Any], arguments: _Arguments) -> Any:
        shifts = nat_is_greatest(arguments) if callable(nat_is_greatest) else nat_is_greatest
        given = {it: np.asarray(arguments[it]) for it in names if arguments[it] is not None}
        dtype = np.result_type(*given.values())
        result = function(**arguments | {it: _as_keys(given[it], shifts, dtype) for it in given})
        if not gives_dates:
            return result
        if not isinstance(result, tuple):
            return _dates(np.add(result, shifts), dtype)
        items = [_dates(np.add(result[0], shifts), dtype), *result[1:]]
        return getattr(result, "_make", tuple)(items)

    return handle


def ascends(arguments: _Arguments) -> bool:
    return not arguments["descending"]


def each_as_keys(lexsort: Callable[..., Any], arguments: _Arguments) -> Any:
    keys = [np.asarray(it) for it in arguments["keys"]]
    pairs = zip(keys, np.broadcast_to(arguments["descending"], len(keys)), strict=True)
    keys = [_as_keys(it, not down) if it.dtype.kind in "mM" else it for it, down in pairs]
    return lexsort(**arguments | {"keys": keys})


def distinct(unique: Callable[..., Any], arguments: _Arguments) -> Any:
    if not arguments["equal_nan"] and np.isnat(arguments["ar"]).any():
        raise TypeError("unique cannot keep NaTs apart, so equal_nan must be True")
    return ordered("ar", nat_is_greatest=True, gives_dates=True)(unique, arguments)


def contained(isin: Callable[..., Any], arguments: _Arguments) -> Any:
    """No NaT equals another."""
    keys = np.asarray(arguments["test_elements"])
    handle = ordered("element", "test_elements", nat_is_greatest=False, gives_dates=False)
    return handle(isin, arguments | {"test_elements": keys[keys == keys]})


def _check_plain(function: Callable[..., Any], arguments: _Arguments) -> None:
    for name, default in {"offsets": None, "dtype": None, "initial": None, "where": True}.items():
        if arguments.get(name, default) is not default:
            raise TypeError(f"{function.__name__} of dates or durations does not take {name}")


def _or_nat(result: Any, arguments: _Arguments) -> Any:
    """A NaT among a group's items makes its result NaT."""
    group = {"axis": arguments["axis"], "keepdims": arguments["keepdims"]}
    return np.where(np.isnat(arguments["a"]).any(**group), np.array("NaT", result.dtype), result)[
        ()
    ]


def summed(function: Callable[..., Any], arguments: _Arguments) -> Any:
    """For `sum` and `cumsum`."""
    _check_plain(function, arguments)
    durations = np.asarray(arguments["a"])
    if durations.dtype.kind != "m":
        raise TypeError(f"dates cannot be added, so there is no {function.__name__} of them")
    sums = _dates(function(**arguments | {"a": _ticks(durations)}), durations.dtype)
    nats = function(**arguments | {"a": np.isnat(durations)})
    return np.where(nats, np.array("NaT", sums.dtype), sums)[()]


def averaged(total: Callable[..., Any]) -> Handler:
    def handle(function: Callable[..., Any], arguments: _Arguments) -> Any:
        sums = total(**arguments)
        _check_plain(function, arguments)
        return sums / (np.size(arguments["a"]) // max(sums.size, 1))

    return handle


def interpolated(quantile: Callable[..., Any], arguments: _Arguments) -> Any:
    """For `quantile`. A float would lose nanoseconds, so it takes both neighbours exactly."""
    _check_plain(quantile, arguments)
    dates, shares = np.asarray(arguments["a"]), np.asarray(arguments["q"], np.float64)

    def by(method: str) -> Any:
        return _dates(quantile(**arguments | {"a": _ticks(dates), "method": method}), dates.dtype)

    if arguments["method"] not in ("linear", "midpoint"):
        return _or_nat(by(arguments["method"]), arguments)
    low, high = by("lower"), by("higher")
    count = dates.size * shares.size // max(low.size, 1)
    part = (shares * (count - 1) % 1).reshape(shares.shape + (1,) * (low.ndim - shares.ndim))
    part = part if arguments["method"] == "linear" else 0.5
    gap = high - low
    return _or_nat(np.where(part < 0.5, low + gap * part, high - gap * (1 - part)), arguments)


def halved(quantile: Callable[..., Any]) -> Handler:
    """For `median`."""

    def handle(median: Callable[..., Any], arguments: _Arguments) -> Any:
        low, high = (quantile(q=0.5, method=it, **arguments) for it in ("lower", "higher"))
        return (low + high) / 2 if low.dtype.kind == "m" else low + (high - low) / 2

    return handle
