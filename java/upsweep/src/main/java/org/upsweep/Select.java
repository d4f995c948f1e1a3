package org.upsweep;

import java.util.Arrays;

/**
 * The first few items of a {@link Sort}, the items of given ranks, and quantiles, without sorting.
 * An output holds the first segment's results, then the second's, and so on. Indices count from a
 * segment's start.
 *
 * <p>{@link Option}s, unless a method lists its own: DESCENDING, a float order, length, segments,
 * OR_FEWER.
 */
public final class Select {
  /** What a quantile is when it falls between two keys: NumPy's methods of the same names. */
  public enum Method {
    LINEAR,
    LOWER,
    HIGHER,
    NEAREST,
    MIDPOINT
  }

  private Select() {}

  /** Writes the keys and the indices of the first {@code k} items in sorted order. */
  public static <K> void topK(
      DeviceStream stream,
      Items<K> keys,
      long k,
      Items<K> selected,
      Items<?> indices,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_top_k(
                call.handle(stream),
                call.input(keys),
                0,
                Call.size("k", k),
                call.output(selected),
                call.output(indices),
                0,
                Option.pass(call, keys, options)));
  }

  /** Like {@link #topK}, for the keys alone. */
  public static <K> void topKeys(
      DeviceStream stream, Items<K> keys, long k, Items<K> selected, Option... options) {
    Call.run(
        call ->
            Api.upsweep_top_k(
                call.handle(stream),
                call.input(keys),
                0,
                Call.size("k", k),
                call.output(selected),
                0,
                0,
                Option.pass(call, keys, options)));
  }

  /** Like {@link #topK}, for the indices alone. */
  public static void topIndices(
      DeviceStream stream, Items<?> keys, long k, Items<?> indices, Option... options) {
    Call.run(
        call ->
            Api.upsweep_top_k(
                call.handle(stream),
                call.input(keys),
                0,
                Call.size("k", k),
                0,
                call.output(indices),
                0,
                Option.pass(call, keys, options)));
  }

  /** Like {@link #topK}, with each key's value in place of its index. */
  public static <K, V> void topPairs(
      DeviceStream stream,
      Items<K> keys,
      Items<V> values,
      long k,
      Items<K> selectedKeys,
      Items<V> selectedValues,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_top_k(
                call.handle(stream),
                call.input(keys),
                call.input(values),
                Call.size("k", k),
                call.output(selectedKeys),
                0,
                call.output(selectedValues),
                Option.pass(call, keys, options)));
  }

  /** Like {@link #topK}, for the items at {@code ranks}, which count from 0. */
  public static <K> void ranks(
      DeviceStream stream,
      Items<K> keys,
      long[] ranks,
      Items<K> selected,
      Items<?> indices,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_select_ranks(
                call.handle(stream),
                call.input(keys),
                0,
                call.longs(Arrays.stream(ranks).map(rank -> Call.size("a rank", rank)).toArray()),
                ranks.length,
                call.output(selected),
                call.output(indices),
                0,
                Option.pass(call, keys, options)));
  }

  /**
   * Writes {@code quantiles}, which lie from 0 to 1, as floats or doubles. One is NaN without keys,
   * and if a key is NaN unless those are skipped. {@link Option}s: length, segments, SKIP_NANS.
   */
  public static void quantiles(
      DeviceStream stream,
      Items<?> keys,
      double[] quantiles,
      Method method,
      Items<?> results,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_quantiles(
                call.handle(stream),
                call.input(keys),
                call.longs(Arrays.stream(quantiles).mapToLong(Double::doubleToLongBits).toArray()),
                quantiles.length,
                method.ordinal(),
                call.output(results),
                Option.pass(call, keys, options)));
  }

  /**
   * Waits, and gives the middle key, or the mean of the middle two. {@link Option}s: length,
   * SKIP_NANS.
   */
  public static double median(DeviceStream stream, Items<?> keys, Option... options) {
    return Items.fetch(Type.F64, result -> median(stream, keys, result, options));
  }

  /** Writes that as a float or a double, or with segments one for each. */
  public static void median(
      DeviceStream stream, Items<?> keys, Items<?> results, Option... options) {
    Call.run(
        call ->
            Api.upsweep_median(
                call.handle(stream),
                call.input(keys),
                call.output(results),
                Option.pass(call, keys, options)));
  }
}
