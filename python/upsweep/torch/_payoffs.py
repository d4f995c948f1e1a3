"""Where Upsweep beats PyTorch, once the cost of a call through Python is counted."""

from typing import Any

import torch


def pays(operation: str, items: Any, width: int) -> bool:
    """`width` is the length of the axis that is worked along, or the number of groups."""
    return items.numel() >= 1 << 20 or torch.are_deterministic_algorithms_enabled()
