package org.upsweep;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Device code to load or link. The driver trusts the sizes in a binary's headers, so those that
 * Upsweep did not make come from {@link Unchecked#code}.
 */
public final class Code {
  /** What the bytes are. */
  public enum Kind {
    CUBIN(0),
    FATBINARY(2),
    /** An archive of host objects with device code in them. */
    LIBRARY(4),
    /** A host object with device code in it. */
    OBJECT(3),
    PTX(1);

    final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  final Kind kind;
  final byte[] bytes;

  Code(Kind kind, byte[] bytes) {
    this.kind = kind;
    this.bytes = bytes;
  }

  public static Code ptx(String text) {
    // The space keeps the driver from taking any text for a binary.
    return new Code(Kind.PTX, (" " + text).getBytes(UTF_8));
  }

  public Kind kind() {
    return kind;
  }

  /** A copy, to store. */
  public byte[] bytes() {
    return bytes.clone();
  }
}
