//! The CPU finds the first chunk that holds the best key, in vectors, and then the key in that.

use std::sync::Mutex;

use super::job::Extremum;
use crate::backend::cpu::Cpu;
use crate::base::element::{Word, with_word};
use crate::base::key_map::KeyMap;
use crate::base::lock;

const CHUNK: usize = 2048;
const CHUNKS_PER_WORKER: usize = 64;

/// Gives the greatest `usize` if there are no keys.
///
/// # Safety
/// There are `len` keys of the job's width.
pub(super) unsafe fn find(cpu: &Cpu, job: &Extremum, keys: *const u8, len: usize) -> usize {
    // SAFETY: the caller's contract.
    with_word!(job.key_bytes, W => find_in::<W>(cpu, job.map, unsafe { std::slice::from_raw_parts(keys.cast(), len) }))
}

fn find_in<W: Word>(cpu: &Cpu, map: KeyMap, keys: &[W]) -> usize {
    let (chunks, simd, bests) = (keys.len().div_ceil(CHUNK), cpu.simd, Mutex::new(Vec::new()));
    cpu.team(cpu.workers(chunks / CHUNKS_PER_WORKER)).for_each_stripe(0..chunks, &|_, stripe| {
        let best_of = |chunk: usize| {
            let own = &keys[chunk * CHUNK..keys.len().min((chunk + 1) * CHUNK)];
            simd.vectorize(
                #[inline(always)]
                move || {
                    own.iter()
                        .fold(W::from_low_bits(u64::MAX), |best, &key| best.min(map.image(key)))
                },
            )
        };
        let best = stripe.map(|chunk| (best_of(chunk), chunk)).min();
        lock(&bests).extend(best);
    });
    let Some((best, chunk)) = lock(&bests).iter().copied().min() else { return usize::MAX };
    chunk * CHUNK + keys[chunk * CHUNK..].iter().take_while(|&&key| map.image(key) != best).count()
}
