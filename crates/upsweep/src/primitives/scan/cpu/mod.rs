//! The CPU's scan. The plain method cuts the array into chunks, totals each, and then scans each
//! from the total of those before it.
//!
//! That reads the input twice. Here a worker scans a chunk soon after totalling it, while it is
//! still in the cache: see [`Relay`]. One worker alone needs no totals.

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::ptr;

use super::ScanPlan;
use crate::backend::cpu::fold::{CHUNK_BYTES, Folder, Relay, ScanPiece, Tree, streams};
use crate::backend::cpu::{Cpu, SharedPtr, finish_streaming};
use crate::base::Result;
use crate::parts::carry::{Block, tree_after};

/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 4;

/// Goes on from the `earlier` blocks, the last of which has at least `len` items.
///
/// # Safety
/// `input` and `output` hold `len` aligned items of the plan's types, and are the same or apart.
pub(super) unsafe fn scan(
    cpu: &mut Cpu,
    plan: &ScanPlan,
    earlier: &[Block],
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Result<()> {
    let folder = Folder::new(cpu.simd, plan.fold);
    let bytes = len * folder.output_size();
    let stream = streams(input, output, bytes);
    let chunks = bytes.div_ceil(CHUNK_BYTES);
    let workers = folder.workers(cpu, len, WORKER_CHUNKS);

    let buffer_bytes = if folder.widens() { CHUNK_BYTES } else { 0 };
    let totals = if workers > 1 { chunks } else { 0 };
    let [buffers, relay] = cpu.scratch([workers * buffer_bytes, Relay::bytes(totals)])?;
    let [input, output, buffers] = [input, output, buffers.as_mut_ptr()].map(SharedPtr::new);
    let scan = Scan { plan, earlier, folder, stream, input, output, len, buffers, buffer_bytes };

    // SAFETY: the chunks cut up the `len` items, and each goes to one worker, with its own buffer.
    unsafe {
        if workers == 1 {
            let mut tree = tree_after(&folder, plan.seed, earlier);
            (0..chunks).for_each(|chunk| scan.finish(&mut tree, scan.load(0, chunk), chunk + 1));
            if stream {
                finish_streaming();
            }
        } else {
            let relay = Relay::new(relay);
            cpu.team(workers).run(&|worker| scan.work(worker, &relay));
        }
    }
    Ok(())
}

struct Scan<'a> {
    plan: &'a ScanPlan,
    earlier: &'a [Block],
    folder: Folder,
    stream: bool,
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
}

impl Scan<'_> {
    unsafe fn work(&self, worker: usize, relay: &Relay) {
        let (folder, chunk_len) = (&self.folder, self.folder.chunk_len());
        // SAFETY: the relay gives each chunk to one worker, and asks only for whole ones' totals.
        unsafe {
            relay.work(
                &mut tree_after(folder, self.plan.seed, self.earlier),
                |chunk| folder.total(self.load(worker, chunk).items, chunk_len),
                |tree, _, total| folder.push(tree, chunk_len, total),
                |tree, chunk, next| self.finish(tree, self.load(worker, chunk), next),
            );
        }
        finish_streaming();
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
        Loaded { place, items }
    }

    /// Scans a chunk into the output, and meanwhile fetches chunk `next` if there is one.
    #[inline]
    unsafe fn finish(&self, tree: &mut Tree, Loaded { place, items }: Loaded, next: usize) {
        let (folder, next) = (&self.folder, self.place(next));
        let output = self.output.get().wrapping_add(place.start * folder.output_size());
        let ahead = self.input_at(if next.is_empty() { place.start } else { next.start });
        let run = ScanPiece {
            tree,
            input: items,
            output,
            heads: None,
            len: place.len(),
            exclusive: self.plan.exclusive,
            backward: self.plan.backward,
            stream: self.stream,
            ahead: [(ahead, folder.input_size()), (ptr::null(), 0)],
        };
        // SAFETY: the chunk is the caller's.
        unsafe { folder.run(run) };
    }

    fn input_at(&self, index: usize) -> *const u8 {
        self.input.get().wrapping_add(index * self.folder.input_size())
    }
}
