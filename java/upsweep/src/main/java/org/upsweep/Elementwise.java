package org.upsweep;

import java.util.function.BiFunction;
import java.util.function.Function;

/** Computes each output of the inputs at its own index. {@link Option}: length. */
public final class Elementwise {
  private Elementwise() {}

  public static <T, R> void map(
      DeviceStream stream,
      Items<T> input,
      Custom<Function<T, R>> function,
      Items<R> output,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_map(
                call.handle(stream),
                call.input(input),
                0,
                Custom.map(call, function, input.type, output.type),
                call.output(output),
                Option.pass(call, output, options)));
  }

  public static <T, U, R> void zip(
      DeviceStream stream,
      Items<T> input,
      Items<U> other,
      Custom<BiFunction<T, U, R>> function,
      Items<R> output,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_map(
                call.handle(stream),
                call.input(input),
                call.input(other),
                Custom.zip(call, function, input.type, other.type, output.type),
                call.output(output),
                Option.pass(call, output, options)));
  }

  /**
   * Converts each number to the output's type. Integers wrap, floats round to nearest, and a float
   * becomes the nearest integer toward zero that the type has, or 0 for a NaN.
   */
  public static void cast(DeviceStream stream, Items<?> input, Items<?> output, Option... options) {
    Call.run(
        call ->
            Api.upsweep_cast(
                call.handle(stream),
                call.input(input),
                call.output(output),
                Option.pass(call, output, options)));
  }

  /** Writes the index {@code first + i} to {@code output[i]}. The last must fit. */
  public static void iota(DeviceStream stream, Items<?> output, long first) {
    Call.run(
        call ->
            Api.upsweep_iota(
                call.handle(stream),
                output.pass(call, Access.RECEIVE),
                Call.size("the first index", first)));
  }
}
