package org.upsweep;

/**
 * Finds the places of many needles among sorted keys.
 *
 * <p>{@link Option}s: DESCENDING and a float order, as the keys were sorted; length, of the
 * needles; keyLength; segments, of the keys. Each segment takes equally many of the needles.
 */
public final class Search {
  private Search() {}

  /** Writes to the index {@code places[i]} how many keys come before {@code needles[i]}. */
  public static <K> void lowerBound(
      DeviceStream stream, Items<K> keys, Items<K> needles, Items<?> places, Option... options) {
    Call.run(
        call ->
            Api.upsweep_lower_bound(
                call.handle(stream),
                call.input(keys),
                call.input(needles),
                call.output(places),
                Option.pass(call, places, options)));
  }

  /** Likewise, but also counts the keys that equal the needle. */
  public static <K> void upperBound(
      DeviceStream stream, Items<K> keys, Items<K> needles, Items<?> places, Option... options) {
    Call.run(
        call ->
            Api.upsweep_upper_bound(
                call.handle(stream),
                call.input(keys),
                call.input(needles),
                call.output(places),
                Option.pass(call, places, options)));
  }
}
