package org.upsweep.spark;

import java.util.Objects;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.upsweep.Distribution;
import org.upsweep.Select;
import scala.Tuple2;

/**
 * One long sequence of numbers: the items of an RDD's arrays, in order. Tasks work on {@linkplain
 * TaskDevice their devices}, and a million items or more is a good length for an array.
 *
 * <p>Most methods run jobs at once, and read their input more than once. It must be the same each
 * time; persist it if it is costly. Results are those of one machine on one array, whatever the
 * arrays' lengths, the partitions, the devices or retries.
 */
public final class ArrayRdd<A, T> {
  private final ArrayType<A, T> type;
  private final JavaRDD<A> arrays;

  private ArrayRdd(ArrayType<A, T> type, JavaRDD<A> arrays) {
    this.type = Objects.requireNonNull(type);
    this.arrays = Objects.requireNonNull(arrays);
  }

  public static <A, T> ArrayRdd<A, T> of(ArrayType<A, T> type, JavaRDD<A> arrays) {
    return new ArrayRdd<>(type, arrays);
  }

  /**
   * Random numbers that do not depend on {@code partitions}, in arrays of 2^20. Array {@code i}
   * holds what Philox draws from the offset {@code i << 32}.
   */
  public static <A, T> ArrayRdd<A, T> random(
      JavaSparkContext spark,
      ArrayType<A, T> type,
      long length,
      Distribution distribution,
      long seed,
      int partitions) {
    return of(
        type,
        new RandomArrays<>(type, length, distribution, seed).spread(spark, checked(partitions)));
  }

  public JavaRDD<A> arrays() {
    return arrays;
  }

  /** The combination of all items, or the operator's identity if there are none. */
  public T reduce(Op op) {
    return new Fold<>(type, op).reduce(arrays);
  }

  /** Arrays of the same lengths, with the combination of the items up to and including each. */
  public ArrayRdd<A, T> inclusiveScan(Op op) {
    return of(type, new Fold<>(type, op).scan(arrays, true));
  }

  /** Likewise, of the items before each. */
  public ArrayRdd<A, T> exclusiveScan(Op op) {
    return of(type, new Fold<>(type, op).scan(arrays, false));
  }

  /**
   * The items in the order of {@code Arrays.sort}, as one array for each of the {@code partitions}.
   * They are about equally long, so equal items may span several.
   */
  public ArrayRdd<A, T> sort(int partitions) {
    JavaPairRDD<A, A> bare = arrays.mapToPair(keys -> new Tuple2<>(keys, null));
    return of(
        type,
        new TotalSort<A, A>(new Records<>(type, null), checked(partitions)).sort(bare).keys());
  }

  /**
   * Likewise, for arrays of keys, each with as many values. Equal keys keep their order; -0 and +0
   * are equal, and so are all NaNs.
   */
  public static <A, B> JavaPairRDD<A, B> sortPairs(
      ArrayType<A, ?> keys, ArrayType<B, ?> values, JavaPairRDD<A, B> arrays, int partitions) {
    Records<A, B> records =
        new Records<>(Objects.requireNonNull(keys), Objects.requireNonNull(values));
    return new TotalSort<>(records, checked(partitions)).sort(arrays);
  }

  /**
   * The {@code k} greatest items, from the greatest down, or all if there are fewer. NaNs are
   * greatest. {@code k} is at most 2^19.
   */
  public A top(int k) {
    return new Top<>(type, k, true).of(arrays);
  }

  /** Likewise, the least. */
  public A bottom(int k) {
    return new Top<>(type, k, false).of(arrays);
  }

  /**
   * The exact {@code quantiles}, which lie from 0 to 1. They are NaN without items, or if one is.
   */
  public double[] quantiles(Select.Method method, double... quantiles) {
    return new Quantiles<>(type).of(arrays, method, quantiles);
  }

  private static int checked(int partitions) {
    if (partitions < 1) {
      throw new IllegalArgumentException("an RDD needs a partition, and was given " + partitions);
    }
    return partitions;
  }
}
