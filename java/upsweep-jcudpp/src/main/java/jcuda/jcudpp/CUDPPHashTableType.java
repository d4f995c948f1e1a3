package jcuda.jcudpp;

/** The kinds of hash table. */
public class CUDPPHashTableType {
  public static final int CUDPP_BASIC_HASH_TABLE = 0;
  public static final int CUDPP_COMPACTING_HASH_TABLE = 1;
  public static final int CUDPP_MULTIVALUE_HASH_TABLE = 2;
  public static final int CUDPP_INVALID_HASH_TABLE = 3;

  private CUDPPHashTableType() {}

  /** The constant's name. */
  public static String stringFor(int n) {
    return Constants.name(CUDPPHashTableType.class, n);
  }
}
