//! The CPU's search for the first key whose image under a [`KeyMap`] is least.
//!
//! Keeping an index beside the least image so far would not vectorise. So it finds each chunk's
//! least image alone, and then looks for the key in the first chunk that has the best.

use std::sync::Mutex;

use crate::backend::cpu::Cpu;
use crate::base::element::Word;
use crate::base::key_map::KeyMap;
use crate::base::lock;

const CHUNK: usize = 2048;
const CHUNKS_PER_WORKER: usize = 64;

/// Gives the greatest `usize` if there are no keys.
pub(super) fn find<W: Word>(cpu: &Cpu, map: KeyMap, keys: &[W]) -> usize {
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
