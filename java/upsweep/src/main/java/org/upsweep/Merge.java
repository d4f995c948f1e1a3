package org.upsweep;

/**
 * The stable merge of two sorted arrays, and their union, intersection and difference.
 *
 * <p>{@link Option}s: DESCENDING and a float order, as the keys were sorted; length, of the left
 * input; rightLength. Or in place of lengths, segments without padding, which are merged pair by
 * pair and lie end to end in the output; rightRows or rightOffsets if the right ones differ.
 */
public final class Merge {
  /** What to keep of a key that the left input has l times and the right r times. */
  public enum SetOperation {
    /** The greater of l and r. */
    UNION,
    /** The lesser of l and r. */
    INTERSECTION,
    /** l - r, or none. */
    DIFFERENCE,
    /** l - r or r - l. */
    SYMMETRIC_DIFFERENCE
  }

  private Merge() {}

  /**
   * Merges the inputs into {@code merged}, which is as long as both. Of equal keys the left ones
   * come first.
   */
  public static <K> void keys(
      DeviceStream stream, Items<K> left, Items<K> right, Items<K> merged, Option... options) {
    Call.run(
        call ->
            Api.upsweep_merge(
                call.handle(stream),
                call.input(left),
                0,
                call.input(right),
                0,
                call.output(merged),
                0,
                Option.pass(call, merged, options)));
  }

  /** Like {@link #keys}, with values that move with them. */
  public static <K, V> void pairs(
      DeviceStream stream,
      Items<K> leftKeys,
      Items<V> leftValues,
      Items<K> rightKeys,
      Items<V> rightValues,
      Items<K> mergedKeys,
      Items<V> mergedValues,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_merge(
                call.handle(stream),
                call.input(leftKeys),
                call.input(leftValues),
                call.input(rightKeys),
                call.input(rightValues),
                call.output(mergedKeys),
                call.output(mergedValues),
                Option.pass(call, mergedKeys, options)));
  }

  /**
   * Writes the sorted result to the start of {@code output}, as far as it fits, then waits and
   * gives its whole length. Segments need the other form.
   */
  public static <K> long sets(
      DeviceStream stream,
      Items<K> left,
      Items<K> right,
      SetOperation operation,
      Items<K> output,
      Option... options) {
    return Items.fetch(
        Type.U64, count -> sets(stream, left, right, operation, output, count, options));
  }

  /**
   * Likewise, but writes the length to the one index of {@code count}, or with segments the offsets
   * of their results.
   */
  public static <K> void sets(
      DeviceStream stream,
      Items<K> left,
      Items<K> right,
      SetOperation operation,
      Items<K> output,
      Items<?> count,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_combine_sets(
                call.handle(stream),
                call.input(left),
                call.input(right),
                operation.ordinal(),
                call.output(output),
                call.output(count),
                Option.pass(call, output, options)));
  }
}
