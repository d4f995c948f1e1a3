package org.upsweep;

import java.util.Arrays;
import java.util.Locale;

/**
 * Nodes on one device, numbered from 0 as they are added, and the dependencies between them. It
 * keeps their buffers' memory alive. One call at a time may use it.
 */
public final class Graph extends Resource {
  /** An empty graph. */
  public Graph(Device device) {
    this((call, out) -> Api.upsweep_graph_create(call.handle(device), out));
  }

  Graph(Call.Query create) {
    super(new Handle(create, Api::upsweep_graph_destroy));
  }

  public Graph copy() {
    return new Graph((call, out) -> Api.upsweep_graph_clone(call.handle(this), out));
  }

  /** Adds a node that runs after those numbered {@code after}, and gives its number. */
  public int add(Node node, int... after) {
    long[] numbers = Arrays.stream(after).mapToLong(Graph::checked).toArray();
    return (int)
        Call.getLong(
            (call, out) ->
                Api.upsweep_graph_add(
                    call.handle(this), node.pass(call), call.longs(numbers), numbers.length, out));
  }

  /** Makes node {@code after} wait for node {@code before}. */
  public void addDependency(int before, int after) {
    Call.run(
        call ->
            Api.upsweep_graph_add_dependency(call.handle(this), checked(before), checked(after)));
  }

  /** Replaces a node by one of the same kind. Executables that exist already do not change. */
  public void update(int number, Node node) {
    Call.run(call -> Api.upsweep_graph_update(call.handle(this), checked(number), node.pass(call)));
  }

  /** The number of nodes. */
  public int size() {
    return (int) Call.getLong((call, out) -> Api.upsweep_graph_len(call.handle(this), out));
  }

  /** The nodes that one waits for directly. */
  public int[] dependencies(int number) {
    int room = size();
    return Call.read(
        (1 + room) * Long.BYTES,
        (call, out) ->
            Api.upsweep_graph_dependencies(
                call.handle(this), checked(number), out + Long.BYTES, room, out),
        out -> {
          int[] numbers = new int[(int) Math.min(room, out.getLong())];
          Arrays.setAll(numbers, index -> (int) out.getLong());
          return numbers;
        });
  }

  public Node.Kind kind(int number) {
    String kind =
        Call.getString((call, out) -> Api.upsweep_node_kind(node(number).pass(call), out));
    return Node.Kind.valueOf(kind.toUpperCase(Locale.ROOT));
  }

  /** A memset node's parameters. */
  public Memset memset(int number) {
    return Call.read(
        Memset.BYTES,
        (call, out) -> Api.upsweep_node_memset(node(number).pass(call), out),
        Memset::read);
  }

  private static long checked(int number) {
    return Call.size("a node's number", number);
  }

  private Node node(int number) {
    return new Node((call, out) -> Api.upsweep_graph_node(call.handle(this), checked(number), out));
  }

  /** The graph in Graphviz's DOT language. */
  public String toDot() {
    return Call.getString((call, out) -> Api.upsweep_graph_to_dot(call.handle(this), out));
  }

  /**
   * Makes the graph, as it is now, ready to replay. Nodes that could run at once, though one writes
   * what the other uses, are refused as a RACE.
   */
  public Executable instantiate() {
    return new Executable(this);
  }
}
