package org.upsweep;

/**
 * Items that stay on a device, made by a {@link DeviceStream}. Each call that uses them waits, on
 * the device, for the earlier calls that it conflicts with, on whichever stream. It is freed as a
 * {@link Resource} is.
 */
public final class DeviceBuffer<T> extends DeviceView<T> implements AutoCloseable {
  DeviceBuffer(Handle buffer, boolean isInHostMemory, Type<T> type, long length) {
    super(buffer, isInHostMemory, type, 0, length);
    Scope.enrol(this);
  }

  /** All of a buffer that the library makes. */
  static <T> DeviceBuffer<T> adopt(Type<T> type, boolean isInHostMemory, Call.Query create) {
    return adopt(type, isInHostMemory, Call.getLong(create));
  }

  static <T> DeviceBuffer<T> adopt(Type<T> type, boolean isInHostMemory, long id) {
    long bytes = Call.getLong((call, out) -> Api.upsweep_buffer_bytes(id, out));
    Handle buffer = new Handle(id, Api::upsweep_buffer_destroy, isInHostMemory ? bytes : 0);
    return new DeviceBuffer<>(buffer, isInHostMemory, type, bytes / type.size());
  }

  /** Frees it, after the work and the graphs that use it. Later use of it or of a view throws. */
  @Override
  public void close() {
    buffer.close();
  }
}
