//! Graphs: capturing, building and replaying them.

use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;

use upsweep::graph::{Executable, Graph, NodeId};

use super::device::upsweep_device;
use crate::call::on_stream;
use crate::handle::{self, Object};
use crate::memory::{answer, answer_bytes, list, required, upsweep_bytes};
use crate::objects::upsweep_node;
use crate::objects::{Queue, upsweep_stream};
use crate::status::*;

/// Nodes on one device, numbered from 0 as they are added, and the dependencies between them. It
/// keeps their buffers alive. One call at a time may use it.
pub struct upsweep_graph(Mutex<Graph>);

impl Object for upsweep_graph {
    const KIND: &str = "graph";
}

/// A graph that is ready to replay. One call at a time may use it.
pub struct upsweep_executable(Mutex<Executable>);

impl Object for upsweep_executable {
    const KIND: &str = "executable";
}

pub(super) fn with_graph<T>(
    graph: *const upsweep_graph,
    body: impl FnOnce(&mut Graph) -> Result<T>,
) -> Result<T> {
    body(&mut *handle::exclusive::<upsweep_graph, _>(&handle::get(graph)?.0)?)
}

fn with_executable<T>(
    executable: *const upsweep_executable,
    body: impl FnOnce(&mut Executable) -> Result<T>,
) -> Result<T> {
    body(&mut *handle::exclusive::<upsweep_executable, _>(&handle::get(executable)?.0)?)
}

fn node_id(graph: &Graph, number: usize) -> Result<NodeId> {
    let unknown =
        || Failure::invalid("the node", format!("is {number}, of only {}", graph.nodes().len()));
    graph.nodes().nth(number).ok_or_else(unknown)
}

/// Makes a stream that runs nothing, and makes each call the next node of a graph. Host arrays, waits
/// and events give `UPSWEEP_ERROR_NOT_CAPTURABLE`. Destroying the stream gives the capture up.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_capture_begin(
    device: *const upsweep_device,
    capture: Option<&mut *mut upsweep_stream>,
) -> upsweep_status {
    handle::create(capture, || {
        Ok(upsweep_stream(Queue::Capture(handle::get(device)?.0.capture()?)))
    })
}

/// Destroys the capturing stream, and gives the graph of its calls.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_capture_finish(
    capture: *mut upsweep_stream,
    graph: Option<&mut *mut upsweep_graph>,
) -> upsweep_status {
    handle::create(graph, || {
        if let Queue::Live(_) = handle::get(capture)?.0 {
            return Err(Failure::invalid("the stream", "is no capture"));
        }
        let Queue::Capture(capture) = handle::take(capture)?.0 else {
            unreachable!("checked above")
        };
        Ok(upsweep_graph(Mutex::new(capture.finish())))
    })
}

/// An empty graph.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_create(
    device: *const upsweep_device,
    graph: Option<&mut *mut upsweep_graph>,
) -> upsweep_status {
    handle::create(graph, || Ok(upsweep_graph(Mutex::new(Graph::new(&handle::get(device)?.0)))))
}

/// A copy of `original`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_clone(
    original: *const upsweep_graph,
    graph: Option<&mut *mut upsweep_graph>,
) -> upsweep_status {
    handle::create(graph, || with_graph(original, |it| Ok(upsweep_graph(Mutex::new(it.clone())))))
}

/// Destroys the graph. Its executables live on.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_destroy(graph: *mut upsweep_graph) -> upsweep_status {
    handle::destroy(graph)
}

/// Adds a copy of `node` that runs after the `after_count` nodes in `after`, and gives its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_graph_add(
    graph: *const upsweep_graph,
    node: *const upsweep_node,
    after: *const usize,
    after_count: usize,
    number: Option<&mut usize>,
) -> upsweep_status {
    answer(number, || {
        // SAFETY: the caller gives so many numbers.
        let (node, after) = (handle::get(node)?, unsafe { list("after", after, after_count) }?);
        with_graph(graph, |graph| {
            let after: Vec<_> =
                after.iter().map(|&it| node_id(graph, it)).collect::<Result<_>>()?;
            Ok(graph.add(node.0.clone(), &after)?.index())
        })
    })
}

/// Makes node `after` wait for node `before`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_add_dependency(
    graph: *const upsweep_graph,
    before: usize,
    after: usize,
) -> upsweep_status {
    guard(|| {
        with_graph(graph, |it| Ok(it.add_dependency(node_id(it, before)?, node_id(it, after)?)?))
    })
}

/// The number of nodes.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_len(
    graph: *const upsweep_graph,
    len: Option<&mut usize>,
) -> upsweep_status {
    answer(len, || with_graph(graph, |graph| Ok(graph.nodes().len())))
}

/// A new handle to the node with this number.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_node(
    graph: *const upsweep_graph,
    number: usize,
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    handle::create(node, || {
        with_graph(graph, |it| Ok(upsweep_node(it.node(node_id(it, number)?)?.clone())))
    })
}

/// Writes the numbers of the nodes that one waits for directly, as many as `room` allows, to
/// `numbers`. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_graph_dependencies(
    graph: *const upsweep_graph,
    number: usize,
    numbers: *mut usize,
    room: usize,
    count: Option<&mut usize>,
) -> upsweep_status {
    answer(count, || {
        let ids = with_graph(graph, |graph| Ok(graph.dependencies(node_id(graph, number)?)?))?;
        for (place, id) in ids.iter().take(room).enumerate() {
            // SAFETY: the caller gives room for so many.
            unsafe {
                required("numbers", ptr::NonNull::new(numbers))?.add(place).write(id.index())
            };
        }
        Ok(ids.len())
    })
}

/// Replaces a node by one of the same kind. Executables that exist already do not change.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_update(
    graph: *const upsweep_graph,
    number: usize,
    node: *const upsweep_node,
) -> upsweep_status {
    guard(|| {
        with_graph(graph, |it| Ok(it.update(node_id(it, number)?, handle::get(node)?.0.clone())?))
    })
}

/// The graph in Graphviz's DOT language.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_to_dot(
    graph: *const upsweep_graph,
    dot: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(dot, || with_graph(graph, |graph| Ok(graph.to_dot())))
}

/// Makes the graph, as it is now, ready to replay. Nodes that could run at once, though one writes
/// what the other uses, give `UPSWEEP_ERROR_RACE`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_graph_instantiate(
    graph: *const upsweep_graph,
    executable: Option<&mut *mut upsweep_executable>,
) -> upsweep_status {
    handle::create(executable, || {
        with_graph(graph, |it| Ok(upsweep_executable(Mutex::new(it.instantiate()?))))
    })
}

/// Runs the graph as one call on `stream`, on what its arrays hold then.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_executable_replay(
    stream: *const upsweep_stream,
    executable: *const upsweep_executable,
) -> upsweep_status {
    on_stream(stream, |stream, _| with_executable(executable, |it| Ok(it.replay(stream)?)))
}

/// Replaces a node by one of the same kind, for later replays.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_executable_update(
    executable: *const upsweep_executable,
    number: usize,
    node: *const upsweep_node,
) -> upsweep_status {
    guard(|| {
        let node = handle::get(node)?.0.clone();
        with_executable(executable, |it| Ok(it.update(node_id(it.graph(), number)?, node)?))
    })
}

/// The `CUgraphExec`, until the next update; NULL on the CPU. Upsweep does not see launches of it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_executable_cuda(
    executable: *const upsweep_executable,
    cuda_graph: Option<&mut *mut c_void>,
) -> upsweep_status {
    answer(cuda_graph, || {
        with_executable(executable, |it| Ok(it.raw_handle().unwrap_or(ptr::null_mut())))
    })
}

/// Destroys the executable. A queued replay still runs.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_executable_destroy(
    executable: *mut upsweep_executable,
) -> upsweep_status {
    handle::destroy(executable)
}
