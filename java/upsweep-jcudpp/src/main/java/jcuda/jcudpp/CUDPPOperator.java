package jcuda.jcudpp;

/** What a scan or a reduction combines with. */
public class CUDPPOperator {
  public static final int CUDPP_ADD = 0;
  public static final int CUDPP_MULTIPLY = 1;
  public static final int CUDPP_MIN = 2;
  public static final int CUDPP_MAX = 3;
  public static final int CUDPP_OPERATOR_INVALID = 4;

  private CUDPPOperator() {}

  /** The constant's name. */
  public static String stringFor(int n) {
    return Constants.name(CUDPPOperator.class, n);
  }
}
