package org.upsweep;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Items in a Java array or an NIO buffer, and their way to native memory and back. */
final class HostItems<T> extends Items<T> {
  private static final int PLACE = 0;

  /** One thread copies, and takes the page faults, more slowly than sixteen sort. */
  private static final int CHUNK_BYTES = 2 << 20;

  private final Buffer buffer;
  private final NioKind<?> kind;
  private final boolean hasNativeOrder;
  private final boolean isTrusted;

  private HostItems(
      Type<T> type,
      long length,
      Buffer buffer,
      NioKind<?> kind,
      boolean hasNativeOrder,
      boolean isTrusted) {
    super(type, length);
    this.buffer = buffer;
    this.kind = kind;
    this.hasNativeOrder = hasNativeOrder;
    this.isTrusted = isTrusted;
  }

  static <T> HostItems<T> over(Type<T> type, Buffer buffer) {
    NioKind<?> kind = NioKind.of(buffer);
    Buffer items = buffer.slice();
    return new HostItems<>(type, items.capacity(), items, kind, kind.hasNativeOrder(buffer), false);
  }

  /** The same items, which every call uses where they lie. */
  HostItems<T> trusted() {
    if (directAddress() == 0) {
      throw new IllegalArgumentException(
          "the items must be in a direct buffer, aligned and in native byte order");
    }
    return new HostItems<>(type, length, buffer, kind, hasNativeOrder, true);
  }

  @Override
  public Items<T> slice(long from, long to) {
    Objects.checkFromToIndex(from, to, length);
    int scale = type.size() / kind.type.size();
    Buffer part = buffer.slice((int) from * scale, (int) (to - from) * scale);
    return new HostItems<>(type, to - from, part, kind, hasNativeOrder, isTrusted);
  }

  @Override
  public <U> Items<U> as(Type<U> other) {
    if (other.size() % kind.type.size() != 0) {
      throw new IllegalArgumentException("Java's " + kind.type + " cannot be cut into " + other);
    }
    if (other.size() > kind.type.size() && other.hasByteOrder() && !hasNativeOrder) {
      throw new IllegalArgumentException(
          "the buffer's byte order is not native; set that, or use a view such as asIntBuffer()");
    }
    return new HostItems<>(other, lengthAs(other), buffer, kind, hasNativeOrder, isTrusted);
  }

  @Override
  long pass(Call call, Access access) {
    if (access.writes && buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    long direct = access.survivesRaces || isTrusted ? directAddress() : 0;
    call.keepReachable(buffer);
    return call.array(direct != 0 ? direct : stage(call, access), 0, length, type, PLACE);
  }

  /** Where the library could use the items as they are, or 0. */
  private long directAddress() {
    if (!buffer.isDirect() || !hasNativeOrder && kind.type.hasByteOrder()) {
      return 0;
    }
    long address = Call.address(buffer);
    return address % Math.min(Integer.lowestOneBit(type.size()), 16) == 0 ? address : 0;
  }

  private long stage(Call call, Access access) {
    long copy = call.allocateForCopy(bytes());
    if (access.reads) {
      store(copy);
    }
    if (access.writes) {
      call.onSuccess(() -> load(copy));
    }
    return copy;
  }

  /** Copies the items from native memory at {@code address}. */
  private void load(long address) {
    forEachChunk(address, (items, memory) -> kind.copyIn(memory, items));
  }

  /** Copies the items to native memory at {@code address}. */
  private void store(long address) {
    forEachChunk(address, kind::copyOut);
  }

  private void forEachChunk(long address, BiConsumer<Buffer, ByteBuffer> copy) {
    int chunks = (int) ((bytes() + CHUNK_BYTES - 1) / CHUNK_BYTES);
    if (chunks == 1) {
      copy.accept(buffer.slice(), Call.memory(address, bytes()));
      return;
    }
    // A parallel stream that throws leaves other chunks running, on memory about to be freed.
    Failure failure = new Failure();
    int size = kind.type.size();
    IntStream.range(0, chunks)
        .parallel()
        .forEach(
            chunk ->
                failure.attempt(
                    () -> {
                      long start = (long) chunk * CHUNK_BYTES;
                      int bytes = (int) Math.min(CHUNK_BYTES, bytes() - start);
                      Buffer items = buffer.slice((int) (start / size), bytes / size);
                      copy.accept(items, Call.memory(address + start, bytes));
                    }));
    failure.rethrow();
  }
}
