//! The CPU's side. The drivers, `array.rs` and `rows.rs`, are written once over a [`Combiner`].

mod array;
mod heads;
mod rows;
mod scalar;
mod serial;
mod short_rows;
mod vectorised;

use bytemuck::Pod;

use self::array::Array;
use self::heads::Heads;
pub(super) use self::scalar::Scalar;
use self::serial::{Running, Serial};
pub(super) use self::vectorised::Vectorised;
use super::{Arrays, Plan, Shape};
use crate::Result;
use crate::cpu::fold::{self, CHUNK_BYTES, streams};
use crate::cpu::{Cpu, SharedPtr};

/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 4;

/// An operator's inner loops. They take items of the output type.
pub(super) trait Combiner: Serial<Value: Pod> + Sync {
    fn input_size(&self) -> usize;

    fn initial(&self) -> Self::Value;

    fn of_nothing(&self) -> Self::Value;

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
    /// The conditions of [`Run`] must hold.
    unsafe fn scan(&self, run: Run<Self::Value>);

    /// A power of two of items that fit [`CHUNK_BYTES`] with a byte of heads each.
    fn chunk_len(&self) -> usize {
        1 << (CHUNK_BYTES / (self.size() + 1)).ilog2()
    }

    fn workers(&self, cpu: &Cpu, len: usize) -> usize {
        fold::workers(cpu, len, [self.input_size(), self.size()], WORKER_CHUNKS)
    }
}

/// Consecutive items of a scan.
///
/// `input`, `output` and `heads` are valid for `len` items, and the first two are the same or
/// apart. The tree holds whole chunks, and can take no more after a run that ends within one.
pub(super) struct Run<'a, T> {
    running: &'a mut Running<T>,
    input: *const u8,
    output: *mut u8,
    /// A byte for each item: not zero where the scan enters a segment.
    heads: *const u8,
    len: usize,
    exclusive: bool,
    backward: bool,
    /// Whether stores may go past the cache.
    stream: bool,
    /// Memory to fetch meanwhile, as addresses and item sizes: `len` items of each.
    ahead: [(*const u8, usize); 2],
}

/// # Safety
/// The arrays must be those of the plan, with the combiner's types.
pub(super) unsafe fn fold<C: Combiner>(
    cpu: &mut Cpu,
    combiner: &C,
    plan: &Plan,
    arrays: Arrays<*mut u8>,
) -> Result<()> {
    // SAFETY: the caller's contract.
    unsafe {
        let len = plan.length.read(arrays.count);
        let mut array = Array {
            combiner,
            goal: plan.goal,
            backward: plan.backward,
            heads: Heads::None,
            input: SharedPtr::new(arrays.input),
            output: SharedPtr::new(arrays.output),
            len,
            stream: streams(arrays.input, arrays.output, len * combiner.size()),
        };
        match plan.shape {
            Shape::Rows(rows) => return rows::fold(cpu, array, rows),
            Shape::Whole => {}
            Shape::Flags { bytes } => {
                array.heads = Heads::Flags { flags: SharedPtr::new(arrays.cuts), bytes };
            }
            Shape::Offsets(segmentation) => {
                let segments = segmentation.on_host(arrays.cuts)?;
                array.heads = Heads::Offsets { segments, count: segmentation.count };
            }
        }
        array.fold(cpu)
    }
}
