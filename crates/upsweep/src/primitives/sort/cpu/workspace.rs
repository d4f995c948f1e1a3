//! The sizes that shape a sort, and the layout of its scratch memory.

use std::slice;

use super::classifier::{MAX_CELLS, SAMPLES_PER_BUCKET};
use super::columns::{Column, Columns};
use super::common::{CommonKey, MOST_SLOTS};
use super::stripe::{BLOCK, Listing};
use crate::backend::cpu::{CACHE_LINE, Cpu, SharedPtr};
use crate::primitives::sort::SortPlan;

/// The most buckets in one split.
pub(super) const MAX_BUCKETS: usize = 1024;

/// The fewest buckets in one split, which bounds the depth of the recursion.
const MIN_BUCKETS: usize = 16;

/// Threads need a split, which one thread can do without. With fewer shares of work, that costs more than
/// they save.
const FEWEST_SHARES: usize = 4;

/// Sizes in bytes of words. Tests shrink them to reach every path with small inputs.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// What a split aims to leave in a bucket.
    pub bucket_bytes: usize,
    /// The largest leaf.
    pub leaf_bytes: usize,
    /// The least work that repays waking a thread.
    pub worker_bytes: usize,
}

impl Tuning {
    pub const DEFAULT: Tuning =
        Tuning { bucket_bytes: 128 << 10, leaf_bytes: 2 << 20, worker_bytes: 128 << 10 };
}

/// How one sort is divided up.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub len: usize,
    pub workers: usize,
    /// The most items that are sorted without a split.
    pub leaf_len: usize,
    stable: bool,
    key_size: usize,
    value_size: usize,
    word_size: usize,
    bucket_len: usize,
}

impl Shape {
    pub fn new(cpu: &Cpu, plan: &SortPlan, len: usize, tuning: Tuning) -> Shape {
        let (key_size, value_size, stable) =
            (plan.key_bytes, plan.payload.bytes(), plan.needs_stability());
        let word_size = if stable { 8 } else { key_size.max(4) };
        let items = |bytes: usize| bytes >> word_size.ilog2();
        let shares = len >> items(tuning.worker_bytes).ilog2();
        let mut shape = Shape {
            len,
            workers: if shares < FEWEST_SHARES { 1 } else { cpu.workers(shares) },
            leaf_len: len,
            stable,
            key_size,
            value_size,
            word_size,
            bucket_len: items(tuning.bucket_bytes),
        };
        if shape.workers == 1 && len <= 4 * shape.bucket_len {
            return shape;
        }
        // Several buckets for each worker even out their loads.
        shape.bucket_len = shape.bucket_len.min(len / (4 * shape.workers));
        // Room for a bucket of three times the mean, which sampling rarely exceeds.
        shape.leaf_len = (3 * (len / shape.buckets(len))).min(items(tuning.leaf_bytes));

        // The blocks take the size of the items. Their directory and the workers share the rest of
        // the documented limit.
        let allowance = len * (key_size + value_size) / 7 + (14 << 20) - shape.directory_bytes();
        shape.workers = shape.workers.min(allowance / shape.worker_bytes()).max(1);
        // A large leaf is quicker than a further split, so leaves get what is left of it.
        let longest = items(tuning.leaf_bytes).min(len / (8 * shape.workers));
        let fits =
            |leaf_len| shape.workers * Shape { leaf_len, ..shape }.worker_bytes() <= allowance;
        let halvings = std::iter::successors(Some(longest), |len| Some(len / 2));
        let longer = halvings.take_while(|&len| len > shape.leaf_len).find(|&len| fits(len));
        shape.leaf_len = longer.unwrap_or(shape.leaf_len);
        shape
    }

    /// A leaf for each worker, to sort the segments of `len` items in. Segments too long for it are
    /// those that overflow the cache, or would keep the other workers waiting.
    pub fn of_segments(
        cpu: &Cpu,
        plan: &SortPlan,
        len: usize,
        longest: usize,
        tuning: Tuning,
    ) -> Shape {
        let lone_item = Shape::new(cpu, plan, 1, tuning);
        let items = |bytes: usize| bytes / lone_item.word_size;
        let workers = cpu.workers(len / items(tuning.worker_bytes));
        let fair_share = (len / (2 * workers)).max(items(tuning.worker_bytes));
        let leaf_len = longest.min(fair_share).clamp(1, items(tuning.leaf_bytes));
        let shape = Shape { len: leaf_len, leaf_len, ..lone_item };
        let allowance = len * (shape.key_size + shape.value_size) + (15 << 20);
        Shape { workers: workers.min(allowance / shape.scratch_bytes()).max(1), ..shape }
    }

    pub fn splits(&self) -> bool {
        self.len > self.leaf_len
    }

    /// The size of the table in which to count common keys, or zero if they cannot be counted.
    pub fn common_slots(&self) -> usize {
        let slots = (self.len / 64).min(self.leaf_len).min(MOST_SLOTS);
        let counts_fit = u32::try_from(self.len / self.workers + 1).is_ok();
        if self.splits() && !self.stable && counts_fit && slots >= 64 {
            1 << slots.ilog2()
        } else {
            0
        }
    }

    /// The buckets into which to split `len` items.
    pub fn buckets(&self, len: usize) -> usize {
        len.div_ceil(self.bucket_len).clamp(MIN_BUCKETS, MAX_BUCKETS)
    }

    /// The cells into which to cut their range: few enough that filling a table costs little.
    pub fn cells(&self, len: usize) -> usize {
        (self.buckets(len) * 256).next_power_of_two().min(MAX_CELLS)
    }

    pub fn scratch_bytes(&self) -> usize {
        let mut cursor = Cursor::measuring();
        Workspace::carve(*self, &mut cursor);
        cursor.used
    }

    fn directory_bytes(&self) -> usize {
        self.len / BLOCK * (size_of::<u16>() + size_of::<usize>())
    }

    fn worker_bytes(&self) -> usize {
        let mut cursor = Cursor::measuring();
        self.leaf_space(&mut cursor);
        self.split_space(&mut cursor);
        cursor.used
    }

    fn columns(&self, cursor: &mut Cursor, len: usize) -> Columns {
        let mut column = |size| Column::new(cursor.take::<u8>(len * size), size);
        Columns { keys: column(self.key_size), values: column(self.value_size) }
    }

    #[inline]
    fn leaf_space(&self, cursor: &mut Cursor) -> LeafSpace {
        let samples = if self.splits() { self.buckets(self.len) * SAMPLES_PER_BUCKET } else { 0 };
        let bytes = (self.leaf_len * self.word_size).max(samples * size_of::<u64>());
        let (words, spare) = (cursor.take(bytes), cursor.take(bytes));
        let items = match self.stable {
            true => self.columns(cursor, self.leaf_len),
            // The keys are dead once they are words, so they need no room of their own.
            false => {
                Columns { keys: Column::new(spare, self.key_size), values: Column::new(spare, 0) }
            }
        };
        LeafSpace { stable: self.stable, words, spare, items }
    }

    fn split_space(&self, cursor: &mut Cursor) -> SplitSpace {
        let (buckets, cells) = (self.buckets(self.len), self.cells(self.len));
        SplitSpace {
            buffers: self.columns(cursor, buckets * BLOCK),
            ends: [cursor.take(buckets), cursor.take(buckets)],
            listings: cursor.take(buckets),
            table: cursor.take(cells),
        }
    }
}

/// One worker's memory for sorting a leaf.
#[derive(Clone, Copy)]
pub(super) struct LeafSpace {
    /// Whether items of equal image can be told apart, and so must keep their order.
    pub stable: bool,
    pub words: *mut u8,
    pub spare: *mut u8,
    /// Where a bucket's items are collected.
    pub items: Columns,
}

/// One worker's memory for splitting a stripe. All but the table have an entry for each bucket.
#[derive(Clone, Copy)]
pub(super) struct SplitSpace {
    /// A block that is being filled.
    pub buffers: Columns,
    /// For each column, the index in `buffers` of the bucket's next item.
    pub ends: [*mut u32; 2],
    pub listings: *mut Listing,
    table: *mut u16,
}

impl SplitSpace {
    /// # Safety
    /// `cells` came from [`Shape::cells`], and nothing else uses the table during `'a`.
    pub unsafe fn table<'a>(self, cells: usize) -> &'a mut [u16] {
        // SAFETY: the caller's contract; scratch memory is always initialised.
        unsafe { slice::from_raw_parts_mut(self.table, cells) }
    }
}

/// Scratch memory, laid out for a [`Shape`].
#[derive(Clone, Copy)]
pub(super) struct Workspace {
    pub shape: Shape,
    /// Full blocks. A range of the array uses the blocks at the same place here.
    pub blocks: Columns,
    owners: SharedPtr,
    directory: SharedPtr,
    common_keys: SharedPtr,
    workers: SharedPtr,
    worker_bytes: usize,
}

impl Workspace {
    /// Lays out [`Shape::scratch_bytes`] bytes of scratch memory, which must outlast the result.
    #[inline]
    pub fn new(shape: Shape, scratch: &mut [u8]) -> Workspace {
        Workspace::carve(shape, &mut Cursor { start: scratch.as_mut_ptr(), used: 0 })
    }

    #[inline]
    fn carve(shape: Shape, cursor: &mut Cursor) -> Workspace {
        let (blocked, worker_bytes) = match shape.splits() {
            true => (shape.len, shape.worker_bytes()),
            false => {
                let mut leaf = Cursor::measuring();
                shape.leaf_space(&mut leaf);
                (0, leaf.used)
            }
        };
        Workspace {
            shape,
            blocks: shape.columns(cursor, blocked),
            owners: SharedPtr::new(cursor.take::<u16>(blocked / BLOCK).cast()),
            directory: SharedPtr::new(cursor.take::<usize>(blocked / BLOCK).cast()),
            common_keys: SharedPtr::new(cursor.take::<CommonKey>(shape.common_slots()).cast()),
            workers: SharedPtr::new(cursor.take(shape.workers * worker_bytes)),
            worker_bytes,
        }
    }

    /// The place that holds the bucket of `block`.
    pub fn owner(&self, block: usize) -> *mut u16 {
        self.owners.get().cast::<u16>().wrapping_add(block)
    }

    /// One for each of [`Shape::common_slots`].
    pub fn common_keys(&self) -> *mut CommonKey {
        self.common_keys.get().cast()
    }

    /// An entry of the directory, which holds the numbers of each stripe's blocks, by bucket.
    pub fn entry(&self, index: usize) -> *mut usize {
        self.directory.get().cast::<usize>().wrapping_add(index)
    }

    #[inline]
    pub fn leaf_space(&self, worker: usize) -> LeafSpace {
        self.shape.leaf_space(&mut self.cursor(worker))
    }

    pub fn split_space(&self, worker: usize) -> SplitSpace {
        let mut cursor = self.cursor(worker);
        self.shape.leaf_space(&mut cursor);
        self.shape.split_space(&mut cursor)
    }

    fn cursor(&self, worker: usize) -> Cursor {
        Cursor { start: self.workers.get(), used: worker * self.worker_bytes }
    }
}

/// Hands out arrays one after another, each on its own cache lines.
struct Cursor {
    start: *mut u8,
    used: usize,
}

impl Cursor {
    /// A cursor that is good only for counting bytes.
    fn measuring() -> Cursor {
        Cursor { start: std::ptr::null_mut(), used: 0 }
    }

    fn take<T>(&mut self, len: usize) -> *mut T {
        let array = self.start.wrapping_add(self.used).cast();
        self.used += (len * size_of::<T>()).next_multiple_of(CACHE_LINE);
        array
    }
}
