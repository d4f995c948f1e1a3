package org.upsweep.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.upsweep.DeviceBuffer;
import org.upsweep.DeviceStream;
import org.upsweep.Items;
import org.upsweep.Search;
import org.upsweep.Sort;
import org.upsweep.Split;
import org.upsweep.Type;
import scala.Tuple2;

/** A sample sort: choose splitters, split each array by them, shuffle, and sort what arrives. */
record TotalSort<A, T>(ArrayType<A, T> type, int partitions) implements Serializable {
  /** A partition's length then has a standard deviation of about 6%. */
  private static final int SAMPLES_PER_PARTITION = 256;

  private static final int MOST_ARRAY_ITEMS = Integer.MAX_VALUE - 8;

  JavaRDD<A> sort(JavaRDD<A> arrays) {
    A splitters = splitters(arrays);
    return arrays
        .flatMapToPair(
            array -> TaskDevice.compute(stream -> split(stream, array, splitters)).iterator())
        // An Integer is its own hash, so bucket b goes to partition b.
        .partitionBy(new HashPartitioner(partitions))
        .values()
        .mapPartitions(pieces -> List.of(sorted(join(pieces))).iterator());
  }

  private A splitters(JavaRDD<A> arrays) {
    long length = arrays.map(array -> (long) type.length(array)).fold(0L, Long::sum);
    double rate = Math.min(1, (double) SAMPLES_PER_PARTITION * partitions / Math.max(1, length));
    List<T> sample =
        arrays.mapPartitionsWithIndex((index, part) -> sample(part, rate, index), false).collect();
    if (sample.isEmpty()) {
      return type.allocate(0);
    }
    A ordered = sorted(type.of(sample));
    return type.of(
        LongStream.range(1, partitions)
            .mapToObj(p -> type.get(ordered, (int) (p * sample.size() / partitions)))
            .toList());
  }

  /** Takes each item with the probability {@code rate}; a fixed stride would miss periodic data. */
  private Iterator<T> sample(Iterator<A> partition, double rate, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<T> sample = new ArrayList<>();
    while (partition.hasNext()) {
      A array = partition.next();
      long index = gap(random, rate);
      while (index < type.length(array)) {
        sample.add(type.get(array, (int) index));
        index += 1 + gap(random, rate);
      }
    }
    return sample.iterator();
  }

  /** The number of items passed over before the next one is taken. */
  private static long gap(SplittableRandom random, double rate) {
    return (long) (StrictMath.log1p(-random.nextDouble()) / StrictMath.log1p(-rate));
  }

  /** The array's items, by the partition that they belong to. */
  private List<Tuple2<Integer, A>> split(DeviceStream stream, A array, A splitters) {
    DeviceBuffer<T> keys = stream.upload(type.items(array));
    DeviceBuffer<Integer> buckets = stream.zeros(Type.U32, keys.length());
    Search.upperBound(stream, type.items(splitters), keys, buckets);

    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, partitions - 1));
    int[] offsets = new int[(1 << bits) + 1];
    A grouped = type.allocate(type.length(array));
    Split.pairs(
        stream,
        buckets,
        keys,
        Split.Buckets.bits(0, bits),
        stream.zeros(Type.U32, keys.length()),
        type.items(grouped),
        Items.of(offsets));

    List<Tuple2<Integer, A>> pieces = new ArrayList<>();
    for (int bucket = 0; bucket < partitions; bucket++) {
      if (offsets[bucket] < offsets[bucket + 1]) {
        pieces.add(
            new Tuple2<>(bucket, type.copyOfRange(grouped, offsets[bucket], offsets[bucket + 1])));
      }
    }
    return pieces;
  }

  private A join(Iterator<A> arriving) {
    List<A> pieces = new ArrayList<>();
    long length = 0;
    while (arriving.hasNext()) {
      A piece = arriving.next();
      pieces.add(piece);
      length += type.length(piece);
      if (length > MOST_ARRAY_ITEMS) {
        throw new IllegalArgumentException(
            "a sorted partition outgrew a Java array: there are too few partitions, or 2^31 equal items");
      }
    }
    A joined = type.allocate((int) length);
    int end = 0;
    for (A piece : pieces) {
      System.arraycopy(piece, 0, joined, end, type.length(piece));
      end += type.length(piece);
    }
    return joined;
  }

  private A sorted(A array) {
    return TaskDevice.compute(
        stream -> {
          Sort.keys(stream, type.items(array));
          return array;
        });
  }
}
