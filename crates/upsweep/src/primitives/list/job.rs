//! List ranking's untyped entries, and their job.

use super::{MOST_NODES, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::error::{Fault, check_length};
use crate::base::{Error, Result};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

pub(super) const BAD_SUCCESSOR: Fault =
    Fault::new("a successor is neither a node's index nor the end of the list");
pub(super) const BROKEN_LIST: Fault =
    Fault::new("the list has a cycle, or a node that the head does not reach");

/// [`list::ranks`](super::ranks).
pub fn list_ranks(
    stream: &Stream,
    successors: AnyView,
    head: usize,
    ranks: AnyViewMut,
) -> Result<()> {
    ranks.item().like("ranks", "successors", successors.item())?;
    check_length("ranks", ranks.len(), successors.len())?;
    rank(stream, successors, head, Goal::Ranks, Operand::ABSENT, ranks.into_write("ranks"))
}

/// [`list::values_in_order`](super::values_in_order).
pub fn list_values(
    stream: &Stream,
    successors: AnyView,
    head: usize,
    values: AnyView,
    ordered: AnyViewMut,
) -> Result<()> {
    ordered.item().like("ordered", "values", values.item())?;
    check_length("values", values.len(), successors.len())?;
    check_length("ordered", ordered.len(), successors.len())?;
    let goal = Goal::Values { bytes: values.item().size() };
    rank(stream, successors, head, goal, values.to_read("values"), ordered.into_write("ordered"))
}

fn rank(
    stream: &Stream,
    successors: AnyView,
    head: usize,
    goal: Goal,
    values: Operand,
    output: Operand,
) -> Result<()> {
    let count = successors.len();
    if count > MOST_NODES {
        let problem = format!("has {count} items; the most is {MOST_NODES}");
        return Err(Error::invalid("successors", problem));
    }
    if count > 0 && head >= count {
        return Err(Error::invalid("head", format!("is {head}, but there are {count} nodes")));
    }
    let job = Ranking {
        count: count as u32,
        head: head as u32,
        index_bytes: successors.item().index("successors")?.size(),
        goal,
        seed: crate::base::seed::fresh() as u32,
    };
    stream.submit(job, [successors.to_read("successors"), values, output])
}

#[derive(Clone, Copy)]
pub(super) enum Goal {
    Ranks,
    Values { bytes: usize },
}

pub(super) struct Ranking {
    pub count: u32,
    pub head: u32,
    pub index_bytes: usize,
    pub goal: Goal,
    pub seed: u32,
}

impl Job<3> for Ranking {
    const NAME: &str = "rank a list";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 3]) -> Result<()> {
        if self.count == 0 { Ok(()) } else { cpu::rank(cpu, self, operands) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 3]) -> Result<()> {
        // SAFETY: each array has an item a node, of the width that the job records.
        if self.count == 0 { Ok(()) } else { unsafe { cuda::rank(gpu, self, operands) } }
    }
}
