package org.upsweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** One call of the C API: its arguments' native memory, their lifetimes, and its status. */
final class Call {
  /** Calls a C function, and gives its status. It may be asked twice. */
  interface Body {
    int invoke(Call call);
  }

  /** Likewise, for a function that writes its result to {@code out}. */
  interface Query {
    int invoke(Call call, long out);
  }

  private static final int FRAME_BYTES = 32 << 10;
  private static final int ALIGNMENT = 16;
  private static final int MOST_ITEM_BYTES = 128;
  private static final byte[] ZEROS = new byte[FRAME_BYTES];

  /** A pool, not a thread's own: callbacks nest calls, and virtual threads are many. */
  private static final Queue<Call> IDLE = new ConcurrentLinkedQueue<>();

  private final ByteBuffer frame =
      ByteBuffer.allocateDirect(FRAME_BYTES + ALIGNMENT).alignedSlice(ALIGNMENT);
  private final long frameAddress = address(frame);
  private int used;

  private final List<Object> reachable = new ArrayList<>();
  private final List<Runnable> onSuccess = new ArrayList<>();
  private final List<Runnable> onExit = new ArrayList<>();
  private Failure failure;

  private Call() {}

  static void run(Body body) {
    read(0, (call, out) -> body.invoke(call), out -> null);
  }

  static void runOnce(Body body) {
    readOnce(0, (call, out) -> body.invoke(call), out -> null);
  }

  static long getLong(Query query) {
    return read(Long.BYTES, query, ByteBuffer::getLong);
  }

  static int getInt(Query query) {
    return read(Integer.BYTES, query, ByteBuffer::getInt);
  }

  static boolean getBoolean(Query query) {
    return getInt(query) != 0;
  }

  static byte[] getBytes(Query query) {
    return read(2 * Long.BYTES, query, Call::takeBytes);
  }

  static String getString(Query query) {
    return new String(getBytes(query), UTF_8);
  }

  /** Makes the call. If memory runs out, frees what was never closed, and tries again. */
  static <R> R read(int resultBytes, Query query, Function<ByteBuffer, R> reader) {
    try {
      return readOnce(resultBytes, query, reader);
    } catch (UpsweepException error) {
      if (error.status() != UpsweepException.Status.OUT_OF_MEMORY) {
        throw error;
      }
      StagingBlock.trim();
      Handle.collect();
      return readOnce(resultBytes, query, reader);
    }
  }

  static <R> R readOnce(int resultBytes, Query query, Function<ByteBuffer, R> reader) {
    Call call = Objects.requireNonNullElseGet(IDLE.poll(), Call::new);
    try {
      Struct out = call.struct(resultBytes);
      int status = query.invoke(call, out.address());
      if (call.failure != null) {
        call.failure.rethrow();
      }
      if (status != 0) {
        throw UpsweepException.last(status);
      }
      call.onSuccess.forEach(Runnable::run);
      return reader.apply(out.bytes());
    } finally {
      call.exit();
    }
  }

  private void exit() {
    onExit.forEach(Runnable::run);
    onExit.clear();
    onSuccess.clear();
    reachable.clear();
    failure = null;
    used = 0;
    IDLE.add(this);
  }

  /** Copies and frees the next {@code upsweep_bytes}. */
  static byte[] takeBytes(ByteBuffer out) {
    long data = out.getLong();
    long length = out.getLong();
    try {
      return new Pointer(data).getByteArray(0, Math.toIntExact(length));
    } finally {
      run(
          call -> {
            Api.upsweep_bytes_free(call.struct(16).putLong(data).putLong(length).address());
            return 0;
          });
    }
  }

  /** Refuses what C would take for a huge unsigned number. */
  static long size(String what, long value) {
    if (value < 0) {
      throw new IllegalArgumentException(what + " is negative: " + value);
    }
    return value;
  }

  static String string(long address) {
    return new Pointer(address).getString(0, "UTF-8");
  }

  static long address(Buffer direct) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
  }

  static ByteBuffer memory(long address, long bytes) {
    return new Pointer(address).getByteBuffer(0, bytes).order(ByteOrder.nativeOrder());
  }

  void keepReachable(Object object) {
    reachable.add(object);
  }

  void onSuccess(Runnable action) {
    onSuccess.add(action);
  }

  void onExit(Runnable action) {
    onExit.add(action);
  }

  /** Where the Java code that this call runs leaves its exception. */
  Failure failure() {
    if (failure == null) {
      failure = new Failure();
    }
    return failure;
  }

  /** Zeros that last until the call ends. Large ones get the library's huge pages. */
  long allocate(long bytes) {
    if (bytes <= FRAME_BYTES - used) {
      int start = used;
      used += (int) (bytes + ALIGNMENT - 1) & -ALIGNMENT;
      frame.put(start, ZEROS, 0, (int) bytes);
      return frameAddress + start;
    }
    long buffer =
        temporary(
            (call, out) -> Api.upsweep_buffer_create(call.handle(Device.HOST_STREAM), bytes, out),
            Api::upsweep_buffer_destroy);
    return getLong((call, out) -> Api.upsweep_buffer_address(buffer, out));
  }

  /** Memory that lasts until the call ends, and may hold anything. */
  long allocateForCopy(long bytes) {
    if (bytes <= FRAME_BYTES - used || bytes > StagingBlock.MOST_SPARE_BYTES) {
      return allocate(bytes);
    }
    StagingBlock block = StagingBlock.take(bytes);
    onExit(block::giveBack);
    return block.address();
  }

  Struct struct(int bytes) {
    int start = used;
    long address = allocate(bytes);
    ByteBuffer view =
        address == frameAddress + start ? frame.slice(start, bytes) : memory(address, bytes);
    return new Struct(address, view.order(ByteOrder.nativeOrder()));
  }

  /** A struct whose first field is its size. */
  Struct sized(int bytes) {
    return struct(bytes).putLong(bytes);
  }

  long bytes(byte[] data) {
    Struct copy = struct(data.length + 1);
    copy.bytes().put(data);
    return copy.address();
  }

  long ints(int... values) {
    Struct copy = struct(Math.multiplyExact(values.length, Integer.BYTES));
    copy.bytes().asIntBuffer().put(values);
    return copy.address();
  }

  long longs(long... values) {
    Struct copy = struct(Math.multiplyExact(values.length, Long.BYTES));
    copy.bytes().asLongBuffer().put(values);
    return copy.address();
  }

  long text(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("a string has a zero at index " + text.indexOf('\0'));
    }
    return bytes(text.getBytes(UTF_8));
  }

  /** The library's name for a constant: "max-block-x" for MAX_BLOCK_X. */
  long name(Enum<?> constant) {
    return text(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  long item(Type<?> type, Object value) {
    long address = allocate(MOST_ITEM_BYTES);
    type.write(address, value);
    return address;
  }

  /** The handle of an object that lasts until the call ends. */
  long temporary(Query create, LongConsumer destroy) {
    long id = getLong(create);
    onExit(() -> destroy.accept(id));
    return id;
  }

  long handle(Handle handle) {
    keepReachable(handle);
    return handle.id;
  }

  long handle(Resource resource) {
    return handle(resource.handle);
  }

  long handle(Device device) {
    return handle(device.handle);
  }

  /** An {@code upsweep_array}. */
  long array(long base, long first, long length, Type<?> type, int place) {
    Struct array = struct(32).putLong(base).putLong(first).putLong(length);
    return array.putInt(type.code).putInt(place).address();
  }

  /** An array that an algorithm reads. */
  long input(Items<?> items) {
    return items.pass(this, Access.READ);
  }

  /** An array that an algorithm may read, and may write in part. */
  long output(Items<?> items) {
    return items.pass(this, Access.UPDATE);
  }
}
