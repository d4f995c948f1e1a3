package org.upsweep;

/** What a call does with an array, which decides the copies that Java's memory needs. */
enum Access {
  READ(true, false, false),
  UPDATE(true, true, false),
  /** The source of a copy. */
  SEND(true, false, true),
  /** Every item is written once, and none is read. */
  RECEIVE(false, true, true);

  final boolean reads;
  final boolean writes;

  /**
   * Whether another thread that changes the items meanwhile can spoil only the result. An algorithm
   * that counts keys and then moves them would write out of bounds, so it gets a copy.
   */
  final boolean survivesRaces;

  Access(boolean reads, boolean writes, boolean survivesRaces) {
    this.reads = reads;
    this.writes = writes;
    this.survivesRaces = survivesRaces;
  }
}
