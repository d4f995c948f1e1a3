//! The histogram of an expression: its untyped entry, and its job.

use std::mem::MaybeUninit;

use super::chunks;
use super::job::Histogram;
use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::parts::program::{AnyFused, BoundExpression, INPUTS, joined};
use crate::primitives::map::steps::Items;
use crate::runtime::AnyView;
use crate::runtime::{AnyViewMut, Job, Stream};

/// The bins that are computed at a time.
const RUN_ITEMS: usize = 2048;

/// [`histogram`](crate::dynamic::histogram), of an expression.
pub fn histogram_fused(
    stream: &Stream,
    bins: &AnyFused,
    counts: AnyViewMut,
    options: Options,
) -> Result<()> {
    let len = bins.len_or(None)?;
    let (histogram, stored) = Histogram::new(bins.item()?, len, &counts, options)?;
    let (expression, inputs) = bins.bind(len, None, &[])?;
    let items = Items::Fused(bins, bins.item()?, len);
    if let Some(chunks) = chunks::split(stream, items, counts.len(), None, options)? {
        let count = |bins: AnyView, counts: AnyViewMut| {
            super::job::histogram(stream, bins, counts, Options::default())
        };
        return chunks::add_up(stream, (items, chunks), counts, &count);
    }
    stream.submit(
        Fused { histogram, expression },
        joined([counts.into_write("counts"), stored], inputs),
    )
}

struct Fused {
    histogram: Histogram,
    expression: BoundExpression,
}

impl Job<{ 2 + INPUTS }> for Fused {
    const NAME: &str = "histogram";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [counts, stored, inputs @ ..]: [HostArray; 2 + INPUTS],
    ) -> Result<()> {
        let (job, expression) = (&self.histogram, self.expression.on_host(cpu.simd, inputs, &[]));
        cpu::count_runs(
            cpu,
            job,
            job.length.read(stored.read()),
            counts.write(),
            &|stripe, tally| {
                let mut memory = MaybeUninit::<[u64; RUN_ITEMS]>::uninit();
                for start in stripe.clone().step_by(RUN_ITEMS) {
                    let (run, bins) =
                        (start..stripe.end.min(start + RUN_ITEMS), memory.as_mut_ptr().cast());
                    // SAFETY: the run lies below the length, and its bins fit the memory, which they fill.
                    tally(unsafe {
                        expression.write(run.clone(), [bins]);
                        std::slice::from_raw_parts(bins, run.len() * job.bin_bytes)
                    });
                }
            },
        )
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [counts, stored, inputs @ ..]: [Address; 2 + INPUTS],
    ) -> Result<()> {
        let (job, expression) = (&self.histogram, Some((&self.expression, inputs)));
        // SAFETY: the expression and the counts have the widths and lengths that the job records.
        unsafe {
            cuda::count(gpu, job, [0, counts], expression, DeviceLength::new(job.length, stored))
        }
    }
}
