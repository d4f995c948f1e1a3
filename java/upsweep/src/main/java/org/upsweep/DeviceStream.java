package org.upsweep;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * An ordered queue of work on one device, with scratch memory of its own. On a GPU, a call on
 * device buffers only queues its work, unless it says that it waits. On the CPU every call finishes
 * before it returns.
 */
public sealed class DeviceStream extends Resource permits Capture {
  private final Device device;

  DeviceStream(Device device, Call.Query create) {
    super(new Handle(create, Api::upsweep_stream_destroy));
    this.device = device;
  }

  public Device device() {
    return device;
  }

  /**
   * The {@code CUstream}, for JCuda or JavaCPP, valid while this is open and reachable; 0 on the
   * CPU.
   */
  public long cudaStream() {
    return Call.getLong((call, out) -> Api.upsweep_stream_cuda(call.handle(this), out));
  }

  public int priority() {
    return Call.getInt((call, out) -> Api.upsweep_stream_priority(call.handle(this), out));
  }

  /** Allocates zeros on the device. */
  public <T> DeviceBuffer<T> zeros(Type<T> type, long length) {
    long bytes = type.bytesOf(length);
    return DeviceBuffer.adopt(
        type,
        !device.isGpu(),
        (call, out) -> Api.upsweep_buffer_create(call.handle(this), bytes, out));
  }

  /**
   * Allocates zeros in host memory that the device reaches directly. Copies of it are only queued.
   */
  public <T> DeviceBuffer<T> pinned(Type<T> type, long length) {
    long bytes = type.bytesOf(length);
    return DeviceBuffer.adopt(
        type, true, (call, out) -> Api.upsweep_buffer_create_pinned(call.handle(this), bytes, out));
  }

  /** A new buffer with a copy of {@code items}. */
  public <T> DeviceBuffer<T> upload(Items<T> items) {
    DeviceBuffer<T> buffer = zeros(items.type, items.length);
    copy(items, buffer);
    return buffer;
  }

  /** Copies between items of one type and length, in Java's memory or on any devices. */
  public <T> void copy(Items<T> source, Items<T> destination) {
    Call.run(
        call ->
            Api.upsweep_copy(
                call.handle(this),
                source.pass(call, Access.SEND),
                destination.pass(call, Access.RECEIVE)));
  }

  /** Copies between 2-D arrays of one width and height, and leaves the padding as it is. */
  public <T> void copy(
      Items<T> source, Rows sourceRows, Items<T> destination, Rows destinationRows) {
    Call.run(
        call ->
            Api.upsweep_copy_2d(
                call.handle(this),
                source.pass(call, Access.SEND),
                sourceRows.pass(call),
                call.output(destination),
                destinationRows.pass(call)));
  }

  public <T> void fill(Items<T> items, T value) {
    Call.run(
        call ->
            Api.upsweep_fill(
                call.handle(this),
                items.pass(call, Access.RECEIVE),
                0,
                call.item(items.type, value)));
  }

  /** Sets every item that is not padding. */
  public <T> void fill(Items<T> items, Rows rows, T value) {
    Call.run(
        call ->
            Api.upsweep_fill(
                call.handle(this),
                call.output(items),
                rows.pass(call),
                call.item(items.type, value)));
  }

  /** Waits for all work queued so far, and reports, once, any invalid data that it found. */
  public void synchronize() {
    Call.run(call -> Api.upsweep_stream_synchronize(call.handle(this)));
  }

  /** Whether all work queued so far has run. It reports errors as a wait does. */
  public boolean isDone() {
    return Call.getBoolean((call, out) -> Api.upsweep_stream_is_done(call.handle(this), out));
  }

  /** An event that happens when the work queued so far has run. */
  public Event event() {
    return new Event(this);
  }

  /** Holds later work back until {@code event}, of any device, has happened. */
  public void waitFor(Event event) {
    Call.run(call -> Api.upsweep_stream_wait_for(call.handle(this), call.handle(event)));
  }

  /**
   * Runs {@code action} when the work queued so far has run, and holds later work back until it
   * returns. On a GPU it runs on a thread of the driver's, where it may not use or wait for a GPU.
   *
   * @return its outcome. What is chained to that runs on another thread, and may use a GPU.
   */
  public CompletableFuture<Void> onHost(Runnable action) {
    return new HostAction(action).queue(this);
  }

  /** Likewise, for an action that reads or writes part of a pinned buffer, through a copy. */
  public CompletableFuture<Void> onHost(DeviceView<?> pinned, Consumer<ByteBuffer> action) {
    return new HostAction(pinned, action).queue(this);
  }

  /**
   * Calls {@code use} at once with the address of {@code items}. Work on them that it queues on
   * {@link #cudaStream} is ordered with all other use of them, as Upsweep's own is.
   *
   * @param writes false if that work only reads
   */
  public void lend(DeviceView<?> items, boolean writes, LongConsumer use) {
    Call.run(
        call -> {
          Failure failure = call.failure();
          long context =
              Callbacks.register((address, b, c) -> failure.attempt(() -> use.accept(address)));
          call.onExit(() -> Callbacks.release(context));
          return Api.upsweep_stream_lend(
              call.handle(this), call.output(items), writes ? 1 : 0, Callbacks.HOST, context);
        });
  }

  /**
   * The scratch memory that the stream holds. It grows to what the hungriest call so far needed.
   */
  public long scratchBytes() {
    return Call.getLong((call, out) -> Api.upsweep_stream_scratch_bytes(call.handle(this), out));
  }

  /** Grows the scratch memory ahead of the calls that will need it. */
  public void reserveScratch(long bytes) {
    Call.run(
        call -> Api.upsweep_stream_reserve_scratch(call.handle(this), Call.size("bytes", bytes)));
  }

  /** Waits, and gives the scratch memory back to the system. */
  public void trimScratch() {
    Call.run(call -> Api.upsweep_stream_trim_scratch(call.handle(this)));
  }
}
