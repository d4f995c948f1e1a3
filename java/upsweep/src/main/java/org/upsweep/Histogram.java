package org.upsweep;

/** Counts small integers. */
public final class Histogram {
  private Histogram() {}

  /**
   * Writes to the index {@code counts[b]} how many of {@code bins} are {@code b}. A bin that has no
   * count is invalid data. {@link Option}: length.
   */
  public static void count(DeviceStream stream, Items<?> bins, Items<?> counts, Option... options) {
    Call.run(
        call ->
            Api.upsweep_histogram(
                call.handle(stream),
                call.input(bins),
                call.output(counts),
                Option.pass(call, counts, options)));
  }
}
