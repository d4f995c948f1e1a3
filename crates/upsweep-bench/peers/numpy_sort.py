"""Prints NumPy's version, and its median seconds to sort the raw keys on standard input."""

import statistics
import sys
import time

import numpy as np


def main() -> None:
    dtype, repetitions = np.dtype(sys.argv[1]), int(sys.argv[2])
    unsorted = np.frombuffer(sys.stdin.buffer.read(), dtype)
    keys = np.empty_like(unsorted)
    samples = []
    for _ in range(1 + repetitions):
        keys[:] = unsorted
        start = time.perf_counter()
        keys.sort()
        samples.append(time.perf_counter() - start)
    # The first run only warms up.
    print(np.__version__, statistics.median(samples[1:]))


if __name__ == "__main__":
    main()
