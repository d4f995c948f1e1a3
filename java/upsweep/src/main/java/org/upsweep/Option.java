package org.upsweep;

import java.util.Objects;

/** An option of an algorithm. Each algorithm lists those that it takes, and refuses the others. */
public final class Option {
  /** Sets a field of an {@code upsweep_options}, for a call whose output has this type. */
  private interface Setter {
    void set(Call call, Struct options, Type<?> output);
  }

  private static final int BYTES = 136;
  private static final int COMBINE_OFFSET = 72;

  /** Starts from the last item. */
  public static final Option BACKWARD = flag(8);

  /** Puts the greatest keys first. */
  public static final Option DESCENDING = flag(12);

  /**
   * A <i>float order</i>: IEEE 754's total order, where keys are equal only if their bits are. By
   * default -0 equals +0, and all NaNs equal each other and are greatest.
   */
  public static final Option TOTAL_ORDER = flag(16);

  /** A <i>float order</i>: NaNs come last in both directions. */
  public static final Option NAN_LAST = flag(88);

  /** A <i>float order</i>: NaNs come first in both directions. */
  public static final Option NAN_FIRST = flag(92);

  /**
   * Lets a selection have too few items. One that is missing gets zeros for its key and its value,
   * and the index -1.
   */
  public static final Option OR_FEWER = flag(104);

  /** Leaves NaNs out of quantiles. */
  public static final Option SKIP_NANS = flag(108);

  /** Combines each group's result with what the output holds. */
  public static final Option ONTO_OUTPUT = flag(128);

  private final Setter setter;

  private Option(Setter setter) {
    this.setter = setter;
  }

  /** Only a key's bits from {@code first} up to {@code end} count; 0 is the least significant. */
  public static Option bits(int first, int end) {
    if (first < 0 || first >= end || end > Long.SIZE) {
      throw new IllegalArgumentException("no key has bits from " + first + " up to " + end);
    }
    return new Option((call, options, output) -> options.at(20).putShort(first).putShort(end));
  }

  /** An item of the output's type that comes before the first, or before that of each segment. */
  public static Option initial(Object item) {
    Objects.requireNonNull(item);
    return new Option((call, options, output) -> options.at(24).putLong(call.item(output, item)));
  }

  /**
   * Takes only as many items as this one index says, or all if there are fewer. It is read when the
   * call runs, so a count can stay on the device.
   */
  public static Option length(Items<?> count) {
    return array(32, count);
  }

  /** Like {@link #length}, for the keys of a search. */
  public static Option keyLength(Items<?> count) {
    return array(40, count);
  }

  /** Like {@link #length}, for the right input of a merge. */
  public static Option rightLength(Items<?> count) {
    return array(96, count);
  }

  /** <i>Segments</i>, which are treated one by one: these rows. Padding is left as it is. */
  public static Option rows(Rows rows) {
    return rowsAt(48, rows);
  }

  /** Like {@link #rows}, for the right input of a merge, if its segments differ from the left's. */
  public static Option rightRows(Rows rows) {
    return rowsAt(112, rows);
  }

  /** Like {@link #offsets}, for the same. */
  public static Option rightOffsets(Items<?> offsets) {
    return array(120, offsets);
  }

  /**
   * <i>Segments</i>: number {@code i} runs from {@code offsets[i]} up to {@code offsets[i + 1]}.
   */
  public static Option offsets(Items<?> offsets) {
    return array(56, offsets);
  }

  /** A flag for each item, which is not zero where a segment starts. */
  public static Option heads(Items<?> flags) {
    return array(64, flags);
  }

  /** What a variance takes from the number of items that it divides by: 1 for a sample. */
  public static Option correction(int items) {
    Call.size("the correction", items);
    return new Option((call, options, output) -> options.at(132).putInt(items));
  }

  private static Option flag(int offset) {
    return new Option((call, options, output) -> options.at(offset).putInt(1));
  }

  private static Option rowsAt(int offset, Rows rows) {
    Objects.requireNonNull(rows);
    return new Option((call, options, output) -> options.at(offset).putLong(rows.pass(call)));
  }

  private static Option array(int offset, Items<?> items) {
    Objects.requireNonNull(items);
    return new Option((call, options, output) -> options.at(offset).putLong(call.input(items)));
  }

  /** The {@code upsweep_options} of a call that combines nothing. */
  static long pass(Call call, Items<?> output, Option[] options) {
    return options.length == 0 ? 0 : struct(call, output.type, options).address();
  }

  /** Those of a call that combines items with {@code operator}. */
  static <T> long pass(Call call, Items<T> output, Operator<T> operator, Option[] options) {
    if (operator.combine == null) {
      return pass(call, output, options);
    }
    Struct struct = struct(call, output.type, options).at(COMBINE_OFFSET);
    struct.putLong(operator.combine.pass(call, output.type));
    return struct.putLong(call.item(output.type, operator.identity)).address();
  }

  private static Struct struct(Call call, Type<?> output, Option[] options) {
    Struct struct = call.sized(BYTES);
    for (Option option : options) {
      option.setter.set(call, struct, output);
    }
    return struct;
  }
}
