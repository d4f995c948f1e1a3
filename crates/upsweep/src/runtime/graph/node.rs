//! What a graph is made of. A node is a job with its operands, as a stream would have got them.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::held::Held;
use super::order::Order;
use super::{Graph, Memset};
use crate::backend::cpu::Cpu;
use crate::backend::cuda::Gpu;
use crate::base::{Error, Result};
use crate::runtime::host_call::HostCall;
use crate::runtime::module::{Arguments, Function, KernelCall, Launch};
use crate::runtime::named::named_enum;
use crate::runtime::transfer::Transfer;
use crate::runtime::{Device, Job, Operand, Pitched, View, ViewMut};

named_enum! {
    /// What a node does.
    NodeKind {
        /// Launches the user's kernel.
        Kernel = 0, "kernel";
        /// Copies.
        Copy = 1, "copy";
        /// Fills with an element of 1, 2 or 4 bytes.
        Memset = 2, "memset";
        /// Calls a function on the host.
        Host = 3, "host";
        /// Runs another graph.
        Child = 4, "child";
        /// Only joins dependencies.
        Empty = 5, "empty";
        /// A captured call of this library, such as a sort.
        Call = -1, "call";
    }
}

/// One step of a [`Graph`]. Its arrays must be parts of buffers, which it keeps alive.
///
/// ```
/// # use upsweep::{Pitched, graph::{Graph, Node}};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut items, mut copy) = (stream.pinned::<u8>(4)?, stream.zeros::<u8>(4)?);
/// let mut inner = Graph::new(stream.device());
/// inner.add(Node::host(|| println!("replayed")), &[])?;
///
/// let (mut graph, rows) = (Graph::new(stream.device()), Pitched::new(1, 2, 2)?);
/// let write = graph.add(Node::host_with(&mut items, |items| items.fill(3))?, &[])?;
/// let read = graph.add(Node::copy_2d(&items, rows, &mut copy, rows)?, &[write])?;
/// let (child, join) = (graph.add(Node::child(&inner)?, &[])?, graph.add(Node::empty(), &[read])?);
/// graph.add_dependency(child, join)?;
/// assert_eq!((graph.nodes().len(), join.index(), graph.dependencies(read)?), (4, 3, vec![write]));
/// assert_eq!(graph.node(child)?.kind().name(), Node::child(&inner)?.kind().name());
/// assert!(graph.to_dot().starts_with("digraph"));
///
/// graph.instantiate()?.replay(&stream)?;
/// assert_eq!(copy.to_vec()?, [3, 0, 3, 0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone)]
pub struct Node {
    pub(super) work: Work,
    pub(super) operands: Vec<Held>,
}

#[derive(Clone)]
pub(super) enum Work {
    Empty,
    Child(Arc<(Graph, Order)>),
    Job(Arc<dyn AnyJob>),
}

impl Node {
    /// Fills rows of `destination`, and leaves the padding between them as it is.
    ///
    /// # Errors
    /// Whatever breaks the rules of [`Memset`], and rows that end outside `destination`.
    pub fn memset<'a, T: Pod>(
        destination: impl Into<ViewMut<'a, T>>,
        memset: Memset,
    ) -> Result<Self> {
        let (job, operand) = memset.check(destination.into())?;
        Self::of_job(job, &[operand])
    }

    /// [`Stream::copy`](crate::Stream::copy) within the graph's device, pinned buffers included.
    pub fn copy<'a, T: Pod>(
        source: impl Into<View<'a, T>>,
        destination: impl Into<ViewMut<'a, T>>,
    ) -> Result<Self> {
        let (job, operands) = Transfer::flat(source.into(), destination.into())?;
        Self::of_job(job, &operands)
    }

    /// [`Stream::copy_2d`](crate::Stream::copy_2d), likewise.
    pub fn copy_2d<'a, T: Pod>(
        source: impl Into<View<'a, T>>,
        source_rows: Pitched,
        destination: impl Into<ViewMut<'a, T>>,
        destination_rows: Pitched,
    ) -> Result<Self> {
        let (job, operands) =
            Transfer::pitched(source.into(), source_rows, destination.into(), destination_rows)?;
        Self::of_job(job, &operands)
    }

    /// [`Stream::launch`](crate::Stream::launch).
    ///
    /// # Safety
    /// As for that function, at each replay.
    pub unsafe fn kernel(
        function: &Function,
        launch: Launch,
        arguments: Arguments,
    ) -> Result<Self> {
        let (job, operands) = KernelCall::new(function, launch, arguments)?;
        Self::of_job(job, &operands)
    }

    /// [`Stream::on_host`](crate::Stream::on_host). The stream of the latest replay reports a panic.
    pub fn host(function: impl FnMut() + Send + 'static) -> Self {
        let job = Erased(HostCall::plain(function, &Arc::default()));
        Self { work: Work::Job(Arc::new(job)), operands: Vec::new() }
    }

    /// [`Stream::on_host_with`](crate::Stream::on_host_with).
    pub fn host_with<'a, T: Pod>(
        items: impl Into<ViewMut<'a, T>>,
        function: impl FnMut(&mut [T]) + Send + 'static,
    ) -> Result<Self> {
        let (job, operand) = HostCall::with_items(items.into(), function, &Arc::default())?;
        Self::of_job(job, &[operand])
    }

    /// Runs all of `graph`, as it is now.
    ///
    /// # Errors
    /// Those of [`Graph::instantiate`] that concern its shape.
    pub fn child(graph: &Graph) -> Result<Self> {
        let work = Work::Child(Arc::new((graph.clone(), Order::of(graph)?)));
        Ok(Self { work, operands: graph.footprint() })
    }

    /// Does nothing, but lets many nodes wait for many others through one.
    pub fn empty() -> Self {
        Self { work: Work::Empty, operands: Vec::new() }
    }

    pub(in crate::runtime) fn of_job<const N: usize>(
        job: impl Job<N>,
        operands: &[Operand],
    ) -> Result<Self> {
        let operands = operands.iter().map(Held::new).collect::<Result<_>>()?;
        Ok(Self { work: Work::Job(Arc::new(Erased(job))), operands })
    }

    /// What it does.
    pub fn kind(&self) -> NodeKind {
        match &self.work {
            Work::Empty => NodeKind::Empty,
            Work::Child(_) => NodeKind::Child,
            Work::Job(_) if self.job::<Memset>().is_some() => NodeKind::Memset,
            Work::Job(_) if self.job::<Transfer>().is_some() => NodeKind::Copy,
            Work::Job(_) if self.job::<KernelCall>().is_some() => NodeKind::Kernel,
            Work::Job(_) if self.job::<HostCall>().is_some() => NodeKind::Host,
            Work::Job(_) => NodeKind::Call,
        }
    }

    /// A memset node's parameters, with the value masked to the element's size.
    pub fn as_memset(&self) -> Option<Memset> {
        self.job().copied()
    }

    /// The address that a memset or copy node starts writing at.
    pub fn destination(&self) -> Option<u64> {
        let has_one = matches!(self.kind(), NodeKind::Memset | NodeKind::Copy);
        self.operands.last().filter(|_| has_one).map(|destination| destination.address as u64)
    }

    /// The device that it must run on; `None` if it uses no memory and any will do.
    pub fn device(&self) -> Option<&Device> {
        match &self.work {
            Work::Child(child) => Some(&child.0.device),
            _ => self.operands.iter().find_map(|held| Some(&held.owner.as_ref()?.device)),
        }
    }

    pub(super) fn job<J: Any>(&self) -> Option<&J> {
        match &self.work {
            Work::Job(job) => job.as_any().downcast_ref(),
            _ => None,
        }
    }

    pub(super) fn check_device(&self, device: &Device) -> Result<()> {
        if device.is_cpu() && self.kind() == NodeKind::Kernel {
            return Err(Error::not_on_cpu("a kernel"));
        }
        for Operand { name, region, .. } in self.operands.iter().map(Held::operand) {
            region.owner.map_or(Ok(()), |owner| device.check_owns(name, &owner.device))?;
        }
        self.device().map_or(Ok(()), |own| device.check_owns("node", own))
    }

    pub(super) fn races_with(&self, other: &Self) -> bool {
        self.operands.iter().any(|ours| other.operands.iter().any(|theirs| ours.races_with(theirs)))
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Memset { value, element_size, width, height, .. }) = self.as_memset() {
            return write!(formatter, "memset {value:#x}, {height} x {width} x {element_size} B");
        }
        match (&self.work, self.job::<KernelCall>()) {
            (_, Some(call)) => write!(formatter, "kernel {}", call.name()),
            (Work::Job(job), _) => formatter.write_str(job.name()),
            _ => self.kind().fmt(formatter),
        }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Node({self})")
    }
}

/// A [`Job`], whatever its number of operands. To run it, they must be its node's, and be kept from
/// conflicting use until the work is done.
pub(super) trait AnyJob: Send + Sync {
    fn name(&self) -> &'static str;
    fn as_any(&self) -> &dyn Any;
    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: &[Held]) -> Result<()>;
    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: &[Held]) -> Result<()>;
}

struct Erased<const N: usize, J: Job<N>>(J);

/// Operands that are missing at the end are absent ones.
fn first_operands<const N: usize>(operands: &[Held]) -> [Operand<'_>; N] {
    std::array::from_fn(|index| operands.get(index).map_or(Operand::ABSENT, Held::operand))
}

impl<const N: usize, J: Job<N>> AnyJob for Erased<N, J> {
    fn name(&self) -> &'static str {
        J::NAME
    }

    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: &[Held]) -> Result<()> {
        // SAFETY: a replay leases all of its graph's memory, and runs one job at a time.
        let arrays = first_operands(operands).map(|operand| unsafe { operand.on_host() });
        self.0.run_on_cpu(&mut cpu.step(), arrays)
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: &[Held]) -> Result<()> {
        // SAFETY: a node keeps the operands that its job was made for, and a replay orders their use.
        unsafe { self.0.run_on_cuda(gpu, first_operands(operands).map(|it| it.region.address())) }
    }
}
