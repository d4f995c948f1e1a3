//! A scan or a reduction by one tree: of an array that flags or offsets cut, or of one row.

use std::ops::Range;
use std::slice;

use super::heads::{self, Heads, offsets_within};
use super::{Combiner, Computed};
use crate::backend::cpu::fold::{CHUNK_BYTES, Headed, Relay, ScanPiece, Tree};
use crate::backend::cpu::{Cpu, SharedPtr, finish_streaming};
use crate::base::Result;
use crate::parts::segmented::Goal;

/// Its methods need `input` and `output` to be valid for `len` items or for the totals, and to be
/// the same or apart. A `buffer` is the worker's own [`CHUNK_BYTES`]: a chunk's items, then heads.
pub(super) struct Array<'a, C> {
    pub combiner: &'a C,
    pub goal: Goal,
    pub backward: bool,
    pub heads: Heads<'a>,
    pub input: SharedPtr,
    /// If there is one, it stands for `input`.
    pub computed: Option<Computed<'a>>,
    pub output: SharedPtr,
    pub len: usize,
    /// Whether to store past the cache.
    pub stream: bool,
}

impl<C: Combiner> Array<'_, C> {
    pub unsafe fn fold(&self, cpu: &mut Cpu) -> Result<()> {
        let (combiner, chunks) = (self.combiner, self.chunks());
        let workers = combiner.workers(cpu, self.len);
        if workers == 1 {
            let [buffer] = cpu.scratch([CHUNK_BYTES])?;
            // SAFETY: this thread has the whole array, and the buffer holds a chunk.
            unsafe { self.fold_alone(buffer.as_mut_ptr()) };
            finish_streaming();
            return Ok(());
        }
        // The relay's words say whether chunks have heads, and their values lie beside.
        let sizes = [workers * CHUNK_BYTES, chunks * size_of::<C::Value>(), Relay::bytes(chunks)];
        let [buffers, values, relay] = cpu.scratch(sizes)?;
        let ([buffers, values], relay) =
            ([buffers, values].map(SharedPtr::from), Relay::new(relay));
        let value_of = |chunk| values.get().cast::<C::Value>().wrapping_add(chunk);
        // SAFETY: the relay gives each chunk to one worker, and orders its value's readers after
        // that worker. Any bytes are a value, so one that a panic left unwritten is too.
        unsafe {
            cpu.team(workers).run(&|worker| {
                let buffer = buffers.get().add(worker * CHUNK_BYTES);
                relay.work(
                    &mut Tree::new(combiner.initial()),
                    |chunk| {
                        let total = self.total(chunk, buffer);
                        value_of(chunk).write(total.value);
                        total.has_head.into()
                    },
                    |tree, chunk, has_head| {
                        let total =
                            Headed { value: value_of(chunk).read(), has_head: has_head != 0 };
                        tree.push(combiner, combiner.chunk_len(), total);
                    },
                    |tree, chunk, next| self.finish(tree, chunk, next, buffer),
                );
                finish_streaming();
            });
        }
        Ok(())
    }

    /// The thread calls [`finish_streaming`] before the output is used.
    pub unsafe fn fold_alone(&self, buffer: *mut u8) {
        let mut tree = Tree::new(self.combiner.initial());
        for chunk in 0..self.chunks() {
            // SAFETY: the chunks are the array's, in order, and the buffer is this thread's.
            unsafe { self.finish(&mut tree, chunk, chunk + 1, buffer) };
        }
    }

    /// Even an empty array has one, which stores the totals.
    fn chunks(&self) -> usize {
        self.len.div_ceil(self.combiner.chunk_len()).max(1)
    }

    /// The indices of the items that the scan passes from its `start`th to its `end`th.
    fn oriented(&self, start: usize, end: usize) -> Range<usize> {
        if self.backward { self.len - end..self.len - start } else { start..end }
    }

    fn place(&self, chunk: usize) -> Range<usize> {
        let [start, end] =
            [chunk, chunk + 1].map(|chunk| (chunk * self.combiner.chunk_len()).min(self.len));
        self.oriented(start, end)
    }

    pub fn input_at(&self, index: usize) -> *const u8 {
        self.input.get().wrapping_add(index * self.combiner.input_size())
    }

    /// Gives `len` items from `index` on as the output type, in `buffer` unless they lie ready.
    #[inline]
    pub unsafe fn items(&self, index: usize, len: usize, buffer: *mut u8) -> *const u8 {
        // SAFETY: the caller's items lie within the input, and fit the buffer.
        unsafe {
            let Some(Computed { expression, wide, first }) = self.computed else {
                return self.combiner.widened(self.input_at(index), len, buffer);
            };
            expression.write_widened(first + index..first + index + len, buffer, wide);
        }
        buffer
    }

    /// The items from `index` on, and their size, to prefetch. An expression fetches its own.
    pub fn ahead(&self, index: usize, buffer: *mut u8) -> (*const u8, usize) {
        match self.computed {
            None => (self.input_at(index), self.combiner.input_size()),
            Some(_) => (buffer, 0),
        }
    }

    pub fn output_at(&self, index: usize) -> *mut u8 {
        self.output.get().wrapping_add(index * self.combiner.size())
    }

    /// A byte for each item of a chunk, unless the array is uncut: not zero where the scan enters a
    /// segment.
    unsafe fn heads_of<'b>(&self, place: Range<usize>, buffer: *mut u8) -> Option<&'b [u8]> {
        // A backward scan enters a segment at the item before the next one's start.
        let shift = usize::from(self.backward && !place.is_empty());
        let spare = buffer.wrapping_add(self.combiner.chunk_len() * self.combiner.size());
        // SAFETY: the chunk lies within the array, and the buffer has room for its heads.
        unsafe {
            let spare = slice::from_raw_parts_mut(spare, place.len());
            self.heads.at(place.start + shift..place.end + shift, self.len, spare)
        }
    }

    /// The balanced total of an aligned block within a chunk, counted in the scan's order.
    unsafe fn block(&self, start: usize, len: usize, buffer: *mut u8) -> C::Value {
        let first = self.oriented(start, start + len).start;
        // SAFETY: the block lies within the array, and fits the buffer.
        unsafe { self.combiner.total(self.items(first, len, buffer), len) }
    }

    /// The total of a whole chunk. From its last head on, the tree joins ever larger blocks.
    unsafe fn total(&self, chunk: usize, buffer: *mut u8) -> Headed<C::Value> {
        let chunk_len = self.combiner.chunk_len();
        // SAFETY: the chunk is whole and lies in the array, and the buffer is this thread's.
        unsafe {
            let heads = self.heads_of(self.place(chunk), buffer);
            let head = heads.and_then(|heads| heads::before_last(heads, self.backward));
            let block_at = |done: usize| {
                let len = 1 << (done | chunk_len).trailing_zeros();
                (self.block(chunk * chunk_len + done, len, buffer), done + len)
            };
            let (mut value, mut done) = block_at(head.unwrap_or(0));
            while done < chunk_len {
                let (block, end) = block_at(done);
                (value, done) = (self.combiner.combine(value, block), end);
            }
            Headed { value, has_head: head.is_some() }
        }
    }

    /// Stores a chunk's results and adds it to the tree. Meanwhile fetches chunk `next`, if any.
    unsafe fn finish(&self, tree: &mut Tree<C::Value>, chunk: usize, next: usize, buffer: *mut u8) {
        let (combiner, place) = (self.combiner, self.place(chunk));
        let is_last = chunk + 1 == self.chunks();
        let in_buffer = |index: usize| buffer.wrapping_add((index - place.start) * combiner.size());
        // SAFETY: the caller's contract. Valid offsets lie within the array.
        unsafe {
            let scan_into = |tree: &mut _, output, stream| {
                let next = Some(self.place(next)).filter(|next| !next.is_empty());
                // What follows the last chunk may be the next row.
                let ahead = next.map_or(self.len, |next| next.start);
                combiner.scan(ScanPiece {
                    tree,
                    input: self.items(place.start, place.len(), buffer),
                    output,
                    heads: self.heads_of(place.clone(), buffer).map(<[u8]>::as_ptr),
                    len: place.len(),
                    exclusive: self.goal == Goal::Exclusive,
                    backward: self.backward,
                    stream,
                    ahead: [self.ahead(ahead, buffer), self.heads.ahead(ahead)],
                });
            };
            match (self.goal, self.heads) {
                (Goal::Totals, Heads::Offsets { segments, count }) => {
                    // Empty segments at the very start go with the first chunk.
                    let ends = place.start + usize::from(chunk > 0)..place.end + 1;
                    let ends = offsets_within(segments, count, ends);
                    if !ends.is_empty() {
                        scan_into(tree, buffer, false);
                    } else if !is_last {
                        tree.push(combiner, place.len(), self.total(chunk, buffer));
                    }
                    for segment in ends.start.max(1) - 1..ends.end.max(1) - 1 {
                        let to = self.output_at(segment);
                        match segments.range(segment).next_back() {
                            Some(last) => copy_item(in_buffer(last), to, combiner.size()),
                            None => combiner.write(combiner.of_nothing(), to),
                        }
                    }
                }
                (Goal::Totals, _) => {
                    let mut start = place.start;
                    while start < place.end {
                        let len = 1 << (place.end - start).ilog2();
                        let value = self.block(start, len, buffer);
                        tree.push(combiner, len, Headed::headless(value));
                        start += len;
                    }
                    if is_last {
                        let total = if self.len == 0 {
                            combiner.of_nothing()
                        } else {
                            tree.prefix(combiner)
                        };
                        combiner.write(total, self.output.get());
                    }
                }
                (_, Heads::Offsets { segments, count })
                    if place.start < segments.start(0) || segments.start(count) < place.end =>
                {
                    scan_into(tree, buffer, false);
                    let start = place.start.max(segments.start(0));
                    let len = place.end.min(segments.start(count)).saturating_sub(start);
                    self.output_at(start)
                        .copy_from_nonoverlapping(in_buffer(start), len * combiner.size());
                }
                _ => scan_into(tree, self.output_at(place.start), self.stream),
            }
        }
    }
}

/// A copy of a known size is a move, where any other is a call.
///
/// # Safety
/// Both must be valid for `size` bytes, and apart.
#[inline(always)]
pub(super) unsafe fn copy_item(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: both have `size` bytes, and lie apart.
    unsafe {
        match size {
            4 => to.cast::<[u8; 4]>().write(from.cast::<[u8; 4]>().read()),
            8 => to.cast::<[u8; 8]>().write(from.cast::<[u8; 8]>().read()),
            _ => to.copy_from_nonoverlapping(from, size),
        }
    }
}
