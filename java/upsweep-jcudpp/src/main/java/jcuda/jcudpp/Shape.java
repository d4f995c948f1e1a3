package jcuda.jcudpp;

import com.sun.jna.Pointer;

/**
 * What decides the sizes of a call's arrays, beside its arguments.
 *
 * @param itemBytes the size of an element, or of what a table's retrieval writes for a key
 * @param valueBytes the size of the value that goes with a key, or 0 if values are ignored
 * @param width a plan's row pitch, or a matrix's columns
 * @param height a matrix's rows
 * @param isOnCpu whether a table's contents came from Java's memory
 */
record Shape(int itemBytes, int valueBytes, long width, long height, boolean isOnCpu) {
  static final Shape NONE = new Shape(0, 0, 0, 0, false);
  private static final int CHUNK = 1 << 16;

  static Shape ofPlan(Api.Configuration config, long rowPitch) {
    boolean ignoresValues =
        config.algorithm == CUDPPAlgorithm.CUDPP_SORT_RADIX
            && (config.options & CUDPPOption.CUDPP_OPTION_KEYS_ONLY) != 0;
    return new Shape(
        CUDPPDatatype.size(config.datatype), ignoresValues ? 0 : Integer.BYTES, rowPitch, 0, false);
  }

  /** {@code columns} is the host address of a column for each of the entries. */
  static Shape ofMatrix(int itemBytes, long columns, long entries, long height) {
    long width = 0;
    for (long first = 0; first < entries; first += CHUNK) {
      int count = (int) Math.min(CHUNK, entries - first);
      for (int column : new Pointer(columns).getIntArray(first * Integer.BYTES, count)) {
        width = Math.max(width, Integer.toUnsignedLong(column) + 1);
      }
    }
    return new Shape(itemBytes, 0, width, height, false);
  }

  static Shape ofTable(int type) {
    int foundWords = type == CUDPPHashTableType.CUDPP_MULTIVALUE_HASH_TABLE ? 2 : 1;
    int valueBytes = type == CUDPPHashTableType.CUDPP_COMPACTING_HASH_TABLE ? 0 : Integer.BYTES;
    return new Shape(foundWords * Integer.BYTES, valueBytes, 0, 0, false);
  }

  Shape onCpu(boolean isOnCpu) {
    return new Shape(itemBytes, valueBytes, width, height, isOnCpu);
  }

  /** The elements from the start of a plan's first row to the end of its last, or -1. */
  long span(long length, long rows) {
    try {
      return rows == 0 ? 0 : Math.addExact(Math.multiplyExact(rows - 1, width), length);
    } catch (ArithmeticException overflow) {
      return -1;
    }
  }
}
