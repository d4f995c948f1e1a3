//! Searches on the CPU, many in step, so that their cache misses overlap.

use std::hint::select_unpredictable;
use std::slice;

use super::job::Search;
use crate::backend::cpu::{self, Cpu, SharedPtr};
use crate::base::Result;
use crate::base::element::{Word, with_word, write_index};

const NEEDLES_PER_WORKER: usize = 1 << 11;
const IN_STEP: usize = 32;

/// # Safety
/// The arrays are the keys, needles, places and offsets of `job`, with so many keys and needles.
pub(super) unsafe fn search(
    cpu: &Cpu,
    job: &Search,
    arrays: [*mut u8; 4],
    [key_count, count]: [usize; 2],
) -> Result<()> {
    let [keys, needles, places, offsets] = arrays.map(|array| SharedPtr::new(array));
    // SAFETY: the caller's contract.
    let segments = unsafe { job.queries.segmentation.on_host(offsets.get()) }?;
    cpu.team(cpu.workers(count / NEEDLES_PER_WORKER)).for_each_stripe(0..count, &|_, stripe| {
        for (own, segment) in job.queries.parts(segments, stripe) {
            // SAFETY: the caller's contract, and these needles' places are this worker's.
            with_word!(job.key_bytes, W => unsafe {
                let keys = slice::from_raw_parts(keys.get().cast::<W>(), key_count);
                let keys = &keys[segment.start..segment.end.min(key_count)];
                let needles = &slice::from_raw_parts(needles.get().cast::<W>(), count)[own.clone()];
                for (first, needles) in own.step_by(IN_STEP).zip(needles.chunks(IN_STEP)) {
                    for (number, place) in (first..first + needles.len()).zip(find(job, keys, needles)) {
                        write_index(places.get(), job.index_bytes, number, place);
                    }
                }
            });
        }
    });
    Ok(())
}

fn find<W: Word>(job: &Search, keys: &[W], needles: &[W]) -> [usize; IN_STEP] {
    let (map, mut places, mut span) = (job.map, [0; IN_STEP], keys.len());
    let mut images = [W::zeroed(); IN_STEP];
    images.iter_mut().zip(needles).for_each(|(image, &needle)| *image = map.image(needle));
    // Each answer lies from its place to `span` past that.
    while span > 0 {
        let step = span.div_ceil(2);
        span -= step;
        for (place, &needle) in places.iter_mut().zip(&images[..needles.len()]) {
            let key = map.image(keys[*place + step - 1]);
            let is_before = (key < needle) | (job.passes_equal & (key == needle));
            *place = select_unpredictable(is_before, *place + step, *place);
            cpu::prefetch(keys.as_ptr().wrapping_add(*place + span / 2).cast());
        }
    }
    places
}
