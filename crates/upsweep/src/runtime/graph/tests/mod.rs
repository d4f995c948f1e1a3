mod capture;
mod memset;

use super::*;
use crate::sort::{self, Order};
use crate::testing::*;
use crate::{Op, Pitched, Stream, scan};

fn bytes(value: u32, width: usize) -> Memset {
    Memset { value, element_size: 1, width, height: 1, pitch: 0 }
}

fn replay(graph: &Graph, stream: &Stream) {
    graph.instantiate().unwrap().replay(stream).unwrap();
}

/// Nodes are added in the wrong order, and the graph alone keeps the inner buffers.
fn every_kind(stream: &Stream) {
    let (mut halves, mut pinned) =
        (stream.zeros::<u8>(4).unwrap(), stream.pinned::<u8>(4).unwrap());
    let mut result = stream.zeros::<u8>(6).unwrap();
    let mut inner = Graph::new(stream.device());
    inner.add(Node::memset(halves.slice_mut(..2).unwrap(), bytes(1, 2)).unwrap(), &[]).unwrap();
    inner.add(Node::memset(halves.slice_mut(2..).unwrap(), bytes(2, 2)).unwrap(), &[]).unwrap();

    let mut graph = Graph::new(stream.device());
    let rows = |pitch| Pitched::new(2, 2, pitch).unwrap();
    let spread =
        graph.add(Node::copy_2d(&pinned, rows(2), &mut result, rows(3)).unwrap(), &[]).unwrap();
    let child = graph.add(Node::child(&inner).unwrap(), &[]).unwrap();
    let nothing = graph.add(Node::child(&Graph::new(stream.device())).unwrap(), &[]).unwrap();
    let join = graph.add(Node::empty(), &[child, nothing, child]).unwrap();
    let copy = graph.add(Node::copy(&halves, &mut pinned).unwrap(), &[join]).unwrap();
    let host =
        graph.add(Node::host_with(&mut pinned, |items| items.reverse()).unwrap(), &[copy]).unwrap();
    graph.add_dependency(host, spread).unwrap();
    assert_eq!(graph.dependencies(join).unwrap(), [child, nothing]);
    let kinds: Vec<_> = graph.nodes().map(|id| graph.node(id).unwrap().kind().name()).collect();
    assert_eq!(kinds, ["copy", "child", "child", "empty", "copy", "host"]);

    let mut executable = graph.instantiate().unwrap();
    drop((halves, pinned, inner, graph));
    executable.replay(stream).unwrap();
    drop(executable);
    assert_eq!(result.to_vec().unwrap(), [2, 2, 0, 1, 1, 0]);
    replay(&Graph::new(stream.device()), stream);
}

fn bad_shapes(stream: &Stream) {
    let mut items = stream.zeros::<u8>(4).unwrap();
    let mut graph = Graph::new(stream.device());
    let first = graph.add(Node::memset(&mut items, bytes(1, 4)).unwrap(), &[]).unwrap();
    let second = graph.add(Node::empty(), &[first]).unwrap();
    let third = graph.add(Node::memset(&mut items, bytes(2, 1)).unwrap(), &[]).unwrap();
    assert!(matches!(graph.instantiate(), Err(Error::Race { first: 0, second: 2 })));
    assert!(matches!(Node::child(&graph), Err(Error::Race { .. })));
    graph.add_dependency(second, third).unwrap();
    for (before, after) in [(third, first), (second, second)] {
        assert!(matches!(graph.add_dependency(before, after), Err(Error::Cycle { .. })));
    }
    let stranger = Graph::new(stream.device()).add(Node::empty(), &[]).unwrap();
    assert_eq!(
        graph.add(Node::empty(), &[stranger]).unwrap_err().to_string(),
        "node 0 is of another graph"
    );
    assert!(matches!(Node::copy(&[0u8; 4], &mut items), Err(Error::NotCapturable { .. })));

    let mut executable = graph.instantiate().unwrap();
    let guard = items.read().unwrap();
    assert!(matches!(executable.replay(stream), Err(Error::InUse { .. })));
    drop(guard);
    executable.replay(stream).unwrap();
    assert_eq!(items.to_vec().unwrap(), [2, 1, 1, 1]);
}

fn updates(stream: &Stream) {
    let [mut source, mut target, mut aside] = [(); 3].map(|()| stream.zeros::<u8>(4).unwrap());
    let mut graph = Graph::new(stream.device());
    let memset = graph.add(Node::memset(&mut source, bytes(1, 4)).unwrap(), &[]).unwrap();
    let copy = graph.add(Node::copy(&source, &mut target).unwrap(), &[memset]).unwrap();
    let loner = graph.add(Node::memset(&mut aside, bytes(9, 1)).unwrap(), &[]).unwrap();
    let mut executable = graph.instantiate().unwrap();
    let mut replay_with = |id, node: Result<Node>| {
        executable.update(id, node.unwrap())?;
        executable.replay(stream)
    };

    replay_with(memset, Node::memset(&mut source, bytes(2, 4))).unwrap();
    assert_eq!(target.to_vec().unwrap(), [2; 4]);
    // The driver cannot change a height in place.
    replay_with(memset, Node::memset(&mut source, Memset { height: 2, pitch: 2, ..bytes(3, 1) }))
        .unwrap();
    assert_eq!(target.to_vec().unwrap(), [3, 2, 3, 2]);
    let shorter = Node::copy(&stream.upload(&[7u8]).unwrap(), target.slice_mut(3..).unwrap());
    replay_with(copy, shorter).unwrap();
    assert_eq!(target.to_vec().unwrap(), [3, 2, 3, 7]);

    let refused = replay_with(loner, Node::memset(&mut target, bytes(4, 4)));
    assert!(matches!(refused, Err(Error::Race { first: 1, second: 2 })));
    let error = replay_with(copy, Ok(Node::empty())).unwrap_err();
    assert_eq!(error.to_string(), "node is of kind empty, but node 1 of kind copy");
    assert_eq!(executable.graph().node(memset).unwrap().as_memset().unwrap().value, 3);

    graph.update(memset, Node::memset(&mut source, bytes(5, 4)).unwrap()).unwrap();
    replay(&graph, stream);
    assert_eq!(target.to_vec().unwrap(), [5; 4]);
}

fn host_nodes(stream: &Stream) {
    let (mut graph, mut calls) = (Graph::new(stream.device()), 0);
    let second_call_panics = move || {
        calls += 1;
        assert_ne!(calls, 2);
    };
    let host = graph.add(Node::host(second_call_panics), &[]).unwrap();
    let mut executable = graph.instantiate().unwrap();
    for panics in [false, true, false] {
        executable.replay(stream).unwrap();
        assert_eq!(matches!(stream.synchronize(), Err(Error::Panicked { .. })), panics);
    }
    executable.update(host, Node::host(|| panic!("updated"))).unwrap();
    executable.replay(stream).unwrap();
    drop((graph, executable));
    assert_eq!(stream.synchronize().unwrap_err().to_string(), "a host function panicked: updated");
}

on_every_device! {
    small_of_every_kind: every_kind;
    bad_shapes_are_refused: bad_shapes;
    nodes_are_updated: updates;
    host_nodes_report_panics: host_nodes;
}

#[test]
fn a_graph_is_drawn_with_its_children() {
    let device = Device::cpu();
    let mut items = device.stream().unwrap().zeros::<u8>(4).unwrap();
    let capture = device.capture().unwrap();
    sort::keys(&capture, &mut items, Order::Ascending).unwrap();
    let mut graph = Graph::new(&device);
    let memset = graph.add(Node::memset(&mut items, bytes(255, 4)).unwrap(), &[]).unwrap();
    graph.add(Node::child(&capture.finish()).unwrap(), &[memset]).unwrap();
    let expected = r#"digraph {
  n0 [label="0: memset 0xff, 1 x 4 x 1 B"];
  n1 [label="1: child"];
  n0 -> n1;
  subgraph cluster_n1 { label="1: child";
  n1_0 [label="0: sort"];
  }
}
"#;
    assert_eq!(graph.to_dot(), expected);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_and_cpu_refuse_each_others_graphs() {
    let (gpu, cpu) = (gpu_stream(false), Device::cpu().stream().unwrap());
    for (ours, theirs) in [(&gpu, &cpu), (&cpu, &gpu)] {
        let mut graph = Graph::new(ours.device());
        let results = [
            graph
                .add(Node::memset(&mut theirs.zeros::<u8>(1).unwrap(), bytes(0, 1)).unwrap(), &[])
                .map(drop),
            graph.add(Node::child(&Graph::new(theirs.device())).unwrap(), &[]).map(drop),
            graph.instantiate().unwrap().replay(theirs),
        ];
        assert!(results.iter().all(|result| matches!(result, Err(Error::WrongDevice { .. }))));
    }
}
