package org.upsweep.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;
import org.upsweep.DeviceBuffer;
import org.upsweep.DeviceStream;
import org.upsweep.Items;
import org.upsweep.Option;
import org.upsweep.Reduce;
import org.upsweep.Scan;

/**
 * Reductions and scans across partitions. A <i>carry</i> is the combination of the items so far, or
 * null before the first: the identity would hide a minimum that is NaN.
 */
record Fold<A, T>(ArrayType<A, T> type, Op op) implements Serializable {
  T reduce(JavaRDD<A> arrays) {
    A totals = type.of(partitionTotals(arrays).stream().filter(Objects::nonNull).toList());
    return TaskDevice.compute(stream -> Reduce.all(stream, type.items(totals), op.operator()));
  }

  JavaRDD<A> scan(JavaRDD<A> arrays, boolean inclusive) {
    List<T> carries = new ArrayList<>();
    T carry = null;
    for (T total : partitionTotals(arrays)) {
      carries.add(carry);
      carry = total == null ? carry : advance(carry, type.of(List.of(total)));
    }
    return arrays.mapPartitionsWithIndex(
        (index, partition) -> scanPartition(partition, carries.get(index), inclusive), false);
  }

  /** Collected, since Spark's own reduce combines partitions in the order that they finish. */
  private List<T> partitionTotals(JavaRDD<A> arrays) {
    return arrays
        .mapPartitions(
            partition -> {
              T carry = null;
              while (partition.hasNext()) {
                carry = advance(carry, partition.next());
              }
              return Collections.singleton(carry).iterator();
            })
        .collect();
  }

  private Iterator<A> scanPartition(Iterator<A> partition, T first, boolean inclusive) {
    return new Iterator<>() {
      private T carry = first;

      @Override
      public boolean hasNext() {
        return partition.hasNext();
      }

      @Override
      public A next() {
        A input = partition.next();
        return TaskDevice.compute(stream -> scanArray(stream, input));
      }

      private A scanArray(DeviceStream stream, A input) {
        DeviceBuffer<T> items = stream.upload(type.items(input));
        Option[] start = startingFrom(carry);
        carry = advance(stream, carry, items);
        if (inclusive) {
          Scan.inclusive(stream, items, items, op.operator(), start);
        } else {
          Scan.exclusive(stream, items, items, op.operator(), start);
        }
        // The input may be cached, so it is never written.
        A output = type.allocate(type.length(input));
        stream.copy(items, type.items(output));
        return output;
      }
    };
  }

  private T advance(T carry, A array) {
    return TaskDevice.compute(stream -> advance(stream, carry, type.items(array)));
  }

  private T advance(DeviceStream stream, T carry, Items<T> items) {
    return items.length() == 0
        ? carry
        : Reduce.all(stream, items, op.operator(), startingFrom(carry));
  }

  private static Option[] startingFrom(Object carry) {
    return carry == null ? new Option[0] : new Option[] {Option.initial(carry)};
  }
}
