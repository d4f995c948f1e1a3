package jcuda.jcudpp;

/** What a hash table is like. */
public class CUDPPHashTableConfig {
  /** A {@link CUDPPHashTableType}. */
  public int type;

  /** Ignored: each insert sizes the table. */
  public int kInputSize;

  /** Slots for each key, brought within 1.05 to 2. */
  public float space_usage;

  @Override
  public String toString() {
    return String.format(
        "CUDPPHashTableConfig[%s,kInputSize=%s,space_usage=%s]",
        CUDPPHashTableType.stringFor(type), kInputSize, space_usage);
  }
}
