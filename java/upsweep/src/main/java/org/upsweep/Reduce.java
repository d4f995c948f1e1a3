package org.upsweep;

/** Combines items into one, which has the bits of the last item of an inclusive {@link Scan}. */
public final class Reduce {
  private Reduce() {}

  /** Waits, and gives the combination. {@link Option}s: initial, length. */
  public static <T> T all(
      DeviceStream stream, Items<T> input, Operator<T> operator, Option... options) {
    return all(stream, input, input.type, operator, options);
  }

  /** Likewise, computed in a {@code wider} type. */
  public static <T> T all(
      DeviceStream stream, Items<?> input, Type<T> wider, Operator<T> operator, Option... options) {
    return Items.fetch(wider, output -> into(stream, input, output, operator, options));
  }

  /**
   * Combines all items into the one of {@code output}, or each segment's into one of them. {@link
   * Option}s: initial, length, segments.
   */
  public static <T> void into(
      DeviceStream stream,
      Items<?> input,
      Items<T> output,
      Operator<T> operator,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_reduce(
                call.handle(stream),
                call.input(input),
                call.output(output),
                operator.code,
                Option.pass(call, output, operator, options)));
  }

  /**
   * Waits, and gives where the least key first occurs, or -1 without keys. A NaN loses to any
   * number; with NAN_FIRST the first NaN wins. {@link Option}s: a float order, length.
   */
  public static long argmin(DeviceStream stream, Items<?> keys, Option... options) {
    return Items.fetch(Type.U64, index -> argmin(stream, keys, index, options));
  }

  /** Writes that to {@code index}, which has one item, or with segments one for each. */
  public static void argmin(DeviceStream stream, Items<?> keys, Items<?> index, Option... options) {
    Call.run(
        call ->
            Api.upsweep_argmin(
                call.handle(stream),
                call.input(keys),
                call.output(index),
                Option.pass(call, index, options)));
  }

  /** Like {@code argmin}, for the greatest. */
  public static long argmax(DeviceStream stream, Items<?> keys, Option... options) {
    return Items.fetch(Type.U64, index -> argmax(stream, keys, index, options));
  }

  /** Writes that to {@code index}, which has one item, or with segments one for each. */
  public static void argmax(DeviceStream stream, Items<?> keys, Items<?> index, Option... options) {
    Call.run(
        call ->
            Api.upsweep_argmax(
                call.handle(stream),
                call.input(keys),
                call.output(index),
                Option.pass(call, index, options)));
  }
}
