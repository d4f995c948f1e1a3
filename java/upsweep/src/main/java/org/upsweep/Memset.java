package org.upsweep;

import java.nio.ByteBuffer;

/**
 * The parameters of a memset node. The element in row {@code r} and column {@code c} lies {@code r
 * * pitch + c * elementSize} bytes into the destination.
 *
 * @param value only its low {@code elementSize} bytes count
 * @param elementSize 1, 2 or 4 bytes
 * @param width the elements in a row; at least 1
 * @param height the number of rows; at least 1
 * @param pitch the bytes from row to row; ignored if there is one row
 */
public record Memset(int value, int elementSize, long width, long height, long pitch) {
  static final int BYTES = 32;

  /**
   * Starts from one row of zero bytes, whose width must be set. Rows have no padding by default.
   */
  public static Builder builder() {
    return new Builder();
  }

  static Memset read(ByteBuffer struct) {
    return new Memset(
        struct.getInt(), struct.getInt(), struct.getLong(), struct.getLong(), struct.getLong());
  }

  long pass(Call call) {
    Struct struct = call.struct(BYTES).putInt(value).putInt(elementSize);
    return struct.putLong(width).putLong(height).putLong(pitch).address();
  }

  /** Makes a {@link Memset}, which is checked when its node joins a graph. */
  public static final class Builder {
    private int value;
    private int elementSize = 1;
    private long width;
    private long height = 1;
    private Long pitch;

    private Builder() {}

    public Builder value(int value) {
      this.value = value;
      return this;
    }

    public Builder elementSize(int bytes) {
      elementSize = bytes;
      return this;
    }

    public Builder width(long elements) {
      width = elements;
      return this;
    }

    public Builder height(long rows) {
      height = rows;
      return this;
    }

    public Builder pitch(long bytes) {
      pitch = bytes;
      return this;
    }

    public Memset build() {
      return new Memset(
          value, elementSize, width, height, pitch == null ? width * elementSize : pitch);
    }
  }
}
