package org.upsweep.jcudpp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.function.IntFunction;
import jcuda.LogLevel;
import jcuda.jcudpp.CUDPPAlgorithm;
import jcuda.jcudpp.CUDPPConfiguration;
import jcuda.jcudpp.CUDPPDatatype;
import jcuda.jcudpp.CUDPPHandle;
import jcuda.jcudpp.CUDPPHashTableConfig;
import jcuda.jcudpp.CUDPPHashTableType;
import jcuda.jcudpp.CUDPPOperator;
import jcuda.jcudpp.CUDPPOption;
import jcuda.jcudpp.CUDPPResult;
import jcuda.jcudpp.JCudpp;
import org.junit.jupiter.api.Test;

/** The constants' values, and all that is printed. */
class NamesTest {
  private static void countFromZero(IntFunction<String> stringFor, String prefix, String names) {
    int value = 0;
    for (String name : names.split("\\s+")) {
      assertEquals(prefix + name, stringFor.apply(value++));
    }
  }

  @Test
  void constantsHaveTheValuesOfTheOldBinding() {
    countFromZero(
        CUDPPAlgorithm::stringFor,
        "CUDPP_",
        """
        SCAN SEGMENTED_SCAN COMPACT REDUCE SORT_RADIX SORT_MERGE SORT_STRING SPMVMULT RAND_MD5
        TRIDIAGONAL COMPRESS LISTRANK BWT MTF SORT_INVALID SA
        """);
    countFromZero(
        CUDPPDatatype::stringFor,
        "CUDPP_",
        "CHAR UCHAR SHORT USHORT INT UINT FLOAT DOUBLE LONGLONG ULONGLONG DATATYPE_INVALID");
    countFromZero(CUDPPOperator::stringFor, "CUDPP_", "ADD MULTIPLY MIN MAX OPERATOR_INVALID");
    countFromZero(
        CUDPPHashTableType::stringFor,
        "CUDPP_",
        "BASIC_HASH_TABLE COMPACTING_HASH_TABLE MULTIVALUE_HASH_TABLE INVALID_HASH_TABLE");
    countFromZero(
        bit -> CUDPPOption.stringFor(1 << bit).strip(),
        "CUDPP_OPTION_",
        "FORWARD BACKWARD EXCLUSIVE INCLUSIVE CTA_LOCAL KEYS_ONLY KEY_VALUE_PAIRS");
    countFromZero(
        error -> CUDPPResult.stringFor(error + 1),
        "CUDPP_ERROR_",
        "INVALID_HANDLE ILLEGAL_CONFIGURATION INVALID_PLAN INSUFFICIENT_RESOURCES");
    assertEquals("CUDPP_SUCCESS", CUDPPResult.stringFor(0));
    assertEquals("CUDPP_ERROR_UNKNOWN", CUDPPResult.stringFor(9999));
    assertEquals("JCUDPP_INTERNAL_ERROR", CUDPPResult.stringFor(-2147483647));
    assertEquals(-1, JCudpp.CUDPP_HASH_KEY_NOT_FOUND);
  }

  @Test
  void namesOtherNumbers() {
    assertEquals("INVALID CUDPPAlgorithm: 16", CUDPPAlgorithm.stringFor(16));
    assertEquals("CUDPP_OPTION_INCLUSIVE CUDPP_OPTION_KEYS_ONLY ", CUDPPOption.stringFor(0x28));
  }

  @Test
  void describesObjects() {
    CUDPPHashTableConfig table = new CUDPPHashTableConfig();
    table.kInputSize = 9;
    table.space_usage = 1.5f;
    assertEquals(
        "CUDPPHashTableConfig[CUDPP_BASIC_HASH_TABLE,kInputSize=9,space_usage=1.5]",
        table.toString());
    assertEquals(
        "CUDPPConfiguration[CUDPP_SCAN,CUDPP_ADD,CUDPP_CHAR,(no CUDPPOption)]",
        new CUDPPConfiguration().toString());
    assertEquals("CUDPPHandle[nativeID=0xffffffffc0dabad1]", new CUDPPHandle().toString());
  }

  @Test
  void logsCallsFromTheDebugLevelOn() {
    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true));
    try {
      for (LogLevel level : new LogLevel[] {LogLevel.LOG_INFO, LogLevel.LOG_DEBUG}) {
        JCudpp.setLogLevel(level);
        JCudpp.cudppDestroy(new CUDPPHandle());
      }
    } finally {
      JCudpp.setLogLevel(LogLevel.LOG_ERROR);
      System.setErr(standardError);
    }
    assertEquals("cudppDestroy: CUDPP_ERROR_INVALID_HANDLE", log.toString().strip());
  }
}
