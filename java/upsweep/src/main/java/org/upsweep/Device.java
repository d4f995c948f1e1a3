package org.upsweep;

/**
 * The CPU or one GPU. What has no meaning on the CPU throws UnsupportedOperationException there.
 */
public final class Device {
  /** What can be asked of a GPU. */
  public enum Attribute {
    MULTIPROCESSORS,
    CAPABILITY_MAJOR,
    CAPABILITY_MINOR,
    WARP_SIZE,
    MAX_THREADS_PER_BLOCK,
    MAX_THREADS_PER_MULTIPROCESSOR,
    MAX_BLOCKS_PER_MULTIPROCESSOR,
    MAX_BLOCK_X,
    MAX_BLOCK_Y,
    MAX_BLOCK_Z,
    MAX_GRID_X,
    MAX_GRID_Y,
    MAX_GRID_Z,
    SHARED_BYTES_PER_BLOCK,
    MAX_SHARED_BYTES_PER_BLOCK,
    SHARED_BYTES_PER_MULTIPROCESSOR,
    CONSTANT_BYTES,
    REGISTERS_PER_BLOCK,
    REGISTERS_PER_MULTIPROCESSOR,
    CLOCK_KHZ,
    MEMORY_CLOCK_KHZ,
    MEMORY_BUS_BITS,
    L2_BYTES,
    COPY_ENGINES,
    MAX_PITCH,
    ECC,
    WATCHDOG,
    INTEGRATED,
    MAPS_HOST_MEMORY,
    COMPUTE_MODE,
    CONCURRENT_KERNELS,
    TCC,
    UNIFIED_ADDRESSING,
    STREAM_PRIORITIES,
    COOPERATIVE_LAUNCH,
    MEMORY_POOLS,
    PCI_DOMAIN,
    PCI_BUS,
    PCI_DEVICE
  }

  /** The limits of a GPU's context. */
  public enum Limit {
    STACK_BYTES,
    PRINTF_BYTES,
    HEAP_BYTES,
    SYNC_DEPTH,
    PENDING_LAUNCHES,
    L2_FETCH_BYTES,
    PERSISTING_L2_BYTES
  }

  /**
   * A device's memory, in bytes.
   *
   * @param free what anyone could allocate now
   * @param live what Upsweep holds in this process: buffers, tables and scratch memory
   * @param peak the most that it held at once
   * @param limit the most that it may hold, or {@code Long.MAX_VALUE}
   */
  public record Memory(long total, long free, long live, long peak, long limit) {}

  /** The priorities that streams can have. Lower numbers are more urgent. */
  public record Priorities(int mostUrgent, int leastUrgent) {}

  private static final Device CPU = open("cpu");

  /** Allocates the native copies of Java's memory. */
  static final DeviceStream HOST_STREAM = Scope.exempt(CPU.stream());

  final Handle handle;
  private final int ordinal;

  Device(Call.Query open) {
    handle = new Handle(open, Api::upsweep_device_destroy);
    ordinal = Call.getInt((call, out) -> Api.upsweep_device_ordinal(call.handle(handle), out));
  }

  /**
   * The device that {@code UPSWEEP_DEVICE} names, or else the first usable GPU, or else the CPU.
   */
  public static Device best() {
    return open("auto");
  }

  public static Device cpu() {
    return CPU;
  }

  /** The CPU, with a pool of so many threads of its own. */
  public static Device cpu(int threads) {
    if (threads < 1) {
      throw new IllegalArgumentException("a device needs a thread, and was given " + threads);
    }
    return new Device((call, out) -> Api.upsweep_device_open_cpu(threads, out));
  }

  public static Device cuda(int ordinal) {
    return open("cuda:" + ordinal);
  }

  /** Opens "cpu", "cuda", "cuda:N" or "auto". */
  public static Device open(String name) {
    return new Device((call, out) -> Api.upsweep_device_open(call.text(name), out));
  }

  /** The number of GPUs that the driver sees, usable or not; 0 without a driver. */
  public static int cudaCount() {
    try {
      return (int) Call.getLong((call, out) -> Api.upsweep_cuda_count(out));
    } catch (UpsweepException error) {
      if (error.status() == UpsweepException.Status.UNAVAILABLE) {
        return 0;
      }
      throw error;
    }
  }

  public boolean isGpu() {
    return ordinal >= 0;
  }

  /** The GPU's number, or -1 for the CPU. */
  public int ordinal() {
    return ordinal;
  }

  /** The card's name, or the CPU's thread count and instruction set. */
  public String name() {
    return Call.getString((call, out) -> Api.upsweep_device_name(call.handle(this), out));
  }

  /** The {@code CUcontext}, or 0 for the CPU. */
  public long cudaContext() {
    return Call.getLong((call, out) -> Api.upsweep_device_context(call.handle(this), out));
  }

  public DeviceStream stream() {
    return stream(0);
  }

  /** A stream with a priority. Lower ones are more urgent, and 0 is the usual one. */
  public DeviceStream stream(int priority) {
    return new DeviceStream(
        this, (call, out) -> Api.upsweep_stream_create(call.handle(this), priority, out));
  }

  /** A stream that runs nothing, and makes each call the next node of a graph. */
  public Capture capture() {
    return new Capture(this);
  }

  /** Waits for the work of every stream, other libraries' too. */
  public void synchronize() {
    Call.run(call -> Api.upsweep_device_synchronize(call.handle(this)));
  }

  public Memory memory() {
    return Call.read(
        5 * Long.BYTES,
        (call, out) -> Api.upsweep_device_memory(call.handle(this), out),
        out ->
            new Memory(
                out.getLong(),
                out.getLong(),
                out.getLong(),
                out.getLong(),
                out.getLong() & Long.MAX_VALUE));
  }

  /** Lowers the peak to what is held now. */
  public void resetPeakMemory() {
    Call.run(call -> Api.upsweep_device_reset_peak_memory(call.handle(this)));
  }

  /**
   * Caps what Upsweep holds on this device. An allocation that would pass the cap first frees what
   * is unreachable, and only then fails. {@code Long.MAX_VALUE} lifts it.
   */
  public void setMemoryLimit(long bytes) {
    long limit = bytes == Long.MAX_VALUE ? -1 : Call.size("a limit", bytes);
    Call.run(call -> Api.upsweep_device_set_memory_limit(call.handle(this), limit));
  }

  public int attribute(Attribute attribute) {
    return Call.getInt(
        (call, out) -> Api.upsweep_device_attribute(call.handle(this), call.name(attribute), out));
  }

  public long limit(Limit limit) {
    return Call.getLong(
        (call, out) -> Api.upsweep_device_limit(call.handle(this), call.name(limit), out));
  }

  /** Sets a limit, which the driver may round or clamp. */
  public void setLimit(Limit limit, long value) {
    Call.run(call -> Api.upsweep_device_set_limit(call.handle(this), call.name(limit), value));
  }

  public CacheConfig cacheConfig() {
    return CacheConfig.of(
        Call.getInt((call, out) -> Api.upsweep_device_cache_preference(call.handle(this), out)));
  }

  /** Sets the preference of kernels that state none of their own. */
  public void setCacheConfig(CacheConfig config) {
    Call.run(call -> Api.upsweep_device_set_cache_preference(call.handle(this), config.code));
  }

  /** The width in effect, which is four bytes on every supported card. */
  public SharedMemConfig sharedMemConfig() {
    return SharedMemConfig.of(
        Call.getInt((call, out) -> Api.upsweep_device_bank_size(call.handle(this), out)));
  }

  public void setSharedMemConfig(SharedMemConfig config) {
    Call.run(call -> Api.upsweep_device_set_bank_size(call.handle(this), config.code));
  }

  public Priorities streamPriorities() {
    return Call.read(
        2 * Integer.BYTES,
        (call, out) ->
            Api.upsweep_device_stream_priorities(call.handle(this), out, out + Integer.BYTES),
        out -> new Priorities(out.getInt(), out.getInt()));
  }

  /** Whether this GPU could reach the memory of {@code peer} without the host. */
  public boolean canAccessPeer(Device peer) {
    return Call.getBoolean(
        (call, out) ->
            Api.upsweep_device_can_access_peer(call.handle(this), call.handle(peer), out));
  }

  /** Lets this GPU reach the memory of {@code peer}, or stops that. Copies work either way. */
  public void setPeerAccess(Device peer, boolean enabled) {
    Call.run(
        call ->
            Api.upsweep_device_set_peer_access(
                call.handle(this), call.handle(peer), enabled ? 1 : 0));
  }

  /** "cpu" or "cuda:N". */
  @Override
  public String toString() {
    return isGpu() ? "cuda:" + ordinal : "cpu";
  }
}
