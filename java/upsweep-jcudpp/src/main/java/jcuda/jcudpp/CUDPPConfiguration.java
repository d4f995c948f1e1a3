package jcuda.jcudpp;

/** What a plan or a matrix does. An algorithm ignores the fields that it has no use for. */
public class CUDPPConfiguration {
  /** A {@link CUDPPAlgorithm}. */
  public int algorithm;

  /** A {@link CUDPPOperator}. */
  public int op;

  /** A {@link CUDPPDatatype}. */
  public int datatype;

  /** Bits of {@link CUDPPOption}. */
  public int options;

  @Override
  public String toString() {
    return String.format(
        "CUDPPConfiguration[%s,%s,%s,%s]",
        CUDPPAlgorithm.stringFor(algorithm),
        CUDPPOperator.stringFor(op),
        CUDPPDatatype.stringFor(datatype),
        CUDPPOption.stringFor(options));
  }
}
