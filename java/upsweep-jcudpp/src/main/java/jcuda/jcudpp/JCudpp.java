package jcuda.jcudpp;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;
import jcuda.CudaException;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.jcudpp.CUDPPHandle.Target;

/**
 * CUDPP's functions, whose contracts are in {@code cudpp.h}. Each returns a {@link CUDPPResult}.
 *
 * <p>A call with a pointer to CUDA's memory runs on that GPU. One whose pointers are all to Java
 * arrays or buffers runs on the CPU, and needs no driver. If such an array is too short for the
 * call, that throws {@link IllegalArgumentException}.
 */
public class JCudpp {
  /** What a missing key gets from a basic or compacting table. */
  public static final int CUDPP_HASH_KEY_NOT_FOUND = 0xFFFFFFFF;

  private static final int WORD = Integer.BYTES;
  private static final int BLOCK_BYTES = 4096;
  private static final int BLOCK_WORDS = 1537;

  private static volatile boolean exceptionsEnabled;
  private static volatile boolean logsCalls;

  static {
    initialize();
  }

  private JCudpp() {}

  /** Loads the native library, which loading this class has done already. */
  public static void initialize() {
    Api.load();
  }

  /** Makes every failure throw {@link CudaException}, in all threads. */
  public static void setExceptionsEnabled(boolean enabled) {
    exceptionsEnabled = enabled;
  }

  /** From {@code LOG_DEBUG} on, prints each call's name and result to standard error. */
  public static void setLogLevel(LogLevel logLevel) {
    logsCalls = logLevel.compareTo(LogLevel.LOG_DEBUG) >= 0;
  }

  /** Makes an instance of the library. */
  public static int cudppCreate(CUDPPHandle theCudpp) {
    return run(
        "cudppCreate",
        call -> create(call.required("theCudpp", theCudpp), Api::cudppCreate, () -> Shape.NONE));
  }

  /** Ends an instance. */
  public static int cudppDestroy(CUDPPHandle theCudpp) {
    return run("cudppDestroy", call -> Api.cudppDestroy(call.target("theCudpp", theCudpp).id()));
  }

  /** Makes a plan, which also serves larger calls. {@code rowPitch} counts elements. */
  public static int cudppPlan(
      CUDPPHandle cudppHandle,
      CUDPPHandle planHandle,
      CUDPPConfiguration config,
      long n,
      long rows,
      long rowPitch) {
    return run(
        "cudppPlan",
        call -> {
          long instance = call.target("cudppHandle", cudppHandle).id();
          Api.Configuration copy = Api.Configuration.of(call.required("config", config));
          return create(
              call.required("planHandle", planHandle),
              id -> Api.cudppPlan(instance, id, copy, n, rows, rowPitch),
              () -> Shape.ofPlan(copy, rowPitch));
        });
  }

  /** Makes a plan without an instance, as in CUDPP 1.1. */
  public static int cudppPlan(
      CUDPPHandle planHandle, CUDPPConfiguration config, long n, long rows, long rowPitch) {
    return run(
        "cudppPlan",
        call -> {
          Api.Configuration copy = Api.Configuration.of(call.required("config", config));
          return create(
              call.required("planHandle", planHandle),
              id -> Api.cudppPlan_1_1(id, copy, n, rows, rowPitch),
              () -> Shape.ofPlan(copy, rowPitch));
        });
  }

  /** Ends a plan. */
  public static int cudppDestroyPlan(CUDPPHandle plan) {
    return run("cudppDestroyPlan", call -> Api.cudppDestroyPlan(call.target("plan", plan).id()));
  }

  /** Scans: forward and inclusive, unless the plan's options say otherwise. */
  public static int cudppScan(CUDPPHandle planHandle, Pointer d_out, Pointer d_in, long n) {
    return run(
        "cudppScan",
        planHandle,
        (call, plan) ->
            Api.cudppScan(
                plan.id(),
                call.output("d_out", d_out, n, plan.itemBytes()),
                call.input("d_in", d_in, n, plan.itemBytes()),
                n));
  }

  /** Scans {@code n} elements of each row by themselves. */
  public static int cudppMultiScan(
      CUDPPHandle planHandle, Pointer d_out, Pointer d_in, long n, long numRows) {
    return run(
        "cudppMultiScan",
        planHandle,
        (call, plan) -> {
          long span = plan.shape().span(n, numRows);
          long out = call.output("d_out", d_out, span, plan.itemBytes());
          long in = call.input("d_in", d_in, span, plan.itemBytes());
          return Api.cudppMultiScan(plan.id(), out, in, n, numRows);
        });
  }

  /** Scans the segments whose lowest indices are flagged. */
  public static int cudppSegmentedScan(
      CUDPPHandle planHandle, Pointer d_out, Pointer d_idata, Pointer d_iflags, long n) {
    return run(
        "cudppSegmentedScan",
        planHandle,
        (call, plan) ->
            Api.cudppSegmentedScan(
                plan.id(),
                call.output("d_out", d_out, n, plan.itemBytes()),
                call.input("d_idata", d_idata, n, plan.itemBytes()),
                call.input("d_iflags", d_iflags, n, WORD),
                n));
  }

  /**
   * Copies the flagged elements, and writes their count as a {@code long}. A Java array that takes
   * them needs room for all {@code n}.
   */
  public static int cudppCompact(
      CUDPPHandle planHandle,
      Pointer d_out,
      Pointer d_numValidElements,
      Pointer d_in,
      Pointer d_isValid,
      long n) {
    return run(
        "cudppCompact",
        planHandle,
        (call, plan) ->
            Api.cudppCompact(
                plan.id(),
                call.output("d_out", d_out, n, plan.itemBytes()),
                call.output("d_numValidElements", d_numValidElements, 1, Long.BYTES),
                call.input("d_in", d_in, n, plan.itemBytes()),
                call.input("d_isValid", d_isValid, n, WORD),
                n));
  }

  /** Combines all elements into one. */
  public static int cudppReduce(CUDPPHandle planHandle, Pointer d_out, Pointer d_in, long n) {
    return run(
        "cudppReduce",
        planHandle,
        (call, plan) ->
            Api.cudppReduce(
                plan.id(),
                call.output("d_out", d_out, 1, plan.itemBytes()),
                call.input("d_in", d_in, n, plan.itemBytes()),
                n));
  }

  /** Sorts in place. The 32-bit values move unless they are null or the plan is for keys only. */
  public static int cudppRadixSort(
      CUDPPHandle planHandle, Pointer d_keys, Pointer d_values, long n) {
    return sort("cudppRadixSort", planHandle, d_keys, d_values, n, Api::cudppRadixSort);
  }

  /** CUDPP 2.0's name for {@link #cudppRadixSort}. */
  public static int cudppSort(CUDPPHandle planHandle, Pointer d_keys, Pointer d_values, long n) {
    return sort("cudppSort", planHandle, d_keys, d_values, n, Api::cudppRadixSort);
  }

  /** CUDPP 1.1's sort, by the low {@code keybits} bits. */
  public static int cudppSort(
      CUDPPHandle planHandle, Pointer d_keys, Pointer d_values, int keybits, long n) {
    return sort(
        "cudppSort",
        planHandle,
        d_keys,
        d_values,
        n,
        (plan, keys, values, count) -> Api.cudppSort_1_1(plan, keys, values, keybits, count));
  }

  /** Sorts in place. The 32-bit values move unless they are null. */
  public static int cudppMergeSort(
      CUDPPHandle planHandle, Pointer d_keys, Pointer d_values, long n) {
    return sort("cudppMergeSort", planHandle, d_keys, d_values, n, Api::cudppMergeSort);
  }

  /** Sorts the byte offsets of {@code n} strings that end in {@code termC}. */
  public static int cudppStringSort(
      CUDPPHandle planHandle,
      Pointer d_stringVals,
      Pointer d_address,
      byte termC,
      long n,
      long stringArrayLength) {
    return run(
        "cudppStringSort",
        planHandle,
        (call, plan) ->
            Api.cudppStringSort(
                plan.id(),
                call.input("d_stringVals", d_stringVals, stringArrayLength, 1),
                call.output("d_address", d_address, n, WORD),
                termC,
                n,
                stringArrayLength));
  }

  /** Copies a matrix from the host: {@code n} values and columns, and the starts of its rows. */
  public static int cudppSparseMatrix(
      CUDPPHandle cudppHandle,
      CUDPPHandle sparseMatrixHandle,
      CUDPPConfiguration config,
      long n,
      long rows,
      Pointer A,
      Pointer h_rowIndices,
      Pointer h_indices) {
    return run(
        "cudppSparseMatrix",
        call -> {
          long instance = call.target("cudppHandle", cudppHandle).id();
          Api.Configuration copy = Api.Configuration.of(call.required("config", config));
          int itemBytes = CUDPPDatatype.size(copy.datatype);
          long values = call.input("A", A, n, itemBytes);
          long starts = call.input("h_rowIndices", h_rowIndices, rows, WORD);
          long columns = call.input("h_indices", h_indices, n, WORD);
          return create(
              call.required("sparseMatrixHandle", sparseMatrixHandle),
              id -> Api.cudppSparseMatrix(instance, id, copy, n, rows, values, starts, columns),
              () -> Shape.ofMatrix(itemBytes, columns, n, rows));
        });
  }

  /** Ends a matrix. */
  public static int cudppDestroySparseMatrix(CUDPPHandle sparseMatrixHandle) {
    return run(
        "cudppDestroySparseMatrix",
        call ->
            Api.cudppDestroySparseMatrix(
                call.target("sparseMatrixHandle", sparseMatrixHandle).id()));
  }

  /** Adds the matrix times {@code d_x} to {@code d_y}. */
  public static int cudppSparseMatrixVectorMultiply(
      CUDPPHandle sparseMatrixHandle, Pointer d_y, Pointer d_x) {
    return run(
        "cudppSparseMatrixVectorMultiply",
        call -> {
          Target matrix = call.target("sparseMatrixHandle", sparseMatrixHandle);
          long y = call.output("d_y", d_y, matrix.shape().height(), matrix.itemBytes());
          long x = call.input("d_x", d_x, matrix.shape().width(), matrix.itemBytes());
          return Api.cudppSparseMatrixVectorMultiply(matrix.id(), y, x);
        });
  }

  /** Writes {@code n} words, which depend only on {@code n} and the seed. */
  public static int cudppRand(CUDPPHandle planHandle, Pointer d_out, long n) {
    return run(
        "cudppRand",
        planHandle,
        (call, plan) -> Api.cudppRand(plan.id(), call.output("d_out", d_out, n, WORD), n));
  }

  /** Sets the seed of a plan, which starts as 0. */
  public static int cudppRandSeed(CUDPPHandle planHandle, int seed) {
    return run("cudppRandSeed", planHandle, (call, plan) -> Api.cudppRandSeed(plan.id(), seed));
  }

  /** Solves {@code a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = d[i]} within each system. */
  public static int cudppTridiagonal(
      CUDPPHandle planHandle,
      Pointer a,
      Pointer b,
      Pointer c,
      Pointer d,
      Pointer x,
      int systemSize,
      int numSystems) {
    long n = (long) systemSize * numSystems;
    return run(
        "cudppTridiagonal",
        planHandle,
        (call, plan) ->
            Api.cudppTridiagonal(
                plan.id(),
                call.input("a", a, n, plan.itemBytes()),
                call.input("b", b, n, plan.itemBytes()),
                call.input("c", c, n, plan.itemBytes()),
                call.input("d", d, n, plan.itemBytes()),
                call.output("x", x, n, plan.itemBytes()),
                systemSize,
                numSystems));
  }

  /**
   * The BWT of rotations, move-to-front and a Huffman code. For each 4096 bytes, {@code
   * d_encodeOffset} needs a word and {@code d_compressed} 1537. {@code d_histSize} is unused.
   */
  public static int cudppCompress(
      CUDPPHandle planHandle,
      Pointer d_uncompressed,
      Pointer d_bwtIndex,
      Pointer d_histSize,
      Pointer d_hist,
      Pointer d_encodeOffset,
      Pointer d_compressedSize,
      Pointer d_compressed,
      long n) {
    long blocks = (n + BLOCK_BYTES - 1) / BLOCK_BYTES;
    return run(
        "cudppCompress",
        planHandle,
        (call, plan) ->
            Api.cudppCompress_2_1(
                plan.id(),
                call.input("d_uncompressed", d_uncompressed, n, 1),
                call.output("d_bwtIndex", d_bwtIndex, 1, WORD),
                0,
                call.output("d_hist", d_hist, 256, WORD),
                call.output("d_encodeOffset", d_encodeOffset, blocks, WORD),
                call.output("d_compressedSize", d_compressedSize, 1, WORD),
                call.output("d_compressed", d_compressed, blocks * BLOCK_WORDS, WORD),
                n));
  }

  /** Writes the last byte of each rotation, in their order, and the index of the text itself. */
  public static int cudppBurrowsWheelerTransform(
      CUDPPHandle planHandle, Pointer d_in, Pointer d_out, Pointer d_index, long n) {
    return run(
        "cudppBurrowsWheelerTransform",
        planHandle,
        (call, plan) ->
            Api.cudppBurrowsWheelerTransform_2_1(
                plan.id(),
                call.input("d_in", d_in, n, 1),
                call.output("d_out", d_out, n, 1),
                call.output("d_index", d_index, 1, WORD),
                n));
  }

  /** Writes each byte's place in a list that starts as 0 to 255. */
  public static int cudppMoveToFrontTransform(
      CUDPPHandle planHandle, Pointer d_in, Pointer d_out, long n) {
    return run(
        "cudppMoveToFrontTransform",
        planHandle,
        (call, plan) ->
            Api.cudppMoveToFrontTransform(
                plan.id(), call.input("d_in", d_in, n, 1), call.output("d_out", d_out, n, 1), n));
  }

  /** Writes the values in the order of the list, whose tail has -1 as its successor. */
  public static int cudppListRank(
      CUDPPHandle planHandle,
      Pointer d_ranked_values,
      Pointer d_unranked_values,
      Pointer d_next_indices,
      long head,
      long n) {
    return run(
        "cudppListRank",
        planHandle,
        (call, plan) ->
            Api.cudppListRank(
                plan.id(),
                call.output("d_ranked_values", d_ranked_values, n, plan.itemBytes()),
                call.input("d_unranked_values", d_unranked_values, n, plan.itemBytes()),
                call.input("d_next_indices", d_next_indices, n, WORD),
                head,
                n));
  }

  /** Writes {@code n + 1} words, of which the suffix array starts at word 1. */
  public static int cudppSuffixArray(
      CUDPPHandle planHandle, Pointer d_str, Pointer d_keys_sa, long n) {
    return run(
        "cudppSuffixArray",
        planHandle,
        (call, plan) ->
            Api.cudppSuffixArray(
                plan.id(),
                call.input("d_str", d_str, n, 1),
                call.output("d_keys_sa", d_keys_sa, n + 1, WORD),
                n));
  }

  /** Makes an empty table. */
  public static int cudppHashTable(
      CUDPPHandle cudppHandle, CUDPPHandle plan, CUDPPHashTableConfig config) {
    return run(
        "cudppHashTable",
        call -> {
          long instance = call.target("cudppHandle", cudppHandle).id();
          int type = call.required("config", config).type;
          int[] fields = {type, config.kInputSize, Float.floatToRawIntBits(config.space_usage)};
          return create(
              call.required("plan", plan),
              id -> Api.upsweep_cudppHashTable(instance, id, fields),
              () -> Shape.ofTable(type));
        });
  }

  /** Ends a table. */
  public static int cudppDestroyHashTable(CUDPPHandle cudppHandle, CUDPPHandle plan) {
    return run(
        "cudppDestroyHashTable",
        call -> {
          long instance = call.target("cudppHandle", cudppHandle).id();
          synchronized (call.required("plan", plan)) {
            return Api.upsweep_cudppDestroyHashTable(instance, plan.target.id());
          }
        });
  }

  /** Replaces a table's contents, which then live where the keys are. */
  public static int cudppHashInsert(CUDPPHandle plan, Pointer d_keys, Pointer d_vals, long n) {
    return run(
        "cudppHashInsert",
        call -> {
          synchronized (call.required("plan", plan)) {
            Target table = plan.target;
            long keys = call.input("d_keys", d_keys, n, WORD);
            long values = call.input("d_vals", d_vals, n, table.shape().valueBytes());
            plan.target =
                new Target(table.id(), table.shape().onCpu(Pointers.javaMemory(d_keys) != null));
            return Api.upsweep_cudppHashInsert(table.id(), keys, values, n);
          }
        });
  }

  /** Writes a word for each key, or from a multivalue table a start and a count. */
  public static int cudppHashRetrieve(CUDPPHandle plan, Pointer d_keys, Pointer d_vals, long n) {
    return run(
        "cudppHashRetrieve",
        call -> {
          Target table = call.target("plan", plan);
          long keys = call.input("d_keys", d_keys, n, WORD);
          long found = call.output("d_vals", d_vals, n, table.itemBytes());
          return Api.upsweep_cudppHashRetrieve(table.id(), keys, found, n);
        });
  }

  /** Sets {@code size[0]} to the length of a multivalue table's values array. */
  public static int cudppMultivalueHashGetValuesSize(CUDPPHandle plan, int[] size) {
    return run(
        "cudppMultivalueHashGetValuesSize",
        call -> {
          int[] answer = {call.required("size", size)[0]};
          int result =
              Api.upsweep_cudppMultivalueHashGetValuesSize(call.target("plan", plan).id(), answer);
          size[0] = answer[0];
          return result;
        });
  }

  /**
   * Makes {@code d_vals} point to a multivalue table's values array. On a GPU that lasts until the
   * next insert. On the CPU it is a copy, which {@link Pointer#getByteBuffer()} reads.
   */
  public static int cudppMultivalueHashGetAllValues(CUDPPHandle plan, Pointer d_vals) {
    return run(
        "cudppMultivalueHashGetAllValues",
        call -> {
          call.required("d_vals", d_vals);
          // An insert or the table's end would free the array during the copy.
          synchronized (call.required("plan", plan)) {
            return pointToValues(plan.target, d_vals);
          }
        });
  }

  private static int pointToValues(Target table, Pointer pointer) {
    long[] address = {0};
    int result = Api.upsweep_cudppMultivalueHashGetAllValues(table.id(), address);
    if (result == CUDPPResult.CUDPP_SUCCESS && table.shape().isOnCpu()) {
      int[] size = {0};
      result = Api.upsweep_cudppMultivalueHashGetValuesSize(table.id(), size);
      byte[] values = new byte[Math.multiplyExact(size[0], WORD)];
      if (values.length > 0) {
        new com.sun.jna.Pointer(address[0]).read(0, values, 0, values.length);
      }
      Pointers.redirect(pointer, 0, ByteBuffer.wrap(values));
    } else if (result == CUDPPResult.CUDPP_SUCCESS) {
      Pointers.redirect(pointer, address[0], null);
    }
    return result;
  }

  private interface Sort {
    int invoke(long plan, long keys, long values, long n);
  }

  private static int sort(
      String function, CUDPPHandle planHandle, Pointer keys, Pointer values, long n, Sort sort) {
    return run(
        function,
        planHandle,
        (call, plan) ->
            sort.invoke(
                plan.id(),
                call.output("d_keys", keys, n, plan.itemBytes()),
                values == null ? 0 : call.output("d_values", values, n, plan.shape().valueBytes()),
                n));
  }

  /** Lets {@code creator} fill in the handle, which some failures also do. */
  private static int create(
      CUDPPHandle handle, ToIntFunction<long[]> creator, Supplier<Shape> shape) {
    Target old = handle.target;
    long[] id = {old.id()};
    int result = creator.applyAsInt(id);
    handle.target =
        new Target(id[0], result == CUDPPResult.CUDPP_SUCCESS ? shape.get() : old.shape());
    return result;
  }

  private static int run(
      String function, CUDPPHandle planHandle, ToIntBiFunction<Call, Target> body) {
    return run(function, call -> body.applyAsInt(call, call.target("planHandle", planHandle)));
  }

  private static int run(String function, ToIntFunction<Call> body) {
    int result = Call.run(function, body);
    if (logsCalls) {
      System.err.println(function + ": " + CUDPPResult.stringFor(result));
    }
    if (exceptionsEnabled && result != CUDPPResult.CUDPP_SUCCESS) {
      throw new CudaException(CUDPPResult.stringFor(result));
    }
    return result;
  }
}
