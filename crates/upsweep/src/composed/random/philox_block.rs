//! Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3",
//! 2011), which makes a *block* of four words from a key and a counter. The Philox engine is built
//! on it, and samplers and scrambles take further bits from it.

/// Flags for the high half of a lane's number, which set our own uses of Philox apart from each
/// other and from every generator's lanes.
pub const SIDE_STREAM: u32 = 1 << 31;
pub const SOBOL_SCRAMBLE: u32 = 1 << 30;

pub const MULTIPLIERS: [u32; 2] = [0xd251_1f53, 0xcd9e_8d57];
pub const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

#[inline(always)]
pub fn block(seed: u64, lane: u64, counter: u64) -> [u32; 4] {
    bytemuck::cast(blocks(MULTIPLIERS, seed, [(lane, counter)]))
}

/// The blocks of some (lane, counter)s. Each round waits for the one before, so several blocks at
/// once keep more of a processor busy.
///
/// A word is held in the low half of a `u64`, under bits that do not matter. Vectorised, that is
/// the form which the widening multiplication takes and gives, so rounds need no shuffles.
#[inline(always)]
pub fn blocks<const N: usize>(
    multipliers: [u32; 2],
    seed: u64,
    places: [(u64, u64); N],
) -> [[u64; 2]; N] {
    const LOW: u64 = 0xffff_ffff;
    let mut blocks = places.map(|(lane, counter)| [counter, counter >> 32, lane, lane >> 32]);
    let mut key = [seed, seed >> 32];
    for _ in 0..10 {
        for words in &mut blocks {
            let a = (words[0] & LOW) * u64::from(multipliers[0]);
            let b = (words[2] & LOW) * u64::from(multipliers[1]);
            *words = [b >> 32 ^ words[1] ^ key[0], b, a >> 32 ^ words[3] ^ key[1], a];
        }
        key = [key[0].wrapping_add(KEY_STEPS[0].into()), key[1].wrapping_add(KEY_STEPS[1].into())];
    }
    blocks.map(|words| [words[0] & LOW | words[1] << 32, words[2] & LOW | words[3] << 32])
}
