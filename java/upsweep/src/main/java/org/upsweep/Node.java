package org.upsweep;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/**
 * Describes one step of a {@link Graph}. It is checked, and takes effect, when a graph takes it.
 */
public final class Node {
  /** What a node does. A CALL is a captured algorithm. */
  public enum Kind {
    KERNEL,
    COPY,
    MEMSET,
    HOST,
    CHILD,
    EMPTY,
    CALL
  }

  private final Call.Query create;

  Node(Call.Query create) {
    this.create = create;
  }

  public static Node memset(DeviceView<?> destination, Memset fill) {
    return new Node(
        (call, out) ->
            Api.upsweep_node_create_memset(call.output(destination), fill.pass(call), out));
  }

  public static <T> Node copy(DeviceView<T> source, DeviceView<T> destination) {
    return new Node(
        (call, out) ->
            Api.upsweep_node_create_copy(call.input(source), 0, call.output(destination), 0, out));
  }

  public static <T> Node copy(
      DeviceView<T> source, Rows sourceRows, DeviceView<T> destination, Rows destinationRows) {
    return new Node(
        (call, out) ->
            Api.upsweep_node_create_copy(
                call.input(source),
                sourceRows.pass(call),
                call.output(destination),
                destinationRows.pass(call),
                out));
  }

  /** Does {@link Kernel#launch}. */
  public static Node kernel(Kernel kernel, Launch launch, Argument... arguments) {
    List<Argument> list = List.of(arguments);
    return new Node(
        (call, out) ->
            Api.upsweep_node_create_kernel(
                call.handle(kernel),
                launch.pass(call),
                Argument.pass(call, list),
                list.size(),
                out));
  }

  /** Does {@link DeviceStream#onHost(Runnable)}. */
  public static Node host(Runnable action) {
    return new Node(new HostAction(action)::createNode);
  }

  /** Does {@link DeviceStream#onHost(DeviceView, Consumer)}. */
  public static Node host(DeviceView<?> pinned, Consumer<ByteBuffer> action) {
    return new Node(new HostAction(pinned, action)::createNode);
  }

  /** Runs all of {@code graph}. */
  public static Node child(Graph graph) {
    return new Node((call, out) -> Api.upsweep_node_create_child(call.handle(graph), out));
  }

  /** Does nothing, but lets many nodes wait for many others through one. */
  public static Node empty() {
    return new Node((call, out) -> Api.upsweep_node_create_empty(out));
  }

  long pass(Call call) {
    return call.temporary(create, Api::upsweep_node_destroy);
  }
}
