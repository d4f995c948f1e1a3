//! The objects that many functions take, apart from the functions that make them.

use upsweep::graph::{Capture, Node};
use upsweep::{Buffer, Stream};

use crate::handle::Object;

/// An ordered queue of work on one device, with scratch memory of its own. On a GPU, a call without
/// host arrays only queues its work, unless it says that it waits. On the CPU every call finishes
/// before it returns.
pub struct upsweep_stream(pub(crate) Queue);

pub(crate) enum Queue {
    Live(Stream),
    Capture(Capture),
}

impl Object for upsweep_stream {
    const KIND: &str = "stream";
}

impl upsweep_stream {
    pub(crate) fn get(&self) -> &Stream {
        match &self.0 {
            Queue::Live(stream) => stream,
            Queue::Capture(capture) => capture,
        }
    }
}

/// Bytes on a device. Each call that uses them waits, on the device, for the earlier calls that it
/// conflicts with, on whichever stream.
pub struct upsweep_buffer(pub(crate) Buffer<u8>);

impl Object for upsweep_buffer {
    const KIND: &str = "buffer";
}

/// One step of a graph. Its arrays must be in buffers, which it keeps alive.
pub struct upsweep_node(pub(crate) Node);

impl Object for upsweep_node {
    const KIND: &str = "node";
}
