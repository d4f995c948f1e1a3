package jcuda.jcudpp;

import com.sun.jna.Memory;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.jcudpp.CUDPPHandle.Target;

/**
 * The arguments of one call. Java's memory is checked for size and copied, so that the library sees
 * ordinary host memory which no other thread can change or free.
 */
final class Call {
  private final String function;
  private final List<Memory> copies = new ArrayList<>();
  private final List<Runnable> writeBacks = new ArrayList<>();

  private Call(String function) {
    this.function = function;
  }

  /** Runs {@code body}, which gives a result code, and on success writes the outputs back. */
  static int run(String function, ToIntFunction<Call> body) {
    Call call = new Call(function);
    try {
      int result = body.applyAsInt(call);
      if (result == CUDPPResult.CUDPP_SUCCESS) {
        call.writeBacks.forEach(Runnable::run);
      }
      return result;
    } finally {
      call.copies.forEach(Memory::close);
    }
  }

  <T> T required(String name, T argument) {
    return Objects.requireNonNull(
        argument, () -> "Parameter '" + name + "' is null for " + function);
  }

  Target target(String name, CUDPPHandle handle) {
    return required(name, handle).target;
  }

  /** The address of {@code count} items that the call reads. */
  long input(String name, Pointer pointer, long count, int itemBytes) {
    return address(name, pointer, count, itemBytes, false);
  }

  /** The address of {@code count} items that the call may read, and may write in part. */
  long output(String name, Pointer pointer, long count, int itemBytes) {
    return address(name, pointer, count, itemBytes, true);
  }

  private long address(String name, Pointer pointer, long count, int itemBytes, boolean isOutput) {
    Buffer buffer = Pointers.javaMemory(required(name, pointer));
    if (buffer == null) {
      return Pointers.address(pointer);
    }
    if (count == 0 || itemBytes == 0) {
      return 0;
    }
    JavaMemory memory = new JavaMemory(buffer);
    long offset = Pointers.offset(pointer);
    if (offset < 0 || count < 0 || count > (memory.bytes() - offset) / itemBytes) {
      throw new IllegalArgumentException(
          String.format(
              "Parameter '%s' of %s needs %d items of %d bytes, but points to byte %d of %d",
              name, function, count, itemBytes, offset, memory.bytes()));
    }
    if (isOutput && buffer.isReadOnly()) {
      throw new IllegalArgumentException("Parameter '" + name + "' is read-only for " + function);
    }

    // An offset counts bytes, so the range may start or end within one of Java's items.
    long start = offset - offset % memory.itemBytes();
    long end = offset + count * itemBytes;
    long bytes = end + Math.floorMod(-end, memory.itemBytes()) - start;
    Memory copy = new Memory(bytes);
    copies.add(copy);
    memory.copy(true, copy, start, bytes);
    if (isOutput) {
      writeBacks.add(() -> memory.copy(false, copy, start, bytes));
    }
    return Memory.nativeValue(copy) + offset - start;
  }
}
