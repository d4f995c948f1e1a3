package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nothing else would notice a constant that differs from the C header's. */
class HeaderTest {
  private static String header;

  @BeforeAll
  static void readHeader() throws IOException {
    header =
        Files.readString(Path.of(System.getProperty("upsweep.dist"), "include", "upsweep.h"))
            .replaceAll("//.*", "");
  }

  private static int constant(String name) {
    Matcher definition = Pattern.compile("#define UPSWEEP_" + name + " (\\d+)").matcher(header);
    assertTrue(definition.find(), name);
    return Integer.parseInt(definition.group(1));
  }

  private static <E extends Enum<E>> void assertCodes(
      String prefix, E[] constants, ToIntFunction<E> code) {
    for (E value : constants) {
      assertEquals(constant(prefix + value.name()), code.applyAsInt(value), value.name());
    }
  }

  @Test
  void constantsHaveTheHeadersValues() {
    assertEquals(constant("ABI_VERSION"), Api.upsweep_abi_version());
    assertCodes("", Generator.Engine.values(), Enum::ordinal);
    assertCodes("ORDERING_", GeneratorOptions.Ordering.values(), Enum::ordinal);
    assertCodes("", Distribution.Uniform.Interval.values(), Enum::ordinal);
    assertCodes("POISSON_", Distribution.Poisson.Method.values(), Enum::ordinal);
    assertCodes("", Text.BwtOrder.values(), Enum::ordinal);
    assertCodes("QUANTILE_", Select.Method.values(), Enum::ordinal);
    assertCodes("", Merge.SetOperation.values(), Enum::ordinal);
    assertCodes("", Reduction.values(), reduction -> reduction.code);
    assertCodes("", Column.FloatOrder.values(), Enum::ordinal);
    assertCodes("", Code.Kind.values(), kind -> kind.code);
    assertCodes("", CacheConfig.values(), config -> config.code);
    for (Type<?> type :
        List.of(
            Type.I8, Type.U8, Type.I16, Type.U16, Type.I32, Type.U32, Type.I64, Type.U64, Type.F16,
            Type.BF16, Type.F32, Type.F64, Type.BOOL)) {
      assertEquals(constant(type.toString()), type.code);
    }
    assertEquals(
        Stream.of("INDEX", "ROW", "COLUMN", "PER_ITEM", "SCALAR", "PER_ROW", "FUSED")
            .map(HeaderTest::constant)
            .toList(),
        List.of(
            ExprBuilder.INDEX,
            ExprBuilder.ROW,
            ExprBuilder.COLUMN,
            ExprBuilder.PER_ITEM,
            ExprBuilder.SCALAR,
            ExprBuilder.PER_ROW,
            ExprBuilder.FUSED));
    for (UpsweepException.Status status : UpsweepException.Status.values()) {
      RuntimeException error = UpsweepException.last(constant("ERROR_" + status));
      assertEquals(status, assertInstanceOf(UpsweepException.class, error).status());
    }
  }

  @Test
  void bankSizesKeepTheirOrderAndMapByName() {
    assertEquals(
        "[DEFAULT_BANK_SIZE, EIGHT_BYTE_BANK_SIZE, FOUR_BYTE_BANK_SIZE]",
        Arrays.toString(SharedMemConfig.values()));
    assertEquals(constant("BANK_DEFAULT"), SharedMemConfig.DEFAULT_BANK_SIZE.code);
    assertEquals(constant("BANK_EIGHT_BYTES"), SharedMemConfig.EIGHT_BYTE_BANK_SIZE.code);
    assertEquals(constant("BANK_FOUR_BYTES"), SharedMemConfig.FOUR_BYTE_BANK_SIZE.code);
  }
}
