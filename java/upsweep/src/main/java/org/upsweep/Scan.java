package org.upsweep;

/**
 * Running combinations. The input and the output have one length, and may be the very same.
 *
 * <p>{@link Option}s: BACKWARD, initial, length, segments, heads.
 */
public final class Scan {
  private Scan() {}

  /**
   * Writes to {@code output[i]} the combination of the items up to and including {@code input[i]}.
   */
  public static <T> void inclusive(
      DeviceStream stream,
      Items<?> input,
      Items<T> output,
      Operator<T> operator,
      Option... options) {
    run(Api::upsweep_scan_inclusive, stream, input, output, operator, options);
  }

  /** Likewise, of the items before {@code input[i]}. It starts from the operator's identity. */
  public static <T> void exclusive(
      DeviceStream stream,
      Items<?> input,
      Items<T> output,
      Operator<T> operator,
      Option... options) {
    run(Api::upsweep_scan_exclusive, stream, input, output, operator, options);
  }

  private interface Native {
    int scan(long stream, long input, long output, int op, long options);
  }

  private static <T> void run(
      Native function,
      DeviceStream stream,
      Items<?> input,
      Items<T> output,
      Operator<T> operator,
      Option[] options) {
    Call.run(
        call -> {
          long to = call.output(output);
          long from = input == output ? to : call.input(input);
          return function.scan(
              call.handle(stream),
              from,
              to,
              operator.code,
              Option.pass(call, output, operator, options));
        });
  }
}
