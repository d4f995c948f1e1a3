package org.upsweep;

/**
 * Lists given by each node's successor, with fewer than 2^31 nodes. The tail's successor is -1. A
 * successor out of range, a cycle, or a node that the head does not reach is invalid data.
 */
public final class LinkedLists {
  private LinkedLists() {}

  /** Writes the number of steps from {@code head} to each node. */
  public static <I> void ranks(
      DeviceStream stream, Items<I> successors, long head, Items<I> ranks) {
    Call.run(
        call ->
            Api.upsweep_list_ranks(
                call.handle(stream),
                call.input(successors),
                Call.size("the head", head),
                call.output(ranks)));
  }

  /** Writes the nodes' values in the list's order. */
  public static <T> void values(
      DeviceStream stream, Items<?> successors, long head, Items<T> values, Items<T> ordered) {
    Call.run(
        call ->
            Api.upsweep_list_values(
                call.handle(stream),
                call.input(successors),
                Call.size("the head", head),
                call.input(values),
                call.output(ordered)));
  }
}
