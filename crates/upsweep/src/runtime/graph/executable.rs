//! Replaying a graph.

use std::ffi::c_void;
use std::fmt;

use super::cuda::Instance;
use super::held::Held;
use super::node::Work;
use super::order::Order;
use super::{Graph, Node, NodeId};
use crate::backend::cpu::Cpu;
use crate::base::Result;
use crate::runtime::Stream;
use crate::runtime::host_call::HostCall;
use crate::runtime::stream::Queue;
use crate::runtime::submit::Leases;

/// A graph that is ready to replay. On a GPU it has scratch memory of its own.
///
/// It may be dropped while a replay is queued. That waits only if it has host functions.
pub struct Executable {
    graph: Graph,
    order: Order,
    /// All the memory that a replay uses.
    footprint: Vec<Held>,
    host_calls: Vec<HostCall>,
    instance: Option<Instance>,
}

impl Graph {
    /// Makes the graph, as it is now, ready to replay. On a GPU this compiles its kernels.
    ///
    /// # Errors
    /// [`Error::Race`](crate::Error::Race) for nodes that lack a dependency. A pitched array counts with its padding.
    /// A graph that is not one chain may have up to 32768 nodes.
    pub fn instantiate(&self) -> Result<Executable> {
        let order = Order::of(self)?;
        let instance = Instance::new(self, &order)?;
        let (footprint, host_calls) = (self.footprint(), self.host_calls());
        Ok(Executable { graph: self.clone(), order, footprint, host_calls, instance })
    }

    pub(super) fn footprint(&self) -> Vec<Held> {
        Held::merge(self.nodes.iter().flat_map(|node| &node.operands))
    }

    fn host_calls(&self) -> Vec<HostCall> {
        let of_node = |node: &Node| match &node.work {
            Work::Child(child) => child.0.host_calls(),
            _ => node.job().into_iter().cloned().collect(),
        };
        self.nodes.iter().flat_map(of_node).collect()
    }

    /// # Safety
    /// Nothing else may use the graph's memory in a conflicting way meanwhile.
    unsafe fn run_on_cpu(&self, order: &Order, cpu: &mut Cpu) -> Result<()> {
        order.sequence.iter().try_for_each(|&index| {
            let Node { work, operands } = &self.nodes[index];
            // SAFETY: a job was made for its operands, and the caller vouches for their use.
            unsafe {
                match work {
                    Work::Empty => Ok(()),
                    Work::Child(child) => child.0.run_on_cpu(&child.1, cpu),
                    Work::Job(job) => job.run_on_cpu(cpu, operands),
                }
            }
        })
    }
}

impl Executable {
    /// Runs the graph as one call on `stream`, which is ordered with other use of its buffers as
    /// any call is. On a [`Capture`](super::Capture) it becomes a child node.
    pub fn replay(&mut self, stream: &Stream) -> Result<()> {
        stream.device().check_owns("the graph", &self.graph.device)?;
        if let Queue::Recording(recording) = &stream.queue {
            return recording.append(Node::child(&self.graph)?);
        }
        self.host_calls.iter().for_each(|call| call.report_to(&stream.faults));
        match (&stream.queue, &mut self.instance) {
            (Queue::Cpu(cpu), _) => {
                let operands: Vec<_> = self.footprint.iter().map(Held::operand).collect();
                let mut leases = Leases::new();
                stream.admit(&operands, false, &mut leases)?;
                // SAFETY: the leases keep the memory ours.
                cpu.run(|cpu| unsafe { self.graph.run_on_cpu(&self.order, cpu) })
            }
            (Queue::Cuda(cuda), Some(instance)) => instance.launch(cuda, &self.footprint),
            _ => unreachable!("the stream and the graph have one device"),
        }
    }

    /// Replaces a node by one of the same kind, for later replays. A memset, copy or kernel is
    /// mostly changed in place; otherwise the graph is instantiated again.
    ///
    /// ```
    /// # use upsweep::{graph::{Graph, Memset, Node}};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (mut items, mut graph) = (stream.zeros::<u8>(2)?, Graph::new(stream.device()));
    /// let of = |value| Memset { value, element_size: 1, width: 2, height: 1, pitch: 0 };
    /// let id = graph.add(Node::memset(&mut items, of(1))?, &[])?;
    /// graph.update(id, Node::memset(&mut items, of(2))?)?;
    ///
    /// let mut executable = graph.instantiate()?;
    /// executable.update(id, Node::memset(&mut items, of(3))?)?;
    /// let node = executable.graph().node(id)?;
    /// assert_eq!((node.as_memset().unwrap().value, node.destination()), (3, Some(items.raw_address())));
    /// assert_eq!(executable.raw_handle().is_some(), stream.raw_handle().is_some());
    /// executable.replay(&stream)?;
    /// assert_eq!(items.to_vec()?, [3, 3]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn update(&mut self, id: NodeId, node: Node) -> Result<()> {
        let index = self.graph.check_update(id, &node)?;
        self.order.check_races(index, &node, &self.graph.nodes)?;
        let in_place =
            self.instance.as_mut().map_or(Ok(true), |instance| instance.update(index, &node))?;
        let replaced = std::mem::replace(&mut self.graph.nodes[index], node);
        if !in_place {
            self.instance = Instance::new(&self.graph, &self.order)
                .inspect_err(|_| self.graph.nodes[index] = replaced)?;
        }
        (self.footprint, self.host_calls) = (self.graph.footprint(), self.graph.host_calls());
        Ok(())
    }

    /// The graph with all updates so far.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The `CUgraphExec`, until the next update; `None` on the CPU. Upsweep does not see launches
    /// through it.
    pub fn raw_handle(&self) -> Option<*mut c_void> {
        self.instance.as_ref().map(Instance::raw)
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Executable").field(&self.graph).finish()
    }
}
