//! The CPU's side. The drivers, `array.rs` and `rows.rs`, are written once over a [`Combiner`].

mod array;
mod custom;
mod heads;
mod levels;
mod rows;
mod short_rows;
mod vectorised;

use bytemuck::Pod;
use upsweep_expr::Type;

use self::array::Array;
pub(super) use self::custom::Scalar;
use self::heads::Heads;
pub(super) use self::levels::{Item as LevelItem, Levels};
pub(super) use self::vectorised::Vectorised;
use super::{Arrays, FoldPlan, Shape};
use crate::backend::cpu::fold::{self, CHUNK_BYTES, Combine, ScanPiece, streams};
use crate::backend::cpu::{Cpu, SharedPtr};
use crate::base::Result;
use crate::parts::program::HostExpression;

/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 4;

/// An operator's inner loops. They take items of the output type.
pub(super) trait Combiner: Combine<Value: Pod> + Sync {
    fn input_size(&self) -> usize;

    /// The bytes of an item of the output type.
    fn size(&self) -> usize;

    fn initial(&self) -> Self::Value;

    fn of_nothing(&self) -> Self::Value;

    /// # Safety
    /// `to` must be valid for an aligned item of the output type.
    unsafe fn write(&self, value: Self::Value, to: *mut u8);

    /// Gives `len` items of the input as the output type: in `buffer` if they need widening.
    ///
    /// # Safety
    /// Both must be valid for that many, and apart.
    unsafe fn widened(&self, items: *const u8, len: usize, buffer: *mut u8) -> *const u8;

    /// Combines a power of two of items as a balanced tree.
    ///
    /// # Safety
    /// `items` must be valid for that many.
    unsafe fn total(&self, items: *const u8, len: usize) -> Self::Value;

    /// # Safety
    /// The conditions of [`ScanPiece`] must hold.
    unsafe fn scan(&self, run: ScanPiece<Self::Value>);

    /// A power of two of items that fit [`CHUNK_BYTES`] with a byte of heads each.
    fn chunk_len(&self) -> usize {
        1 << (CHUNK_BYTES / (self.size() + 1)).ilog2()
    }

    fn workers(&self, cpu: &Cpu, len: usize) -> usize {
        fold::workers(cpu, len, [self.input_size(), self.size()], WORKER_CHUNKS)
    }
}

/// An input that is computed rather than stored.
#[derive(Clone, Copy)]
pub(crate) struct Computed<'a> {
    expression: &'a HostExpression<'a>,
    /// The output's type, if that is a number.
    wide: Option<Type>,
    /// The expression's index of the first item.
    first: usize,
}

impl<'a> Computed<'a> {
    pub fn new(expression: &'a HostExpression<'a>, wide: Option<Type>) -> Self {
        Self { expression, wide, first: 0 }
    }
}

/// # Safety
/// The arrays must be those of the plan, with the combiner's types. `computed` stands for the input.
pub(super) unsafe fn fold<C: Combiner>(
    cpu: &mut Cpu,
    combiner: &C,
    plan: &FoldPlan,
    arrays: Arrays<*mut u8, &[u8]>,
    computed: Option<Computed>,
) -> Result<()> {
    // SAFETY: the arrays have the combiner's types, and the checked cuts keep each segment within
    // them.
    unsafe {
        let len = plan.length.read(arrays.count);
        let mut array = Array {
            combiner,
            goal: plan.goal,
            backward: plan.backward,
            heads: Heads::None,
            input: SharedPtr::new(arrays.input),
            computed,
            output: SharedPtr::new(arrays.output),
            len,
            stream: streams(arrays.input, arrays.output, len * combiner.size()),
        };
        match plan.shape {
            Shape::Rows(rows) => return rows::fold(cpu, array, rows),
            Shape::Whole => {}
            Shape::Flags { bytes } => {
                array.heads = Heads::Flags { flags: SharedPtr::new(arrays.cuts.as_ptr()), bytes };
            }
            Shape::Offsets(segmentation) => {
                let segments = segmentation.on_host(arrays.cuts)?;
                array.heads = Heads::Offsets { segments, count: segmentation.count };
            }
        }
        array.fold(cpu)
    }
}
