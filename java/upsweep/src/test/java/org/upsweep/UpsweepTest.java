package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The one-liners, against Java's own. */
class UpsweepTest {
  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1000, 8193, 600_001, 5_000_003})
  void sortsIntsAndLongsOfAnyLength(int length) {
    int[] ints = random.ints(length).toArray();
    long[] longs = random.longs(length).toArray();
    int[] sortedInts = Arrays.stream(ints).sorted().toArray();
    long[] sortedLongs = Arrays.stream(longs).sorted().toArray();
    Upsweep.sort(ints);
    Upsweep.sort(longs);
    assertArrayEquals(sortedInts, ints);
    assertArrayEquals(sortedLongs, longs);
  }

  @Test
  void sortsSmallTypesWithJavasSigns() {
    byte[] bytes = {1, -1, 0};
    short[] shorts = {1, -1, 0};
    char[] chars = {1, 0xffff, 0};
    Upsweep.sort(bytes);
    Upsweep.sort(shorts);
    Upsweep.sort(chars);
    assertArrayEquals(new byte[] {-1, 0, 1}, bytes);
    assertArrayEquals(new short[] {-1, 0, 1}, shorts);
    assertArrayEquals(new char[] {0, 1, 0xffff}, chars);
  }

  @Test
  void floatsHaveTheOrderOfArraysSort() {
    float[] floats = new float[10_000];
    double[] doubles = new double[floats.length];
    float[] special = {0f, -0f, Float.NaN, Float.intBitsToFloat(0xffc00001), 1 / 0f, -1 / 0f};
    for (int i = 0; i < floats.length; i++) {
      floats[i] = i % 7 == 0 ? special[i % special.length] : Float.intBitsToFloat(random.nextInt());
      doubles[i] = floats[i];
    }
    float[] sortedFloats = floats.clone();
    double[] sortedDoubles = doubles.clone();
    Arrays.sort(sortedFloats);
    Arrays.sort(sortedDoubles);
    Upsweep.sort(floats);
    Upsweep.sort(doubles);
    assertArrayEquals(sortedFloats, floats);
    assertArrayEquals(sortedDoubles, doubles);
  }

  @Test
  void unsignedOrderIsAskedFor() {
    int[] keys = {-1, 2, Integer.MIN_VALUE};
    Upsweep.sort(Items.of(keys).as(Type.U32));
    assertArrayEquals(new int[] {2, Integer.MIN_VALUE, -1}, keys);
  }

  @Test
  void everyKindOfBufferSortsFromPositionToLimit() {
    List<IntBuffer> buffers =
        List.of(
            IntBuffer.allocate(5),
            IntBuffer.allocate(9).slice(3, 5),
            ByteBuffer.allocate(20).asIntBuffer(),
            ByteBuffer.allocateDirect(20).asIntBuffer(),
            ByteBuffer.allocateDirect(20).order(ByteOrder.nativeOrder()).asIntBuffer(),
            ByteBuffer.allocateDirect(21).position(1).order(ByteOrder.nativeOrder()).asIntBuffer());
    for (IntBuffer buffer : buffers) {
      buffer.put(new int[] {999, 256, -3, 2, -999}).position(1).limit(4);
      assertArrayEquals(new int[] {1, 2, 0}, Upsweep.sortedIndices(buffer.asReadOnlyBuffer()));
      assertThrows(ReadOnlyBufferException.class, () -> Upsweep.sort(buffer.asReadOnlyBuffer()));
      Upsweep.sort(buffer);
      assertEquals(List.of(1, 4), List.of(buffer.position(), buffer.limit()));
      assertEquals(IntBuffer.wrap(new int[] {999, -3, 2, 256, -999}), buffer.clear());
    }
  }

  @Test
  void valuesFollowTheirKeysStably() {
    double[] keys = {1, 2, 1};
    long[] values = {10, 20, 30};
    Upsweep.sort(Items.of(keys), Items.of(values), Option.DESCENDING);
    assertArrayEquals(new long[] {20, 10, 30}, values);
  }

  @Test
  void sums() {
    long[] items = random.longs(100_000).toArray();
    long[] sums = items.clone();
    Arrays.parallelPrefix(sums, Long::sum);
    Upsweep.prefixSums(items);
    assertArrayEquals(sums, items);

    float[] tenths = new float[1 << 22];
    Arrays.fill(tenths, 0.1f);
    assertEquals(0.1f * tenths.length, Upsweep.sum(tenths));
  }
}
