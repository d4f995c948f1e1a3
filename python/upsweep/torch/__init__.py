"""Upsweep's kernels under PyTorch's own functions.

They are registered for CUDA tensors below autograd, so gradients, `vmap` and `torch.compile` work
as before.
"""

import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch

from ._kernels import KERNELS, Kernel
from ._payoffs import Policy, pays

__all__ = ["Installation", "install"]


class Installation:
    """What `install` gives. It lasts until `uninstall`, or the end of its `with` block."""

    def __init__(self, dispatch_key: str, policy: Policy) -> None:
        #: How many calls of each operator Upsweep has taken.
        self.taken: Counter[str] = Counter()
        self._key, self._policy = dispatch_key, policy
        _register(self)

    def uninstall(self) -> None:
        """Gives PyTorch its own kernels back, unless another installation is still in effect."""
        installations = _installations[self._key]
        if self in installations:
            installations.remove(self)
            if not installations:
                _libraries.pop(self._key)._destroy()

    def __enter__(self) -> "Installation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.uninstall()


_installations: dict[str, list[Installation]] = {}
_libraries: dict[str, Any] = {}


def _register(installation: Installation) -> None:
    key = installation._key
    installations = _installations.setdefault(key, [])
    installations.append(installation)
    if key not in _libraries:
        library = _libraries[key] = torch.library.Library("aten", "IMPL")
        with warnings.catch_warnings():
            # PyTorch warns that a kernel is overridden, which is the point.
            warnings.simplefilter("ignore")
            for name, kernel in KERNELS.items():
                original = torch.library.get_kernel(f"aten::{name}", key)
                entry = _entry(name, kernel, original, installations)
                library.impl(name, entry, key, with_keyset=True)


def _entry(
    name: str, kernel: Kernel, original: Any, installations: list[Installation]
) -> Callable[..., Any]:
    def enter(keyset: Any, *arguments: Any, **options: Any) -> Any:
        for installation in installations[-1:]:
            result = kernel(installation._policy, *arguments, **options)
            if result is not None:
                installation.taken[name] += 1
                return result
        return original.call_boxed(keyset, *arguments, **options)

    return enter


def install() -> Installation:
    """Puts Upsweep under `torch.sort`, `argsort`, `topk`, `median`, `kthvalue`, `cumsum`,
    `unique`, `bincount`, `index_add` and `scatter_add`, for CUDA tensors.

    It takes a call where it is faster or deterministic mode needs it, and hands back the rest.

    >>> import torch
    >>> with upsweep.torch.install():
    ...     torch.tensor([3, 1, 2]).sort().values
    tensor([1, 2, 3])
    """
    return Installation("CUDA", pays)
