package org.upsweep;

import java.nio.ByteBuffer;

/** Zeroed native memory of one {@link Call}, written field by field. */
record Struct(long address, ByteBuffer bytes) {
  /** Goes to the field at this offset. */
  Struct at(int offset) {
    bytes.position(offset);
    return this;
  }

  Struct putLong(long value) {
    bytes.putLong(value);
    return this;
  }

  Struct putInt(int value) {
    bytes.putInt(value);
    return this;
  }

  Struct putShort(int value) {
    bytes.putShort((short) value);
    return this;
  }
}
