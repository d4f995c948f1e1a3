"""Streams, allocators, graphs and late errors."""

import bz2
import gc
import io
import multiprocessing
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import frameworks
import upsweep
from arrays import assert_same

ITEMS = np.random.default_rng(3).normal(size=1 << 22).astype(np.float32)
SORTED = np.sort(ITEMS)


def test_a_call_keeps_its_place_on_a_side_stream(gpu_with_streams):
    gpu = gpu_with_streams
    with gpu.side_stream():
        items = gpu.put(ITEMS)
        gpu.get(upsweep.sort(items * 2) + 1)
        gpu.keep_busy()
        result = upsweep.sort(items * 2) + 1
        assert not gpu.is_idle(), "the call waited"
        assert_same(gpu.get(result), SORTED * 2 + 1)


def test_an_input_may_be_dropped_at_once(gpu):
    items, results = gpu.put(ITEMS), []
    for scale in range(1, 40):
        results.append(upsweep.sort(items * scale)[::1024] + 1)
        # These would reuse the memory of the input, the result and the scratch, if it were free.
        others = [items * 0 for _ in range(3)]
    del others
    for scale, result in enumerate(results, 1):
        assert_same(gpu.get(result), SORTED[::1024] * np.float32(scale) + 1)


def test_scratch_memory_is_the_frameworks(gpu_with_streams):
    items = gpu_with_streams.put(ITEMS)
    in_place = gpu_with_streams.put(np.zeros(ITEMS.shape, np.int64))
    assert gpu_with_streams.peak_bytes(lambda: upsweep.argsort(items, out=in_place)) >= ITEMS.nbytes


def test_scratch_and_dropped_results_are_given_back(gpu_with_streams):
    items = gpu_with_streams.put(ITEMS)
    gc.collect()
    before = gpu_with_streams.used_bytes()
    upsweep.argsort(items)
    assert gpu_with_streams.used_bytes() == before


def test_no_memory_is_the_frameworks_exception(gpu_with_streams):
    gpu = gpu_with_streams
    with pytest.raises(gpu.out_of_memory):
        upsweep.cumsum(gpu.module.broadcast_to(gpu.put(ITEMS[:1]), (1 << 40,)))
    assert_same(gpu.get(upsweep.sort(gpu.put(ITEMS))), SORTED)


def test_no_scratch_memory_is_the_frameworks_exception():
    gpu = frameworks.load("cupy-gpu")
    items, out, pool = (
        gpu.put(ITEMS),
        gpu.put(np.zeros(ITEMS.shape, np.int64)),
        gpu.module.cuda.MemoryPool(),
    )
    pool.set_limit(1 << 10)
    with gpu.module.cuda.using_allocator(pool.malloc), pytest.raises(gpu.out_of_memory):
        upsweep.argsort(items, out=out)
    assert_same(gpu.get(upsweep.sort(items)), SORTED)


def test_a_lookup_does_without_scratch_memory_but_may_be_interrupted():
    cupy = frameworks.load("cupy-gpu").module
    keys = cupy.arange(1 << 25, dtype=np.int32)
    table, refused = upsweep.HashTable(keys, -keys), []

    def look_up(refusal):
        def only_for_the_result(size):
            if size > keys.nbytes:
                refused.append(refusal)
                raise refusal
            return cupy.get_default_memory_pool().malloc(size)

        with cupy.cuda.using_allocator(only_for_the_result):
            return table.get(keys, 1)

    assert (look_up(MemoryError) == -keys).all()
    with pytest.raises(KeyboardInterrupt):
        look_up(KeyboardInterrupt)
    assert refused == [MemoryError, KeyboardInterrupt]


@pytest.mark.parametrize("surface", ["synchronize", "a later call"])
def test_bad_data_surfaces_once(gpu, surface):
    items, offsets = gpu.put(ITEMS[:9]), gpu.put(np.int32([0, 5, 99]))
    with pytest.raises(upsweep.DataError, match="offsets"):
        result = upsweep.sort(items, offsets=offsets)
        if surface == "synchronize":
            upsweep.synchronize()
        gpu.get(result)
        upsweep.sort(items)
    upsweep.synchronize()
    assert_same(gpu.get(upsweep.sort(items)), np.sort(ITEMS[:9]))


def test_bad_data_surfaces_at_exit(gpu):
    program = f"""if True:
        import numpy as np, frameworks, upsweep
        put = frameworks.load("{gpu.name}-gpu").put
        upsweep.sort(put(np.float32([2, 1])), offsets=put(np.int32([0, 9])))"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, capture_output=True, text=True
    )
    assert "DataError" in done.stderr and done.returncode == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_still_has_the_cpu():
    gpu = frameworks.load("torch-gpu")
    upsweep.sort(gpu.put(ITEMS))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply_async(upsweep.synchronize).get(60)
        assert_same(pool.apply_async(upsweep.sort, [ITEMS]).get(60), SORTED)


def test_a_stream_for_each_call_leaves_little_behind():
    gpu = frameworks.load("cupy-gpu")
    items = gpu.put(ITEMS[:99])
    gpu.get(items)
    # The handle of a stream that is gone would be given out again.
    for stream in [gpu.side_stream() for _ in range(300)]:
        with stream:
            assert gpu.get(upsweep.max(items)) == ITEMS[:99].max()
    gc.collect()
    assert sum(type(it).__name__ == "OnCupy" for it in gc.get_objects()) <= 256


def test_mixed_devices_are_refused(gpu_with_streams):
    error = RuntimeError if gpu_with_streams.name == "torch" else TypeError
    with pytest.raises(error, match="one device"):
        upsweep.searchsorted(SORTED, gpu_with_streams.put(ITEMS))
    with pytest.raises(ValueError, match="lies on cpu"):
        upsweep.HashTable([1]).get(gpu_with_streams.put(np.int64([1])), 0)


def test_mixed_frameworks_and_tensors_are_refused():
    torch, cupy = (frameworks.load(f"{it}-gpu").put(SORTED) for it in ("torch", "cupy"))
    with pytest.raises(RuntimeError, match="cuda:0 and cpu"):
        upsweep.searchsorted(torch, torch.cpu())
    with pytest.raises(TypeError, match="cupy is mixed with one of torch"):
        upsweep.searchsorted(torch, cupy)


def test_threads_share_a_stream(gpu):
    items = gpu.put(ITEMS)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(upsweep.sort, [items] * 16):
            assert_same(gpu.get(result), SORTED)


def test_cupys_negative_strides_and_matrices():
    gpu = frameworks.load("cupy-gpu")
    from cupyx.scipy import sparse

    assert_same(gpu.get(upsweep.cumsum(gpu.put(ITEMS)[::-3])), upsweep.cumsum(ITEMS[::-3]))
    matrix = upsweep.SparseMatrix(sparse.csr_matrix(gpu.put(np.float32([[1, 0], [2, 3]]))))
    assert gpu.get(matrix @ gpu.put(np.float32([1, 10]))).tolist() == [1, 32]


def steps(items, ids, generator):
    rows = items.reshape(64, -1)
    return (
        upsweep.sort(items),
        upsweep.cumsum(rows, 0),
        *upsweep.top_k(rows, 5),
        upsweep.median(items),
        upsweep.index_add(items[:100], ids, items),
        upsweep.index_add(items[:100], ids, 1),
        upsweep.sample(rows, generator, top_k=50, temperature=0.7),
    )


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_graph_replays_on_new_data(is_warm):
    gpu = frameworks.load("torch-gpu")
    torch, ids = gpu.module, np.arange(len(ITEMS), dtype=np.int32) % 100
    items, on_gpu, reference = gpu.put(ITEMS), gpu.put(ids), upsweep.random.Generator(1)
    generator, graph = reference.to(items), torch.cuda.CUDAGraph()
    if is_warm:
        steps(items, on_gpu, generator.to(items))
    with gpu.capture(graph):
        results = steps(items, on_gpu, generator)
    gc.collect()
    for scale in (2, -3):
        items.copy_(gpu.put(ITEMS * scale))
        graph.replay()
        assert_same(tuple(map(gpu.get, results)), steps(ITEMS * scale, ids, reference))


KEPT_OBJECTS = {
    "generator": lambda keys: upsweep.random.Generator(1, like=keys),
    "table": lambda keys: upsweep.HashTable(keys, keys),
    "multi-table": upsweep.MultiHashTable,
    "matrix": lambda keys: upsweep.SparseMatrix(scipy.sparse.eye_array(9, format="csr"), like=keys),
    "compressor": lambda keys: upsweep.bz2.open(io.BytesIO(), "wb", device="cuda"),
}


@pytest.mark.parametrize("is_on_another_thread", [False, True])
@pytest.mark.parametrize("kind", KEPT_OBJECTS)
def test_dropping_an_object_leaves_a_capture_whole(kind, is_on_another_thread):
    gpu = frameworks.load("torch-gpu")
    torch, keys = gpu.module, gpu.put(np.arange(999, dtype=np.int32))
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    objects = [KEPT_OBJECTS[kind](keys)]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        objects.append(KEPT_OBJECTS[kind](keys))
    if kind == "compressor":
        objects[0].write(ITEMS.tobytes())
    survivors = [weakref.ref(it) for it in objects]
    with gpu.capture(graph, stream), ThreadPoolExecutor(1) as pool:
        doubled = keys * 2
        if is_on_another_thread:
            pool.submit(objects.clear).result()
        objects.clear()
        result = upsweep.sort(doubled, descending=True)
    graph.replay()
    assert not any(it() for it in survivors)
    assert_same(gpu.get(result), np.arange(999, dtype=np.int32)[::-1] * 2)


def test_forgetting_a_stream_leaves_a_capture_whole():
    gpu, cupy = frameworks.load("torch-gpu"), frameworks.load("cupy-gpu")
    torch, items, theirs = gpu.module, gpu.put(ITEMS), cupy.put(ITEMS)
    cupy.get(theirs)
    # These fill the list of known streams, so that the captured one pushes one out.
    for stream in [cupy.side_stream() for _ in range(300)]:
        with stream:
            upsweep.cumsum(theirs[: 1 << 18])
    graph = torch.cuda.CUDAGraph()
    with gpu.capture(graph, torch.cuda.Stream()):
        result = upsweep.sort(items)
    graph.replay()
    assert_same(gpu.get(result), SORTED)


def test_a_call_that_waits_cannot_be_captured():
    gpu = frameworks.load("torch-gpu")
    items = gpu.put(ITEMS > 0)
    with (
        gpu.capture(gpu.module.cuda.CUDAGraph()),
        pytest.raises(RuntimeError, match="graph"),
    ):
        upsweep.nonzero(items)


def test_a_gpu_compresses_to_the_same_bytes():
    frameworks.load("torch-gpu")
    text = (ITEMS * 9).astype(np.int8).tobytes()
    packed = upsweep.bz2.compress(text, device="cuda")
    assert packed == upsweep.bz2.compress(text) and bz2.decompress(packed) == text
