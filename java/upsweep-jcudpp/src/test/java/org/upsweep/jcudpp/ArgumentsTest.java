package org.upsweep.jcudpp;

import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SA;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SCAN;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SORT_INVALID;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SORT_RADIX;
import static jcuda.jcudpp.CUDPPAlgorithm.CUDPP_SPMVMULT;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_DOUBLE;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_INT;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_SHORT;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_UCHAR;
import static jcuda.jcudpp.CUDPPDatatype.CUDPP_USHORT;
import static jcuda.jcudpp.CUDPPHashTableType.CUDPP_MULTIVALUE_HASH_TABLE;
import static jcuda.jcudpp.CUDPPResult.CUDPP_ERROR_ILLEGAL_CONFIGURATION;
import static jcuda.jcudpp.CUDPPResult.CUDPP_ERROR_INVALID_HANDLE;
import static jcuda.jcudpp.CUDPPResult.CUDPP_ERROR_INVALID_PLAN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcudpp.CUDPPHandle;
import jcuda.jcudpp.JCudpp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The kinds of pointer, and calls that are wrong. */
class ArgumentsTest extends Fixture {
  private final Pointer four = Pointer.to(new int[4]);

  private static String refusal(Executable call) {
    return assertThrows(IllegalArgumentException.class, call).getMessage();
  }

  @Test
  void takesCharsAndShorts() {
    char[] chars = {0xFFFF, 'b', 'a'};
    short[] shorts = {3, -1, 2};
    ok(JCudpp.cudppRadixSort(plan(CUDPP_SORT_RADIX, CUDPP_USHORT, 0), Pointer.to(chars), null, 3));
    ok(JCudpp.cudppRadixSort(plan(CUDPP_SORT_RADIX, CUDPP_SHORT, 0), Pointer.to(shorts), null, 3));
    assertArrayEquals(new char[] {'a', 'b', 0xFFFF}, chars);
    assertArrayEquals(new short[] {-1, 2, 3}, shorts);
  }

  @Test
  void takesBuffersFromTheirPositions() {
    IntBuffer direct = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asIntBuffer();
    IntBuffer slice = IntBuffer.wrap(new int[] {9, 9, 1, 2}).position(1).slice().position(1);
    ok(
        JCudpp.cudppScan(
            plan(CUDPP_SCAN, CUDPP_INT, 0),
            Pointer.toBuffer(direct.position(1)),
            Pointer.toBuffer(slice),
            2));
    assertEquals(IntBuffer.wrap(new int[] {0, 1, 3, 0}), direct.rewind());
  }

  @Test
  void takesBytesWithinWiderItems() {
    int[] words = {0x01010101, 0x01010101};
    Pointer middle = Pointer.to(words).withByteOffset(3);
    ok(JCudpp.cudppScan(plan(CUDPP_SCAN, CUDPP_UCHAR, 0), middle, middle, 3));
    assertArrayEquals(new int[] {0x01010101, 0x01010302}, words);
  }

  @Test
  void refusesJavaMemoryThatIsTooShort() {
    CUDPPHandle scan = plan(configuration(CUDPP_SCAN, CUDPP_INT, 0), 3);
    assertEquals(
        "Parameter 'd_out' of cudppScan needs 5 items of 4 bytes, but points to byte 0 of 16",
        refusal(() -> JCudpp.cudppScan(scan, four, four, 5)));
    refusal(() -> JCudpp.cudppScan(scan, four, four, -1));
    refusal(() -> JCudpp.cudppScan(scan, four, four.withByteOffset(4), 4));
    refusal(() -> JCudpp.cudppScan(scan, four, four.withByteOffset(-4), 1));
    refusal(() -> JCudpp.cudppMultiScan(scan, four, four, 2, 2));
    refusal(() -> JCudpp.cudppMultiScan(scan, four, four, 2, Long.MAX_VALUE));
    refusal(() -> JCudpp.cudppScan(plan(CUDPP_SCAN, CUDPP_DOUBLE, 0), four, four, 3));
    refusal(() -> JCudpp.cudppSuffixArray(plan(CUDPP_SA, CUDPP_UCHAR, 0), four, four, 4));
    refusal(() -> JCudpp.cudppHashRetrieve(table(CUDPP_MULTIVALUE_HASH_TABLE), four, four, 3));

    CUDPPHandle matrix = new CUDPPHandle();
    ok(
        JCudpp.cudppSparseMatrix(
            instance,
            matrix,
            configuration(CUDPP_SPMVMULT, CUDPP_INT, 0),
            1,
            1,
            four,
            four,
            Pointer.to(new int[] {4})));
    refusal(() -> JCudpp.cudppSparseMatrixVectorMultiply(matrix, four, four));
    ok(JCudpp.cudppDestroySparseMatrix(matrix));
  }

  @Test
  void refusesToWriteAReadOnlyBuffer() {
    Pointer frozen = Pointer.to(ByteBuffer.allocateDirect(4).asReadOnlyBuffer());
    CUDPPHandle plan = plan(CUDPP_SCAN, CUDPP_INT, 0);
    ok(JCudpp.cudppScan(plan, four, frozen, 1));
    assertEquals(
        "Parameter 'd_out' is read-only for cudppScan",
        refusal(() -> JCudpp.cudppScan(plan, frozen, four, 1)));
  }

  @Test
  void namesANullArgument() {
    CUDPPHandle plan = plan(CUDPP_SCAN, CUDPP_INT, 0);
    assertEquals(
        "Parameter 'd_out' is null for cudppScan",
        assertThrows(NullPointerException.class, () -> JCudpp.cudppScan(plan, null, four, 0))
            .getMessage());
    assertThrows(NullPointerException.class, () -> JCudpp.cudppScan(null, four, four, 4));
    assertThrows(NullPointerException.class, () -> JCudpp.cudppPlan(instance, plan, null, 1, 1, 0));
  }

  @Test
  void returnsResultCodes() {
    CUDPPHandle plan = new CUDPPHandle();
    assertEquals(CUDPP_ERROR_INVALID_HANDLE, JCudpp.cudppScan(plan, four, four, 4));
    assertEquals(
        CUDPP_ERROR_ILLEGAL_CONFIGURATION,
        JCudpp.cudppPlan(
            instance, plan, configuration(CUDPP_SORT_INVALID, CUDPP_UCHAR, 0), 4, 1, 0));
    // In cudpp.h, the number of CUDPP_SA here is the multisplit's, and the next has no meaning.
    assertEquals(
        CUDPP_ERROR_ILLEGAL_CONFIGURATION,
        JCudpp.cudppPlan(instance, plan, configuration(CUDPP_SA + 1, CUDPP_UCHAR, 0), 4, 1, 0));
    ok(JCudpp.cudppPlan(instance, plan, configuration(CUDPP_SCAN, CUDPP_INT, 0), 4, 1, 0));
    assertEquals(CUDPP_ERROR_INVALID_PLAN, JCudpp.cudppReduce(plan, four, four, 4));
    assertEquals(CUDPP_ERROR_ILLEGAL_CONFIGURATION, JCudpp.cudppScan(plan, new Pointer(), four, 4));
    assertEquals(CUDPP_ERROR_ILLEGAL_CONFIGURATION, JCudpp.cudppMultiScan(plan, four, four, 2, 2));
    ok(JCudpp.cudppDestroyPlan(plan));
    assertEquals(CUDPP_ERROR_INVALID_HANDLE, JCudpp.cudppScan(plan, four, four, 4));
    assertEquals(CUDPP_ERROR_INVALID_HANDLE, JCudpp.cudppDestroyPlan(plan));
  }

  @Test
  void throwsOnceExceptionsAreEnabled() {
    JCudpp.initialize();
    JCudpp.setExceptionsEnabled(true);
    CUDPPHandle plan = plan(CUDPP_SCAN, CUDPP_INT, 0);
    assertEquals(
        "CUDPP_ERROR_INVALID_PLAN",
        assertThrows(CudaException.class, () -> JCudpp.cudppRandSeed(plan, 1)).getMessage());
  }
}
