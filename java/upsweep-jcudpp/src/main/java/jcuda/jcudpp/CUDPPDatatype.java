package jcuda.jcudpp;

/** The types of C: a {@code CUDPP_CHAR} is a Java {@code byte}. */
public class CUDPPDatatype {
  public static final int CUDPP_CHAR = 0;
  public static final int CUDPP_UCHAR = 1;
  public static final int CUDPP_SHORT = 2;
  public static final int CUDPP_USHORT = 3;
  public static final int CUDPP_INT = 4;
  public static final int CUDPP_UINT = 5;
  public static final int CUDPP_FLOAT = 6;
  public static final int CUDPP_DOUBLE = 7;
  public static final int CUDPP_LONGLONG = 8;
  public static final int CUDPP_ULONGLONG = 9;
  public static final int CUDPP_DATATYPE_INVALID = 10;

  private CUDPPDatatype() {}

  /** The constant's name. */
  public static String stringFor(int n) {
    return Constants.name(CUDPPDatatype.class, n);
  }

  /** An element's bytes, or 0 if the library will refuse the datatype. */
  static int size(int datatype) {
    return switch (datatype) {
      case CUDPP_CHAR, CUDPP_UCHAR -> 1;
      case CUDPP_SHORT, CUDPP_USHORT -> 2;
      case CUDPP_INT, CUDPP_UINT, CUDPP_FLOAT -> 4;
      case CUDPP_DOUBLE, CUDPP_LONGLONG, CUDPP_ULONGLONG -> 8;
      default -> 0;
    };
  }
}
