package jcuda.jcudpp;

import java.lang.reflect.Field;

/** Finds the names of the constants in JCudpp's classes. */
final class Constants {
  private Constants() {}

  static String name(Class<?> holder, int value) {
    try {
      for (Field constant : holder.getFields()) {
        if (constant.getInt(null) == value) {
          return constant.getName();
        }
      }
    } catch (IllegalAccessException error) {
      throw new AssertionError("the constants are public", error);
    }
    return "INVALID " + holder.getSimpleName() + ": " + value;
  }
}
