package example;

import java.util.Arrays;
import org.upsweep.Upsweep;

/** Sorts an array. Run it with {@code mvn compile exec:java}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    int[] keys = {3, -1, 2};
    Upsweep.sort(keys);
    System.out.println(Arrays.toString(keys));
  }
}
