package jcuda.jcudpp;

/** What a plan is for, numbered as in the binding of CUDPP 2.1. */
public class CUDPPAlgorithm {
  public static final int CUDPP_SCAN = 0;
  public static final int CUDPP_SEGMENTED_SCAN = 1;
  public static final int CUDPP_COMPACT = 2;
  public static final int CUDPP_REDUCE = 3;
  public static final int CUDPP_SORT_RADIX = 4;
  public static final int CUDPP_SORT_MERGE = 5;
  public static final int CUDPP_SORT_STRING = 6;
  public static final int CUDPP_SPMVMULT = 7;
  public static final int CUDPP_RAND_MD5 = 8;
  public static final int CUDPP_TRIDIAGONAL = 9;
  public static final int CUDPP_COMPRESS = 10;
  public static final int CUDPP_LISTRANK = 11;
  public static final int CUDPP_BWT = 12;
  public static final int CUDPP_MTF = 13;

  /** No algorithm. */
  public static final int CUDPP_SORT_INVALID = 14;

  /** The suffix array. */
  public static final int CUDPP_SA = 15;

  private CUDPPAlgorithm() {}

  /** The constant's name. */
  public static String stringFor(int n) {
    return Constants.name(CUDPPAlgorithm.class, n);
  }
}
