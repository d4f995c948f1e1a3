//! Angles of many turns, reduced in integers by Payne and Hanek's method. `operations.cuh` has the twin.

/// The bits of 2 / pi, from 2^63 down.
#[rustfmt::skip]
pub(crate) const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// Pi / 2, times 2^63.
const HALF_PI: u64 = 0xc90fdaa22168c234;

/// A finite `x` of at least 2^16 in magnitude, as an angle within pi / 4 and 0 to 3 quarter turns.
pub(super) fn reduce(x: f64) -> (f64, u32) {
    let significand = u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52);
    // The bits of 2 / pi before this one give only whole turns.
    let first = (x.to_bits() >> 52 & 0x7ff) as usize - 1013;
    let times_word = |word: usize| {
        let [high, low] = [0, 1].map(|next| u128::from(TWO_OVER_PI[first / 64 + word + next]));
        significand * ((high << 64 | low) << (first % 64) >> 64)
    };
    // A fraction of a turn, in units of 2^-128.
    let turn = (times_word(0) << 64).wrapping_add(times_word(1)).wrapping_add(times_word(2) >> 64);
    let (quarters, rest) = ((turn.wrapping_add(1 << 125) >> 126) as u32, (turn << 2) as i128);

    // No double is so near a multiple of pi / 2 that the rest's high word is zero.
    let zeros = rest.unsigned_abs().leading_zeros();
    let angle = ((rest.unsigned_abs() << zeros >> 64) * u128::from(HALF_PI)) >> 64;
    let angle = angle as u64 as f64 * f64::from_bits(u64::from(1023 - 63 - zeros) << 52);
    let quarters = if x < 0.0 { quarters.wrapping_neg() % 4 } else { quarters };
    (if (rest < 0) != (x < 0.0) { -angle } else { angle }, quarters)
}
