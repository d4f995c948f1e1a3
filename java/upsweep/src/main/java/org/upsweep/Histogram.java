package org.upsweep;

/** Counts small integers, or floats by their bins. */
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

  /**
   * Writes to the indices {@code counts} how many of the floats {@code items} lie in each of as
   * many even bins from {@code first} to {@code last}, as {@code numpy.histogram} does. NaNs and
   * items outside the bins are left out. {@link Option}s: length, or segments, whose counts then
   * follow one another.
   */
  public static void even(
      DeviceStream stream,
      Items<?> items,
      double first,
      double last,
      Items<?> counts,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_histogram_even(
                call.handle(stream),
                call.input(items),
                first,
                last,
                call.output(counts),
                Option.pass(call, counts, options)));
  }

  /**
   * Like {@link #even}, for the bins between {@code edges}, which number one more than the counts.
   * They are doubles or of the items' type. Edges that fall are invalid data.
   */
  public static void between(
      DeviceStream stream, Items<?> items, Items<?> edges, Items<?> counts, Option... options) {
    Call.run(
        call ->
            Api.upsweep_histogram_edges(
                call.handle(stream),
                call.input(items),
                call.input(edges),
                call.output(counts),
                Option.pass(call, counts, options)));
  }
}
