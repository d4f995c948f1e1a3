package org.upsweep;

/** Options of the driver's compiler and linker. A new one has the defaults. */
public final class JitOptions {
  private static final int HIGHEST_LEVEL = 4;

  private int maxRegisters;
  private int threadsPerBlock;
  private int optimizationLevel = HIGHEST_LEVEL;
  private int architecture;
  private int cachesLoads;
  private int prefersPtx;
  private int debugInfo;
  private int lineInfo;
  private int verbose;

  public JitOptions maxRegisters(int registers) {
    maxRegisters = registers;
    return this;
  }

  /** A block size that the use of registers should allow. */
  public JitOptions threadsPerBlock(int threads) {
    threadsPerBlock = threads;
    return this;
  }

  /** From 0 to 4, the default. */
  public JitOptions optimizationLevel(int level) {
    if (level < 0 || level > HIGHEST_LEVEL) {
      throw new IllegalArgumentException("the level of optimisation is 0 to 4, not " + level);
    }
    optimizationLevel = level;
    return this;
  }

  /** Such as 90 for {@code sm_90}; the device's by default. */
  public JitOptions architecture(int architecture) {
    this.architecture = architecture;
    return this;
  }

  /** Whether global loads go through the first-level cache. */
  public JitOptions cachesLoads(boolean caches) {
    cachesLoads = caches ? 1 : -1;
    return this;
  }

  /** Whether a fat binary without a matching cubin gives its PTX, or its nearest cubin. */
  public JitOptions prefersPtx(boolean prefers) {
    prefersPtx = prefers ? 1 : -1;
    return this;
  }

  /** Adds what a debugger needs. */
  public JitOptions debugInfo() {
    debugInfo = 1;
    return this;
  }

  /** Adds the line numbers that a profiler needs. */
  public JitOptions lineInfo() {
    lineInfo = 1;
    return this;
  }

  /** Logs each kernel's use of registers and memory. */
  public JitOptions verbose() {
    verbose = 1;
    return this;
  }

  long pass(Call call) {
    Struct struct = call.sized(40).putInt(maxRegisters).putInt(threadsPerBlock);
    struct.putInt(HIGHEST_LEVEL - optimizationLevel).putInt(architecture);
    struct.putInt(cachesLoads).putInt(prefersPtx).putShort(debugInfo).putShort(lineInfo);
    return struct.putInt(verbose).address();
  }
}
