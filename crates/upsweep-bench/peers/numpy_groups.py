"""Times NumPy's weighted counts or distinct keys, as `numpy_sort.py` does its sort.

Takes a type, a length and the function.
"""

import sys
import time

import numpy as np


def main() -> None:
    dtype, length, function = np.dtype(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    indices = np.frombuffer(sys.stdin.buffer.read(length * dtype.itemsize), dtype).copy()
    weights = np.arange(length) % 1000.0
    print(np.__version__, flush=True)
    while sys.stdin.buffer.readline():
        start = time.perf_counter()
        if function == "bincount":
            np.bincount(indices, weights)
        else:
            np.unique(indices, return_inverse=True, return_counts=True)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
