package org.upsweep.jcudpp;

import java.nio.ByteOrder;
import jcuda.Pointer;

class JavaArraysTest extends Algorithms {
  @Override
  Pointer place(Pointer array, long bytes) {
    return array;
  }

  @Override
  void fetch(Pointer array, Pointer placed, long bytes) {}

  @Override
  int[] readValuesArray(Pointer values, int count) {
    int[] items = new int[count];
    values.getByteBuffer().order(ByteOrder.nativeOrder()).asIntBuffer().get(items);
    return items;
  }
}
