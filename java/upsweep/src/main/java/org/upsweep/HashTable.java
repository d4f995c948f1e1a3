package org.upsweep;

/**
 * Gives each key, an integer of 32 or 64 bits, a value. It is built in bulk, which waits, and never
 * changes, so any number of streams may use it at once. No key or value is reserved.
 */
public sealed class HashTable<K, V> extends Resource permits CompactingTable, MultiTable {
  /** The slots for each distinct key, unless the caller chooses from 1.05 to 2. */
  public static final double DEFAULT_SPACE = 1.5;

  /** Each key gets the value, of 4 or 8 bytes, at its index. Of equal keys the first wins. */
  public HashTable(DeviceStream stream, Items<K> keys, Items<V> values) {
    this(stream, keys, values, DEFAULT_SPACE);
  }

  public HashTable(DeviceStream stream, Items<K> keys, Items<V> values, double space) {
    this(
        (call, out) ->
            Api.upsweep_table_create(
                call.handle(stream), call.input(keys), call.input(values), space, out));
  }

  HashTable(Call.Query build) {
    super(new Handle(build, Api::upsweep_table_destroy));
  }

  /** The number of distinct keys. */
  public final long size() {
    return Call.getLong((call, out) -> Api.upsweep_table_len(call.handle(this), out));
  }

  /** Writes each key's value, or {@code missing} if it has none. {@link Option}: length. */
  public final void lookUp(
      DeviceStream stream, Items<K> keys, Items<V> values, V missing, Option... options) {
    Call.run(
        call -> invoke(call, stream, keys, values, call.item(values.type, missing), 0, options));
  }

  /** Writes each key's value and a 1 to {@code found}, or two zeros. {@link Option}: length. */
  public final void find(
      DeviceStream stream, Items<K> keys, Items<V> values, Items<Byte> found, Option... options) {
    Call.run(call -> invoke(call, stream, keys, values, 0, call.output(found), options));
  }

  private int invoke(
      Call call,
      DeviceStream stream,
      Items<K> keys,
      Items<V> values,
      long missing,
      long found,
      Option[] options) {
    return Api.upsweep_table_lookup(
        call.handle(stream),
        call.handle(this),
        call.input(keys),
        call.output(values),
        missing,
        found,
        Option.pass(call, values, options));
  }

  final <T> DeviceBuffer<T> contents(Type<T> type, Device device) {
    return DeviceBuffer.adopt(
        type, !device.isGpu(), (call, out) -> Api.upsweep_table_contents(call.handle(this), out));
  }
}
