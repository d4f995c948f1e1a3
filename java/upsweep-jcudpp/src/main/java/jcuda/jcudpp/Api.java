package jcuda.jcudpp;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Structure;
import java.io.File;
import java.io.IOException;

/** The functions of libcudpp. Handles and the addresses of arrays are {@code long}s. */
final class Api {
  static {
    try {
      // A search by name would find an installed CUDPP before the jar's library.
      File library = Native.extractFromResourcePath("cudpp", Api.class.getClassLoader());
      Native.register(Api.class, NativeLibrary.getInstance(library.getPath()));
    } catch (IOException error) {
      throw new UnsatisfiedLinkError("cannot unpack the jar's libcudpp: " + error.getMessage());
    }
  }

  private Api() {}

  /** Loads the library, as any first use of this class does. */
  static void load() {}

  /** {@code CUDPPConfiguration}. */
  @Structure.FieldOrder({"algorithm", "op", "datatype", "options", "bucketMapper"})
  public static final class Configuration extends Structure implements Structure.ByValue {
    /** In cudpp.h, the suffix array and the end marker have other numbers than in JCudpp. */
    private static final int SUFFIX_ARRAY = 14;

    private static final int INVALID = 16;

    public int algorithm;
    public int op;
    public int datatype;
    public int options;
    public int bucketMapper;

    static Configuration of(CUDPPConfiguration config) {
      Configuration copy = new Configuration();
      copy.algorithm =
          switch (config.algorithm) {
            case CUDPPAlgorithm.CUDPP_SA -> SUFFIX_ARRAY;
            case CUDPPAlgorithm.CUDPP_SORT_INVALID -> INVALID;
            default -> config.algorithm;
          };
      copy.op = config.op;
      copy.datatype = config.datatype;
      copy.options = config.options;
      return copy;
    }
  }

  static native int cudppCreate(long[] instance);

  static native int cudppDestroy(long instance);

  static native int cudppPlan(
      long instance, long[] plan, Configuration config, long n, long rows, long rowPitch);

  static native int cudppPlan_1_1(
      long[] plan, Configuration config, long n, long rows, long rowPitch);

  static native int cudppDestroyPlan(long plan);

  static native int cudppScan(long plan, long out, long in, long n);

  static native int cudppMultiScan(long plan, long out, long in, long n, long rows);

  static native int cudppSegmentedScan(long plan, long out, long in, long flags, long n);

  static native int cudppCompact(long plan, long out, long count, long in, long flags, long n);

  static native int cudppReduce(long plan, long out, long in, long n);

  static native int cudppRadixSort(long plan, long keys, long values, long n);

  static native int cudppSort_1_1(long plan, long keys, long values, int keyBits, long n);

  static native int cudppMergeSort(long plan, long keys, long values, long n);

  static native int cudppStringSort(
      long plan, long bytes, long offsets, byte terminator, long n, long byteCount);

  static native int cudppSparseMatrix(
      long instance,
      long[] matrix,
      Configuration config,
      long entries,
      long rows,
      long values,
      long starts,
      long columns);

  static native int cudppDestroySparseMatrix(long matrix);

  static native int cudppSparseMatrixVectorMultiply(long matrix, long y, long x);

  static native int cudppRand(long plan, long out, long n);

  static native int cudppRandSeed(long plan, int seed);

  static native int cudppTridiagonal(
      long plan, long a, long b, long c, long d, long x, int size, int systems);

  static native int cudppCompress_2_1(
      long plan,
      long in,
      long index,
      long unused,
      long histogram,
      long offsets,
      long size,
      long words,
      long n);

  static native int cudppBurrowsWheelerTransform_2_1(
      long plan, long in, long out, long index, long n);

  static native int cudppMoveToFrontTransform(long plan, long in, long out, long n);

  static native int cudppListRank(
      long plan, long ordered, long values, long next, long head, long n);

  static native int cudppSuffixArray(long plan, long text, long suffixes, long n);

  // libcudpp_hash only forwards to the rest, so the jar does without it.

  static native int upsweep_cudppHashTable(long instance, long[] table, int[] config);

  static native int upsweep_cudppDestroyHashTable(long instance, long table);

  static native int upsweep_cudppHashInsert(long table, long keys, long values, long n);

  static native int upsweep_cudppHashRetrieve(long table, long keys, long values, long n);

  static native int upsweep_cudppMultivalueHashGetValuesSize(long table, int[] size);

  static native int upsweep_cudppMultivalueHashGetAllValues(long table, long[] address);
}
