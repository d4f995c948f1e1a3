//! From a graph of jobs to the driver's graph of the commands that they queue.

use smallvec::SmallVec;
use upsweep_cuda::{Command, ExecutableGraph, GraphNode, Handle, outside_host_function};

use super::held::Held;
use super::node::Work;
use super::order::Order;
use super::{Graph, Node, NodeKind};
use crate::backend::cuda::{CudaStream, History};
use crate::base::{Error, Result};
use crate::runtime::device::Backend;

pub(super) struct Instance {
    executable: ExecutableGraph,
    /// For each node of the graph, what it became, unless it has several commands.
    updatable: Vec<Option<(GraphNode, usize)>>,
    commands: Vec<Command>,
    /// Their workspaces are the graph's scratch memory.
    recorders: Vec<CudaStream>,
    launches: History,
}

/// A node of the graph or of one within it.
struct Step<'a> {
    node: &'a Node,
    /// Earlier steps.
    after: Vec<usize>,
    recorder: usize,
}

#[derive(Default)]
struct Schedule<'a> {
    steps: Vec<Step<'a>>,
    recorders: usize,
}

impl<'a> Schedule<'a> {
    /// Adds the nodes of `graph` behind the steps in `entry`, and gives the last step of each.
    fn add(&mut self, graph: &'a Graph, order: &Order, entry: &[usize]) -> Vec<usize> {
        let mut last_steps = vec![0; graph.nodes.len()];
        // Calls that cannot run at once share scratch memory: (its latest user, its recorder).
        let mut workspaces: Vec<(usize, usize)> = Vec::new();
        for &index in &order.sequence {
            let (node, dependencies) = (&graph.nodes[index], &graph.dependencies[index]);
            let mut after: Vec<usize> =
                dependencies.iter().map(|&before| last_steps[before]).collect();
            if after.is_empty() {
                after = entry.to_vec();
            }
            let mut recorder = 0;
            match &node.work {
                Work::Child(child) if !child.0.nodes.is_empty() => {
                    let inner = self.add(&child.0, &child.1, &after);
                    after = child.0.sinks().map(|sink| inner[sink]).collect();
                }
                _ if node.kind() == NodeKind::Call => {
                    let free =
                        workspaces.iter().position(|&(user, _)| order.separates(user, index));
                    recorder = free.map_or(self.recorders, |free| workspaces.swap_remove(free).1);
                    self.recorders = self.recorders.max(recorder + 1);
                    workspaces.push((index, recorder));
                }
                _ => {}
            }
            last_steps[index] = self.steps.len();
            self.steps.push(Step { node, after, recorder });
        }
        last_steps
    }
}

impl Graph {
    /// The nodes that no other waits for.
    fn sinks(&self) -> impl Iterator<Item = usize> {
        let mut is_sink = vec![true; self.nodes.len()];
        self.dependencies.iter().flatten().for_each(|&before| is_sink[before] = false);
        (0..is_sink.len()).filter(move |&index| is_sink[index])
    }
}

fn record(recorder: &CudaStream, node: &Node) -> Result<Vec<Command>> {
    match &node.work {
        // SAFETY: a job was made for its operands, and a replay orders their use.
        Work::Job(job) => recorder.record(&|gpu| unsafe { job.run_on_cuda(gpu, &node.operands) }),
        _ => Ok(Vec::new()),
    }
}

impl Instance {
    /// `None` on the CPU, which runs the jobs themselves.
    pub fn new(graph: &Graph, order: &Order) -> Result<Option<Self>> {
        let Backend::Cuda(device, target) = &graph.device.0 else { return Ok(None) };
        let mut schedule = Schedule::default();
        let last_steps = schedule.add(graph, order, &[]);
        let recorders = (0..schedule.recorders.max(1))
            .map(|_| CudaStream::private(device, *target))
            .collect::<Result<Vec<_>>>()?;
        // The first time only grows the workspaces, so that they stay put the second time.
        for step in schedule.steps.iter().filter(|step| step.node.kind() == NodeKind::Call) {
            record(&recorders[step.recorder], step.node)?;
        }

        let mut built = upsweep_cuda::Graph::new(&device.context)?;
        let (mut commands, mut ends, mut singles) =
            (Vec::new(), Vec::<GraphNode>::new(), Vec::new());
        for step in &schedule.steps {
            let own = record(&recorders[step.recorder], step.node)?;
            let after: Vec<GraphNode> = step.after.iter().map(|&earlier| ends[earlier]).collect();
            // SAFETY: these nodes are all the built graph's.
            let mut end = unsafe { built.add(own.first(), &after) }?;
            for command in own.iter().skip(1) {
                // SAFETY: `end` was just added to this graph.
                end = unsafe { built.add(Some(command), &[end]) }?;
            }
            ends.push(end);
            singles.push((own.len() == 1).then_some((end, commands.len())));
            commands.extend(own);
        }
        recorders.iter().try_for_each(CudaStream::synchronize)?;
        Ok(Some(Self {
            executable: built.instantiate()?,
            updatable: last_steps.into_iter().map(|step| singles[step]).collect(),
            commands,
            recorders,
            launches: History::default(),
        }))
    }

    pub fn raw(&self) -> Handle {
        self.executable.raw()
    }

    /// Queues the graph, whose memory is `footprint`, in order with all other use of that.
    ///
    /// A launch is so quick that taking leases would show. It keeps each allocation's record
    /// locked instead, which takes a quarter of the locking.
    pub fn launch(&mut self, stream: &CudaStream, footprint: &[Held]) -> Result<()> {
        let (_turn, timeline) = (stream.context()?, &stream.timeline);
        if timeline.stream.capture()?.is_some() {
            return Err(Error::not_capturable("a replay under the driver's capture"));
        }
        let mut locked = SmallVec::<[_; 8]>::new();
        for parts in footprint.chunk_by(|one, other| one.owner_id() == other.owner_id()) {
            let Some(owner) = &parts[0].owner else { continue };
            let (uses, mut exclusive) = (owner.uses(), false);
            for part in parts.iter().map(Held::operand) {
                uses.check(part.name, &part.region.addresses(), part.writes)?;
                exclusive |= part.is_exclusive();
            }
            uses.history.hold_back(timeline, exclusive)?;
            locked.push((uses, exclusive));
        }
        // SAFETY: the memory is ours, and the driver orders launches, which alone use the scratch.
        unsafe { self.executable.launch(&timeline.stream) }?;
        self.recorders.iter().for_each(|recorder| stream.watch(recorder));
        let sequence = timeline.advance();
        for (uses, exclusive) in &mut locked {
            uses.history.record(timeline, sequence, *exclusive);
        }
        self.launches.record(timeline, sequence, true);
        Ok(())
    }

    /// Changes the node at `index` in place, and says whether that could be done.
    pub fn update(&mut self, index: usize, node: &Node) -> Result<bool> {
        // A call might move the scratch memory under the others.
        let Some((built, place)) = self.updatable[index].filter(|_| node.kind() != NodeKind::Call)
        else {
            return Ok(false);
        };
        let Ok([new]) = <[Command; 1]>::try_from(record(&self.recorders[0], node)?) else {
            return Ok(false);
        };
        // SAFETY: the node is this graph's.
        let updated = unsafe { self.executable.update(built, &self.commands[place], &new) }?;
        if updated {
            self.commands[place] = new;
        }
        Ok(updated)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        use std::mem::take;
        let (launches, recorders, commands) =
            (take(&mut self.launches), take(&mut self.recorders), take(&mut self.commands));
        outside_host_function(move || {
            recorders.iter().for_each(|recorder| recorder.free_workspace_after(&launches));
            if commands.iter().any(|command| matches!(command, Command::Host(_))) {
                launches.drop_after_all(commands);
            }
        });
    }
}
