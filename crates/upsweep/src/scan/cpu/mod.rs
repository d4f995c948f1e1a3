//! The CPU's scan, which reads its input from memory once.
//!
//! Workers take chunks in order. Each totals its chunk and publishes that. A whole turn later, so
//! that it seldom waits, it folds in the totals of the chunks that others took before, and scans its
//! own from the cache while another arrives. Only totals are shared, so no chain of prefixes runs
//! from worker to worker, and since chunks are blocks of the tree, the bits do not depend on who
//! took which.

mod kernel;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use self::kernel::Run;
use super::Plan;
use crate::Result;
use crate::cpu::fold::{CHUNK_BYTES, Folder, Tree};
use crate::cpu::{self, Cpu, Published, SharedPtr};

/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 4;

/// An output this large would not stay in the last-level cache beside its input.
const STREAMING_BYTES: usize = 16 << 20;

/// # Safety
/// `input` and `output` hold `len` aligned items of the plan's types, and are the same or apart.
pub(super) unsafe fn scan(
    cpu: &mut Cpu,
    plan: &Plan,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Result<()> {
    let folder = Folder::new(cpu.simd, plan.fold);
    let bytes = len * folder.output_size();
    // In place, the lines are in the cache already.
    let stores = if bytes < STREAMING_BYTES || input == output {
        Stores::Cached
    } else if (output.addr() + if plan.backward { bytes } else { 0 }).is_multiple_of(16) {
        Stores::Streamed
    } else {
        Stores::Buffered
    };
    let chunks = bytes.div_ceil(CHUNK_BYTES);
    let workers = folder.workers(cpu, len, WORKER_CHUNKS);

    let buffer_bytes = if folder.widens() || stores == Stores::Buffered { CHUNK_BYTES } else { 0 };
    let totals = if workers > 1 { chunks } else { 0 };
    let scratch_bytes = workers * buffer_bytes + totals * size_of::<Published>();
    let scratch = if scratch_bytes > 0 { cpu.scratch(scratch_bytes)? } else { ptr::null_mut() };
    let [input, output, buffers] = [input, output, scratch].map(SharedPtr::new);
    let scan = Scan { plan, folder, stores, input, output, len, buffers, buffer_bytes };

    // SAFETY: the caller's contract. The totals lie after the buffers.
    unsafe {
        if workers == 1 {
            let mut tree = folder.tree(plan.seed);
            (0..chunks).for_each(|chunk| scan.finish(&mut tree, scan.load(0, chunk), chunk + 1));
        } else {
            let totals = Published::unset(scratch.add(workers * buffer_bytes), chunks);
            let tickets = AtomicUsize::new(0);
            cpu.team(workers).run(&|worker| scan.work(worker, &tickets, totals));
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Stores {
    Cached,
    /// Past the cache, straight from the kernel.
    Streamed,
    /// Past the cache by way of the worker's buffer, for an output that is not aligned.
    Buffered,
}

struct Scan<'a> {
    plan: &'a Plan,
    folder: Folder,
    stores: Stores,
    input: SharedPtr,
    output: SharedPtr,
    len: usize,
    /// For each worker, `buffer_bytes` bytes.
    buffers: SharedPtr,
    buffer_bytes: usize,
}

/// A chunk whose items are of the output type.
struct Loaded {
    place: Range<usize>,
    items: *const u8,
    buffer: *mut u8,
}

impl Scan<'_> {
    /// Takes chunks until none is left.
    ///
    /// Only a running worker takes a ticket, and it publishes that chunk's total before it waits
    /// for any. So every wait ends, however few threads the pool has.
    unsafe fn work(&self, worker: usize, tickets: &AtomicUsize, totals: &[Published]) {
        let (folder, chunk_len) = (&self.folder, self.folder.chunk_len());
        let take = || tickets.fetch_add(1, Relaxed);
        // SAFETY: a ticket makes the chunk this worker's. All but the last are whole.
        let publish = |chunk: usize| unsafe {
            if chunk + 1 < totals.len() {
                totals[chunk].set_by(|| folder.total(self.load(worker, chunk).items, chunk_len));
            }
            chunk
        };
        let mut tree = folder.tree(self.plan.seed);
        let (mut folded, mut chunk, mut next) = (0, publish(take()), publish(take()));
        while chunk < totals.len() {
            for earlier in &totals[folded..chunk] {
                folder.push(&mut tree, chunk_len, earlier.wait());
            }
            let arriving = take();
            // SAFETY: the ticket makes the chunk this worker's.
            unsafe { self.finish(&mut tree, self.load(worker, chunk), arriving) };
            (folded, chunk, next) = (chunk + 1, next, publish(arriving));
        }
    }

    /// The indices of a chunk's items. Chunks count from where the scan starts.
    #[inline]
    fn place(&self, chunk: usize) -> Range<usize> {
        let [start, end] =
            [chunk, chunk + 1].map(|chunk| (chunk * self.folder.chunk_len()).min(self.len));
        if self.plan.backward { self.len - end..self.len - start } else { start..end }
    }

    #[inline]
    unsafe fn load(&self, worker: usize, chunk: usize) -> Loaded {
        let place = self.place(chunk);
        let buffer = self.buffers.get().wrapping_add(worker * self.buffer_bytes);
        // SAFETY: the chunk lies within the input, and a fold that widens has buffers.
        let items = unsafe { self.folder.widened(self.input_at(place.start), place.len(), buffer) };
        Loaded { place, items, buffer }
    }

    /// Scans a chunk into the output, and meanwhile fetches chunk `next` if there is one.
    #[inline]
    unsafe fn finish(&self, tree: &mut Tree, Loaded { place, items, buffer }: Loaded, next: usize) {
        let (folder, next) = (&self.folder, self.place(next));
        let output = self.output.get().wrapping_add(place.start * folder.output_size());
        let run = Run {
            tree,
            input: items,
            output: if self.stores == Stores::Buffered { buffer } else { output },
            len: place.len(),
            exclusive: self.plan.exclusive,
            backward: self.plan.backward,
            stream: self.stores == Stores::Streamed,
            ahead: self.input_at(if next.is_empty() { place.start } else { next.start }),
            ahead_size: folder.input_size(),
        };
        // SAFETY: the chunk is the caller's, and whole chunks keep the output's alignment.
        unsafe {
            folder.run(run);
            if self.stores == Stores::Buffered {
                cpu::stream_bytes(folder.simd, buffer, output, place.len() * folder.output_size());
            }
        }
        if self.stores != Stores::Cached {
            cpu::finish_streaming();
        }
    }

    fn input_at(&self, index: usize) -> *const u8 {
        self.input.get().wrapping_add(index * self.folder.input_size())
    }
}
