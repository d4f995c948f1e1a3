package org.upsweep.spark;

import java.io.Serializable;
import java.util.List;
import org.upsweep.Sort;
import scala.Tuple2;

/**
 * Sorts, within one task, an array of keys with one of values. Without {@code valueType}, the
 * second of each pair is null.
 */
record Records<A, B>(ArrayType<A, ?> keyType, ArrayType<B, ?> valueType) implements Serializable {
  int length(Tuple2<A, B> records) {
    int length = keyType.length(records._1());
    if (valueType != null && valueType.length(records._2()) != length) {
      throw new IllegalArgumentException(
          "an array has " + length + " keys, but " + valueType.length(records._2()) + " values");
    }
    return length;
  }

  Tuple2<A, B> allocate(int length) {
    return new Tuple2<>(
        keyType.allocate(length), valueType == null ? null : valueType.allocate(length));
  }

  Tuple2<A, B> copyOf(Tuple2<A, B> records, Window window) {
    Tuple2<A, B> copy = allocate(window.length());
    copy(records, window, copy, 0);
    return copy;
  }

  /** Gives where the copy ends. */
  int copy(Tuple2<A, B> source, Window window, Tuple2<A, B> target, int start) {
    System.arraycopy(source._1(), window.from(), target._1(), start, window.length());
    if (valueType != null) {
      System.arraycopy(source._2(), window.from(), target._2(), start, window.length());
    }
    return start + window.length();
  }

  /**
   * A number that orders the keys as {@link Sort} does, which puts -0 first only among bare keys.
   */
  long ordinal(Tuple2<A, B> records, int index) {
    long ordinal = keyType.ordinal(records._1(), index);
    return valueType != null && keyType.isFloat() && ordinal == -1 ? 0 : ordinal;
  }

  /** In a sorted window, the index of the first key that is above {@code bound}, or also at it. */
  int firstAbove(Tuple2<A, B> records, Window window, long bound, boolean orAt) {
    int low = window.from();
    int high = window.to();
    while (low < high) {
      int middle = (low + high) >>> 1;
      long ordinal = ordinal(records, middle);
      if (ordinal > bound || orAt && ordinal == bound) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  void sort(Tuple2<A, B> records, Window window) {
    TaskDevice.compute(
        stream -> {
          if (valueType == null) {
            Sort.keys(stream, window.of(keyType, records._1()));
          } else {
            Sort.pairs(
                stream, window.of(keyType, records._1()), window.of(valueType, records._2()));
          }
          return null;
        });
  }

  /** Sorts each window, and then takes each window of the result from the starts of those runs. */
  Tuple2<A, B> sorted(Tuple2<A, B> records) {
    List<Window> windows = Window.cover(length(records));
    windows.forEach(window -> sort(records, window));
    if (windows.size() < 2) {
      return records;
    }
    Tuple2<A, B> sorted = allocate(length(records));
    Window[] runs = windows.toArray(Window[]::new);
    for (Window window : windows) {
      long last = ordinalOfLast(records, runs, window.length());
      long ties = window.length() - countBelow(records, runs, last, true);
      int end = window.from();
      for (int index = 0; index < runs.length; index++) {
        Window run = runs[index];
        int below = firstAbove(records, run, last, true);
        int cut = (int) Math.min(firstAbove(records, run, last, false), below + ties);
        ties -= cut - below;
        end = copy(records, new Window(run.from(), cut), sorted, end);
        runs[index] = new Window(cut, run.to());
      }
      sort(sorted, window);
    }
    return sorted;
  }

  /** That of the last among the {@code count} least keys of the runs. */
  private long ordinalOfLast(Tuple2<A, B> records, Window[] runs, int count) {
    long low = Long.MIN_VALUE;
    long high = Long.MAX_VALUE;
    while (low < high) {
      long middle = low + ((high - low) >>> 1);
      if (countBelow(records, runs, middle, false) >= count) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private long countBelow(Tuple2<A, B> records, Window[] runs, long bound, boolean strictly) {
    long count = 0;
    for (Window run : runs) {
      count += firstAbove(records, run, bound, strictly) - run.from();
    }
    return count;
  }
}
