//! The reduction of an expression: its untyped entry, and the job of all items by a built-in operator.

use super::pieces;
use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::op::BuiltIn;
use crate::parts::program::{AnyFused, BoundExpression, INPUTS, joined};
use crate::parts::segmented::{self, BoundOp, Goal, Parts, Request};
use crate::parts::{AnyOp, Segments};
use crate::primitives::map::steps::Items;
use crate::runtime::{AnyViewMut, Job, Stream};

/// [`reduce`](crate::dynamic::reduce), of an expression.
pub fn reduce_fused(
    stream: &Stream,
    input: &AnyFused,
    segments: Option<Segments>,
    output: AnyViewMut,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    let Options { op, initial, length } = options;
    if segments.is_none() {
        check_length("output", output.len(), 1)?;
    }
    let len = input.len_or(segments.and_then(Segments::rows).map(|rows| rows.span()))?;
    let op = op.bind(
        stream,
        [("input", input.item_for(output.item())?), ("output", output.item())],
        initial,
        false,
    )?;
    let items = Items::Fused(input, input.item_for(output.item())?, len);
    if let Some(chunks) = pieces::split(stream, items, segments, &output, &options)? {
        return pieces::reduce_in_chunks(stream, (items, chunks), segments, output, options);
    }
    let (None, &BoundOp::BuiltIn(plan)) = (segments, &op) else {
        let parts = segments.map_or(Parts::Whole, Parts::Segments);
        let request = Request { goal: Goal::Totals, backward: false, parts, length };
        return segmented::submit_fused(stream, op, request, (input, len), output);
    };
    let ((expression, inputs), (length, count)) =
        (input.bind(len, None, &[])?, length.resolve(len)?);
    stream.submit(
        Reduce { plan, length, expression },
        joined([output.into_write("output"), count], inputs),
    )
}

struct Reduce {
    plan: BuiltIn,
    length: Length,
    expression: BoundExpression,
}

impl Job<{ 2 + INPUTS }> for Reduce {
    const NAME: &str = "reduce";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [output, count, inputs @ ..]: [HostArray; 2 + INPUTS],
    ) -> Result<()> {
        let (len, wide) = (self.length.read(count.read()), self.plan.fold.output);
        let expression = self.expression.on_host(cpu.simd, inputs, &[]);
        // SAFETY: the expression has `len` items, whose type widens to the output's. Each run of them
        // comes with a buffer that takes it.
        unsafe {
            let items = |start, len, buffer: *mut u8| {
                expression.write_widened(start..start + len, buffer, Some(wide.into()));
                buffer.cast_const()
            };
            cpu::reduce_runs(cpu, &self.plan, (items, true), output.address(wide.size()), len)
        }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [output, count, inputs @ ..]: [Address; 2 + INPUTS],
    ) -> Result<()> {
        let length = DeviceLength::new(self.length, count);
        // SAFETY: the expression has the plan's input type and at least this length.
        unsafe { cuda::reduce_fused(gpu, &self.plan, (&self.expression, inputs), output, length) }
    }
}
