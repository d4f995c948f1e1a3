package org.upsweep;

/** Keeps every value of each key, and gives each key a span of {@link #values}. */
public final class MultiTable<K, V> extends HashTable<K, Long> {
  private final Type<V> type;
  private final Device device;

  public MultiTable(DeviceStream stream, Items<K> keys, Items<V> values) {
    this(stream, keys, values, DEFAULT_SPACE);
  }

  public MultiTable(DeviceStream stream, Items<K> keys, Items<V> values, double space) {
    super(
        (call, out) ->
            Api.upsweep_table_create_multi(
                call.handle(stream), call.input(keys), call.input(values), space, out));
    type = values.type;
    device = stream.device();
  }

  /** Where a span starts: its low half. */
  public static long start(long span) {
    return span & 0xffffffffL;
  }

  /** How many values a span has: its high half. */
  public static long count(long span) {
    return span >>> 32;
  }

  /**
   * The values, grouped by ascending key and then in input order. Each result is closed on its own,
   * and may outlive the table.
   */
  public DeviceBuffer<V> values() {
    return contents(type, device);
  }
}
