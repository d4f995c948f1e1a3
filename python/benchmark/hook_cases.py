"""Where `upsweep.torch` pays: the evidence for the table in its `_payoffs.py`."""

from collections.abc import Iterator
from functools import partial

import torch

import upsweep
from gpu_cases import below, deterministically, normal
from harness import Call, Harness, wall_clock

CALLS = 3


def _cases(size: int) -> Iterator[tuple[str, Call]]:
    items = normal(size)
    for width in sorted({32, 1024, 1 << 14, 1 << 17, size}):
        if width <= size:
            rows = items.view(-1, width)
            yield f"sort, width {width}", rows.sort
            yield f"topk 8, width {width}", partial(rows.topk, 8)
            yield f"topk half, width {width}", partial(rows.topk, width // 2)
            yield f"cumsum, width {width}", partial(rows.cumsum, 1)
            if width <= 1 << 20:
                yield f"median along, width {width}", partial(rows.median, 1)
                yield f"kthvalue, width {width}", partial(rows.kthvalue, 9)
            if 32 < width <= 1 << 14:
                yield f"cumsum down, width {width}", partial(items.view(width, -1).cumsum, 0)
    yield "median", items.median
    yield "unique floats", partial(items.unique, return_inverse=True)
    yield "unique floats alone", items.unique
    for dtype in (torch.int32, torch.int64):
        wide = below(torch.iinfo(dtype).max, size).to(dtype)
        yield f"unique, all of {dtype}", partial(wide.unique, return_inverse=True)
    scattered = below(32, size).view(-1, 32)
    add = partial(
        torch.zeros_like(items).view(-1, 32).scatter_add_, 1, scattered, items.view(-1, 32)
    )
    yield "scatter_add, deterministic", partial(deterministically, add)
    for groups in (16, 1000, 1 << 15, 10**6):
        index = below(groups, size)
        yield f"unique, {groups} groups", partial(index.unique, return_inverse=True)
        yield f"bincount, {groups} groups", index.bincount
        yield f"bincount weighted, {groups} groups", partial(index.bincount, items)
        for width in (1, 64, 1024):
            source = items.view(-1, width).squeeze(1)
            if groups * width <= 1 << 26:
                target = source.new_zeros((groups, *source.shape[1:]))
                add = partial(target.index_add_, 0, index[: len(source)], source)
                yield f"index_add, {groups} groups, width {width}", add
                if groups >= 1000:
                    name = f"index_add, {groups} groups, width {width}, deterministic"
                    yield name, partial(deterministically, add)


def _time(call: Call) -> float:
    """The milliseconds of a call among others, so that the slower of host and GPU counts."""

    def several() -> None:
        for _ in range(CALLS):
            call()
        torch.cuda.synchronize()

    call()
    torch.cuda.synchronize()
    return min(wall_clock(several) for _ in range(2)) / CALLS


def _is_taken(call: Call) -> bool:
    with upsweep.torch.install() as installation:
        call()
    return bool(installation.taken)


def run(harness: Harness) -> None:
    print(torch.cuda.get_device_name(), "PyTorch", torch.__version__)
    for power in (14, 17, 20, 22, 24, 26):
        for name, call in _cases(1 << power):
            if harness.wants(name := f"2^{power} {name}"):
                own = _time(call)
                with upsweep.torch.Installation("CUDA", lambda *_: True):
                    ours = _time(call)
                verdict = "taken" if _is_taken(call) else "handed back"
                print(
                    f"{name}: {ours:.3f} ms; PyTorch {own:.3f} ({own / ours:.2f}); {verdict}",
                    flush=True,
                )
