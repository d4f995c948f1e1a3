package org.upsweep;

import java.util.Arrays;

/**
 * The width of shared memory's banks. Any may be asked for; every supported card has four bytes.
 */
public enum SharedMemConfig {
  DEFAULT_BANK_SIZE(0),
  EIGHT_BYTE_BANK_SIZE(2),
  FOUR_BYTE_BANK_SIZE(1);

  /** The driver's number, which is not the ordinal. */
  final int code;

  SharedMemConfig(int code) {
    this.code = code;
  }

  static SharedMemConfig of(int code) {
    return Arrays.stream(values()).filter(config -> config.code == code).findAny().orElseThrow();
  }
}
