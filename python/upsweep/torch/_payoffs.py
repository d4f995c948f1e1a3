"""Where Upsweep beats PyTorch, once the cost of a call through Python is counted.

The bounds are from `python python/benchmark hook`, with PyTorch 2.11 on an H100.
"""

from collections.abc import Callable

import torch

#: Says whether to take an operation of these sizes.
Policy = Callable[..., bool]


def _index_add(items: int, indices: int, groups: int) -> bool:
    """Atomic additions lose if they meet on few groups, or if rows are wide."""
    if items == indices:
        return items >= 1 << 22 and groups <= 1000
    return items >= 1 << 25 and items >= 64 * indices and 2 * groups <= indices


def _deterministic_index_add(items: int, indices: int, groups: int) -> bool:
    """We pass over the whole target, and PyTorch only over the rows that are named."""
    return items >= 1 << 14 and (2 * groups <= indices or groups * (items // indices) <= 1 << 21)


def _cumsum(items: int, width: int) -> bool:
    return items >= 1 << 26 if items == width else items >= 1 << 22 or width >= 1 << 17


# `items` counts the input's, and `width` those along the axis.
_IS_FASTER: dict[str, Policy] = {
    "sort": lambda items, width: items >= 1 << 22,
    "topk": lambda items, width: items >= 1 << 20 or width >= 1 << 14,
    "median": lambda items, width: items >= 1 << 22,
    "rank": lambda items, width: width >= 1 << 17 or (width >= 1 << 10 and items >= 1 << 24),
    "cumsum": _cumsum,
    "cumsum down": lambda items, width: width >= 1 << 10 and items > width,
    "unique": lambda items, width: items >= 1 << 22,
    "bincount": lambda items, width: items >= 1 << 22,
    "index_add": _index_add,
}

# In deterministic mode PyTorch refuses the first two, and is slow at the others.
_IS_WANTED: dict[str, Policy] = {
    "rank": lambda items, width: True,
    "weighted bincount": lambda items, width: True,
    "index_add": _deterministic_index_add,
    "scatter_add": lambda items, groups: items >= 1 << 20 and groups <= items,
}


def pays(operation: str, *sizes: int) -> bool:
    if operation in _IS_FASTER and _IS_FASTER[operation](*sizes):
        return True
    is_deterministic = operation in _IS_WANTED and torch.are_deterministic_algorithms_enabled()
    return bool(is_deterministic and _IS_WANTED[operation](*sizes))
