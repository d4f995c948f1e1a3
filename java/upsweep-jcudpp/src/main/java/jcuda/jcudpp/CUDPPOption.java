package jcuda.jcudpp;

/** The bits of {@link CUDPPConfiguration#options}. */
public class CUDPPOption {
  public static final int CUDPP_OPTION_FORWARD = 0x1;
  public static final int CUDPP_OPTION_BACKWARD = 0x2;
  public static final int CUDPP_OPTION_EXCLUSIVE = 0x4;
  public static final int CUDPP_OPTION_INCLUSIVE = 0x8;
  public static final int CUDPP_OPTION_CTA_LOCAL = 0x10;
  public static final int CUDPP_OPTION_KEYS_ONLY = 0x20;
  public static final int CUDPP_OPTION_KEY_VALUE_PAIRS = 0x40;

  private CUDPPOption() {}

  /** The names of the options that are set, each followed by a space. */
  public static String stringFor(int n) {
    StringBuilder names = new StringBuilder();
    for (int bit = CUDPP_OPTION_FORWARD; bit <= CUDPP_OPTION_KEY_VALUE_PAIRS; bit <<= 1) {
      if ((n & bit) != 0) {
        names.append(Constants.name(CUDPPOption.class, bit)).append(' ');
      }
    }
    return n == 0 ? "(no CUDPPOption)" : names.toString();
  }
}
