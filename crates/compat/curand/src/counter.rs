//! `CURAND_RNG_TEST`, which is no random generator but a counter for each lane. The host counts.

use std::ffi::c_void;

use bytemuck::Pod;
use upsweep::random::Ordering;
use upsweep_compat::{Arrays, Result};

use crate::generator::Settings;

/// The values that the counter makes of its words, if it makes any of this kind.
pub type Conversion<T> = Option<fn(u32) -> T>;

const LANES: u64 = 4096;
const SPACING: f64 = 1.0 / (1u64 << 32) as f64;

pub const WORD: Conversion<u32> = Some(|word| word);
pub const UNIFORM: Conversion<f32> = Some(|word| (word as f32 + 0.5) * SPACING as f32);
pub const UNIFORM_DOUBLE: Conversion<f64> = Some(|word| (f64::from(word) + 1.0) * SPACING);

pub fn fill<T: Pod>(
    arrays: &Arrays,
    Settings { seed, ordering, offset, .. }: Settings,
    (output, len): (*mut c_void, usize),
    convert: fn(u32) -> T,
) -> Result {
    let lane_gap = if ordering == Ordering::Seeded { 3 * 3133713 } else { 31337 };
    let mut output = arrays.output::<T>(output, len)?;
    let mut values = upsweep::ViewMut::from(&mut output).write()?;
    for (value, index) in values.iter_mut().zip(0..) {
        let position = offset.wrapping_add(index);
        let start = seed.wrapping_mul(3).wrapping_add(position % LANES * lane_gap);
        *value = convert(start.wrapping_add(position / LANES) as u32);
    }
    Ok(values.finish()?)
}
