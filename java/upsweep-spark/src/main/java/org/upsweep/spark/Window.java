package org.upsweep.spark;

import java.util.List;
import java.util.stream.LongStream;
import org.upsweep.Items;

/**
 * A range of an array that is short enough to be copied off the heap. A container that uses much
 * native memory is killed, so no native call gets more.
 */
record Window(int from, int to) {
  static final int MOST_ITEMS = 1 << 19;

  static List<Window> cover(int length) {
    return LongStream.iterate(0, from -> from < length, from -> from + MOST_ITEMS)
        .mapToObj(from -> new Window((int) from, (int) Math.min(length, from + MOST_ITEMS)))
        .toList();
  }

  int length() {
    return to - from;
  }

  <A, T> Items<T> of(ArrayType<A, T> type, A array) {
    return type.items(array).slice(from, to);
  }
}
