//! The search for the first key whose image under a [`KeyMap`] is least.
//!
//! Keeping an index beside the least image so far would not vectorise. So it finds each chunk's
//! least image alone, and then looks for the key in the first chunk that has the best.

use std::sync::Mutex;

use crate::backend::cpu::{Simd, Team};
use crate::base::element::Word;
use crate::base::key_map::KeyMap;
use crate::base::lock;

const CHUNK: usize = 2048;
/// Up to this many keys, comparing them one by one is quicker.
const FEW: usize = 24;

pub(crate) fn first_of_least<W: Word>(
    simd: Simd,
    team: Team,
    map: KeyMap,
    keys: &[W],
) -> Option<usize> {
    if keys.len() <= FEW {
        return (0..keys.len()).min_by_key(|&index| map.image(keys[index]));
    }
    let best_of = |chunk: usize| {
        let own = &keys[chunk * CHUNK..keys.len().min((chunk + 1) * CHUNK)];
        let least = simd.vectorize(
            #[inline(always)]
            move || {
                own.iter().fold(W::from_low_bits(u64::MAX), |best, &key| best.min(map.image(key)))
            },
        );
        (least, chunk)
    };
    let chunks = 0..keys.len().div_ceil(CHUNK);
    let (least, chunk) = if team.len() == 1 {
        chunks.map(best_of).min()
    } else {
        let best = Mutex::new(None);
        team.for_each_stripe(chunks, &|_, stripe| {
            let own = stripe.map(best_of).min();
            let mut best = lock(&best);
            *best = own.into_iter().chain(*best).min();
        });
        *lock(&best)
    }?;
    let rest = &keys[chunk * CHUNK..];
    let runs_before = simd.vectorize(
        #[inline(always)]
        move || {
            let lacks = |run: &&[W; 16]| {
                !run.iter().fold(false, |has, &key| has | (map.image(key) == least))
            };
            rest.as_chunks().0.iter().take_while(lacks).count()
        },
    );
    (chunk * CHUNK + 16 * runs_before..keys.len()).find(|&index| map.image(keys[index]) == least)
}
