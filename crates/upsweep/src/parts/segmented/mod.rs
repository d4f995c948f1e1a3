//! The scans and reductions that have rows, segments or a custom operator. [`crate::scan`] and
//! [`crate::reduce`] are their public face, and keep kernels of their own for the plain case.

mod bound_op;
mod cpu;
pub(crate) mod cuda;
mod fused;
#[cfg(test)]
mod tests;

pub(crate) use self::bound_op::{BoundOp, CustomFold, FoldLoops, fold_bytes_loops, fold_loops};
pub(crate) use self::fused::submit_fused;
use super::options::LengthSource;
use super::segments::{Cuts, Segmentation, Segments};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

/// The options' record of what cuts the array.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Parts<'a> {
    Whole,
    Heads(AnyView<'a>),
    Segments(Segments<'a>),
}

impl<'a> Parts<'a> {
    /// The shape of an array of `len` items, and the operand that holds its flags or offsets.
    fn resolve(self, len: usize) -> Result<(Shape, Operand<'a>)> {
        match self {
            Self::Whole => Ok((Shape::Whole, Operand::ABSENT)),
            Self::Heads(flags) => {
                check_length("flags", flags.len(), len)?;
                Ok((Shape::Flags { bytes: flags.item().flag("heads")? }, flags.to_read("flags")))
            }
            Self::Segments(segments) => {
                let (segmentation, offsets) = segments.resolve(len)?;
                let shape = match segmentation.cuts {
                    Cuts::Offsets { .. } => Shape::Offsets(segmentation),
                    Cuts::Rows { width, pitch } => {
                        Shape::Rows(Rows { height: segments.count(), width, pitch })
                    }
                };
                Ok((shape, offsets))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Inclusive,
    Exclusive,
    /// A reduction of each segment, which runs forward and not by flags.
    Totals,
}

pub(crate) struct Request<'a> {
    pub goal: Goal,
    pub backward: bool,
    pub parts: Parts<'a>,
    pub length: LengthSource<'a>,
}

impl<'a> Request<'a> {
    /// The plan for `len` items, and the operands of the output, the cuts and the stored length.
    fn resolve(
        self,
        len: usize,
        in_place: bool,
        output: AnyViewMut<'a>,
    ) -> Result<(FoldPlan, [Operand<'a>; 3])> {
        let Self { goal, backward, parts, length } = self;
        let (length, count) = length.resolve(len)?;
        let (shape, cuts) = parts.resolve(len)?;
        if let Parts::Segments(segments) = parts {
            if length.is_stored() {
                return Err(Error::invalid("length", "cannot be combined with segments"));
            }
            if goal == Goal::Totals {
                check_length("output", output.len(), segments.count())?;
            }
        }
        let output = match goal {
            _ if in_place => output.into_update("items"),
            Goal::Totals => output.into_write("output"),
            _ if shape.covers(len) => output.into_write_up_to("output", length),
            _ => output.into_update("output"),
        };
        Ok((FoldPlan { goal, backward, shape, length }, [output, cuts, count]))
    }
}

/// Without an `input`, a scan is in place. With one, its `output` has the same length.
pub(crate) fn submit(
    stream: &Stream,
    op: BoundOp,
    request: Request,
    input: Option<AnyView>,
    output: AnyViewMut,
) -> Result<()> {
    let (len, in_place) = (input.map_or(output.len(), |input| input.len()), input.is_none());
    let (plan, [output, cuts, count]) = request.resolve(len, in_place, output)?;
    let input = input.map_or(Operand::ABSENT, |input| input.to_read("input"));
    stream.submit(SegmentedFold { plan, op, in_place }, [input, output, cuts, count])
}

/// A call without its operator and arrays.
#[derive(Clone, Copy)]
pub(crate) struct FoldPlan {
    goal: Goal,
    backward: bool,
    shape: Shape,
    length: Length,
}

#[derive(Clone, Copy)]
enum Shape {
    Whole,
    Flags { bytes: usize },
    Offsets(Segmentation),
    Rows(Rows),
}

#[derive(Clone, Copy)]
struct Rows {
    height: usize,
    width: usize,
    pitch: usize,
}

impl Shape {
    /// Whether each of `len` items is known to lie in a segment.
    fn covers(self, len: usize) -> bool {
        match self {
            Self::Whole | Self::Flags { .. } => true,
            Self::Offsets(_) => false,
            Self::Rows(rows) => rows.height * rows.width == len,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Arrays<A, Read = A> {
    input: A,
    output: A,
    /// The flags or the offsets.
    cuts: Read,
    count: Read,
}

/// Reduces the runs whose offsets a job on the CPU has found.
///
/// # Safety
/// The arrays are the items and a total for each run, of the operator's types, as `runs` describes them.
pub(crate) unsafe fn reduce_runs(
    cpu: &mut Cpu,
    op: &BoundOp,
    runs: Segmentation,
    [input, output]: [*mut u8; 2],
    cuts: &[u8],
) -> Result<()> {
    let length = Length { capacity: runs.len, stored_bytes: 0 };
    let plan =
        FoldPlan { goal: Goal::Totals, backward: false, shape: Shape::Offsets(runs), length };
    // SAFETY: the plan describes these arrays, and a reduction by offsets reads no stored length.
    unsafe { op.run_on_cpu(cpu, &plan, Arrays { input, output, cuts, count: &[] }, None) }
}

/// Finds and reduces the runs of keys, which come with their bytes, in one pass on a GPU.
///
/// # Safety
/// The arrays are an item for each key, totals for the runs that there is room for, and the length's.
pub(crate) unsafe fn reduce_by_key(
    gpu: &mut Gpu,
    op: &BoundOp,
    keys: (cuda::Keyed, usize),
    length: Length,
    [input, output, count]: [Address; 3],
) -> Result<()> {
    let plan = FoldPlan { goal: Goal::Totals, backward: false, shape: Shape::Whole, length };
    // SAFETY: the plan is for the totals of the whole array, which is what a fold with keys needs.
    unsafe {
        cuda::fold(
            gpu,
            op.on_gpu()?,
            &plan,
            Arrays { input, output, cuts: 0, count },
            cuda::Extra::Keys(keys.0, keys.1),
        )
    }
}

struct SegmentedFold {
    plan: FoldPlan,
    op: BoundOp,
    in_place: bool,
}

impl SegmentedFold {
    fn arrays<A: Copy, R>(&self, [input, output]: [A; 2], [cuts, count]: [R; 2]) -> Arrays<A, R> {
        Arrays { input: if self.in_place { output } else { input }, output, cuts, count }
    }
}

impl Job<4> for SegmentedFold {
    const NAME: &str = "segmented scan or reduction";

    fn run_on_cpu(&self, cpu: &mut Cpu, [items @ .., cuts, count]: [HostArray; 4]) -> Result<()> {
        let arrays = self.arrays(items.map(|array| array.address(0)), [cuts.read(), count.read()]);
        // SAFETY: the entry checked the arrays against the plan and the operator's types.
        unsafe { self.op.run_on_cpu(cpu, &self.plan, arrays, None) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [items @ .., cuts, count]: [Address; 4],
    ) -> Result<()> {
        let arrays = self.arrays(items, [cuts, count]);
        // SAFETY: the entry checked the arrays against the plan and the operator's types.
        unsafe { cuda::fold(gpu, self.op.on_gpu()?, &self.plan, arrays, cuda::Extra::None) }
    }
}
