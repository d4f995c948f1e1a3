//! Groups on the CPU: a counting sort by index, and then each group's tree. A few groups of single values
//! are [dealt out](dealing) in one read instead.

mod arrange;
mod dealing;
mod lists;

use bytemuck::{cast_slice, cast_slice_mut};

pub(super) use self::arrange::arrange;
use self::lists::Lists;
use super::job::{BAD_ORDER, By, Reduce};
use crate::backend::cpu::Cpu;
use crate::base::Result;
use crate::primitives::reduction::cpu::Values;

/// The first two arrays are the operands of the job's `by`.
pub(super) fn reduce(
    cpu: &mut Cpu,
    job: &Reduce,
    [first, second]: [&[u8]; 2],
    items: &[u8],
    output: &mut [u8],
) -> Result<()> {
    let size = job.plan.input.size();
    let lists = match job.by {
        By::Arranged(segments) => {
            segments.on_host(second)?;
            let (order, offsets): (&[u32], &[u32]) = (cast_slice(first), cast_slice(second));
            let listed = &order[offsets[0] as usize..offsets[job.groups] as usize];
            if listed.iter().max().is_some_and(|&greatest| greatest as usize >= job.rows) {
                return Err(BAD_ORDER.into());
            }
            Lists { job, items, order: Some(order), offsets }
        }
        By::Indices(by) => {
            let len = by.length.read(second);
            let (indices, moves) = (&first[..len * by.bytes], job.moves_values());
            if dealing::suits(job, len) {
                return dealing::reduce(cpu, job, &by, indices, items, output);
            }
            let [moved, offsets] =
                cpu.scratch([len * if moves { size } else { 4 }, (job.groups + 1) * 4])?;
            let offsets = cast_slice_mut(offsets);
            arrange(&mut cpu.step(), &by, indices, moves.then_some((items, size)), moved, offsets)?;
            match moves {
                true => Lists { job, items: moved, order: None, offsets },
                false => Lists { job, items, order: Some(cast_slice(moved)), offsets },
            }
        }
    };
    let simd = cpu.simd;
    let Some(plan) = job.plan.means() else {
        return lists.reduce(cpu, &Values::new(simd, job.plan), &[], output);
    };
    let [means] = cpu.scratch([job.groups * job.width * plan.output.size()])?;
    lists.reduce(&mut cpu.step(), &Values::new(simd, plan), &[], means)?;
    lists.reduce(cpu, &Values::new(simd, job.plan), means, output)
}

/// Makes a row of results, in `output`, of the `totals` of a group of so many items. `spare` is as long.
fn finish(
    job: &Reduce,
    values: &Values,
    count: usize,
    [totals, spare]: [&mut [u8]; 2],
    output: &mut [u8],
) {
    if job.onto_output {
        if count == 0 {
            return;
        }
        values.load_as(values.plan.output, output, spare);
        values.join(spare, totals);
    }
    values.divide(totals, count);
    values.store(totals, output);
}
