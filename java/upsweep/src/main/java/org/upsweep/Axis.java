package org.upsweep;

/**
 * Scans and reductions along any axis of an array with any strides, and copies from one {@link
 * Layout} to another. A line gives the bits that it would give as a row. An output's type is as for
 * a {@link Reduction}.
 */
public final class Axis {
  private interface ScanFunction {
    int call(
        long stream, long input, long from, long axis, long output, long to, int op, long options);
  }

  private Axis() {}

  /**
   * Reduces each line along {@code axis} to an item of {@code output}, which is dense and has the
   * other axes in their order. {@link Option}s: a float order, correction.
   */
  public static void reduce(
      DeviceStream stream,
      Items<?> input,
      Layout layout,
      int axis,
      Items<?> output,
      Reduction reduction,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_axis_reduce(
                call.handle(stream),
                call.input(input),
                layout.pass(call),
                Call.size("the axis", axis),
                call.output(output),
                reduction.code,
                Option.pass(call, output, options)));
  }

  /**
   * An inclusive scan of each line along {@code axis}, by a built-in operator. The layouts have one
   * shape. With the same items and layout twice, it works in place. {@link Option}s: BACKWARD,
   * initial.
   */
  public static <T> void inclusive(
      DeviceStream stream,
      Items<?> input,
      Layout from,
      int axis,
      Items<T> output,
      Layout to,
      Operator<T> operator,
      Option... options) {
    scan(
        Api::upsweep_axis_scan_inclusive, stream, input, from, axis, output, to, operator, options);
  }

  /** Like {@link #inclusive}, of the items before each. */
  public static <T> void exclusive(
      DeviceStream stream,
      Items<?> input,
      Layout from,
      int axis,
      Items<T> output,
      Layout to,
      Operator<T> operator,
      Option... options) {
    scan(
        Api::upsweep_axis_scan_exclusive, stream, input, from, axis, output, to, operator, options);
  }

  private static <T> void scan(
      ScanFunction function,
      DeviceStream stream,
      Items<?> input,
      Layout from,
      int axis,
      Items<T> output,
      Layout to,
      Operator<T> operator,
      Option[] options) {
    Call.run(
        call -> {
          long results = call.output(output);
          return function.call(
              call.handle(stream),
              input == output ? results : call.input(input),
              from.pass(call),
              Call.size("the axis", axis),
              results,
              to.pass(call),
              operator.code,
              Option.pass(call, output, options));
        });
  }

  /** Copies each item to the same indices of {@code output}. The layouts have one shape. */
  public static <T> void copy(
      DeviceStream stream, Items<T> input, Layout from, Items<T> output, Layout to) {
    Call.run(
        call ->
            Api.upsweep_copy_strided(
                call.handle(stream),
                call.input(input),
                from.pass(call),
                call.output(output),
                to.pass(call)));
  }

  /** Makes the columns of a dense matrix the rows of {@code output}. */
  public static <T> void transpose(
      DeviceStream stream, Items<T> input, long rows, long columns, Items<T> output) {
    copy(
        stream,
        input,
        Layout.dense(rows, columns).transposed(),
        output,
        Layout.dense(columns, rows));
  }
}
