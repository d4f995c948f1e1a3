"""Upsweep beside NumPy."""

from functools import partial
from typing import Any

import numpy as np

import inputs
import upsweep
from harness import Harness

SIZE = 1 << 24


def _agree(found: Any, expected: Any) -> bool:
    pairs = zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]
    return all(np.allclose(*pair, atol=1e-6) for pair in pairs)


def _like_numpy(harness: Harness, what: str, name: str, *arguments: Any, **options: Any) -> None:
    ours, theirs = (partial(getattr(it, name), *arguments, **options) for it in (upsweep, np))
    harness.race(f"{name} {what}", ours, lambda it: _agree(it, theirs()), {"NumPy": theirs})


def _sampling(harness: Harness) -> None:
    name = "sample distilgpt2, top-k 50 and top-p 0.9"
    if not harness.wants(name):
        return
    logits, uniforms = inputs.logits(harness.logits), np.random.default_rng(1)
    generator, rows = upsweep.random.Generator(1), np.arange(len(logits))

    def in_numpy() -> Any:
        tokens = np.argpartition(logits, -50)[:, -50:]
        tokens = np.take_along_axis(tokens, np.argsort(-np.take_along_axis(logits, tokens, 1)), 1)
        best = np.take_along_axis(logits, tokens, 1)
        sums = np.exp((best - best[:, :1]) / 0.8).cumsum(1)
        kept = sums[rows, (sums < 0.9 * sums[:, -1:]).sum(1)]
        return tokens[rows, (sums < (kept * uniforms.random(len(rows)))[:, None]).sum(1)]

    ours = partial(upsweep.sample, logits, generator, top_k=50, top_p=0.9, temperature=0.8)
    least = np.sort(logits)[:, -50]
    harness.race(
        name, ours, lambda it: all(logits[rows, it] >= least), {"NumPy": in_numpy}, has_entry=False
    )


def run(harness: Harness) -> None:
    random = np.random.default_rng(1)
    doubles, ids = random.normal(size=SIZE), random.integers(0, 10**6, SIZE)
    singles = doubles.astype(np.float32)
    _like_numpy(harness, "2^24 f32", "sort", singles)
    _like_numpy(harness, "2^24 f32, stable", "argsort", singles, kind="stable")
    _like_numpy(harness, "2^24 f64", "cumsum", doubles)
    _like_numpy(harness, "2^24 f64", "sum", doubles)
    _like_numpy(harness, "down 4096 x 4096 f64", "var", doubles.reshape(4096, -1), 0)
    _like_numpy(harness, "2^24 f64", "median", doubles)
    _like_numpy(harness, "2^24 weights into 6", "bincount", ids % 6, doubles)
    _like_numpy(harness, "2^24 weights into 10^6", "bincount", ids, doubles)
    _like_numpy(harness, "2^24 of 10^6, inverse and counts", "unique", ids, False, True, True)
    _like_numpy(harness, "2^24 f32", "histogram", singles, 256)

    rows = singles.reshape(128, -1)
    harness.race(
        "top 50 of 128 x 131072",
        partial(upsweep.top_k, rows, 50),
        lambda it: np.array_equal(it.values, np.sort(rows)[:, :-51:-1]),
        {"NumPy": partial(np.argpartition, rows, -50)},
    )
    _sampling(harness)
