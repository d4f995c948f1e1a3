"""Random numbers with the same bits on every device."""

import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from . import _dtypes, _fusion, _native
from ._layout import Groups
from ._native import Array, Operator
from ._places import Home, Place, locate

__all__ = ["Generator"]

Engine = Literal["philox", "xorwow", "mrg32k3a", "mtgp32", "mt19937"]
Size = int | Sequence[int] | None


class Generator:
    """A stream of random numbers, with the methods of `numpy.random.Generator`.

    Results are of the kind and on the device of the array `like`. The engines are cuRAND's, and
    `offset` skips so many values. A copy or a pickle goes on from where the original is.

    >>> generator = upsweep.random.Generator(42)
    >>> copy = pickle.loads(pickle.dumps(generator))
    >>> generator.integers(1, 7, 5).tolist() == copy.integers(1, 7, 5).tolist()
    True
    """

    def __init__(
        self,
        seed: int | None = None,
        engine: Engine = "philox",
        *,
        offset: int = 0,
        like: Any = None,
    ) -> None:
        seed = int.from_bytes(os.urandom(8), "little") if seed is None else operator.index(seed)
        if not 0 <= seed < 2**64:
            raise ValueError(f"seed is {seed}, but must be from 0 to 2**64 - 1")
        place = locate(like)
        self._home, self._state = Home(place), _native.Generator(place.queue, engine, seed, offset)

    def __getstate__(self) -> tuple[Home, bytes]:
        return self._home, self._state.save()

    def __setstate__(self, state: tuple[Home, bytes]) -> None:
        self._home, saved = state
        self._state = _native.Generator.restore(self._home.place().queue, saved)

    def to(self, like: Any) -> "Generator":
        """A copy whose results are of the kind and on the device of the array `like`.

        >>> generator = upsweep.random.Generator(1)
        >>> bool(generator.to(np.empty(0)).random() == generator.random())
        True
        """
        copy = object.__new__(Generator)
        copy.__setstate__((Home(locate(like)), self._state.save()))
        return copy

    def _draw(
        self, size: Size, dtype: Any, out: Any, fill: Callable[..., None], *parameters: float
    ) -> Any:
        place = self._home.place(out)
        shape = np.broadcast_shapes(np.shape(out) if size is None else size)
        dtype = _dtypes.named(dtype)
        drawn = _dtypes.wide(dtype)
        result = place.output(shape, drawn, out if drawn == dtype else None)
        fill(place.queue, result, *parameters)
        return place.give(place.cast(result, dtype), out)

    def random(self, size: Size = None, dtype: Any = np.float64, out: Any = None) -> Any:
        """Numbers spread evenly over [0, 1), in `float32` or `float64`.

        >>> upsweep.random.Generator(1).random((2, 3), np.float32).shape
        (2, 3)
        """
        # A number that was narrowed afterwards could be rounded to 1.
        name = self._home.place(out).offered(_dtypes.named(dtype))
        if name not in ("float32", "float64"):
            raise TypeError(f"dtype must be float32 or float64, not {name}")
        return self._draw(size, name, out, self._state.uniform)

    def uniform(
        self, low: float = 0.0, high: float = 1.0, size: Size = None, dtype: Any = np.float64
    ) -> Any:
        """Numbers spread evenly from `low` to `high`.

        >>> bool(5 <= upsweep.random.Generator(1).uniform(5, 6) < 6)
        True
        """
        place, dtype = self._home.place(), _dtypes.named(dtype)
        unit = place.empty(
            np.broadcast_shapes(() if size is None else size), _dtypes.working(dtype)
        )
        self._state.uniform(place.queue, unit)
        start, width = float(low), float(high) - float(low)
        return place.give(_fusion.compute(place, lambda it: start + it * width, unit, dtype=dtype))

    def standard_normal(self, size: Size = None, dtype: Any = np.float64, out: Any = None) -> Any:
        """Normal numbers of mean 0 and deviation 1.

        >>> round(float(upsweep.random.Generator(1).standard_normal(10**5).std()), 1)
        1.0
        """
        return self._draw(size, dtype, out, self._state.normal, 0.0, 1.0)

    def normal(
        self, loc: float = 0.0, scale: float = 1.0, size: Size = None, dtype: Any = np.float64
    ) -> Any:
        """Normal numbers of mean `loc` and deviation `scale`.

        >>> round(upsweep.random.Generator(1).normal(170, 8, 10**5).mean())
        170
        """
        return self._draw(size, dtype, None, self._state.normal, loc, scale)

    def lognormal(
        self, mean: float = 0.0, sigma: float = 1.0, size: Size = None, dtype: Any = np.float64
    ) -> Any:
        """Numbers whose logarithms are normal.

        >>> round(np.log(upsweep.random.Generator(1).lognormal(3, 1, 10**5)).mean())
        3
        """
        return self._draw(size, dtype, None, self._state.lognormal, mean, sigma)

    def poisson(self, lam: float = 1.0, size: Size = None) -> Any:
        """Poisson counts of mean `lam`.

        >>> round(upsweep.random.Generator(1).poisson(4, 10**5).mean())
        4
        """
        return self._draw(size, "int64", None, self._state.poisson, lam)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        """Integers from `low` up to `high`, or from 0 up to `low`, each exactly as likely.

        >>> sorted(set(upsweep.random.Generator(1).integers(3, size=100).tolist()))
        [0, 1, 2]
        """
        least, end = map(operator.index, (0, low) if high is None else (low, high))
        greatest, name = end if endpoint else end - 1, _dtypes.named(dtype)
        bounds = _dtypes.limits(self._home.place().offered(name))
        if name in _dtypes.FLOATS or not bounds[0] <= least <= greatest <= bounds[1]:
            raise ValueError(f"{least} to {greatest} is no range of integers that {name} holds")
        return self._draw(size, name, None, self._state.integers, least, greatest)


def _best(place: Place, logits: Array, k: int) -> tuple[Array, Array]:
    """A NaN is among them, so that it is found to be bad data."""
    height, width = logits.shape
    best, indices = (place.empty((height, k), it) for it in (logits.dtype, place.offered("int64")))
    _native.select(place.queue, logits, k, best, indices, (True, True), (height, width))
    return best, indices


def _weights(place: Place, logits: Array, temperature: float) -> Array:
    """A softmax that lacks its division."""
    peaks = place.empty((logits.shape[0], 1), _dtypes.working(logits.dtype))
    _native.reduce(place.queue, logits, peaks, Operator("fmax"), (peaks.size, logits.shape[1]))
    return _fusion.compute(place, lambda it, peak: np.exp((it - peak) / temperature), logits, peaks)


def sample(
    weights: Any,
    generator: Generator | int | None = None,
    axis: int | None = -1,
    *,
    top_k: int | None = None,
    top_p: float = 1.0,
    temperature: float | None = None,
    offsets: Any = None,
) -> Any:
    """The index of one item along an axis, or of each segment, each as likely as its weight.

    `top_k` keeps only the heaviest, and `top_p` as few of those as make up that share of their
    weight. With a `temperature`, the items are logits. `generator` may be a seed, though making one
    for each call is slower. Every device makes the same choice.

    >>> logits = [[0.0, 9.0, 1.0], [5.0, 0.0, -np.inf]]
    >>> upsweep.sample(logits, upsweep.random.Generator(7), top_p=0.9, temperature=0.8)
    array([1, 0])
    """
    if not isinstance(generator, Generator):
        generator = Generator(generator, like=weights)
    place = generator._home.place(weights, offsets)
    groups = Groups(place, place.take_keys(weights), axis, False, offsets)
    if groups.offsets is None and groups.height and not groups.width:
        raise ValueError("there is no item to choose")
    if top_k is not None and top_k < 1:
        raise ValueError(f"top_k is {top_k}, but must be at least 1")
    if temperature is not None and (offsets is not None or not temperature > 0):
        raise ValueError("temperature must be above 0, and cannot be used with offsets")
    rows, cuts = place.cast(groups.rows(), _dtypes.real(groups.array.dtype)), groups.cuts
    choices, candidates = place.empty(groups.shape, place.offered("int64")), None
    if not choices.size:
        return place.give(choices)
    if temperature is not None:
        if top_k is not None and top_k < groups.width:
            # Only the best logits need weights, so the others are read once.
            (rows, candidates), cuts = _best(place, rows, top_k), (groups.height, top_k)
        rows = _weights(place, rows, float(temperature))
    chosen = choices if candidates is None else place.empty(groups.shape, choices.dtype)
    generator._state.choose(place.queue, rows, chosen, top_k, top_p, cuts)
    if candidates is not None:
        _native.gather(place.queue, candidates, chosen, choices, cuts)
    return place.give(choices)
