package org.upsweep.spark;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.upsweep.Option;
import org.upsweep.Select;

/** The first {@code k} items in sorted order: of each partition, and then of those results. */
record Top<A, T>(ArrayType<A, T> type, int k, boolean descending) implements Serializable {
  Top {
    if (k < 0 || k > Window.MOST_ITEMS) {
      throw new IllegalArgumentException("k must be 0 to 2^19, not " + k + "; sort for more");
    }
  }

  A of(JavaRDD<A> arrays) {
    return of(
        arrays.mapPartitions(partition -> List.of(of(partition)).iterator()).collect().iterator());
  }

  private A of(Iterator<A> arrays) {
    A best = type.allocate(0);
    while (arrays.hasNext()) {
      A array = arrays.next();
      for (Window window : Window.cover(type.length(array))) {
        // The earlier come first, and so win ties.
        A both = type.allocate(type.length(best) + window.length());
        System.arraycopy(best, 0, both, 0, type.length(best));
        System.arraycopy(array, window.from(), both, type.length(best), window.length());
        best = select(both);
      }
    }
    return best;
  }

  private A select(A keys) {
    int count = Math.min(k, type.length(keys));
    Option[] order = descending ? new Option[] {Option.DESCENDING} : new Option[0];
    A selected = type.allocate(count);
    return TaskDevice.compute(
        stream -> {
          Select.topKeys(stream, type.items(keys), count, type.items(selected), order);
          return selected;
        });
  }
}
