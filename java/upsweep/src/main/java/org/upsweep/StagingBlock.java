package org.upsweep;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Native memory for the copy of a Java array. Some is kept between calls, because the page faults
 * of new memory take longer than most algorithms.
 */
record StagingBlock(long buffer, long address, long bytes) {
  static final long MOST_SPARE_BYTES = 64 << 20;

  /** The last that was given back comes first. */
  private static final Deque<StagingBlock> SPARE = new ArrayDeque<>();

  static StagingBlock take(long bytes) {
    synchronized (SPARE) {
      for (StagingBlock block : SPARE) {
        if (bytes <= block.bytes && block.bytes <= 2 * bytes) {
          SPARE.remove(block);
          return block;
        }
      }
    }
    long buffer =
        Call.getLong(
            (call, out) -> Api.upsweep_buffer_create(call.handle(Device.HOST_STREAM), bytes, out));
    return new StagingBlock(
        buffer, Call.getLong((call, out) -> Api.upsweep_buffer_address(buffer, out)), bytes);
  }

  /** Frees those that were given back before. */
  static void trim() {
    keepAtMost(0);
  }

  void giveBack() {
    synchronized (SPARE) {
      SPARE.addFirst(this);
    }
    keepAtMost(MOST_SPARE_BYTES);
  }

  private static void keepAtMost(long bytes) {
    synchronized (SPARE) {
      while (SPARE.stream().mapToLong(StagingBlock::bytes).sum() > bytes) {
        Api.upsweep_buffer_destroy(SPARE.removeLast().buffer);
      }
    }
  }
}
