//! The CPU's reduction. Workers total whole chunks, which are blocks of the tree, and the caller
//! then folds those totals and the items left over, in order.

use crate::backend::cpu::fold::{CHUNK_BYTES, Folder};
use crate::backend::cpu::{Cpu, SharedPtr};
use crate::base::Result;
use crate::base::op::BuiltIn;

/// Chunks that a worker takes at a time, so that it reads memory in long runs. Reading fewer than
/// two such tasks is over before another thread has woken.
const TASK_CHUNKS: usize = 8;

/// # Safety
/// `input` holds `len` aligned items of the plan's input type, and `output` one of its output type.
pub(super) unsafe fn reduce(
    cpu: &mut Cpu,
    plan: &BuiltIn,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Result<()> {
    let (folder, input) = (Folder::new(cpu.simd, plan.fold), SharedPtr::new(input));
    // SAFETY: each run lies within the input, and comes with a buffer if the fold widens.
    unsafe {
        let items = |start: usize, len, buffer| {
            folder.widened(input.get().add(start * folder.input_size()), len, buffer)
        };
        reduce_runs(cpu, plan, (items, folder.widens()), output, len)
    }
}

/// [`reduce`] of `items(start, len, buffer)`, which gives a run of up to a chunk as the output type. It comes
/// with whether it needs that buffer.
///
/// # Safety
/// `items` gives any run below `len`, and `output` is one aligned item.
#[inline]
pub(super) unsafe fn reduce_runs(
    cpu: &mut Cpu,
    plan: &BuiltIn,
    (items, needs_buffer): (impl Fn(usize, usize, *mut u8) -> *const u8 + Sync, bool),
    output: *mut u8,
    len: usize,
) -> Result<()> {
    let folder = Folder::new(cpu.simd, plan.fold);
    let chunk_len = folder.chunk_len();
    let workers = folder.workers(cpu, len, TASK_CHUNKS);
    let shared_chunks = if workers > 1 { len / chunk_len } else { 0 };

    let buffer_bytes = if needs_buffer { CHUNK_BYTES } else { 0 };
    let sizes = [workers * buffer_bytes, shared_chunks * size_of::<u64>()];
    let [buffers, totals] = cpu.scratch(sizes)?.map(SharedPtr::from);
    let total_of = |chunk| totals.get().cast::<u64>().wrapping_add(chunk);
    let mut tree = folder.tree(if len == 0 { plan.of_nothing } else { plan.seed });

    // SAFETY: chunks lie within the input. Each worker has its own buffer and each chunk its own
    // total, which is read only after the workers have finished.
    unsafe {
        let items = |worker: usize, start: usize, len: usize| {
            items(start, len, buffers.get().wrapping_add(worker * buffer_bytes))
        };
        if shared_chunks > 0 {
            cpu.team(workers).for_each(shared_chunks.div_ceil(TASK_CHUNKS), &|worker, task| {
                for chunk in (task * TASK_CHUNKS..shared_chunks).take(TASK_CHUNKS) {
                    let items = items(worker, chunk * chunk_len, chunk_len);
                    *total_of(chunk) = folder.total(items, chunk_len);
                }
            });
            (0..shared_chunks)
                .for_each(|chunk| folder.push(&mut tree, chunk_len, *total_of(chunk)));
        }
        let mut start = shared_chunks * chunk_len;
        while start < len {
            let len = chunk_len.min(len - start);
            folder.absorb(&mut tree, items(0, start, len), len);
            start += len;
        }
        folder.write(tree.prefix(&folder), output);
    }
    Ok(())
}
