"""PyTorch's operators, by Upsweep's calls.

Each takes a policy and then the operator's arguments. It gives None for what the policy refuses,
and for whatever is odd or wrong, so that PyTorch's own kernel deals with that.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from .. import _counts, _groups, _native, _sums, _trace, _unique
from .._fusion import Fusion
from .._layout import Groups, Lines
from .._places import locate
from ._payoffs import Policy

Kernel = Callable[..., Any]

_INTEGERS = {torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
_NUMBERS = _INTEGERS | {torch.float16, torch.bfloat16, torch.float32, torch.float64}
_INDICES = {torch.int32, torch.int64}
_MOST_WIDTH = 2**31 - 1


def _is_plain(tensor: Any) -> bool:
    return tensor.dtype in _NUMBERS and tensor.numel() > 0 and not tensor.has_names()


def _takes(policy: Policy, operation: str, tensor: Any, dim: int) -> bool:
    if not -tensor.ndim <= dim < tensor.ndim:
        return False
    width = tensor.shape[dim]
    return policy(operation, tensor.numel(), width) and width <= _MOST_WIDTH and _is_plain(tensor)


def _nans_greatest(descending: bool) -> tuple[bool, bool]:
    return descending, descending


def sort(
    policy: Policy, tensor: Any, *, stable: bool | None, dim: int = -1, descending: bool = False
) -> Any:
    # PyTorch's results have the strides of its input, and compiled code counts on that.
    if not (_takes(policy, "sort", tensor, dim) and tensor.is_contiguous()):
        return None
    place = locate(tensor)
    lines = Lines(place, place.take_keys(tensor), dim)
    fusion = Fusion(place, lines.items.shape)
    keys = [lines.items, lines.output(lines.items.dtype)]
    indices = [*fusion.stored([fusion.position("column", "int32")]), lines.output("int32")]
    _native.sort_pairs(place.queue, keys, indices, _nans_greatest(descending), lines.cuts)
    return lines.give(keys[1]), lines.give(place.cast(indices[1], "int64"))


def topk(
    policy: Policy, tensor: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> Any:
    if not (_takes(policy, "topk", tensor, dim) and 0 < k <= tensor.shape[dim]):
        return None
    place = locate(tensor)
    lines = Lines(place, place.take_keys(tensor), dim)
    shape = (*lines.items.shape[:-1], k)
    values, indices = place.empty(shape, lines.items.dtype), place.empty(shape, "int64")
    _native.select(
        place.queue, lines.items, k, values, indices, _nans_greatest(largest), lines.cuts
    )
    return lines.give(values), lines.give(indices)


def _at_rank(tensor: Any, rank: int, dim: int | None, keepdim: bool, passes_nans: bool) -> Any:
    place = locate(tensor)
    groups = Groups(place, place.take_keys(tensor), dim, keepdim)
    ranks = [rank, groups.width - 1] if passes_nans and tensor.is_floating_point() else [rank]
    shape = groups.shape if len(ranks) == 1 else (*groups.shape, 2)
    found = [place.empty(shape, it) for it in (groups.array.dtype, "int64")]
    ordering = _nans_greatest(False)
    _native.select(place.queue, groups.rows(), ranks, found[0], found[1], ordering, groups.cuts)
    if len(ranks) == 2:
        fusion = Fusion(place, groups.shape)
        values, indices = map(fusion.columns, found)
        is_nan = values[1] != values[1]
        found = fusion.stored([_trace.where(is_nan, it[1], it[0]) for it in (values, indices)])
    return tuple(map(place.give, found))


def median(policy: Policy, tensor: Any) -> Any:
    size = tensor.numel()
    if not (policy("median", size, size) and size <= _MOST_WIDTH and _is_plain(tensor)):
        return None
    return _at_rank(tensor, (size - 1) // 2, None, False, True)[0]


def median_along(policy: Policy, tensor: Any, dim: int, keepdim: bool = False) -> Any:
    if not _takes(policy, "rank", tensor, dim):
        return None
    return _at_rank(tensor, (tensor.shape[dim] - 1) // 2, dim, keepdim, True)


def kthvalue(policy: Policy, tensor: Any, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    if not (_takes(policy, "rank", tensor, dim) and 0 < k <= tensor.shape[dim]):
        return None
    return _at_rank(tensor, k - 1, dim, keepdim, False)


def cumsum(policy: Policy, tensor: Any, dim: int, *, dtype: Any = None) -> Any:
    own = tensor.dtype if tensor.is_floating_point() else torch.int64
    operation = "cumsum" if dim in (-1, tensor.ndim - 1) else "cumsum down"
    if not (_takes(policy, operation, tensor, dim) and dtype in (None, own)):
        return None
    return _sums.cumsum(tensor.detach(), dim, own)


def unique(
    policy: Policy,
    tensor: Any,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
) -> Any:
    size = tensor.numel()
    operation = "unique floats" if tensor.is_floating_point() else "unique"
    if not (policy(operation, size, size) and size <= _MOST_WIDTH and _is_plain(tensor)):
        return None
    found = _unique.unique(tensor.detach(), False, return_inverse, return_counts, equal_nan=False)
    results = iter(found if isinstance(found, tuple) else [found])
    wanted = (True, return_inverse, return_counts)
    return tuple(next(results) if it else tensor.new_empty(0, dtype=torch.int64) for it in wanted)


def bincount(policy: Policy, bins: Any, weights: Any = None, minlength: int = 0) -> Any:
    operation = "bincount" if weights is None else "weighted bincount"
    if not (bins.ndim == 1 and bins.dtype in _INTEGERS and _takes(policy, operation, bins, 0)):
        return None
    if weights is not None and (weights.device, weights.shape) != (bins.device, bins.shape):
        return None
    if minlength < 0 or not (weights is None or _is_plain(weights)):
        return None
    place = locate(bins)
    indices = place.take_indices("bins", bins)
    size = _counts.bins_needed(place, indices)
    if size is None:
        return None
    addends = None
    if weights is not None:
        dtype = "float32" if weights.dtype == torch.float32 else "float64"
        addends = place.cast(place.take_keys(weights), dtype)
    return place.give(_counts.tally(place, indices, addends, max(size, minlength)))


def _can_add(target: Any, index: Any, source: Any, in_place: bool) -> bool:
    return (
        index.dtype in _INDICES
        and index.device == source.device == target.device
        and source.dtype == target.dtype
        and all(map(_is_plain, (target, index, source)))
        and target.is_contiguous()
        and max(target.numel(), index.numel()) <= _MOST_WIDTH
        and not (in_place and any(torch._C._is_alias_of(target, it) for it in (index, source)))
    )


def index_add(
    policy: Policy,
    target: Any,
    dim: int,
    index: Any,
    source: Any,
    *,
    alpha: Any = 1,
    in_place: bool = False,
) -> Any:
    if not (-target.ndim <= dim < target.ndim and index.ndim == 1):
        return None
    shape, scales = list(target.shape), (int, float) if target.is_floating_point() else (int,)
    shape[dim] = len(index)
    groups = target.shape[dim]
    if not (policy("index_add", source.numel(), len(index), groups) and type(alpha) in scales):
        return None
    if not (list(source.shape) == shape and _can_add(target, index, source, in_place)):
        return None
    items, addends = target.detach(), source.detach() if alpha == 1 else source.detach() * alpha
    result = _groups.index_add(items, index, addends, dim, out=items if in_place else None)
    return target if in_place else result


def _flat_index(target: Any, dim: int, index: Any) -> Any:
    """Where in the target each item goes, or -1 if that is outside it."""
    place = locate(index)
    fusion = Fusion(place, tuple(index.shape))
    along, rest, flat = fusion.item(place.take(index)), fusion.position("index", "int64"), 0
    for axis in reversed(range(index.ndim)):
        rest, coordinate = divmod(rest, index.shape[axis])
        flat += (along if axis == dim else coordinate) * target.stride(axis)
    is_inside = (along >= 0) & (along < target.shape[dim])
    return place.give(fusion.stored([_trace.where(is_inside, flat, -1)])[0]).view(-1)


def scatter_add(
    policy: Policy, target: Any, dim: int, index: Any, source: Any, *, in_place: bool = False
) -> Any:
    if not (-target.ndim <= dim < target.ndim and index.ndim == source.ndim == target.ndim):
        return None
    dim %= target.ndim
    others = [it for it in range(target.ndim) if it != dim]
    if index.shape == source.shape and index.numel() and not any(map(index.stride, others)):
        # One vector of indices, repeated along the other axes.
        vector = index.as_strided((index.shape[dim],), (index.stride(dim),))
        return index_add(policy, target, dim, vector, source, in_place=in_place)
    if not (
        policy("scatter_add", index.numel(), target.numel())
        and _can_add(target, index, source, in_place)
    ):
        return None
    fits = [index.shape[it] <= target.shape[it] for it in others]
    if not all(fits) or any(map(operator.gt, index.shape, source.shape)):
        return None
    items, addends = target.detach().view(-1), source.detach()[tuple(map(slice, index.shape))]
    flat = _flat_index(target, dim, index)
    result = _groups.index_add(items, flat, addends.reshape(-1), out=items if in_place else None)
    return target if in_place else result.view(target.shape)


KERNELS: dict[str, Kernel] = {
    "sort.stable": sort,
    "topk": topk,
    "median": median,
    "median.dim": median_along,
    "kthvalue": kthvalue,
    "cumsum": cumsum,
    "_unique2": unique,
    "bincount": bincount,
    "index_add": index_add,
    "index_add_": partial(index_add, in_place=True),
    "scatter_add": scatter_add,
    "scatter_add_": partial(scatter_add, in_place=True),
}
