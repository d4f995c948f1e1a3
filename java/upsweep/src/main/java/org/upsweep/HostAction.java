package org.upsweep;

import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Java code that runs in a stream's or a graph's order, perhaps on part of a pinned buffer. */
final class HostAction {
  private final DeviceView<?> items;
  private final LongConsumer code;

  HostAction(Runnable action) {
    Objects.requireNonNull(action);
    items = null;
    code = address -> action.run();
  }

  /** The action gets a copy: a view of the memory itself could be kept until after it is freed. */
  HostAction(DeviceView<?> items, Consumer<ByteBuffer> action) {
    Objects.requireNonNull(action);
    if (items.bytes() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(items.bytes() + " bytes do not fit a ByteBuffer");
    }
    int length = (int) items.bytes();
    this.items = items;
    code =
        address -> {
          byte[] copy = new Pointer(address).getByteArray(0, length);
          action.accept(ByteBuffer.wrap(copy).order(ByteOrder.nativeOrder()));
          new Pointer(address).write(0, copy, 0, length);
        };
  }

  CompletableFuture<Void> queue(DeviceStream stream) {
    if (stream instanceof Capture) {
      submit(stream, reportingToThread());
      return CompletableFuture.failedFuture(
          new IllegalStateException(
              "a captured action runs at each replay, so it has no one outcome"));
    }
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    LongConsumer code = this.code;
    submit(
        stream,
        new Callbacks.Target() {
          @Override
          public void call(long address, long b, long result) {
            try {
              code.accept(address);
              outcome.complete(null);
            } catch (Throwable error) {
              outcome.completeExceptionally(error);
            }
          }

          @Override
          public void released() {
            outcome.completeExceptionally(new CancellationException("the stream failed first"));
          }
        });
    // Keeps what the caller chains off the driver's thread.
    return outcome.whenCompleteAsync((none, error) -> {});
  }

  private void submit(DeviceStream stream, Callbacks.Target target) {
    Call.runOnce(
        call ->
            Api.upsweep_stream_on_host(
                call.handle(stream),
                items(call),
                Callbacks.HOST,
                Callbacks.register(target),
                Callbacks.RELEASE));
  }

  int createNode(Call call, long out) {
    return Api.upsweep_node_create_host(
        items(call),
        Callbacks.HOST,
        Callbacks.register(reportingToThread()),
        Callbacks.RELEASE,
        out);
  }

  private long items(Call call) {
    return items == null ? 0 : call.output(items);
  }

  private Callbacks.Target reportingToThread() {
    LongConsumer code = this.code;
    return (address, b, result) -> {
      try {
        code.accept(address);
      } catch (Throwable error) {
        Failure.reportUncaught(error);
      }
    };
  }
}
