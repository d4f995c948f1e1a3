package org.upsweep.spark;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.List;
import java.util.function.Function;
import org.upsweep.Items;

/** A primitive array type {@code A}, whose items are boxed as {@code T}. */
public final class ArrayType<A, T> implements Serializable {
  private static final long serialVersionUID = 1;

  private interface Wrap<A, T> extends Function<A, Items<T>>, Serializable {}

  public static final ArrayType<byte[], Byte> BYTES = new ArrayType<>(byte[].class, Items::of);
  public static final ArrayType<short[], Short> SHORTS = new ArrayType<>(short[].class, Items::of);
  public static final ArrayType<int[], Integer> INTS = new ArrayType<>(int[].class, Items::of);
  public static final ArrayType<long[], Long> LONGS = new ArrayType<>(long[].class, Items::of);
  public static final ArrayType<float[], Float> FLOATS = new ArrayType<>(float[].class, Items::of);
  public static final ArrayType<double[], Double> DOUBLES =
      new ArrayType<>(double[].class, Items::of);

  private final Class<A> arrayClass;
  private final Wrap<A, T> wrap;

  private ArrayType(Class<A> arrayClass, Wrap<A, T> wrap) {
    this.arrayClass = arrayClass;
    this.wrap = wrap;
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

  @SuppressWarnings("unchecked") // Each constant's T is the box of its A's items.
  T get(A array, int index) {
    return (T) Array.get(array, index);
  }

  A of(List<T> items) {
    A array = allocate(items.size());
    for (int i = 0; i < items.size(); i++) {
      Array.set(array, i, items.get(i));
    }
    return array;
  }

  A copyOfRange(A array, int from, int to) {
    A copy = allocate(to - from);
    System.arraycopy(array, from, copy, 0, to - from);
    return copy;
  }
}
