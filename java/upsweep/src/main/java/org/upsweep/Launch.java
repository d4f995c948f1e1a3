package org.upsweep;

/**
 * The shape of a kernel's launch. A grid without blocks launches nothing.
 *
 * @param sharedBytes each block's dynamic shared memory. Above 48 KiB, first set the kernel's
 *     MAX_DYNAMIC_SHARED_BYTES.
 * @param cooperative whether all blocks run at once, so that they may wait for each other
 */
public record Launch(Dim3 grid, Dim3 block, int sharedBytes, boolean cooperative) {
  /** A number of blocks or threads along each axis. */
  public record Dim3(int x, int y, int z) {
    public Dim3(int x) {
      this(x, 1, 1);
    }
  }

  public Launch(Dim3 grid, Dim3 block) {
    this(grid, block, 0, false);
  }

  /** Enough blocks of {@code threads} for a thread an item. */
  public static Launch covering(long items, int threads) {
    if (threads < 1) {
      throw new IllegalArgumentException("a block needs a thread, and was given " + threads);
    }
    long blocks = -Math.floorDiv(-Call.size("the number of items", items), threads);
    return new Launch(new Dim3(Math.toIntExact(blocks)), new Dim3(threads));
  }

  public Launch withSharedBytes(int bytes) {
    return new Launch(grid, block, bytes, cooperative);
  }

  long pass(Call call) {
    Struct struct = call.struct(32).putInt(grid.x).putInt(grid.y).putInt(grid.z);
    struct.putInt(block.x).putInt(block.y).putInt(block.z);
    return struct.putInt(sharedBytes).putInt(cooperative ? 1 : 0).address();
  }
}
