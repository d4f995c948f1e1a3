package org.upsweep;

import java.util.List;

/** A kernel of a {@link KernelModule}. */
public final class Kernel extends Resource {
  /** What can be asked of a kernel. The last two can also be set. */
  public enum Attribute {
    MAX_THREADS_PER_BLOCK,
    STATIC_SHARED_BYTES,
    CONSTANT_BYTES,
    LOCAL_BYTES,
    REGISTERS,
    PTX_VERSION,
    BINARY_VERSION,
    MAX_DYNAMIC_SHARED_BYTES,
    SHARED_CARVEOUT
  }

  Kernel(Call.Query find) {
    super(new Handle(find, Api::upsweep_kernel_destroy));
  }

  /**
   * Queues the kernel, in order with all other use of its arguments' items. From driver 550 on, the
   * number and sizes of the arguments are checked. What the kernel does with them is not.
   */
  public void launch(DeviceStream stream, Launch launch, Argument... arguments) {
    List<Argument> list = List.of(arguments);
    Call.run(
        call ->
            Api.upsweep_kernel_launch(
                call.handle(stream),
                call.handle(this),
                launch.pass(call),
                Argument.pass(call, list),
                list.size()));
  }

  public int attribute(Attribute attribute) {
    return Call.getInt(
        (call, out) -> Api.upsweep_kernel_attribute(call.handle(this), call.name(attribute), out));
  }

  public void setAttribute(Attribute attribute, int value) {
    Call.run(
        call -> Api.upsweep_kernel_set_attribute(call.handle(this), call.name(attribute), value));
  }

  /** Overrides the device's preference. */
  public void setCacheConfig(CacheConfig config) {
    Call.run(call -> Api.upsweep_kernel_set_cache_preference(call.handle(this), config.code));
  }

  /** How many blocks of this size one multiprocessor runs at once. */
  public int blocksPerMultiprocessor(int threads, int sharedBytes) {
    return Call.getInt(
        (call, out) ->
            Api.upsweep_kernel_blocks_per_multiprocessor(
                call.handle(this), threads, sharedBytes, out));
  }

  /** The block size that keeps the most threads resident. */
  public int bestBlockSize(int sharedBytes) {
    return Call.getInt(
        (call, out) -> Api.upsweep_kernel_best_block_size(call.handle(this), sharedBytes, out));
  }

  /** The {@code CUfunction}, which is valid while this is open and reachable. */
  public long cudaFunction() {
    return Call.getLong((call, out) -> Api.upsweep_kernel_cuda(call.handle(this), out));
  }
}
