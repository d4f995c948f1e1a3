package jcuda.jcudpp;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;

/** A Java array or a direct buffer. As in JCuda, a buffer's position and limit do not count. */
final class JavaMemory {
  private interface Copy<A> {
    void run(Pointer memory, long offset, A array, int first, int count);
  }

  private record Kind<A>(
      Class<? extends Buffer> bufferClass,
      Class<A> arrayClass,
      int itemBytes,
      Copy<A> toNative,
      Copy<A> fromNative) {
    void copy(boolean isToNative, Pointer memory, Object array, long first, long count) {
      (isToNative ? toNative : fromNative)
          .run(memory, 0, arrayClass.cast(array), (int) first, (int) count);
    }
  }

  private static final List<Kind<?>> KINDS =
      List.of(
          new Kind<>(ByteBuffer.class, byte[].class, 1, Pointer::write, Pointer::read),
          new Kind<>(CharBuffer.class, char[].class, 2, JavaMemory::write, JavaMemory::read),
          new Kind<>(ShortBuffer.class, short[].class, 2, Pointer::write, Pointer::read),
          new Kind<>(IntBuffer.class, int[].class, 4, Pointer::write, Pointer::read),
          new Kind<>(FloatBuffer.class, float[].class, 4, Pointer::write, Pointer::read),
          new Kind<>(LongBuffer.class, long[].class, 8, Pointer::write, Pointer::read),
          new Kind<>(DoubleBuffer.class, double[].class, 8, Pointer::write, Pointer::read));

  private final Buffer buffer;
  private final Kind<?> kind;

  JavaMemory(Buffer buffer) {
    this.buffer = buffer;
    kind = KINDS.stream().filter(it -> it.bufferClass().isInstance(buffer)).findAny().orElseThrow();
  }

  // JNA would widen chars to C's wchar_t.
  private static void write(Pointer memory, long offset, char[] array, int first, int count) {
    memory.getByteBuffer(offset, 2L * count).asCharBuffer().put(array, first, count);
  }

  private static void read(Pointer memory, long offset, char[] array, int first, int count) {
    memory.getByteBuffer(offset, 2L * count).asCharBuffer().get(array, first, count);
  }

  /** The bytes of the unit in which it is copied. */
  int itemBytes() {
    return kind.itemBytes();
  }

  long bytes() {
    long items = buffer.isDirect() ? buffer.capacity() : Array.getLength(buffer.array());
    return items * itemBytes();
  }

  /** Copies whole items, from byte {@code start} on, to or from the start of {@code memory}. */
  void copy(boolean isToNative, Pointer memory, long start, long bytes) {
    if (!buffer.isDirect()) {
      kind.copy(isToNative, memory, buffer.array(), start / itemBytes(), bytes / itemBytes());
      return;
    }
    ByteBuffer own = Native.getDirectBufferPointer(buffer).getByteBuffer(start, bytes);
    ByteBuffer other = memory.getByteBuffer(0, bytes);
    (isToNative ? other : own).put(isToNative ? own : other);
    Reference.reachabilityFence(buffer);
  }
}
