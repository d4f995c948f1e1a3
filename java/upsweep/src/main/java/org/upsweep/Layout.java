package org.upsweep;

import java.util.Arrays;

/**
 * How an array of up to 16 axes lies in a flat one, which starts at whichever item is first in
 * memory.
 */
public final class Layout {
  private final long[] shape;
  private final long[] strides;

  /** Strides count items. They may be negative, and an input's may be zero. */
  public Layout(long[] shape, long[] strides) {
    this.shape = shape.clone();
    this.strides = strides.clone();
    if (this.shape.length != this.strides.length) {
      throw new IllegalArgumentException(
          shape.length + " axes cannot have " + strides.length + " strides");
    }
    Arrays.stream(this.shape).forEach(length -> Call.size("an axis", length));
  }

  /** Without gaps, and with the last axis running fastest. */
  public static Layout dense(long... shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride = Math.multiplyExact(stride, Math.max(shape[axis], 1));
    }
    return new Layout(shape, strides);
  }

  /** The same items, with the axes in the opposite order. */
  public Layout transposed() {
    return new Layout(reversed(shape), reversed(strides));
  }

  private static long[] reversed(long[] numbers) {
    long[] reversed = new long[numbers.length];
    Arrays.setAll(reversed, axis -> numbers[numbers.length - 1 - axis]);
    return reversed;
  }

  long pass(Call call) {
    return call.longs(shape.length, call.longs(shape), call.longs(strides));
  }
}
