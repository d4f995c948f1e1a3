package org.upsweep;

import java.util.List;

/**
 * The distinct rows of a table in sorted order, and which items are among some keys. {@link
 * Option}: length.
 */
public final class Unique {
  /**
   * What to write about the distinct rows. Any may be null. All but the inverse get as many as they
   * have room for.
   *
   * @param keys each one's key, if there is one column of numbers
   * @param firsts the first row that has each
   * @param counts how many rows have each
   * @param inverse for each row, its number among the distinct ones
   */
  public record Outputs(Items<?> keys, Items<?> firsts, Items<?> counts, Items<?> inverse) {}

  private Unique() {}

  /** Writes the {@code outputs}, waits, and gives the number of distinct rows. */
  public static long find(
      DeviceStream stream, List<Column> columns, Outputs outputs, Option... options) {
    return Items.fetch(Type.U64, count -> find(stream, columns, outputs, count, options));
  }

  /** Writes that number to the one index of {@code count}. */
  public static void find(
      DeviceStream stream,
      List<Column> columns,
      Outputs outputs,
      Items<?> count,
      Option... options) {
    List<Column> fixed = List.copyOf(columns);
    Call.run(
        call ->
            Api.upsweep_unique(
                call.handle(stream),
                Column.pass(call, fixed),
                fixed.size(),
                optional(call, outputs.keys),
                optional(call, outputs.firsts),
                optional(call, outputs.counts),
                optional(call, outputs.inverse),
                call.output(count),
                Option.pass(call, count, options)));
  }

  /**
   * Writes to {@code flags}, of 8 bits, 1 for each of {@code items} that equals one of {@code
   * keys}, and else 0.
   */
  public static <K> void contains(
      DeviceStream stream, Items<K> keys, Items<K> items, Items<?> flags, Option... options) {
    Call.run(
        call ->
            Api.upsweep_contains(
                call.handle(stream),
                call.input(keys),
                call.input(items),
                call.output(flags),
                Option.pass(call, flags, options)));
  }

  private static long optional(Call call, Items<?> output) {
    return output == null ? 0 : call.output(output);
  }
}
