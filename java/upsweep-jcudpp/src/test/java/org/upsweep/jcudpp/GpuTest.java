package org.upsweep.jcudpp;

import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SCAN;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_INT;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcudpp.JCudpp;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "UPSWEEP_REQUIRE_GPU", matches = "1")
class GpuTest extends Algorithms {
  @Override
  Pointer place(Pointer array, long bytes) {
    Pointer memory = new Pointer();
    ok(JCuda.cudaMalloc(memory, bytes));
    afterwards(() -> ok(JCuda.cudaFree(memory)));
    ok(JCuda.cudaMemcpy(memory, array, bytes, cudaMemcpyHostToDevice));
    return memory;
  }

  @Override
  void fetch(Pointer array, Pointer placed, long bytes) {
    ok(JCuda.cudaMemcpy(array, placed, bytes, cudaMemcpyDeviceToHost));
  }

  @Override
  int[] readValuesArray(Pointer values, int count) {
    int[] items = new int[count];
    fetch(Pointer.to(items), values, (long) Sizeof.INT * count);
    return items;
  }

  @Test
  void mixesPinnedMemoryAndJavaArrays() {
    Pointer pinned = new Pointer();
    ok(JCuda.cudaMallocHost(pinned, 3 * Sizeof.INT));
    afterwards(() -> ok(JCuda.cudaFreeHost(pinned)));
    int[] sums = new int[3];
    ok(JCudpp.cudppScan(plan(CUDPP_SCAN, CUDPP_INT, 0), pinned, ints(1, 2, 3).pointer, 3));
    ok(JCudpp.cudppScan(plan(CUDPP_SCAN, CUDPP_INT, 0), Pointer.to(sums), pinned, 3));
    assertArrayEquals(new int[] {1, 4, 10}, sums);
  }
}
