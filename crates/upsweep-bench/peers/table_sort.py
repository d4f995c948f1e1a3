"""Races `upsweep sort --by` against GNU sort and, if it is on the path, DuckDB.

Each sorts one CSV by a price, descending, and then by a name, from a file to a file.
"""

import argparse
import filecmp
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_table(path: Path, rows: int) -> None:
    """It has no heading and no quotes, which GNU sort would not understand."""
    rng = random.Random(1)
    letters = "abcdefghijklmnopqrstuvwxyz"
    names = ["".join(rng.choices(letters, k=rng.randint(4, 14))) for _ in range(100_000)]
    with path.open("w") as file:
        for row in range(rows):
            price = rng.randrange(100_000) / 100
            file.write(f"{row},{rng.choice(names)},{price:.2f},{rng.randrange(1000)}\n")


def measure(command: list[str], folder: Path) -> tuple[float, float, int]:
    """The seconds of wall time and of CPU time, and the most memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env={**os.environ, "LC_ALL": "C"})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def commands(upsweep: Path, device: str, threads: int) -> dict[str, list[str]]:
    ours = f"--device {device} --threads {threads} sort in.csv --by 3:desc --by 2 -o ours.csv"
    gnu = f"--parallel={threads} -S 50% --stable -t, -k3,3nr -k2,2 in.csv -o gnu.csv"
    racers = {"upsweep": [str(upsweep), *ours.split()], "GNU sort": ["sort", *gnu.split()]}
    if shutil.which("duckdb"):
        query = "FROM read_csv('in.csv', header = false) ORDER BY column2 DESC, column1"
        script = f"SET threads = {threads}; COPY ({query}) TO 'duck.csv' (HEADER false)"
        racers["DuckDB"] = ["duckdb", "-c", script]
    return racers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("upsweep", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rows", type=int, nargs="+", default=[10**6, 10**7])
    arguments = parser.parse_args()
    racers = commands(arguments.upsweep.resolve(), arguments.device, arguments.threads)
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_table(folder / "in.csv", rows)
            rounds = [[measure(command, folder) for command in racers.values()] for _ in range(3)]
            if not filecmp.cmp(folder / "ours.csv", folder / "gnu.csv", shallow=False):
                sys.exit("the result is not GNU sort's")
        for racer, runs in zip(racers, zip(*rounds, strict=True), strict=True):
            wall, cpu, memory = sorted(runs)[1]
            print(f"{rows} rows, {racer}: {wall:.2f} s, {cpu:.2f} s of CPU, {memory} MiB")
    return 0


if __name__ == "__main__":
    sys.exit(main())
