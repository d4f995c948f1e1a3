package org.upsweep;

/**
 * A stream that runs nothing, and makes each call the next node of a graph. Java's memory, waits
 * and events are refused as NOT_CAPTURABLE, and the capture can go on. Closing it gives the capture
 * up.
 */
public final class Capture extends DeviceStream {
  Capture(Device device) {
    super(device, (call, out) -> Api.upsweep_capture_begin(call.handle(device), out));
  }

  /** Closes this stream, and gives the graph of its calls. */
  public Graph finish() {
    Graph graph = new Graph((call, out) -> Api.upsweep_capture_finish(call.handle(this), out));
    close();
    return graph;
  }
}
