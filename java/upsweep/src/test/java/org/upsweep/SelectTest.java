package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

/** Selections, merges, histograms of floats and weighted choices. */
class SelectTest extends OnEveryDevice {
  @Test
  void topKAndRanks() {
    DeviceBuffer<Integer> keys = ints(7, -2, 9, 7);
    DeviceBuffer<Integer> best = zeros(2);
    DeviceBuffer<Integer> others = zeros(2);
    Select.topK(stream, keys, 2, best, others, Option.DESCENDING);
    assertHolds(best, 9, 7);
    assertHolds(others, 2, 0);
    Select.topPairs(stream, keys, ints(10, 11, 12, 13), 2, best, others);
    assertHolds(others, 11, 10);
    Select.topKeys(stream, keys, 1, best, Option.rows(new Rows(2, 2)));
    assertHolds(best, -2, 7);
    Select.topIndices(stream, ints(5), 2, others, Option.OR_FEWER);
    assertHolds(others, 0, -1);
    Select.ranks(stream, keys, new long[] {2, 0}, best, others);
    assertHolds(others, 3, 1);
    Reduce.argmax(stream, keys, others, Option.offsets(ints(0, 1, 4)));
    assertHolds(others, 0, 1);
    assertThrows(IllegalArgumentException.class, () -> Select.topKeys(stream, keys, 5, best));
  }

  @Test
  void quantiles() {
    Items<Float> keys = Items.of(new float[] {4, 1, Float.NaN, 3, 2});
    assertEquals(Double.NaN, Select.median(stream, keys));
    assertEquals(2.5, Select.median(stream, keys, Option.SKIP_NANS));
    double[] results = new double[2];
    Select.quantiles(
        stream,
        keys,
        new double[] {0.25, 0.75},
        Select.Method.HIGHER,
        Items.of(results),
        Option.SKIP_NANS);
    assertArrayEquals(new double[] {2, 4}, results);
  }

  @Test
  void mergesAndSets() {
    DeviceBuffer<Integer> left = ints(1, 4);
    DeviceBuffer<Integer> right = ints(2, 4);
    DeviceBuffer<Integer> merged = zeros(4);
    DeviceBuffer<Integer> values = zeros(4);
    Merge.keys(stream, left, right, merged, Option.rightLength(ints(1)));
    assertHolds(merged, 1, 2, 4, 0);
    Merge.pairs(stream, left, ints(10, 11), right, ints(20, 21), merged, values);
    assertHolds(values, 10, 20, 11, 21);
    assertEquals(1, Merge.sets(stream, left, right, Merge.SetOperation.INTERSECTION, merged));
    assertHolds(merged, 4, 2, 4, 4);
    Option ownSegments = Option.offsets(ints(0, 1, 2));
    Merge.keys(stream, ints(5, 1), right, merged, ownSegments, Option.rightOffsets(ints(0, 2, 2)));
    assertHolds(merged, 2, 4, 5, 1);
    DeviceBuffer<Integer> offsets = zeros(3);
    Merge.sets(
        stream,
        left,
        right,
        Merge.SetOperation.UNION,
        merged,
        offsets,
        ownSegments,
        Option.rightRows(new Rows(1, 2, 1)));
    assertHolds(offsets, 0, 2, 3);
  }

  @Test
  void histogramsOfFloats() {
    Items<Float> items = Items.of(new float[] {0, 0.5f, 1, 0.1f, 7, Float.NaN});
    DeviceBuffer<Integer> counts = zeros(2);
    Histogram.even(stream, items, 0, 1, counts);
    assertHolds(counts, 2, 2);
    Histogram.between(stream, items, Items.of(new double[] {0, 0.1, 9}), counts);
    assertHolds(counts, 1, 4);
    Histogram.even(stream, items, 0, 1, counts, Option.offsets(ints(0, 3, 6)));
    assertHolds(counts, 3, 1);
  }

  @Test
  void weightedChoices() {
    Items<Float> weights = Items.of(new float[] {1, 0, 3, 2, 8, 1});
    DeviceBuffer<Integer> choices = zeros(2);
    Option byRow = Option.rows(new Rows(3, 2));
    Generator.chooseWith(
        stream, weights, Items.of(new double[] {0.25, 0}), Long.MAX_VALUE, 1, choices, byRow);
    assertHolds(choices, 2, 0);
    new Generator(stream, Generator.Engine.PHILOX, 1)
        .choose(stream, weights, 2, 0.5, choices, byRow);
    assertHolds(choices, 2, 1);
  }
}
