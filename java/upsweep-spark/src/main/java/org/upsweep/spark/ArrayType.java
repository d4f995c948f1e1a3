package org.upsweep.spark;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.upsweep.Items;
import org.upsweep.Type;

/** A primitive array type {@code A}, whose items are boxed as {@code T}. */
public final class ArrayType<A, T> implements Serializable {
  private static final long serialVersionUID = 1;

  private interface Wrap<A, T> extends Function<A, Items<T>>, Serializable {}

  private interface Ordinal<A> extends Serializable {
    long of(A array, int index);
  }

  public static final ArrayType<byte[], Byte> BYTES =
      new ArrayType<>(byte[].class, Items::of, (it, i) -> it[i]);
  public static final ArrayType<short[], Short> SHORTS =
      new ArrayType<>(short[].class, Items::of, (it, i) -> it[i]);
  public static final ArrayType<int[], Integer> INTS =
      new ArrayType<>(int[].class, Items::of, (it, i) -> it[i]);
  public static final ArrayType<long[], Long> LONGS =
      new ArrayType<>(long[].class, Items::of, (it, i) -> it[i]);
  public static final ArrayType<float[], Float> FLOATS =
      new ArrayType<>(float[].class, Items::of, (it, i) -> flip(Float.floatToIntBits(it[i])));
  public static final ArrayType<double[], Double> DOUBLES =
      new ArrayType<>(double[].class, Items::of, (it, i) -> flip(Double.doubleToLongBits(it[i])));

  private final Class<A> arrayClass;
  private final Wrap<A, T> wrap;
  private final Ordinal<A> ordinal;

  private ArrayType(Class<A> arrayClass, Wrap<A, T> wrap, Ordinal<A> ordinal) {
    this.arrayClass = arrayClass;
    this.wrap = wrap;
    this.ordinal = ordinal;
  }

  /** Turns a float's bits into its ordinal, and back. */
  private static int flip(int bits) {
    return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
  }

  private static long flip(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  Type<T> item() {
    return items(allocate(0)).type();
  }

  boolean isFloat() {
    return arrayClass == float[].class || arrayClass == double[].class;
  }

  /** A number that orders the items as {@code Arrays.sort} does. That of -0.0 is -1. */
  long ordinal(A array, int index) {
    return ordinal.of(array, index);
  }

  /** The item of an ordinal, as the nearest double. */
  double value(long ordinal) {
    if (arrayClass == float[].class) {
      return Float.intBitsToFloat(flip((int) ordinal));
    }
    return isFloat() ? Double.longBitsToDouble(flip(ordinal)) : ordinal;
  }

  /** Runs a job, and gives the index of each partition's first item, and then the length. */
  long[] starts(JavaRDD<A> arrays) {
    List<Long> lengths =
        arrays
            .mapPartitions(
                partition -> {
                  long length = 0;
                  while (partition.hasNext()) {
                    length += length(partition.next());
                  }
                  return List.of(length).iterator();
                })
            .collect();
    long[] starts = new long[lengths.size() + 1];
    for (int i = 0; i < lengths.size(); i++) {
      starts[i + 1] = starts[i] + lengths.get(i);
    }
    return starts;
  }

  Items<T> items(A array) {
    return wrap.apply(array);
  }

  int length(A array) {
    return Array.getLength(array);
  }

  A allocate(int length) {
    return arrayClass.cast(Array.newInstance(arrayClass.getComponentType(), length));
  }

  A of(List<T> items) {
    A array = allocate(items.size());
    for (int i = 0; i < items.size(); i++) {
      Array.set(array, i, items.get(i));
    }
    return array;
  }
}
