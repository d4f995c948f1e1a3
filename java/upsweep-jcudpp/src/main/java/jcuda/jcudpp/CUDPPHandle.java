package jcuda.jcudpp;

/** An instance, a plan, a matrix or a table, once the call that makes one has filled it in. */
public class CUDPPHandle {
  /** Replaced as a whole, so that no thread sees one object's number with another's shape. */
  volatile Target target = new Target(0xC0DABAD1, Shape.NONE);

  @Override
  public String toString() {
    return "CUDPPHandle[nativeID=0x" + Long.toHexString(target.id()) + "]";
  }

  record Target(long id, Shape shape) {
    int itemBytes() {
      return shape.itemBytes();
    }
  }
}
