"""Times Upsweep beside PyTorch and CuPy on a GPU, or beside NumPy on the CPU."""

import argparse
import importlib
from pathlib import Path

from harness import Harness

SUITES = {
    "cpu": "beside NumPy, which has one thread: set RAYON_NUM_THREADS=1 to match it",
    "gpu": "beside PyTorch and CuPy, and the host's share of a call",
    "hook": "PyTorch's functions with Upsweep made to take every call, beside their own kernels",
}

parser = argparse.ArgumentParser(prog="python python/benchmark", description=__doc__)
parser.add_argument(
    "suite", choices=SUITES, help="; ".join(f"{name}: {what}" for name, what in SUITES.items())
)
parser.add_argument("--filter", default="", help="only the cases whose names hold this text")
parser.add_argument("--check", action="store_true", help="check the answers, and time nothing")
parser.add_argument(
    "--logits",
    type=Path,
    default=Path("target/distilgpt2-logits.npy"),
    help="where the model's logits are kept; making them needs transformers",
)
options = parser.parse_args()
suite = importlib.import_module(f"{options.suite}_cases")
suite.run(Harness(options.filter, options.check, options.logits))
