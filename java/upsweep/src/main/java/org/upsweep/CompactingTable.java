package org.upsweep;

/** Gives each distinct key a dense id: its rank in ascending order. */
public final class CompactingTable<K> extends HashTable<K, Integer> {
  private final Type<K> type;
  private final Device device;

  public CompactingTable(DeviceStream stream, Items<K> keys) {
    this(stream, keys, DEFAULT_SPACE);
  }

  public CompactingTable(DeviceStream stream, Items<K> keys, double space) {
    super(
        (call, out) ->
            Api.upsweep_table_create_compacting(call.handle(stream), call.input(keys), space, out));
    type = keys.type;
    device = stream.device();
  }

  /** The key of each id. Each result is closed on its own, and may outlive the table. */
  public DeviceBuffer<K> keys() {
    return contents(type, device);
  }
}
