package org.upsweep;

import java.nio.ByteBuffer;

/**
 * What Upsweep must take on trust: other libraries' addresses and handles, shared memory and
 * foreign binaries. A mistake here can crash the JVM.
 */
public final class Unchecked {
  private Unchecked() {}

  /** The GPU of a {@code CUcontext}, which must outlive all that is made on it. */
  public static Device device(long cudaContext) {
    return new Device((call, out) -> Api.upsweep_device_from_context(cudaContext, out));
  }

  /**
   * A stream that queues its work on a {@code CUstream} or {@code cudaStream_t}, the default
   * streams included. That must outlive every call on the result.
   */
  public static DeviceStream stream(Device device, long cudaStream) {
    return new DeviceStream(
        device, (call, out) -> Api.upsweep_stream_wrap(call.handle(device), cudaStream, out));
  }

  /**
   * A buffer over memory on the stream's device, which it never frees. The memory must stay valid
   * until the buffer and the graphs that hold it are closed, and their work has run.
   */
  public static <T> DeviceBuffer<T> buffer(
      DeviceStream stream, Type<T> type, long address, long length) {
    long bytes = type.bytesOf(length);
    return DeviceBuffer.adopt(
        type,
        !stream.device().isGpu(),
        (call, out) -> Api.upsweep_buffer_wrap(call.handle(stream), address, bytes, out));
  }

  /**
   * Items of a direct NIO buffer that algorithms use where they lie, without a copy. No other
   * thread may write them during a call.
   */
  public static <T> Items<T> inPlace(Items<T> direct) {
    return direct instanceof HostItems<T> host ? host.trusted() : direct;
  }

  /**
   * The memory of a pinned buffer, or of one on the CPU, in native byte order. It may be used only
   * while that buffer is open and reachable, and no work on it is running.
   */
  public static ByteBuffer byteBuffer(DeviceView<?> items) {
    if (!items.isInHostMemory) {
      throw new IllegalArgumentException("the items are in a GPU's memory");
    }
    if (items.bytes() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(items.bytes() + " bytes do not fit a ByteBuffer");
    }
    return Call.memory(items.address(), items.bytes());
  }

  /** Device code, which must be whole. */
  public static Code code(Code.Kind kind, byte[] bytes) {
    return new Code(kind, bytes.clone());
  }
}
