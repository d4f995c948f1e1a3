package jcuda.jcudpp;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** The private fields of JCuda's pointers, which its own bindings reach through JNI. */
final class Pointers {
  private static final VarHandle BASE =
      field(NativePointerObject.class, "nativePointer", long.class);
  private static final VarHandle OFFSET = field(Pointer.class, "byteOffset", long.class);
  private static final VarHandle BUFFER = field(Pointer.class, "buffer", Buffer.class);
  private static final VarHandle POINTERS =
      field(Pointer.class, "pointers", NativePointerObject[].class);

  private Pointers() {}

  private static VarHandle field(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException error) {
      throw new LinkageError("this release of JCuda has no field " + name + " in " + owner, error);
    }
  }

  static long offset(Pointer pointer) {
    return (long) OFFSET.get(pointer);
  }

  /** The address in memory that CUDA allocated, or 0. */
  static long address(Pointer pointer) {
    long base = (long) BASE.get(pointer);
    return base == 0 ? 0 : base + offset(pointer);
  }

  /** The array or buffer that it points into, or null. Pinned memory has one, but is CUDA's. */
  static Buffer javaMemory(Pointer pointer) {
    return (long) BASE.get(pointer) == 0 ? (Buffer) BUFFER.get(pointer) : null;
  }

  /** Makes it point to an address, or if that is 0 to a buffer. */
  static void redirect(Pointer pointer, long address, Buffer buffer) {
    BASE.set(pointer, address);
    OFFSET.set(pointer, 0L);
    BUFFER.set(pointer, buffer);
    POINTERS.set(pointer, (NativePointerObject[]) null);
  }
}
