//! Seeded damage, for the decoders.

use fastrand::Rng;

/// A generator for each round. `UPSWEEP_FUZZ` multiplies their number.
pub(crate) fn fuzz_rounds(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    let factor = std::env::var("UPSWEEP_FUZZ").map_or(1, |text| text.parse().unwrap());
    (0..usual * factor).map(|round| (round, Rng::with_seed(round).fork()))
}

/// Changes one of `words`, if there are any, often to a value at some edge.
pub(crate) fn harm_a_word(rng: &mut Rng, words: &mut [u32]) {
    if words.is_empty() {
        return;
    }
    let (other, place) = (words[rng.usize(..words.len())], rng.usize(..words.len()));
    words[place] = match rng.u8(..7) {
        0 => words[place] ^ 1 << rng.u32(..32),
        1 => words[place].wrapping_add_signed(rng.i32(-2..=2)),
        2 => u32::MAX >> rng.u32(..32),
        3 => 1 << rng.u32(..32),
        4 => rng.u32(..10),
        5 => other,
        _ => rng.u32(..),
    };
}
