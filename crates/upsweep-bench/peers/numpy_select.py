"""Times NumPy's selections for the benchmark, as `numpy_sort.py` does its sort.

Takes a type, a length, the function, the number of rows and the rank to partition each at.
"""

import sys
import time

import numpy as np


def main() -> None:
    dtype, length = np.dtype(sys.argv[1]), int(sys.argv[2])
    function, rows, rank = sys.argv[3], int(sys.argv[4]), int(sys.argv[5])
    given = np.frombuffer(sys.stdin.buffer.read(length * dtype.itemsize), dtype).reshape(rows, -1)
    keys = np.empty_like(given)
    print(np.__version__, flush=True)
    while sys.stdin.buffer.readline():
        keys[:] = given
        start = time.perf_counter()
        getattr(keys, function)(rank)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
