"""Times NumPy's sort for the benchmark.

Takes a type and a length, reads that many raw keys from standard input, and prints NumPy's version.
Then, for each further line of input, it sorts a fresh copy of the keys and prints the seconds.
"""

import sys
import time

import numpy as np


def main() -> None:
    dtype, length = np.dtype(sys.argv[1]), int(sys.argv[2])
    unsorted = np.frombuffer(sys.stdin.buffer.read(length * dtype.itemsize), dtype)
    keys = np.empty_like(unsorted)
    print(np.__version__, flush=True)
    while sys.stdin.buffer.readline():
        keys[:] = unsorted
        start = time.perf_counter()
        keys.sort()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
