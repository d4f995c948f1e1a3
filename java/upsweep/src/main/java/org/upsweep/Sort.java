package org.upsweep;

import java.util.Comparator;
import java.util.List;

/**
 * Sorts, all of them stable. Values are items of any type, which move with their keys.
 *
 * <p>{@link Option}s, unless a method lists its own: DESCENDING, a float order, bits, length,
 * segments. Floats need TOTAL_ORDER for bits.
 */
public final class Sort {
  private Sort() {}

  public static void keys(DeviceStream stream, Items<?> keys, Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort(
                call.handle(stream), call.output(keys), 0, Option.pass(call, keys, options)));
  }

  public static void pairs(DeviceStream stream, Items<?> keys, Items<?> values, Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort(
                call.handle(stream),
                call.output(keys),
                call.output(values),
                Option.pass(call, keys, options)));
  }

  public static <K> void keysInto(
      DeviceStream stream, Items<K> keys, Items<K> sorted, Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_into(
                call.handle(stream),
                call.input(keys),
                0,
                call.output(sorted),
                0,
                Option.pass(call, keys, options)));
  }

  public static <K, V> void pairsInto(
      DeviceStream stream,
      Items<K> keys,
      Items<V> values,
      Items<K> sortedKeys,
      Items<V> sortedValues,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_into(
                call.handle(stream),
                call.input(keys),
                call.input(values),
                call.output(sortedKeys),
                call.output(sortedValues),
                Option.pass(call, keys, options)));
  }

  /** Writes the positions of {@code keys} in sorted order, counted from their segment's start. */
  public static void indices(
      DeviceStream stream, Items<?> keys, Items<?> indices, Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_indices(
                call.handle(stream),
                call.input(keys),
                call.output(indices),
                Option.pass(call, keys, options)));
  }

  /** Sorts by a comparison. {@link Option}s: DESCENDING, length. */
  public static <K> void keysBy(
      DeviceStream stream, Items<K> keys, Custom<Comparator<K>> order, Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_by(
                call.handle(stream),
                call.output(keys),
                0,
                Custom.less(call, order, keys.type),
                Option.pass(call, keys, options)));
  }

  /** Likewise, with values of up to 16 bytes. */
  public static <K> void pairsBy(
      DeviceStream stream,
      Items<K> keys,
      Items<?> values,
      Custom<Comparator<K>> order,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_by(
                call.handle(stream),
                call.output(keys),
                call.output(values),
                Custom.less(call, order, keys.type),
                Option.pass(call, keys, options)));
  }

  /**
   * Writes the positions of some strings in the order of their unsigned bytes, and waits. String
   * {@code i} runs from {@code bytes[offsets[i]]} up to {@code bytes[offsets[i + 1]]}. {@link
   * Option}: DESCENDING.
   */
  public static void strings(
      DeviceStream stream,
      Items<Byte> bytes,
      Items<?> offsets,
      Items<?> indices,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_strings(
                call.handle(stream),
                call.input(bytes),
                call.input(offsets),
                call.output(indices),
                Option.pass(call, indices, options)));
  }

  /**
   * Likewise, where string {@code i} runs from {@code starts[i]} to a terminator, or to the end.
   */
  public static void terminatedStrings(
      DeviceStream stream,
      Items<Byte> bytes,
      byte terminator,
      Items<?> starts,
      Items<?> indices,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_sort_terminated_strings(
                call.handle(stream),
                call.input(bytes),
                terminator,
                call.input(starts),
                call.output(indices),
                Option.pass(call, indices, options)));
  }

  /**
   * Writes the numbers of a table's rows in sorted order. The first column decides, and the next
   * breaks its ties. With fewer {@code indices} than rows, those are the top ones. {@link Option}:
   * length.
   */
  public static void byColumns(
      DeviceStream stream, List<Column> columns, Items<?> indices, Option... options) {
    List<Column> fixed = List.copyOf(columns);
    Call.run(
        call ->
            Api.upsweep_sort_by_columns(
                call.handle(stream),
                Column.pass(call, fixed),
                fixed.size(),
                call.output(indices),
                Option.pass(call, indices, options)));
  }
}
