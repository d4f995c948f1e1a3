package org.upsweep.bench;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Uniform keys to sort again and again. */
final class Keys {
  final int[] items;
  private final int[] unsorted;

  Keys(int log2Length) {
    unsorted = new SplittableRandom(1).ints(1L << log2Length).toArray();
    items = unsorted.clone();
  }

  void reset() {
    System.arraycopy(unsorted, 0, items, 0, items.length);
  }

  void checkSorted() {
    int[] expected = unsorted.clone();
    Arrays.parallelSort(expected);
    if (!Arrays.equals(expected, items)) {
      throw new IllegalStateException("the keys are not sorted");
    }
  }
}
