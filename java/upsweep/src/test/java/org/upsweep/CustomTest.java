package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.Comparator;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The caller's own functions: Java on the CPU, and CUDA C++ on a GPU. */
class CustomTest extends OnEveryDevice {
  private static String function(String members) {
    return "using Item = int; using Other = int; using Output = double; struct Function {"
        + members
        + "};";
  }

  @Test
  void anOperatorKeepsItsOperandsInOrder() {
    Operator<Integer> latest =
        Operator.of(
            0,
            Custom.of(
                (a, b) -> b != 0 ? b : a,
                function("int operator()(int a, int b) const { return b ? b : a; }")));
    DeviceBuffer<Integer> items = ints(0, 4, 0, 2, 0);
    Scan.inclusive(stream, items, items, latest);
    assertHolds(items, 0, 4, 4, 2, 2);
  }

  @Test
  void fieldsAreLaidOutAsInC() {
    String between =
        function(
            "signed char low; double high; bool operator()(int x) const { return low < x && x < high; }");
    DeviceBuffer<Integer> kept = zeros(2);
    assertEquals(
        2,
        Compact.where(
            stream,
            ints(1, 2, 3, 4),
            Custom.of(x -> 1 < x && x < 3.5, between, (byte) 1, 3.5),
            kept));
    assertHolds(kept, 2, 3);
  }

  @Test
  void comparisonsAndBuckets() {
    DeviceBuffer<Integer> keys = ints(19, 21, 15, 11);
    DeviceBuffer<Integer> values = ints(0, 1, 2, 3);
    Custom<Comparator<Integer>> lastDigit =
        Custom.of(
            Comparator.comparing(x -> x % 10),
            function("bool operator()(int a, int b) const { return a % 10 < b % 10; }"));
    Sort.pairsBy(stream, keys, values, lastDigit);
    assertHolds(values, 1, 3, 2, 0);
    Sort.keysBy(stream, keys, lastDigit, Option.DESCENDING);
    assertHolds(keys, 19, 15, 21, 11);

    DeviceBuffer<Integer> offsets = zeros(4);
    Split.keys(
        stream,
        keys,
        Split.Buckets.of(
            Custom.of(x -> x % 3, function("unsigned operator()(int x) const { return x % 3; }"))),
        values,
        offsets);
    assertHolds(values, 15, 21, 19, 11);
    assertHolds(offsets, 0, 2, 3, 4);
  }

  @Test
  void maps() {
    double[] output = new double[2];
    Elementwise.map(
        stream,
        ints(1, 3),
        Custom.of(x -> x / 2.0, function("double operator()(int x) const { return x / 2.0; }")),
        Items.of(output));
    assertArrayEquals(new double[] {0.5, 1.5}, output);
    Elementwise.zip(
        stream,
        ints(1, 3),
        ints(4, 2),
        Custom.of(
            (a, b) -> (double) a / b,
            function("double operator()(int a, int b) const { return double(a) / b; }")),
        Items.of(output));
    assertArrayEquals(new double[] {0.25, 1.5}, output);
  }

  @Test
  void theOtherDevicesFormIsRefused() {
    Custom<Function<Integer, Integer>> wrong = device.isGpu() ? Custom.of(x -> x) : Custom.cuda("");
    assertThrows(
        UnsupportedOperationException.class,
        () -> Elementwise.map(stream, ints(1), wrong, zeros(1)));
  }

  @Test
  void anExceptionReachesTheCallerAndTheArrayIsUnchanged() {
    assumeFalse(device.isGpu());
    int[] keys = new Random(4).ints(100_000).toArray();
    int[] before = keys.clone();
    AtomicInteger calls = new AtomicInteger();
    Comparator<Integer> failing =
        (a, b) -> {
          if (calls.incrementAndGet() > 1000) {
            throw new ArithmeticException();
          }
          return a.compareTo(b);
        };
    assertThrows(
        ArithmeticException.class, () -> Sort.keysBy(stream, Items.of(keys), Custom.of(failing)));
    assertArrayEquals(before, keys);
  }

  @Test
  void aFunctionMayCallUpsweepAndCloseItsOwnInput() {
    assumeFalse(device.isGpu());
    DeviceBuffer<Integer> input = ints(1, 2);
    DeviceBuffer<Integer> output = zeros(2);
    Elementwise.map(
        stream,
        input,
        Custom.of(
            x -> {
              input.close();
              return (int) Upsweep.sum(new double[] {x, x});
            }),
        output);
    assertHolds(output, 2, 4);
  }
}
