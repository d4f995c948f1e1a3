package org.upsweep;

import java.util.List;
import java.util.Objects;

/** A key for each row of a table, ascending unless it is told otherwise. */
public final class Column {
  /** Where NaNs go, and which floats are equal. */
  public enum FloatOrder {
    /** -0 equals +0, and all NaNs equal each other and are greatest. */
    NAN_GREATEST,
    /** IEEE 754's total order, where keys are equal only if their bits are. */
    TOTAL_ORDER,
    /** NaNs come last in both directions. */
    NAN_LAST,
    /** NaNs come first in both directions. */
    NAN_FIRST
  }

  private static final int BYTES = 24;

  private final Items<?> keys;
  private final Items<?> offsets;
  private final boolean descends;
  private final FloatOrder floatOrder;

  private Column(Items<?> keys, Items<?> offsets, boolean descends, FloatOrder floatOrder) {
    this.keys = Objects.requireNonNull(keys);
    this.offsets = offsets;
    this.descends = descends;
    this.floatOrder = Objects.requireNonNull(floatOrder);
  }

  /** A column of numbers. */
  public static Column of(Items<?> keys) {
    return new Column(keys, null, false, FloatOrder.NAN_GREATEST);
  }

  /**
   * String {@code i} runs from {@code offsets[i]} up to {@code offsets[i + 1]}. A call on it waits.
   */
  public static Column ofStrings(Items<Byte> bytes, Items<?> offsets) {
    return new Column(bytes, Objects.requireNonNull(offsets), false, FloatOrder.NAN_GREATEST);
  }

  /** The same column, with its greatest keys first. */
  public Column descending() {
    return new Column(keys, offsets, true, floatOrder);
  }

  public Column floatOrder(FloatOrder floatOrder) {
    return new Column(keys, offsets, descends, floatOrder);
  }

  /** An array of {@code upsweep_column}. */
  static long pass(Call call, List<Column> columns) {
    Struct all = call.struct(Math.multiplyExact(columns.size(), BYTES));
    for (Column column : columns) {
      all.putLong(call.input(column.keys))
          .putLong(column.offsets == null ? 0 : call.input(column.offsets));
      all.putInt(column.descends ? 1 : 0).putInt(column.floatOrder.ordinal());
    }
    return all.address();
  }
}
