package org.upsweep.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.upsweep.Carry;
import org.upsweep.DeviceStream;

/** Reductions and scans across partitions, between which saved {@link Carry}s travel. */
record Fold<A, T>(ArrayType<A, T> type, Op op) implements Serializable {
  T reduce(JavaRDD<A> arrays) {
    List<byte[]> carries = carries(arrays);
    return TaskDevice.compute(stream -> restore(carries.get(carries.size() - 1)).total());
  }

  JavaRDD<A> scan(JavaRDD<A> arrays, boolean inclusive) {
    List<byte[]> carries = carries(arrays);
    return arrays.mapPartitionsWithIndex(
        (index, partition) -> scanPartition(partition, carries.get(index), inclusive), false);
  }

  /** Only then does a result depend on the items' indices, which take a pass to find. */
  private boolean rounds() {
    return type.isFloat() && (op == Op.ADD || op == Op.MULTIPLY);
  }

  /** The carry before each partition, and that after the last. */
  private List<byte[]> carries(JavaRDD<A> arrays) {
    long[] starts = rounds() ? type.starts(arrays) : new long[arrays.getNumPartitions()];
    List<byte[]> summaries =
        arrays
            .mapPartitionsWithIndex(
                (index, partition) -> List.of(summarize(partition, starts[index])).iterator(),
                false)
            .collect();
    return TaskDevice.compute(
        stream -> {
          Carry<T> carry = startingAt(0);
          List<byte[]> carries = new ArrayList<>(List.of(carry.save()));
          for (byte[] summary : summaries) {
            Carry<T> later = restore(summary);
            if (rounds()) {
              carry.join(later);
            } else if (later.end() > 0) {
              carry.reduce(stream, type.items(type.of(List.of(later.total()))));
            }
            carries.add(carry.save());
          }
          return carries;
        });
  }

  private byte[] summarize(Iterator<A> partition, long first) {
    byte[] saved = TaskDevice.compute(stream -> startingAt(first).save());
    while (partition.hasNext()) {
      A array = partition.next();
      saved =
          feed(
              saved,
              array,
              (stream, carry, window) -> carry.reduce(stream, window.of(type, array)));
    }
    return saved;
  }

  private Iterator<A> scanPartition(Iterator<A> partition, byte[] first, boolean inclusive) {
    return new Iterator<>() {
      private byte[] saved = first;

      @Override
      public boolean hasNext() {
        return partition.hasNext();
      }

      @Override
      public A next() {
        A input = partition.next();
        // The input may be cached, so it is never written.
        A output = type.allocate(type.length(input));
        saved =
            feed(
                saved,
                input,
                (stream, carry, window) -> {
                  if (inclusive) {
                    carry.inclusive(stream, window.of(type, input), window.of(type, output));
                  } else {
                    carry.exclusive(stream, window.of(type, input), window.of(type, output));
                  }
                });
        return output;
      }
    };
  }

  private interface Step<T> {
    void take(DeviceStream stream, Carry<T> carry, Window window);
  }

  /** The carry after each window of the array. */
  private byte[] feed(byte[] saved, A array, Step<T> step) {
    return TaskDevice.compute(
        stream -> {
          Carry<T> carry = restore(saved);
          Window.cover(type.length(array)).forEach(window -> step.take(stream, carry, window));
          return carry.save();
        });
  }

  private Carry<T> startingAt(long first) {
    return Carry.of(type.item(), op.operator(), first, null, false);
  }

  private Carry<T> restore(byte[] saved) {
    return Carry.restore(type.item(), saved);
  }
}
