"""Data from the real world."""

import re
import sysconfig
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BATCH, CONTEXT = 128, 32


def _python_source(pattern: str) -> str:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob(pattern))
    return "".join(it.read_text(encoding="utf-8") for it in files)


def word_ids() -> NDArray[np.int64]:
    """The words of this Python's top-level modules, numbered as they first occur."""
    ids: dict[str, int] = {}
    return np.array(
        [ids.setdefault(it, len(ids)) for it in re.findall(r"\w+", _python_source("*.py"))]
    )


def logits(file: Path) -> NDArray[Any]:
    """The logits of distilgpt2 after 128 passages of Python's manual, less each row's peak."""
    if not file.exists():
        import torch
        import transformers

        name = "distilbert/distilgpt2"
        prose = " ".join(
            re.findall(r"[A-Za-z,.]+", _python_source("pydoc_data/topics.py"))[: BATCH * CONTEXT]
        )
        tokens = transformers.AutoTokenizer.from_pretrained(name)(prose).input_ids[
            : BATCH * CONTEXT
        ]
        model = transformers.AutoModelForCausalLM.from_pretrained(name)
        with torch.no_grad():
            last = model(torch.tensor(tokens).view(BATCH, CONTEXT), logits_to_keep=1).logits[:, -1]
        file.parent.mkdir(exist_ok=True)
        np.save(file, (last - last.amax(1, keepdim=True)).half().numpy())
    return np.asarray(np.load(file), np.float32)
