package jcuda.jcudpp;

/** What the methods of {@link JCudpp} return. */
public class CUDPPResult {
  public static final int CUDPP_SUCCESS = 0;
  public static final int CUDPP_ERROR_INVALID_HANDLE = 1;
  public static final int CUDPP_ERROR_ILLEGAL_CONFIGURATION = 2;
  public static final int CUDPP_ERROR_INVALID_PLAN = 3;
  public static final int CUDPP_ERROR_INSUFFICIENT_RESOURCES = 4;
  public static final int CUDPP_ERROR_UNKNOWN = 9999;

  /** Never returned. */
  public static final int JCUDPP_INTERNAL_ERROR = 0x80000001;

  private CUDPPResult() {}

  /** The constant's name. */
  public static String stringFor(int n) {
    return Constants.name(CUDPPResult.class, n);
  }
}
