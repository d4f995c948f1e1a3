//! The scan's untyped entry, and the job of a whole array by a built-in operator.

use super::{Direction, Options, cpu, cuda, pieces};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::element::Scalar;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::op::{BuiltIn, Fold};
use crate::parts::AnyOp;
use crate::parts::program::AnyFused;
use crate::parts::segmented::{self, BoundOp, Goal, Parts, Request};
use crate::primitives::map::steps::Items;
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

/// Which items a [`scan`] combines for each place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// Those up to and including its own.
    Inclusive,
    /// Those before it.
    Exclusive,
}

/// [`scan::inclusive`](super::inclusive) or [`scan::exclusive`](super::exclusive). Without an
/// `input`, it works in place.
#[inline]
pub fn scan(
    stream: &Stream,
    input: Option<AnyView>,
    output: AnyViewMut,
    prefix: Prefix,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    let Options { op, direction, initial, length, parts } = options;
    check_length("output", output.len(), input.map_or(output.len(), AnyView::len))?;
    let (exclusive, backward) = (prefix == Prefix::Exclusive, direction == Direction::Backward);
    let types = [("input", input.map_or(output.item(), AnyView::item)), ("output", output.item())];
    let op = op.bind(stream, types, initial, exclusive)?;
    let items = pieces::input_of(input, &output);
    if let Some(chunks) = pieces::split(stream, items, &output, &options)? {
        return pieces::scan_in_chunks(stream, (items, chunks), output, prefix, options);
    }
    let (Parts::Whole, &BoundOp::BuiltIn(BuiltIn { fold, seed, .. })) = (parts, &op) else {
        let goal = if exclusive { Goal::Exclusive } else { Goal::Inclusive };
        return segmented::submit(
            stream,
            op,
            Request { goal, backward, parts, length },
            input,
            output,
        );
    };
    let (length, count) = length.resolve(output.len())?;
    let operands = match input {
        Some(input) => [input.to_read("input"), output.into_write_up_to("output", length), count],
        None => [Operand::ABSENT, output.into_update("items"), count],
    };
    let plan = ScanPlan { fold, seed, exclusive, backward };
    stream.submit(Scan { plan, length, in_place: input.is_none() }, operands)
}

/// [`scan`], of an expression.
pub fn scan_fused(
    stream: &Stream,
    input: &AnyFused,
    output: AnyViewMut,
    prefix: Prefix,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    let Options { op, direction, initial, length, parts } = options;
    let len = input.len_or(Some(output.len()))?;
    check_length("output", output.len(), len)?;
    let (exclusive, backward) = (prefix == Prefix::Exclusive, direction == Direction::Backward);
    let op = op.bind(
        stream,
        [("input", input.item_for(output.item())?), ("output", output.item())],
        initial,
        exclusive,
    )?;
    let items = Items::Fused(input, input.item_for(output.item())?, len);
    if let Some(chunks) = pieces::split(stream, items, &output, &options)? {
        return pieces::scan_in_chunks(stream, (items, chunks), output, prefix, options);
    }
    let goal = if exclusive { Goal::Exclusive } else { Goal::Inclusive };
    segmented::submit_fused(
        stream,
        op,
        Request { goal, backward, parts, length },
        (input, len),
        output,
    )
}

/// A scan without its types and arrays.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScanPlan {
    pub fold: Fold,
    /// `prefix(0)`, of the output's type.
    pub seed: Scalar,
    pub exclusive: bool,
    pub backward: bool,
}

struct Scan {
    plan: ScanPlan,
    length: Length,
    in_place: bool,
}

impl Job<3> for Scan {
    const NAME: &str = "scan";

    #[inline]
    fn run_on_cpu(&self, cpu: &mut Cpu, [input, output, count]: [HostArray; 3]) -> Result<()> {
        let (len, fold) = (self.length.read(count.read()), self.plan.fold);
        let output = output.address(len * fold.output.size());
        let input = if self.in_place { output } else { input.address(len * fold.input.size()) };
        // SAFETY: both have `len` items, and the entry checked their types, and so their alignment.
        unsafe { cpu::scan(cpu, &self.plan, &[], input, output, len) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [input, output, count]: [Address; 3],
    ) -> Result<()> {
        let input = if self.in_place { output } else { input };
        // SAFETY: the operands have the plan's types and at least this length.
        unsafe { cuda::scan(gpu, &self.plan, input, output, DeviceLength::new(self.length, count)) }
    }
}
