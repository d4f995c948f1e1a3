//! Searches on the CPU: a binary search for each needle.
//!
//! One search would wait for each of its cache misses in turn. So many go in step, without
//! branches, and each asks for its next probe ahead.

use std::hint::select_unpredictable;

use super::job::Search;
use crate::backend::cpu::{self, Cpu};
use crate::base::element::{Word, write_index};
use crate::parts::segments::HostSegments;

const NEEDLES_PER_WORKER: usize = 1 << 11;
const IN_STEP: usize = 32;

pub(super) fn search<W: Word>(
    cpu: &Cpu,
    job: &Search,
    segments: HostSegments,
    [keys, needles]: [&[W]; 2],
    places: &mut [u8],
) {
    let team = cpu.team(cpu.workers(needles.len() / NEEDLES_PER_WORKER));
    team.fill_stripes(needles.len(), [(places, job.index_bytes)], |stripe, [places]| {
        for (own, segment) in job.queries.parts(segments, stripe.clone()) {
            let keys = &keys[segment.start..segment.end.min(keys.len())];
            for (first, needles) in own.clone().step_by(IN_STEP).zip(needles[own].chunks(IN_STEP)) {
                for (number, place) in (first..first + needles.len()).zip(find(job, keys, needles))
                {
                    write_index(places, job.index_bytes, number - stripe.start, place);
                }
            }
        }
    });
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
