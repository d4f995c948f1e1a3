package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Scans, reductions and what is built on them. */
class ScanTest extends OnEveryDevice {
  @Test
  void scansTakeEveryOption() {
    DeviceBuffer<Integer> input = ints(1, 2, 3, 4);
    DeviceBuffer<Integer> output = zeros(4);
    Scan.inclusive(stream, input, output, Operator.multiply());
    assertHolds(output, 1, 2, 6, 24);
    Scan.exclusive(stream, input, output, Operator.add(), Option.BACKWARD, Option.initial(100));
    assertHolds(output, 109, 107, 104, 100);
    Scan.inclusive(
        stream, input, output, Operator.add(), Option.heads(Items.of(new byte[] {0, 0, 0, 1})));
    assertHolds(output, 1, 3, 6, 4);
    Scan.inclusive(stream, input, output, Operator.add(), Option.offsets(ints(0, 1, 4)));
    assertHolds(output, 1, 2, 5, 9);
    Scan.inclusive(stream, input, output, Operator.add(), Option.rows(new Rows(2, 2)));
    assertHolds(output, 1, 3, 3, 7);
    Scan.inclusive(stream, input, input, Operator.add(), Option.length(ints(3)));
    assertHolds(input.slice(0, 3), 1, 3, 6);
  }

  @Test
  void aCarryGivesTheBitsOfOneCall() {
    double[] items = new Random(3).doubles(10_000).toArray();
    double[] sums = new double[items.length];
    Scan.inclusive(stream, Items.of(items), Items.of(sums), Operator.add());

    Carry<Double> carry = Carry.of(Type.F64, Operator.add());
    Carry<Double> later = Carry.of(Type.F64, Operator.add(), 333, null, false);
    carry.reduce(stream, Items.of(items).slice(0, 333));
    later.reduce(stream, Items.of(items).slice(333, 7001));
    carry.join(Carry.restore(Type.F64, later.save()));
    assertEquals(sums[(int) carry.end() - 1], carry.total());
    double[] rest = Arrays.copyOfRange(items, (int) carry.end(), items.length);
    Items<Double> inPlace = Items.of(rest);
    carry.inclusive(stream, inPlace, inPlace);
    assertArrayEquals(Arrays.copyOfRange(sums, items.length - rest.length, items.length), rest);
    assertThrows(IllegalArgumentException.class, () -> Carry.restore(Type.I64, later.save()));

    DeviceBuffer<Integer> output = zeros(2);
    Carry.of(Type.I32, Operator.add(), 0, 100, true).exclusive(stream, ints(2, 3), output);
    assertHolds(output, 103, 100);
  }

  @Test
  void floatScansHaveTheBitsOfOneCpuThread() {
    double[] items = new Random(2).doubles(1_000_003).toArray();
    double[] expected = new double[items.length];
    Scan.inclusive(Device.cpu(1).stream(), Items.of(items), Items.of(expected), Operator.add());
    Items<Double> inPlace = Items.of(items);
    Scan.inclusive(stream, inPlace, inPlace, Operator.add());
    assertArrayEquals(expected, items);
  }

  @Test
  void reductionsWidenAndMindTheSign() {
    DeviceBuffer<Integer> items = ints(7, -1, Integer.MAX_VALUE);
    assertEquals(6L + Integer.MAX_VALUE, Reduce.all(stream, items, Type.I64, Operator.add()));
    assertEquals(-1, Reduce.all(stream, items, Operator.min()));
    assertEquals(-1, Reduce.all(stream, items.as(Type.U32), Operator.max()));
    assertEquals(1, Reduce.argmin(stream, items));
    assertEquals(2, Reduce.argmax(stream, items));
    assertEquals(-1, Reduce.argmax(stream, items.slice(0, 0)));
  }

  @Test
  void compactionCountsWhatDoesNotFit() {
    DeviceBuffer<Integer> kept = zeros(2);
    assertEquals(3, Compact.flagged(stream, ints(5, 6, 7, 8), ints(1, 0, 9, 1), kept));
    assertHolds(kept, 5, 7);
  }

  @Test
  void runs() {
    DeviceBuffer<Integer> keys = ints(4, 4, 9, 4);
    DeviceBuffer<Integer> runKeys = zeros(3);
    DeviceBuffer<Integer> totals = zeros(3);
    assertEquals(3, Runs.reduce(stream, keys, ints(1, 2, 5, 6), runKeys, totals, Operator.add()));
    assertHolds(totals, 3, 5, 6);
    assertEquals(3, Runs.encode(stream, keys, runKeys, totals));
    assertHolds(runKeys, 4, 9, 4);
    assertHolds(totals, 2, 1, 1);
    DeviceBuffer<Integer> ranks = zeros(4);
    assertEquals(4, Runs.expand(stream, totals, keys, ranks));
    assertHolds(keys, 0, 0, 1, 2);
    assertHolds(ranks, 0, 1, 0, 0);
  }

  @Test
  void steps() {
    DeviceBuffer<Integer> items = zeros(3);
    DeviceBuffer<Integer> output = zeros(3);
    Elementwise.iota(stream, items, 10);
    Permute.gather(stream, items, ints(2, 0, 1), output);
    assertHolds(output, 12, 10, 11);
    Permute.scatter(stream, items, ints(2, 0, 1), output);
    assertHolds(output, 11, 12, 10);
    Elementwise.cast(stream, Items.of(new double[] {-1.9, 1e30, Double.NaN}), output);
    assertHolds(output, -1, Integer.MAX_VALUE, 0);
    Histogram.count(stream, ints(2, 0, 2), output);
    assertHolds(output, 1, 0, 2);
    assertFails(
        UpsweepException.Status.INVALID_DATA,
        () -> Permute.gather(stream, items, ints(0, 3, -1), output));
  }
}
