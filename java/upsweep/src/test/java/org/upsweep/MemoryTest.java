package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Buffers, their lifetimes, and misuse that must not crash the JVM. */
class MemoryTest extends OnEveryDevice {
  private static final int MIB = 1 << 20;

  @Test
  void viewsShareTheirBuffer() {
    DeviceBuffer<Integer> buffer = zeros(6);
    stream.fill(buffer.slice(2, 6).as(Type.I64).slice(1, 2), -1L);
    stream.fill(buffer.slice(0, 4), new Rows(1, 2, 2), 7);
    assertHolds(buffer, 7, 0, 7, 0, -1, -1);
    int[] column = new int[3];
    stream.copy(buffer, new Rows(1, 3, 2), Items.of(column), new Rows(1, 3));
    assertArrayEquals(new int[] {7, 7, -1}, column);
    assertEquals(buffer.address() + 8, buffer.slice(2, 3).address());
  }

  @Test
  void lengthsPassAnInt() {
    long length = (1L << 31) + 5;
    DeviceBuffer<Byte> buffer = stream.zeros(Type.U8, length);
    stream.fill(buffer.slice(length - 2, length), (byte) 9);
    assertArrayEquals(new byte[] {0, 9, 9}, buffer.slice(length - 3, length).toBytes(stream));
    assertThrows(IllegalArgumentException.class, () -> buffer.toBytes(stream));
  }

  @Test
  void badRangesThrow() {
    DeviceBuffer<Integer> buffer = zeros(4);
    assertThrows(IndexOutOfBoundsException.class, () -> buffer.slice(1, 5));
    assertThrows(IndexOutOfBoundsException.class, () -> buffer.get(stream, -1));
    assertThrows(IllegalArgumentException.class, () -> buffer.slice(1, 3).as(Type.I64));
    assertThrows(IllegalArgumentException.class, () -> zeros(-1));
    assertThrows(IllegalArgumentException.class, () -> zeros(Long.MAX_VALUE));
    assertThrows(IllegalArgumentException.class, () -> stream.copy(buffer, zeros(3)));
    assertThrows(
        IllegalArgumentException.class, () -> stream.fill(buffer, new Rows(1L << 40, 1L << 40), 0));
    assertThrows(NullPointerException.class, () -> Sort.keys(stream, null));
    assertFails(UpsweepException.Status.OUT_OF_MEMORY, () -> zeros(1L << 58));
  }

  @Test
  void useAfterCloseThrowsAndASecondCloseDoesNothing() {
    DeviceBuffer<Integer> buffer = zeros(4);
    DeviceView<Integer> view = buffer.slice(0, 2);
    buffer.close();
    buffer.close();
    DeviceBuffer<Integer> successor = zeros(4);
    assertTrue(
        assertThrows(IllegalStateException.class, () -> Sort.keys(stream, view))
            .getMessage()
            .contains("closed"));
    assertThrows(IllegalStateException.class, view::address);
    stream.close();
    assertThrows(IllegalStateException.class, () -> Sort.keys(stream, successor));
  }

  @Test
  void aCloseThatRacesACallEndsItCleanly() {
    for (int round = 0; round < 50; round++) {
      DeviceStream own = device.stream();
      DeviceBuffer<Integer> ones = zeros(MIB / 4);
      stream.fill(ones, 1);
      CompletableFuture<Void> started = new CompletableFuture<>();
      CompletableFuture<Void> sums =
          CompletableFuture.runAsync(
              () -> {
                started.complete(null);
                while (true) {
                  assertEquals(MIB / 4, Reduce.all(own, ones, Operator.add()));
                }
              });
      started.join();
      if (round % 2 == 0) {
        ones.close();
      } else {
        own.close();
      }
      assertInstanceOf(
          IllegalStateException.class,
          assertThrows(CompletionException.class, sums::join).getCause());
    }
  }

  @Test
  void aScopeClosesAllButWhatIsDetached() {
    DeviceBuffer<Integer> temporary;
    DeviceBuffer<Integer> result;
    try (Scope scope = new Scope()) {
      temporary = ints(1);
      result = scope.detach(ints(2));
    }
    assertThrows(IllegalStateException.class, temporary::address);
    assertHolds(result, 2);
  }

  @Test
  void countersFollowBuffers() {
    Handle.collect();
    long before = device.memory().live();
    device.resetPeakMemory();
    DeviceBuffer<Byte> buffer = stream.zeros(Type.U8, 4 * MIB);
    assertEquals(before + 4 * MIB, device.memory().live());
    buffer.close();
    assertEquals(before, device.memory().live());
    assertEquals(before + 4 * MIB, device.memory().peak());
  }

  @Test
  void theCapRefusesOnlyWhatGarbageCannotMakeRoomFor() {
    Handle.collect();
    device.setMemoryLimit(device.memory().live() + 10 * MIB);
    try {
      for (int i = 0; i < 8; i++) {
        Scope.exempt(stream.zeros(Type.U8, 4 * MIB));
      }
      assertFails(UpsweepException.Status.OUT_OF_MEMORY, () -> stream.zeros(Type.U8, 11 * MIB));
    } finally {
      device.setMemoryLimit(Long.MAX_VALUE);
    }
    assertEquals(Long.MAX_VALUE, device.memory().limit());
  }

  @Test
  void addressesAndStreamsPassOutAndBackIn() {
    DeviceBuffer<Integer> buffer = ints(3, 1, 2);
    Device same = device.isGpu() ? Unchecked.device(device.cudaContext()) : device;
    DeviceStream foreign = device.isGpu() ? Unchecked.stream(same, stream.cudaStream()) : stream;
    AtomicLong lent = new AtomicLong();
    stream.lend(buffer, true, lent::set);
    Sort.keys(foreign, Unchecked.buffer(foreign, Type.I32, lent.get(), 3));
    assertHolds(buffer, 1, 2, 3);
  }

  @Test
  void hostMemoryIsSharedWithoutCopies() {
    DeviceBuffer<Integer> pinned = stream.pinned(Type.I32, 3);
    IntBuffer shared = Unchecked.byteBuffer(pinned).asIntBuffer().put(0, new int[] {3, 1, 2});
    Sort.keys(stream, Unchecked.inPlace(Items.of(shared)));
    assertHolds(pinned, 1, 2, 3);
  }
}
