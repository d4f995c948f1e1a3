//! The reduction's untyped entry, and the job of a whole array by a built-in operator.

use super::{Options, cpu, cuda, pieces};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::op::BuiltIn;
use crate::parts::segmented::{self, BoundOp, Goal, Parts, Request};
use crate::parts::{AnyOp, Segments};
use crate::primitives::map::steps::Items;
use crate::runtime::{AnyView, AnyViewMut, Job, Stream};

/// [`reduce::all_into`](super::all_into), or with `segments` [`reduce::each`](super::each).
#[inline]
pub fn reduce(
    stream: &Stream,
    input: AnyView,
    segments: Option<Segments>,
    output: AnyViewMut,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    let Options { op, initial, length } = options;
    if segments.is_none() {
        check_length("output", output.len(), 1)?;
    }
    let op =
        op.bind(stream, [("input", input.item()), ("output", output.item())], initial, false)?;
    let items = Items::Stored(input);
    if let Some(chunks) = pieces::split(stream, items, segments, &output, &options)? {
        return pieces::reduce_in_chunks(stream, (items, chunks), segments, output, options);
    }
    let (None, &BoundOp::BuiltIn(plan)) = (segments, &op) else {
        let parts = segments.map_or(Parts::Whole, Parts::Segments);
        let request = Request { goal: Goal::Totals, backward: false, parts, length };
        return segmented::submit(stream, op, request, Some(input), output);
    };
    let (length, count) = length.resolve(input.len())?;
    stream.submit(
        Reduce { plan, length },
        [input.to_read("input"), output.into_write("output"), count],
    )
}

struct Reduce {
    plan: BuiltIn,
    length: Length,
}

impl Job<3> for Reduce {
    const NAME: &str = "reduce";

    #[inline]
    fn run_on_cpu(&self, cpu: &mut Cpu, [input, output, count]: [HostArray; 3]) -> Result<()> {
        let (len, fold) = (self.length.read(count.read()), self.plan.fold);
        let (input, output) =
            (input.address(len * fold.input.size()), output.address(fold.output.size()));
        // SAFETY: they have `len` items and one, and the entry checked their types, and so their alignment.
        unsafe { cpu::reduce(cpu, &self.plan, input, output, len) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [input, output, count]: [Address; 3],
    ) -> Result<()> {
        // SAFETY: the operands have the plan's types, and the input at least this length.
        unsafe {
            cuda::reduce(gpu, &self.plan, input, output, DeviceLength::new(self.length, count))
        }
    }
}
