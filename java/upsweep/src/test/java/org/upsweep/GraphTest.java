package org.upsweep;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Graphs, captured and built by hand. */
class GraphTest extends OnEveryDevice {
  @Test
  void aCaptureRunsOnlyWhenReplayed() {
    DeviceBuffer<Integer> items = ints(3, 1, 2);
    Capture capture = device.capture();
    Sort.keys(capture, items);
    assertFails(UpsweepException.Status.NOT_CAPTURABLE, () -> items.toInts(capture));
    Scan.inclusive(capture, items, items, Operator.add());
    Graph graph = capture.finish();
    assertEquals(Node.Kind.CALL, graph.kind(1));
    Executable executable = graph.instantiate();
    graph.close();
    assertHolds(items, 3, 1, 2);
    executable.replay(stream);
    executable.replay(stream);
    assertHolds(items, 1, 4, 10);
  }

  @Test
  void nodesAreAddedReadAndUpdated() {
    DeviceBuffer<Integer> source = zeros(4);
    DeviceBuffer<Integer> copy = zeros(4);
    AtomicInteger replays = new AtomicInteger();
    Memset.Builder column = Memset.builder().value(7).elementSize(4).width(1).height(2).pitch(8);
    Graph graph = new Graph(device);
    int fill = graph.add(Node.memset(source, column.build()));
    int last =
        graph.add(Node.host(replays::incrementAndGet), graph.add(Node.copy(source, copy), fill));
    assertEquals(column.build(), graph.memset(fill));
    assertArrayEquals(new int[] {1}, graph.dependencies(last));
    assertTrue(graph.toDot().contains("digraph"));

    Executable executable = graph.copy().instantiate();
    executable.replay(stream);
    assertHolds(copy, 7, 0, 7, 0);
    executable.update(fill, Node.memset(source, column.value(8).build()));
    source.close();
    executable.replay(stream);
    assertHolds(copy, 8, 0, 8, 0);
    stream.synchronize();
    assertEquals(2, replays.get());
  }

  @Test
  void mistakesAreRefused() {
    DeviceBuffer<Integer> items = zeros(1);
    Node fill = Node.memset(items, Memset.builder().width(4).build());
    Graph inner = new Graph(device);
    inner.add(fill);
    Graph graph = new Graph(device);
    graph.add(Node.child(inner));
    graph.add(fill);
    assertFails(UpsweepException.Status.RACE, graph::instantiate);
    graph.addDependency(0, 1);
    assertFails(UpsweepException.Status.CYCLE, () -> graph.addDependency(1, 0));
    assertThrows(IllegalArgumentException.class, () -> graph.add(Node.empty(), -1));
    assertThrows(
        IndexOutOfBoundsException.class,
        () -> graph.add(Node.memset(items, Memset.builder().width(5).build())));
    assertEquals(2, graph.size());
  }
}
