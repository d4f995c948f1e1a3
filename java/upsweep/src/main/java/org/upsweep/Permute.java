package org.upsweep;

/**
 * Moves items by their indices. One out of range is invalid data.
 *
 * <p>{@link Option}s: length, of the indices; segments, of the array that is indexed. Each segment
 * takes equally many of the indices, which count from its start.
 */
public final class Permute {
  private Permute() {}

  /** Writes {@code input[indices[i]]} to {@code output[i]}. */
  public static <T> void gather(
      DeviceStream stream, Items<T> input, Items<?> indices, Items<T> output, Option... options) {
    Call.run(
        call ->
            Api.upsweep_gather(
                call.handle(stream),
                call.input(input),
                call.input(indices),
                call.output(output),
                Option.pass(call, output, options)));
  }

  /** Writes {@code input[i]} to {@code output[indices[i]]}. Of equal indices the last wins. */
  public static <T> void scatter(
      DeviceStream stream, Items<T> input, Items<?> indices, Items<T> output, Option... options) {
    Call.run(
        call ->
            Api.upsweep_scatter(
                call.handle(stream),
                call.input(input),
                call.input(indices),
                call.output(output),
                Option.pass(call, output, options)));
  }
}
