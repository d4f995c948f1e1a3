package org.upsweep;

/** A {@link Graph} that is ready to replay. One call at a time may use it. */
public final class Executable extends Resource {
  Executable(Graph graph) {
    super(
        new Handle(
            (call, out) -> Api.upsweep_graph_instantiate(call.handle(graph), out),
            Api::upsweep_executable_destroy));
  }

  /**
   * Runs the graph as one call on {@code stream}, on what its buffers hold then. An exception from
   * Java code in the graph goes to its thread's handler of uncaught exceptions.
   */
  public void replay(DeviceStream stream) {
    // Not tried again, since a part may have run.
    Call.runOnce(call -> Api.upsweep_executable_replay(call.handle(stream), call.handle(this)));
  }

  /** Replaces a node by one of the same kind, for later replays. */
  public void update(int number, Node node) {
    Call.run(call -> Api.upsweep_executable_update(call.handle(this), number, node.pass(call)));
  }

  /**
   * The {@code CUgraphExec}, until the next update; 0 on the CPU. Upsweep does not see its
   * launches.
   */
  public long cudaGraph() {
    return Call.getLong((call, out) -> Api.upsweep_executable_cuda(call.handle(this), out));
  }
}
