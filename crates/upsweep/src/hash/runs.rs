//! The runs of equal keys in a sorted array, which are a table's entries.

use bytemuck::Pod;

use super::layout::Widths;
use super::{Span, Value, cpu, cuda};
use crate::cpu::Cpu;
use crate::cuda::{Address, Gpu};
use crate::runtime::{Job, Operand};
use crate::{Buffer, Result, Stream};

/// What can be listed of a run. The back ends tell these apart by their widths.
pub(super) trait RunValue: Value {}

/// The run's number.
impl RunValue for u32 {}
impl RunValue for Span {}

/// Waits, and gives the number of runs.
pub(super) fn count<K: Pod>(stream: &Stream, sorted: &Buffer<K>) -> Result<usize> {
    let mut count = [0u64];
    let job = FindRuns { widths: Widths::of::<K, u32>(), count: sorted.len() };
    let operands = [
        Operand::read("keys", sorted.into()),
        Operand::ABSENT,
        Operand::ABSENT,
        Operand::write("the count", (&mut count).into()),
    ];
    stream.submit(job, operands)?;
    Ok(count[0] as usize)
}

/// Each run's key and value.
pub(super) fn list<K: Pod, V: RunValue>(
    stream: &Stream,
    sorted: Buffer<K>,
) -> Result<(Buffer<K>, Buffer<V>)> {
    let runs = count(stream, &sorted)?;
    let (mut keys, mut values) = (stream.for_overwriting(runs)?, stream.for_overwriting(runs)?);
    let job = FindRuns { widths: Widths::of::<K, V>(), count: sorted.len() };
    let operands = [
        Operand::read("keys", (&sorted).into()),
        Operand::write("the distinct keys", (&mut keys).into()),
        Operand::write("their values", (&mut values).into()),
        Operand::ABSENT,
    ];
    stream.submit(job, operands)?;
    Ok((keys, values))
}

/// Either lists the runs or counts them, as its operands ask.
struct FindRuns {
    widths: Widths,
    count: usize,
}

impl Job<4> for FindRuns {
    const NAME: &str = "find runs";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: [*mut u8; 4]) -> Result<()> {
        // SAFETY: the keys have this width and count, and the lists have room for every run.
        unsafe { cpu::find_runs(cpu, self.widths, operands, self.count) };
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 4]) -> Result<()> {
        // SAFETY: as above, and the keys start a buffer.
        unsafe { cuda::find_runs(gpu, self.widths, operands, self.count) }
    }
}
