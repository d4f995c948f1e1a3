package org.upsweep;

import java.util.Arrays;

/** How a GPU divides its on-chip memory between the first-level cache and shared memory: a hint. */
public enum CacheConfig {
  PREFER_EQUAL(3),
  PREFER_L1(2),
  PREFER_NONE(0),
  PREFER_SHARED(1);

  /** The driver's number, which is not the ordinal. */
  final int code;

  CacheConfig(int code) {
    this.code = code;
  }

  static CacheConfig of(int code) {
    return Arrays.stream(values()).filter(config -> config.code == code).findAny().orElseThrow();
  }
}
