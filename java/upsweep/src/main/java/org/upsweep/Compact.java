package org.upsweep;

import java.util.function.Predicate;

/**
 * Copies some items, in order. The output may have any length: it gets the first that fit, and the
 * count is of all. A form that returns the count waits.
 *
 * <p>{@link Option}s: BACKWARD, length.
 */
public final class Compact {
  private Compact() {}

  /** Keeps the items whose flags are not zero, and gives their number. */
  public static <T> long flagged(
      DeviceStream stream, Items<T> input, Items<?> flags, Items<T> output, Option... options) {
    return Items.fetch(Type.U64, count -> flagged(stream, input, flags, output, count, options));
  }

  /** Writes the number to the one index of {@code count}. */
  public static <T> void flagged(
      DeviceStream stream,
      Items<T> input,
      Items<?> flags,
      Items<T> output,
      Items<?> count,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_compact(
                call.handle(stream),
                call.input(input),
                call.input(flags),
                call.output(output),
                call.output(count),
                Option.pass(call, output, options)));
  }

  /** Keeps the items of an expression for which {@code keep} holds, and gives their number. */
  public static <T> long filter(
      DeviceStream stream, Expr<T> value, Expr<Boolean> keep, Items<T> output, Option... options) {
    return Items.fetch(Type.U64, count -> filter(stream, value, keep, output, count, options));
  }

  /** Writes the number to the one index of {@code count}. */
  public static <T> void filter(
      DeviceStream stream,
      Expr<T> value,
      Expr<Boolean> keep,
      Items<T> output,
      Items<?> count,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_filter(
                call.handle(stream),
                new ExprBuilder(call).output(value).output(keep).array(call::input),
                call.output(output),
                call.output(count),
                Option.pass(call, output, options)));
  }

  /** Keeps the items for which {@code predicate} holds, and gives their number. */
  public static <T> long where(
      DeviceStream stream,
      Items<T> input,
      Custom<Predicate<T>> predicate,
      Items<T> output,
      Option... options) {
    return Items.fetch(Type.U64, count -> where(stream, input, predicate, output, count, options));
  }

  /** Writes the number to the one index of {@code count}. */
  public static <T> void where(
      DeviceStream stream,
      Items<T> input,
      Custom<Predicate<T>> predicate,
      Items<T> output,
      Items<?> count,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_compact_if(
                call.handle(stream),
                call.input(input),
                Custom.predicate(call, predicate, input.type),
                call.output(output),
                call.output(count),
                Option.pass(call, output, options)));
  }
}
