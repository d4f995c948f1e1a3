"""Upsweep beside PyTorch and CuPy, all on the default stream."""

import math
from functools import partial
from typing import Any

import cupy
import torch

import inputs
import upsweep
from harness import Call, Harness, median_time, wall_clock


def device_clock(call: Call) -> float:
    """The stream is idle at the start, so queuing the call counts."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    end.record()
    torch.cuda.synchronize()
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def normal(*shape: int, dtype: Any = torch.float32) -> Any:
    return torch.randn(shape, device="cuda", dtype=dtype)


def below(end: int, size: int) -> Any:
    return torch.randint(end, (size,), device="cuda")


def deterministically(call: Call) -> Any:
    torch.use_deterministic_algorithms(True)
    try:
        return call()
    finally:
        torch.use_deterministic_algorithms(False)


def _is_near(found: Any, exact: Any, tolerance: float = 1e-5) -> bool:
    return bool((found - exact).abs().max() <= tolerance * exact.abs().max())


def _host_share(harness: Harness) -> None:
    tensor, array = normal(1024), cupy.ones(1024, "float32")
    calls = {
        "upsweep.cumsum of a tensor": partial(upsweep.cumsum, tensor),
        "torch.cumsum": partial(torch.cumsum, tensor, 0),
        "upsweep.cumsum of a CuPy array": partial(upsweep.cumsum, array),
        "cupy.cumsum": partial(cupy.cumsum, array),
        "upsweep.sum": partial(upsweep.sum, tensor),
        "upsweep.sort": partial(upsweep.sort, tensor),
        "upsweep.top_k": partial(upsweep.top_k, tensor, 5),
        "upsweep.map": partial(upsweep.map, lambda it: it * it + 1, tensor),
    }

    def hundred(call: Call) -> None:
        for _ in range(100):
            call()

    def clock(call: Call) -> float:
        torch.cuda.synchronize()
        return wall_clock(partial(hundred, call))

    for name, call in calls.items():
        if harness.wants(f"queue {name}"):
            print(f"queue {name}: {median_time(clock, call) * 10:.1f} µs", flush=True)
    if harness.wants(name := "queue torch.cumsum, handed back by upsweep.torch"):
        with upsweep.torch.install():
            print(f"{name}: {median_time(clock, calls['torch.cumsum']) * 10:.1f} µs", flush=True)


def _sorts(harness: Harness) -> None:
    for name, keys in {"2^27": normal(1 << 27), "128 x 131072": normal(128, 1 << 17)}.items():
        peers: dict[str, Call] = {
            "PyTorch": keys.sort,
            "CuPy": partial(cupy.sort, cupy.asarray(keys)),
        }
        is_right = partial(torch.equal, keys.sort().values)
        harness.race(f"sort {name} f32", partial(upsweep.sort, keys), is_right, peers)
    columns = torch.stack([below(it, 1 << 24) for it in (10**9, 1000, 25)])
    lexsort = partial(cupy.lexsort, cupy.asarray(columns))
    is_right = partial(torch.equal, torch.from_dlpack(lexsort()))
    ours = partial(upsweep.lexsort, list(columns))
    harness.race("lexsort 2^24 x 3 i64", ours, is_right, {"CuPy": lexsort})


def _merges(harness: Harness) -> None:
    a, b = (below(1 << 31, 1 << 27).int().sort().values for _ in range(2))
    peers: dict[str, Call] = {"PyTorch": lambda: torch.cat([a, b]).sort().values}
    is_right = partial(torch.equal, peers["PyTorch"]())
    harness.race("merge 2 x 2^27 i32", partial(upsweep.merge, a, b), is_right, peers)
    a, b = a.unique_consecutive(), b.unique_consecutive()

    def common() -> Any:
        return a[b[torch.searchsorted(b, a).clamp_(max=len(b) - 1)] == a]

    ours = partial(upsweep.merge_sets, a, b, "intersection")
    is_right = partial(torch.equal, common())
    harness.race("intersect their distinct keys", ours, is_right, {"PyTorch": common})


def _expression(harness: Harness) -> None:
    def blend(a: Any, b: Any, c: Any) -> Any:
        return (a * (1 - b) * (1 + c) + a * a - b * c) * 0.5 + 1

    columns = [normal(1 << 27) for _ in range(3)]
    ours, theirs = partial(upsweep.map, blend, *columns), partial(blend, *columns)
    is_right = partial(_is_near, exact=theirs())
    harness.race("map of ten operations on 3 x 2^27", ours, is_right, {"PyTorch": theirs})


def _top_k(harness: Harness, k: int, keys: Any) -> None:
    name = f"top {k} of {' x '.join(map(str, keys.shape))} {keys.dtype}"
    ours, theirs = partial(upsweep.top_k, keys, k), partial(keys.topk, k)
    harness.race(
        name, ours, lambda it: torch.equal(it.values, theirs().values), {"PyTorch": theirs}
    )


def _selection(harness: Harness) -> None:
    long, rows = normal(1 << 27), normal(128, 1 << 17)
    for keys in (long, rows, rows.bfloat16()):
        _top_k(harness, 50, keys)
        _top_k(harness, 2048, keys)
    _top_k(harness, 50, rows[0])
    _top_k(harness, 50, normal(4096, 4096))

    in_cupy, shares = cupy.asarray(long), [0.01, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.99]
    median, quantiles = partial(cupy.median, in_cupy), partial(cupy.quantile, in_cupy, shares)
    is_right = partial(_is_near, exact=torch.from_dlpack(median()))
    harness.race("median of 2^27", partial(upsweep.median, long), is_right, {"CuPy": median})
    is_right = partial(_is_near, exact=torch.from_dlpack(quantiles()))
    ours = partial(upsweep.quantile, long, shares)
    harness.race("8 quantiles of 2^27", ours, is_right, {"CuPy": quantiles})
    is_right = partial(_is_near, exact=rows.sort().values[:, 65535:65537].mean(1))
    peers: dict[str, Call] = {"PyTorch": partial(rows.median, 1)}
    harness.race(
        "median of each of 128 x 131072", partial(upsweep.median, rows, 1), is_right, peers
    )


def _index_add(harness: Harness, name: str, groups: int, index: Any, source: Any) -> None:
    target = source.new_zeros((groups, *source.shape[1:]))
    exact = target.double().index_add_(0, index, source.double())
    is_right = partial(_is_near, exact=exact, tolerance=0.01 if source.itemsize == 2 else 1e-5)
    atomic = partial(target.index_add_, 0, index, source)
    peers: dict[str, Call] = {
        "atomic": atomic,
        "deterministic": partial(deterministically, atomic),
    }
    ours = partial(upsweep.index_add, target, index, source, out=target)
    harness.race(f"index_add {name}", ours, is_right, peers)


def _groups(harness: Harness) -> None:
    size, words = 1 << 26, torch.from_numpy(inputs.word_ids()).cuda()
    words = words.repeat(math.ceil(size / len(words)))[:size]
    for name, index in {
        "10^6": below(10**6, size),
        "1000": below(1000, size),
        "words": words,
    }.items():
        _index_add(harness, f"2^26 f32 into {name}", int(index.max()) + 1, index, normal(size))
        ours, is_right = partial(upsweep.bincount, index), partial(torch.equal, index.bincount())
        harness.race(f"bincount 2^26 of {name}", ours, is_right, {"PyTorch": index.bincount})
        theirs = partial(index.unique, return_inverse=True, return_counts=True)
        harness.race(
            f"unique 2^26 of {name}",
            partial(upsweep.unique, index, return_inverse=True, return_counts=True),
            partial(lambda found, expected: all(map(torch.equal, found, expected)), theirs()),
            {"PyTorch": theirs},
        )
    source = normal(1 << 17, 4096, dtype=torch.bfloat16)
    _index_add(harness, "2^17 x 4096 bf16 into 2^14", 1 << 14, below(1 << 14, 1 << 17), source)
    source = normal(1 << 22, 64)
    _index_add(harness, "2^22 x 64 f32 into 2^18", 1 << 18, below(1 << 18, 1 << 22), source)


def _axes(harness: Harness) -> None:
    for shape in [(1 << 28,), (1 << 23, 4), (4096, 4096), (4, 1 << 23)]:
        items = normal(*shape)
        for axis in range(len(shape)):
            # PyTorch takes over a second to scan down the tall one, where the check goes by rows.
            lines = items.double().movedim(axis, -1).contiguous()
            for name in ("cumsum", "sum"):
                exact = getattr(lines, name)(-1)
                exact = exact.movedim(-1, axis) if name == "cumsum" else exact
                peers: dict[str, Call] = {"copy": items.clone}
                if (name, shape[0], axis) != ("cumsum", 1 << 23, 0):
                    peers["PyTorch"] = partial(getattr(items, name), axis)
                ours = partial(getattr(upsweep, name), items, axis)
                label = f"{name} of {' x '.join(map(str, shape))} along {axis}"
                harness.race(label, ours, partial(_is_near, exact=exact, tolerance=1e-4), peers)


def _nucleus(logits: Any, top_k: int | None) -> tuple[Any, Any]:
    """The tokens from the likeliest down, and their weights, of which the last tenth is zeroed."""
    best, tokens = logits.topk(top_k) if top_k else logits.sort(descending=True)
    weights = (best / 0.8).softmax(-1)
    return tokens, weights * (weights.cumsum(-1) - weights < 0.9)


def _sampling(harness: Harness, top_k: int | None) -> None:
    name = f"sample distilgpt2, {f'top-k {top_k} and ' if top_k else ''}top-p 0.9"
    if not harness.wants(name):
        return
    logits = torch.from_numpy(inputs.logits(harness.logits)).cuda()
    generator = upsweep.random.Generator(1, like=logits)

    def in_torch() -> Any:
        tokens, weights = _nucleus(logits, top_k)
        return tokens.gather(1, weights.multinomial(1))

    def is_right(choices: Any) -> Any:
        tokens, weights = _nucleus(logits, top_k)
        least = logits.gather(1, tokens).masked_fill(weights == 0, math.inf).amin(1)
        return (logits.gather(1, choices[:, None])[:, 0] >= least).all()

    ours = partial(upsweep.sample, logits, generator, top_k=top_k, top_p=0.9, temperature=0.8)
    harness.race(name, ours, is_right, {"PyTorch": in_torch}, has_entry=False)


def run(harness: Harness) -> None:
    print(torch.cuda.get_device_name(), "PyTorch", torch.__version__, "CuPy", cupy.__version__)
    torch.manual_seed(1)
    harness.clock = device_clock
    _host_share(harness)
    for top_k in (50, None):
        _sampling(harness, top_k)
    for cases in (_selection, _sorts, _merges, _expression, _groups, _axes):
        cases(harness)
