"""Importing, threads and forks."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import upsweep


def test_importing_brings_no_framework():
    loaded = "{'torch', 'cupy', 'jax', 'scipy'} & set(sys.modules)"
    program = f"import sys, upsweep; upsweep.sort([1]); print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def sorts_rightly(seed):
    items = np.random.default_rng(seed).random(300_000)
    return np.array_equal(upsweep.sort(items), np.sort(items))


def test_threads_work_side_by_side():
    generator = upsweep.random.Generator(1)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(sorts_rightly, range(16)))
        drawn = np.concatenate(list(pool.map(generator.random, [1000] * 16)))
    np.testing.assert_array_equal(
        np.sort(drawn), np.sort(upsweep.random.Generator(1).random(16_000))
    )


def test_a_call_lets_go_of_the_gil():
    items, turns, is_done = np.random.default_rng(1).random(3_000_000), [], threading.Event()
    out = np.empty(items.shape, np.int64)

    def take_turns():
        while not is_done.wait(0.0001):
            turns.append(None)

    # Then this thread keeps the GIL until it gives it up.
    interval, other = sys.getswitchinterval(), threading.Thread(target=take_turns)
    sys.setswitchinterval(1000)
    try:
        other.start()
        before = len(turns)
        upsweep.argsort(items, out=out)
        assert len(turns) > before
    finally:
        is_done.set()
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_work():
    assert sorts_rightly(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert all(pool.map_async(sorts_rightly, range(4)).get(120))
