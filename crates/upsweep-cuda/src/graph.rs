//! Graphs of commands.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::abi::{Handle, HostParameters, KernelParameters};
use crate::driver::call;
use crate::{Command, Context, Result, Stream};

/// A node of a [`Graph`], and of what was instantiated from it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct GraphNode(Handle);

// SAFETY: a node is only a name, and its graph is changed through exclusive references.
unsafe impl Send for GraphNode {}
// SAFETY: a shared reference gives only a copy of the name.
unsafe impl Sync for GraphNode {}

/// A graph that is being built.
pub struct Graph {
    context: Arc<Context>,
    raw: Handle,
}

// SAFETY: any thread may use a graph, one at a time, and every use takes `&mut self`.
unsafe impl Send for Graph {}
// SAFETY: a shared reference reaches no call of the driver.
unsafe impl Sync for Graph {}

impl Graph {
    /// Creates an empty graph.
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let _current = context.enter_relaxed()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable.
        unsafe { call!(context.driver, cuGraphCreate(&mut raw, 0)) }?;
        Ok(Self { context: context.clone(), raw })
    }

    /// Adds a command, or an empty node, that runs after the distinct nodes in `after`.
    ///
    /// # Safety
    /// The nodes in `after` must be this graph's.
    pub unsafe fn add(
        &mut self,
        command: Option<&Command>,
        after: &[GraphNode],
    ) -> Result<GraphNode> {
        const COOPERATIVE: c_int = 2;
        let _current = self.context.enter_relaxed()?;
        let (driver, context, graph) = (self.context.driver, self.context.raw(), self.raw);
        let (count, after) =
            (after.len(), after.first().map_or(std::ptr::null(), |_| after.as_ptr().cast()));
        let mut node = null_mut();
        // SAFETY: `node` is writable, the driver copies the parameters, and nothing runs yet.
        unsafe {
            match command {
                None => call!(driver, cuGraphAddEmptyNode(&mut node, graph, after, count)),
                Some(Command::Kernel(function, launch, arguments)) => {
                    let values = arguments.pointers();
                    let kernel = KernelParameters::new(function, launch, &values);
                    call!(driver, cuGraphAddKernelNode(&mut node, graph, after, count, &kernel))?;
                    let setting = [launch.cooperative.into(), 0, 0, 0, 0, 0, 0, 0];
                    call!(driver, cuGraphKernelNodeSetAttribute(node, COOPERATIVE, &setting))
                }
                Some(Command::Memset(memset)) => {
                    call!(
                        driver,
                        cuGraphAddMemsetNode(&mut node, graph, after, count, memset, context)
                    )
                }
                Some(Command::Copy(copy)) => {
                    let copy = copy.parameters();
                    call!(
                        driver,
                        cuGraphAddMemcpyNode(&mut node, graph, after, count, &copy, context)
                    )
                }
                Some(Command::Host(function)) => {
                    let host = HostParameters::new(function);
                    call!(driver, cuGraphAddHostNode(&mut node, graph, after, count, &host))
                }
            }
        }?;
        Ok(GraphNode(node))
    }

    /// Makes the graph ready to launch.
    pub fn instantiate(self) -> Result<ExecutableGraph> {
        let _current = self.context.enter_relaxed()?;
        let mut raw = null_mut();
        // SAFETY: `raw` is writable, and the graph is alive.
        unsafe { call!(self.context.driver, cuGraphInstantiateWithFlags(&mut raw, self.raw, 0)) }?;
        Ok(ExecutableGraph { source: self, raw })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the graph is ours.
        unsafe { self.context.release(self.context.driver.cuGraphDestroy, self.raw) };
    }
}

/// A graph that is ready to launch. Its launches never overlap.
pub struct ExecutableGraph {
    /// Updates name a node by its handle in here.
    source: Graph,
    raw: Handle,
}

// SAFETY: any thread may use an executable graph, one at a time, and each call takes `&mut self`.
unsafe impl Send for ExecutableGraph {}
// SAFETY: a shared reference reaches no call of the driver.
unsafe impl Sync for ExecutableGraph {}

impl ExecutableGraph {
    /// The `CUgraphExec`.
    pub fn raw(&self) -> Handle {
        self.raw
    }

    /// Queues the graph, with the stream's context current.
    ///
    /// # Safety
    /// As for [`Stream::enqueue`], for each command.
    #[inline]
    pub unsafe fn launch(&mut self, stream: &Stream) -> Result<()> {
        // SAFETY: the graph and the stream are alive, and the commands' memory lasts until they
        // have run.
        unsafe { call!(stream.context.driver, cuGraphLaunch(self.raw, stream.raw())) }
    }

    /// Makes later launches run `new` where `node` had `old`, and says whether the driver could.
    /// A host function is never replaced, since a launch under way may yet call the old one.
    ///
    /// # Safety
    /// `node` must be this graph's.
    pub unsafe fn update(&mut self, node: GraphNode, old: &Command, new: &Command) -> Result<bool> {
        let _current = self.source.context.enter_relaxed()?;
        let (driver, context) = (self.source.context.driver, self.source.context.raw());
        // SAFETY: the node has the kind of `old`, and the driver copies the parameters.
        let status = unsafe {
            match (old, new) {
                (Command::Kernel(_, before, _), Command::Kernel(function, launch, arguments))
                    if before.cooperative == launch.cooperative =>
                {
                    let values = arguments.pointers();
                    let kernel = KernelParameters::new(function, launch, &values);
                    (driver.cuGraphExecKernelNodeSetParams)(self.raw, node.0, &kernel)
                }
                (Command::Memset(_), Command::Memset(memset)) => {
                    (driver.cuGraphExecMemsetNodeSetParams)(self.raw, node.0, memset, context)
                }
                (Command::Copy(_), Command::Copy(copy)) => (driver.cuGraphExecMemcpyNodeSetParams)(
                    self.raw,
                    node.0,
                    &copy.parameters(),
                    context,
                ),
                _ => return Ok(false),
            }
        };
        Ok(status == 0)
    }
}

impl Drop for ExecutableGraph {
    fn drop(&mut self) {
        let context = &self.source.context;
        // SAFETY: the graph is ours. The driver still finishes its launches.
        unsafe { context.release(context.driver.cuGraphExecDestroy, self.raw) };
    }
}
