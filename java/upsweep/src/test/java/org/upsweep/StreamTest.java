package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Devices, streams, events and callbacks. */
class StreamTest extends OnEveryDevice {
  @Test
  void devicesOpenByName() {
    assertEquals(device.name(), Device.open(device.toString()).name());
    assertTrue(
        assertThrows(RuntimeException.class, () -> Device.open("tpu"))
            .getMessage()
            .contains("tpu"));
    assertFails(UpsweepException.Status.UNAVAILABLE, () -> Device.cuda(99));
  }

  @Test
  void onlyAGpuHasAttributesAndLimits() {
    if (!device.isGpu()) {
      assertThrows(
          UnsupportedOperationException.class, () -> device.attribute(Device.Attribute.WARP_SIZE));
      return;
    }
    for (Device.Attribute attribute : Device.Attribute.values()) {
      assertTrue(device.attribute(attribute) >= 0, attribute.name());
    }
    assertEquals(32, device.attribute(Device.Attribute.WARP_SIZE));
    device.setLimit(Device.Limit.STACK_BYTES, 2048);
    assertEquals(2048, device.limit(Device.Limit.STACK_BYTES));
    device.setCacheConfig(CacheConfig.PREFER_L1);
    assertEquals(CacheConfig.PREFER_L1, device.cacheConfig());
    device.setCacheConfig(CacheConfig.PREFER_NONE);
    device.setSharedMemConfig(SharedMemConfig.EIGHT_BYTE_BANK_SIZE);
    assertEquals(SharedMemConfig.FOUR_BYTE_BANK_SIZE, device.sharedMemConfig());
    int urgent = device.streamPriorities().mostUrgent();
    assertEquals(urgent, device.stream(urgent).priority());
  }

  @Test
  void eventsOrderAndTimeStreams() {
    DeviceStream other = device.stream();
    Event start = stream.event();
    Sort.keys(stream, zeros(1 << 20));
    Event end = stream.event();
    other.waitFor(end);
    other.synchronize();
    assertTrue(other.isDone() && end.isDone());
    assertTrue(end.since(start).compareTo(Duration.ZERO) > 0);
  }

  @Test
  void callbacksRunInTheStreamsOrder() {
    DeviceBuffer<Integer> pinned = stream.pinned(Type.I32, 1);
    stream.copy(ints(21), pinned);
    CompletableFuture<Void> doubled =
        stream.onHost(pinned, bytes -> bytes.putInt(0, 2 * bytes.getInt(0)));
    assertHolds(pinned, 42);
    doubled.join();
  }

  @Test
  void aCallbacksExceptionGoesToItsFuture() {
    RuntimeException error = new RuntimeException();
    CompletableFuture<Void> outcome =
        stream.onHost(
            () -> {
              throw error;
            });
    assertSame(error, assertThrows(CompletionException.class, outcome::join).getCause());
    assertHolds(ints(1), 1);
  }

  @Test
  void aCallbackMayCloseWhatItRunsOn() {
    DeviceStream own = device.stream();
    DeviceBuffer<Integer> pinned = own.pinned(Type.I32, 1);
    own.onHost(
            pinned,
            bytes -> {
              pinned.close();
              own.close();
            })
        .join();
    assertThrows(IllegalStateException.class, own::synchronize);
  }

  @Test
  void scratchIsReservedAndGivenBack() {
    stream.reserveScratch(1 << 20);
    assertTrue(stream.scratchBytes() >= 1 << 20);
    stream.trimScratch();
    assertEquals(0, stream.scratchBytes());
  }

  @Test
  void aThreadWithASmallStackIsEnough() throws Exception {
    FutureTask<Long> work =
        new FutureTask<>(
            () -> {
              DeviceBuffer<Long> keys =
                  stream.upload(Items.of(new Random(6).longs(300_000, 0, 1000).toArray()));
              Sort.keys(stream, keys);
              new Generator(stream, Generator.Engine.MT19937, 1)
                  .fill(stream, zeros(9), new Distribution.Bits());
              Text.compress(stream, text("abracadabra"));
              return new CompactingTable<>(stream, keys).size();
            });
    new Thread(null, work, "small", 256 << 10).start();
    assertEquals(1000, work.get());
  }
}
