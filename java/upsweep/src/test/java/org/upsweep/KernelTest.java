package org.upsweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The caller's own kernels. These tests need NVRTC. */
class KernelTest extends OnEveryDevice {
  private static final String SOURCE =
      """
      #include "step.h"
      __device__ int base;
      extern "C" __global__ void shift(const int* input, int* output, int by) {
          output[threadIdx.x] = input[threadIdx.x] + by * STEP + base;
      }
      """;
  private static final Program PROGRAM =
      new Program(
          "shift.cu", SOURCE, Map.of("step.h", "#define STEP (UNIT * 10)"), List.of("-DUNIT=1"));

  @Test
  void compilingNeedsNoGpu() {
    assertTrue(new String(PROGRAM.ptx(75).bytes(), UTF_8).contains(".entry shift"));
    assertEquals("ELF", new String(PROGRAM.cubin(90).bytes(), 1, 3, UTF_8));
    UpsweepException error =
        assertFails(UpsweepException.Status.COMPILE, () -> new Program("bad.cu", SOURCE).ptx(75));
    assertTrue(error.getMessage().contains("step.h"));
  }

  private void assertShifts(KernelModule module) {
    Kernel kernel = module.kernel("shift");
    stream.fill(module.global("base", Type.I32), 100);
    module.close();
    Argument input = Argument.input(ints(1, 2));
    DeviceBuffer<Integer> output = zeros(2);
    Launch launch = Launch.covering(2, 2);
    kernel.launch(stream, launch, input, Argument.output(output), Argument.value(3));
    assertHolds(output, 131, 132);
    assertThrows(IllegalArgumentException.class, () -> kernel.launch(stream, launch, input));

    Graph graph = new Graph(device);
    graph.add(Node.kernel(kernel, launch, input, Argument.output(output), Argument.value(4)));
    graph.instantiate().replay(stream);
    assertHolds(output, 141, 142);
  }

  @Test
  void compiledLoadedAndLinkedModulesLaunch() {
    assumeTrue(device.isGpu());
    assertShifts(KernelModule.compile(device, PROGRAM));
    assertShifts(KernelModule.load(device, PROGRAM.ptx(75)));
    Linker.Linked linked =
        Linker.link(device, new JitOptions().verbose().optimizationLevel(3), PROGRAM.ptx(75));
    assertTrue(linked.log().contains("registers"));
    assertShifts(KernelModule.load(device, linked.cubin()));
    assertFails(
        UpsweepException.Status.COMPILE, () -> KernelModule.load(device, Code.ptx("\177ELF")));
  }

  @Test
  void attributesAndOccupancy() {
    assumeTrue(device.isGpu());
    Kernel kernel = KernelModule.compile(device, PROGRAM).kernel("shift");
    for (Kernel.Attribute attribute : Kernel.Attribute.values()) {
      assertTrue(kernel.attribute(attribute) >= -1, attribute.name());
    }
    kernel.setAttribute(Kernel.Attribute.MAX_DYNAMIC_SHARED_BYTES, 60_000);
    assertEquals(60_000, kernel.attribute(Kernel.Attribute.MAX_DYNAMIC_SHARED_BYTES));
    assertTrue(kernel.blocksPerMultiprocessor(kernel.bestBlockSize(0), 0) >= 1);
  }
}
