package org.upsweep;

import java.util.Objects;

/**
 * A range of a {@link DeviceBuffer}. It keeps the buffer from being collected, but not from being
 * closed. A call that takes only such items queues its work on a GPU, and does not wait.
 */
public sealed class DeviceView<T> extends Items<T> permits DeviceBuffer {
  private static final int PLACE = 2;

  final Handle buffer;
  final boolean isInHostMemory;
  private final long byteOffset;

  DeviceView(Handle buffer, boolean isInHostMemory, Type<T> type, long byteOffset, long length) {
    super(type, length);
    this.buffer = buffer;
    this.isInHostMemory = isInHostMemory;
    this.byteOffset = byteOffset;
  }

  @Override
  public final DeviceView<T> slice(long from, long to) {
    Objects.checkFromToIndex(from, to, length);
    return new DeviceView<>(
        buffer, isInHostMemory, type, byteOffset + from * type.size(), to - from);
  }

  @Override
  public final <U> DeviceView<U> as(Type<U> other) {
    if (byteOffset % other.size() != 0) {
      throw new IllegalArgumentException("no item of " + other + " starts at byte " + byteOffset);
    }
    return new DeviceView<>(buffer, isInHostMemory, other, byteOffset, lengthAs(other));
  }

  /**
   * The first item's address, for JCuda or JavaCPP. It is valid while the buffer is open and
   * reachable. Upsweep does not see work done through it: wait for the stream first, or use {@link
   * DeviceStream#lend}.
   */
  public final long address() {
    return byteOffset
        + Call.getLong((call, out) -> Api.upsweep_buffer_address(call.handle(buffer), out));
  }

  @Override
  final long pass(Call call, Access access) {
    return call.array(call.handle(buffer), byteOffset / type.size(), length, type, PLACE);
  }
}
