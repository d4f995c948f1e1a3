package org.upsweep;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * What an algorithm reads or writes: a typed range of a Java array, an NIO buffer or a {@link
 * DeviceBuffer}. A call copies Java's memory to the device and back, and waits; if it throws, that
 * memory is unchanged. An NIO buffer's items are those from its position to its limit, which stay
 * where they are.
 *
 * <p><i>Indices</i>, offsets and counts are integers of 32 or 64 bits, and <i>flags</i> of 8 or 32.
 * A negative index or offset is invalid data.
 */
public abstract sealed class Items<T> permits HostItems, DeviceView, ComputedItems {
  final Type<T> type;
  final long length;

  Items(Type<T> type, long length) {
    this.type = type;
    this.length = length;
  }

  public static Items<Byte> of(byte[] array) {
    return of(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()));
  }

  public static Items<Short> of(short[] array) {
    return of(ShortBuffer.wrap(array));
  }

  /** Of type U16. */
  public static Items<Short> of(char[] array) {
    return of(CharBuffer.wrap(array));
  }

  public static Items<Integer> of(int[] array) {
    return of(IntBuffer.wrap(array));
  }

  public static Items<Long> of(long[] array) {
    return of(LongBuffer.wrap(array));
  }

  public static Items<Float> of(float[] array) {
    return of(FloatBuffer.wrap(array));
  }

  public static Items<Double> of(double[] array) {
    return of(DoubleBuffer.wrap(array));
  }

  public static Items<Byte> of(ByteBuffer buffer) {
    return HostItems.over(Type.I8, buffer);
  }

  public static Items<Short> of(ShortBuffer buffer) {
    return HostItems.over(Type.I16, buffer);
  }

  /** Of type U16. */
  public static Items<Short> of(CharBuffer buffer) {
    return HostItems.over(Type.U16, buffer);
  }

  public static Items<Integer> of(IntBuffer buffer) {
    return HostItems.over(Type.I32, buffer);
  }

  public static Items<Long> of(LongBuffer buffer) {
    return HostItems.over(Type.I64, buffer);
  }

  public static Items<Float> of(FloatBuffer buffer) {
    return HostItems.over(Type.F32, buffer);
  }

  public static Items<Double> of(DoubleBuffer buffer) {
    return HostItems.over(Type.F64, buffer);
  }

  static Items<?> ofAny(Buffer buffer) {
    return HostItems.over(NioKind.of(buffer).type, buffer);
  }

  public final Type<T> type() {
    return type;
  }

  public final long length() {
    return length;
  }

  public final long bytes() {
    return length * type.size();
  }

  /** A view of the items from index {@code from} up to {@code to}. */
  public abstract Items<T> slice(long from, long to);

  /** A view of the same bytes as another type: {@code Items.of(ints).as(Type.U32)}. */
  public abstract <U> Items<U> as(Type<U> other);

  /** Waits for {@code stream}, and gives one item. */
  public final T get(DeviceStream stream, long index) {
    Items<T> item = slice(index, index + 1);
    return fetch(type, copy -> stream.copy(item, copy));
  }

  /** Waits for {@code stream}, and gives a copy of the items, which must be of the array's type. */
  public final byte[] toBytes(DeviceStream stream) {
    return download(stream, byte[]::new, Items::of, Type.I8, Type.U8);
  }

  /** Like {@link #toBytes}. */
  public final short[] toShorts(DeviceStream stream) {
    return download(stream, short[]::new, Items::of, Type.I16, Type.U16, Type.F16, Type.BF16);
  }

  /** Like {@link #toBytes}. */
  public final int[] toInts(DeviceStream stream) {
    return download(stream, int[]::new, Items::of, Type.I32, Type.U32);
  }

  /** Like {@link #toBytes}. */
  public final long[] toLongs(DeviceStream stream) {
    return download(stream, long[]::new, Items::of, Type.I64, Type.U64);
  }

  /** Like {@link #toBytes}. */
  public final float[] toFloats(DeviceStream stream) {
    return download(stream, float[]::new, Items::of, Type.F32);
  }

  /** Like {@link #toBytes}. */
  public final double[] toDoubles(DeviceStream stream) {
    return download(stream, double[]::new, Items::of, Type.F64);
  }

  private <A> A download(
      DeviceStream stream, IntFunction<A> allocate, Function<A, Items<?>> wrap, Type<?>... types) {
    if (!List.of(types).contains(type)) {
      throw new IllegalArgumentException("the items are " + type + ", not " + types[0]);
    }
    if (length > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(length + " items do not fit a Java array");
    }
    A array = allocate.apply((int) length);
    stream.copy(this, wrap.apply(array).as(type));
    return array;
  }

  /** The one item that {@code call} writes to host memory. */
  static <T> T fetch(Type<T> type, Consumer<Items<T>> call) {
    byte[] bytes = new byte[type.size()];
    call.accept(of(bytes).as(type));
    return type.decode(bytes);
  }

  /** The length as another type, of which the bytes must make whole items. */
  final long lengthAs(Type<?> other) {
    if (bytes() % other.size() != 0) {
      throw new IllegalArgumentException(bytes() + " bytes are no whole number of " + other);
    }
    return bytes() / other.size();
  }

  /** Gives the address of an {@code upsweep_array} of these items. */
  abstract long pass(Call call, Access access);

  @Override
  public String toString() {
    return length + " items of " + type;
  }
}
