package org.upsweep.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/**
 * A stable sample sort: choose splitters, cut each window by them, shuffle, and sort what arrives.
 * A splitter is a key's ordinal and its index in the whole input, so it can part equal keys.
 */
record TotalSort<A, B>(Records<A, B> records, int partitions) implements Serializable {
  /** A partition's length then has a standard deviation of about 6%. */
  private static final int SAMPLES_PER_PARTITION = 256;

  private static final int MOST_ARRAY_ITEMS = Integer.MAX_VALUE - 8;

  JavaPairRDD<A, B> sort(JavaPairRDD<A, B> arrays) {
    long[] starts = records.keyType().starts(arrays.keys());
    // Each array, with the index of its first item.
    JavaRDD<Tuple2<Long, Tuple2<A, B>>> placed =
        arrays.mapPartitionsWithIndex((index, part) -> place(part, starts[index]), false);
    List<long[]> splitters = splitters(placed, starts[starts.length - 1]);
    return placed
        .flatMapToPair(array -> split(array._2(), array._1(), splitters).iterator())
        // An Integer is its own hash, so bucket b goes to partition b.
        .partitionBy(new HashPartitioner(partitions))
        .values()
        .mapPartitionsToPair(pieces -> List.of(records.sorted(join(pieces))).iterator());
  }

  private Iterator<Tuple2<Long, Tuple2<A, B>>> place(Iterator<Tuple2<A, B>> arrays, long start) {
    return new Iterator<>() {
      private long next = start;

      @Override
      public boolean hasNext() {
        return arrays.hasNext();
      }

      @Override
      public Tuple2<Long, Tuple2<A, B>> next() {
        Tuple2<A, B> array = arrays.next();
        long first = next;
        next += records.length(array);
        return new Tuple2<>(first, array);
      }
    };
  }

  private List<long[]> splitters(JavaRDD<Tuple2<Long, Tuple2<A, B>>> placed, long length) {
    double rate = Math.min(1, (double) SAMPLES_PER_PARTITION * partitions / Math.max(1, length));
    List<long[]> sample =
        new ArrayList<>(placed.flatMap(array -> sample(array._2(), array._1(), rate)).collect());
    // That is stable, so equal keys stay in the order of their indices.
    sample.sort(Comparator.comparingLong(item -> item[0]));
    return LongStream.range(1, sample.isEmpty() ? 0 : partitions)
        .mapToObj(p -> sample.get((int) (p * sample.size() / partitions)))
        .toList();
  }

  /** Takes each item with the probability {@code rate}; a fixed stride would miss periodic data. */
  private Iterator<long[]> sample(Tuple2<A, B> array, long first, double rate) {
    SplittableRandom random = new SplittableRandom(first);
    List<long[]> sample = new ArrayList<>();
    int length = records.length(array);
    for (long index = gap(random, rate); index < length; index += 1 + gap(random, rate)) {
      sample.add(new long[] {records.ordinal(array, (int) index), first + index});
    }
    return sample.iterator();
  }

  /** The number of items passed over before the next one is taken. */
  private static long gap(SplittableRandom random, double rate) {
    return (long) (StrictMath.log1p(-random.nextDouble()) / StrictMath.log1p(-rate));
  }

  /** The array's items by the partition that they belong to, with where their window starts. */
  private List<Tuple2<Integer, Tuple2<Long, Tuple2<A, B>>>> split(
      Tuple2<A, B> array, long first, List<long[]> splitters) {
    List<Tuple2<Integer, Tuple2<Long, Tuple2<A, B>>>> pieces = new ArrayList<>();
    for (Window window : Window.cover(records.length(array))) {
      Tuple2<A, B> sorted = records.sorted(records.copyOf(array, window));
      long start = first + window.from();
      int from = 0;
      for (int bucket = 0; bucket <= splitters.size(); bucket++) {
        int to =
            bucket < splitters.size() ? cut(sorted, start, splitters.get(bucket)) : window.length();
        if (from < to) {
          Tuple2<A, B> piece = records.copyOf(sorted, new Window(from, to));
          pieces.add(new Tuple2<>(bucket, new Tuple2<>(start, piece)));
        }
        from = to;
      }
    }
    return pieces;
  }

  /** Keys equal to the splitter's are shared out as its index divides the window. */
  private int cut(Tuple2<A, B> sorted, long start, long[] splitter) {
    Window all = new Window(0, records.length(sorted));
    int below = records.firstAbove(sorted, all, splitter[0], true);
    int ties = records.firstAbove(sorted, all, splitter[0], false) - below;
    long before = Math.max(0, Math.min(all.length(), splitter[1] - start));
    return below + (int) (ties * before / all.length());
  }

  /** The pieces in the order of the input, whatever the order that they arrive in. */
  private Tuple2<A, B> join(Iterator<Tuple2<Long, Tuple2<A, B>>> arriving) {
    List<Tuple2<Long, Tuple2<A, B>>> pieces = new ArrayList<>();
    long length = 0;
    while (arriving.hasNext()) {
      Tuple2<Long, Tuple2<A, B>> piece = arriving.next();
      pieces.add(piece);
      length += records.length(piece._2());
      if (length > MOST_ARRAY_ITEMS) {
        throw new IllegalArgumentException(
            "a sorted partition outgrew a Java array: there are too few partitions");
      }
    }
    pieces.sort(Comparator.comparing(Tuple2::_1));
    Tuple2<A, B> joined = records.allocate((int) length);
    int end = 0;
    for (Tuple2<Long, Tuple2<A, B>> piece : pieces) {
      end = records.copy(piece._2(), new Window(0, records.length(piece._2())), joined, end);
    }
    return joined;
  }
}
