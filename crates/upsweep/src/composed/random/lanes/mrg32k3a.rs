//! MRG32k3a (L'Ecuyer, "Good parameters and implementations for combined multiple recursive random
//! number generators", 1999): the difference of two recurrences of order 3, modulo two primes.
//!
//! A state holds three words of each, oldest first. A jump holds a polynomial for each, lowest
//! power first.

use std::array;

use super::{Jump, State};
use crate::composed::random::sampler::MRG_MODULUS;

pub const LANE_DISTANCE: u128 = 1 << 76;
pub const NO_STEPS: Jump = [1, 0, 0, 1, 0, 0];
pub const ONE_STEP: Jump = [0, 1, 0, 0, 1, 0];

pub const MODULI: [u32; 2] = [MRG_MODULUS, 4294944443];

/// What each recurrence multiplies its three words by.
const FACTORS: [[u32; 3]; 2] = [[MODULI[0] - 810728, 1403580, 0], [MODULI[1] - 1370589, 0, 527612]];

type Triple = [u32; 3];

/// The six words whose halves are `half(0)` and `half(1)`.
fn join(half: impl Fn(usize) -> Triple) -> State {
    bytemuck::cast([half(0), half(1)])
}

fn half(words: &State, which: usize) -> Triple {
    words.as_chunks().0[which]
}

fn dot(left: Triple, right: Triple, which: usize) -> u32 {
    let modulus = u64::from(MODULI[which]);
    let product = |index: usize| u64::from(left[index]) * u64::from(right[index]) % modulus;
    ((product(0) + product(1) + product(2)) % modulus) as u32
}

pub fn seeded(seed: u64) -> State {
    if seed == 0 {
        return [12345; 6];
    }
    let (a, b) = (seed as u32 ^ 0x5555_5555, (seed >> 32) as u32 ^ 0xaaaa_aaaa);
    let words = [a, b, a, b, a, b];
    array::from_fn(|index| (u64::from(words[index]) * 12345 % u64::from(MODULI[index / 3])) as u32)
}

pub fn is_valid(state: &State) -> bool {
    (0..2).all(|which| {
        let words = half(state, which);
        words != [0; 3] && words.iter().all(|&word| word < MODULI[which])
    })
}

/// Each modulus is a little under 2^32, so a product's high half folds into its low half.
#[inline(always)]
pub fn step(state: &mut State) -> u32 {
    let [s0, s1, s2, t0, t1, t2] = *state;
    let [m1, m2] = MODULI;
    let times = |word: u32, factor: u64| u64::from(word).wrapping_mul(factor);
    let fold = |sum: u64, modulus: u32| {
        times((sum >> 32) as u32, modulus.wrapping_neg().into()).wrapping_add(sum & 0xffff_ffff)
    };
    let reduce = |sum: u64, modulus: u32| {
        (if sum as i64 >= modulus.into() { sum.wrapping_sub(modulus.into()) } else { sum }) as u32
    };
    let p = times(s1, 1403580).wrapping_add(times(m1.wrapping_sub(s0), 810728));
    let q = times(t2, 527612).wrapping_add(times(m2.wrapping_sub(t0), 1370589));
    let (p, q) = (reduce(fold(p, m1), m1), reduce(fold(fold(q, m2), m2), m2));
    *state = [s1, s2, p, t1, t2, q];
    p.wrapping_sub(q).wrapping_add(if p <= q { m1 } else { 0 })
}

pub fn jump(mut state: State, jump: &Jump) -> State {
    let mut ahead = [state; 3];
    for later in &mut ahead[1..] {
        step(&mut state);
        *later = state;
    }
    join(|which| ahead.map(|state| dot(half(&state, which), half(jump, which), which)))
}

pub fn compose(first: &Jump, second: &Jump) -> Jump {
    join(|which| {
        let times_x = |[c0, c1, c2]: Triple| -> Triple {
            let shifted = [0, c0, c1];
            array::from_fn(|i| dot([shifted[i], c2, 0], [1, FACTORS[which][i], 0], which))
        };
        let once = half(first, which);
        let multiples = [once, times_x(once), times_x(times_x(once))];
        array::from_fn(|i| dot(multiples.map(|multiple| multiple[i]), half(second, which), which))
    })
}
