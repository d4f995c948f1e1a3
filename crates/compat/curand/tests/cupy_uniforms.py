"""Checks that `cupy.random` gives the same uniforms with our libcurand preloaded. Needs a GPU.

Usage: cupy_uniforms.py DIST/lib/curand/libcurand.so.10
"""

import hashlib
import importlib
import os
import subprocess
import sys
from pathlib import Path

ENGINES = ["XORWOW", "MRG32K3A", "MTGP32", "MT19937", "PHILOX4_32_10"]


def print_digests() -> None:
    """Prints a line for each array, and last the paths of the libcurands that are loaded."""
    cupy = importlib.import_module("cupy")
    curand = importlib.import_module("cupy_backends.cuda.libs.curand")
    sources = {"default": cupy.random} | {
        engine: cupy.random.RandomState(method=getattr(curand, f"CURAND_RNG_PSEUDO_{engine}"))
        for engine in ENGINES
    }
    for name, source in sources.items():
        for turn, seed in enumerate((1234, 7, 7)):
            source.seed(seed)
            for length in (1, 1001, 1_000_003):
                for dtype in ("float32", "float64"):
                    values = source.uniform(-1, 3, length, dtype).get()
                    digest = hashlib.sha256(values.tobytes()).hexdigest()
                    print(name, turn, length, dtype, digest[:16])
                # Normals differ in their last bits, but must use up the same words.
                source.standard_normal(length)
    maps = Path("/proc/self/maps").read_text().splitlines()
    print(*sorted({line.split()[-1] for line in maps if "/libcurand.so" in line}))


def digests(preload: str) -> tuple[list[str], str]:
    """The lines of a new process, and the libraries that it loaded."""
    environment = os.environ | {"LD_PRELOAD": preload}
    output = subprocess.check_output([sys.executable, __file__], env=environment, text=True)
    *lines, loaded = output.splitlines()
    return lines, loaded


def compare(library: str) -> None:
    theirs, _ = digests("")
    ours, loaded = digests(library)
    if loaded != library:
        sys.exit(f"CuPy loaded {loaded}, not just {library}")
    if not theirs or ours != theirs:
        sys.exit(f"these arrays differ: {sorted(set(ours) - set(theirs))}")
    print(f"cupy.random: {len(ours)} arrays of uniforms are identical")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        compare(str(Path(sys.argv[1]).resolve()))
    else:
        print_digests()
