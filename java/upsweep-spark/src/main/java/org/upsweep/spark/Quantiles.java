package org.upsweep.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.upsweep.Items;
import org.upsweep.Select;

/**
 * Exact quantiles with no shuffle. Each pass counts the next digit of the items that agree with a
 * wanted one so far. The digits are those of an item's <i>height</i>: its ordinal, less the least.
 */
record Quantiles<A, T>(ArrayType<A, T> type) implements Serializable {
  /** Of the counts that a task gives, unless there are thousands of quantiles. */
  private static final int LOG2_COUNTS = 17;

  double[] of(JavaRDD<A> arrays, Select.Method method, double[] quantiles) {
    // Bad arguments fail here, before any job.
    double[] results = locally(new double[0], quantiles, method);
    long[] range =
        arrays
            .map(this::range)
            .fold(new long[] {0, Long.MAX_VALUE, Long.MIN_VALUE}, Quantiles::join);
    long last = range[0] - 1;
    if (last < 0 || quantiles.length == 0 || Double.isNaN(type.value(range[2]))) {
      return results;
    }
    double[] places =
        Arrays.stream(quantiles)
            .map(it -> method == Select.Method.NEAREST ? Math.rint(it * last) : it * last)
            .toArray();
    long[] ranks =
        Arrays.stream(places)
            .flatMap(place -> Arrays.stream(new double[] {Math.floor(place), Math.ceil(place)}))
            .mapToLong(rank -> Math.min(last, (long) rank))
            .toArray();
    double[] keys =
        Arrays.stream(heights(arrays, ranks, range[1], range[2]))
            .mapToDouble(height -> type.value(range[1] + height))
            .toArray();
    Arrays.setAll(
        results,
        i ->
            locally(
                Arrays.copyOfRange(keys, 2 * i, 2 * i + 2), new double[] {places[i] % 1}, method)[
                0]);
    return results;
  }

  private static double[] locally(double[] keys, double[] quantiles, Select.Method method) {
    double[] results = new double[quantiles.length];
    return TaskDevice.compute(
        stream -> {
          Select.quantiles(stream, Items.of(keys), quantiles, method, Items.of(results));
          return results;
        });
  }

  /** The length, and the least and the greatest ordinal. */
  private long[] range(A array) {
    LongSummaryStatistics ordinals =
        IntStream.range(0, type.length(array))
            .mapToLong(i -> type.ordinal(array, i))
            .summaryStatistics();
    return new long[] {ordinals.getCount(), ordinals.getMin(), ordinals.getMax()};
  }

  private static long[] join(long[] one, long[] other) {
    return new long[] {one[0] + other[0], Math.min(one[1], other[1]), Math.max(one[2], other[2])};
  }

  /** The heights of the items that have these ranks, which it uses up. */
  private long[] heights(JavaRDD<A> arrays, long[] ranks, long least, long greatest) {
    long[] known = new long[ranks.length];
    int unknownBits = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
    while (unknownBits > 0) {
      long[] prefixes = Arrays.stream(known).distinct().sorted().toArray();
      int prefixBits = Integer.SIZE - Integer.numberOfLeadingZeros(prefixes.length - 1);
      int digitBits = Math.min(unknownBits, Math.max(4, LOG2_COUNTS - prefixBits));
      unknownBits -= digitBits;
      long[] counts = countDigits(arrays, least, prefixes, unknownBits, digitBits);
      for (int i = 0; i < ranks.length; i++) {
        int start = Arrays.binarySearch(prefixes, known[i]) << digitBits;
        int digit = 0;
        for (; ranks[i] >= counts[start + digit]; digit++) {
          ranks[i] -= counts[start + digit];
        }
        known[i] = known[i] << digitBits | digit;
      }
    }
    return known;
  }

  private long[] countDigits(JavaRDD<A> arrays, long least, long[] prefixes, int shift, int bits) {
    return arrays.treeAggregate(
        new long[prefixes.length << bits],
        (counts, array) -> {
          for (int i = 0, length = type.length(array); i < length; i++) {
            long upper = (type.ordinal(array, i) - least) >>> shift;
            int prefix = Arrays.binarySearch(prefixes, upper >>> bits);
            if (prefix >= 0) {
              counts[prefix << bits | (int) upper & (1 << bits) - 1]++;
            }
          }
          return counts;
        },
        (counts, more) -> {
          Arrays.setAll(counts, i -> counts[i] + more[i]);
          return counts;
        });
  }
}
