"""Holds `upsweep compress` to Python's bz2 and, where it is installed, to the bzip2 command."""

import argparse
import bz2
import random
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

LEVEL_BYTES = 100_000


def without_runs(length: int) -> bytes:
    return (bytes(range(1, 252)) * (length // 251 + 1))[:length]


def cases() -> Iterator[tuple[str, bytes, int]]:
    """Each case's name, bytes and level."""
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    source = b"".join(path.read_bytes() for path in library)
    yield "empty", b"", 9
    yield "one byte", b"x", 9
    yield "all equal", bytes(46_000_000), 9
    yield "periodic", b"abc" * 310_000, 9
    yield "random", random.Random(1).randbytes(1_000_000), 9
    yield "Python source", source, 9
    yield "Python source", source, 1
    yield "a program", Path(sys.argv[1]).read_bytes()[:4_000_000], 9
    for level in range(1, 10):
        full = level * LEVEL_BYTES
        yield "a full block", without_runs(full), level
        yield "a byte more", without_runs(full + 1), level
        yield "a run across a block's end", without_runs(full - level) + bytes(300), level


def problem_with(text: bytes, compressed: bytes, level: int, is_real: bool) -> str | None:
    decoder = bz2.BZ2Decompressor()
    if decoder.decompress(compressed) != text or not decoder.eof or decoder.unused_data:
        return "Python does not restore it from one stream"
    if shutil.which("bzip2"):
        restored = subprocess.run(
            ["bzip2", "-d"], input=compressed, capture_output=True, check=True
        )
        if restored.stdout != text:
            return "bzip2 does not restore it"
    if is_real and len(compressed) > 1.01 * (theirs := len(bz2.compress(text, level))):
        return f"it has {len(compressed)} bytes, and bzip2's {theirs}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("upsweep")
    parser.add_argument("--device", required=True)
    arguments = parser.parse_args()
    failures = 0
    for name, text, level in cases():
        command = [arguments.upsweep, "--device", arguments.device, "compress", "-"]
        command.append(f"--level={level}")
        compressed = subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout
        problem = problem_with(text, compressed, level, is_real=len(compressed) > 10_000)
        print(f"{name}, level {level}: {problem or 'ok'}")
        failures += problem is not None
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
