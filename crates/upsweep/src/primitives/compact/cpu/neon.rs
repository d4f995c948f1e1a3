//! Gathering by NEON's table look-ups, eight items at a time.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::gather::POSITIONS;

/// Gives the items that it took and kept. They have 1, 2, 4 or 8 bytes.
///
/// # Safety
/// As for [`gather`](super::gather::gather).
#[inline(always)]
pub unsafe fn gather<T>(items: &[T], flags: &[u8], to: *mut T) -> (usize, usize) {
    let (size, mut kept) = (size_of::<T>() as u8, 0);
    for (eight, flags) in items.chunks_exact(8).zip(flags.chunks_exact(8)) {
        // SAFETY: the loads lie in the chunks, and the stores within the items and slack of `to`.
        unsafe {
            let (from, to) = (eight.as_ptr().cast::<u8>(), to.add(kept).cast::<u8>());
            let flags = vld1_u8(flags.as_ptr());
            let mask = vaddv_u8(vand_u8(vtst_u8(flags, flags), vcreate_u8(0x8040_2010_0804_0201)));
            let positions = vcreate_u8(POSITIONS[usize::from(mask)]);
            let starts = vmulq_u8(vcombine_u8(positions, positions), vdupq_n_u8(size));
            // For each byte of the output's `part`th 16, the byte of the input that goes there.
            let order = |part: u8| {
                let numbers = cast(0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100_u128);
                let bytes = vaddq_u8(numbers, vdupq_n_u8(16 * part));
                let item = vshlq_u8(bytes, vdupq_n_s8(-(size.trailing_zeros() as i8)));
                vaddq_u8(
                    vqtbl1q_u8(starts, item),
                    vandq_u8(bytes, vdupq_n_u8(size.wrapping_sub(1))),
                )
            };
            for part in 0..size / 2 {
                let gathered = match size {
                    2 => vqtbl1q_u8(vld1q_u8(from), order(part)),
                    4 => vqtbl2q_u8(vld1q_u8_x2(from), order(part)),
                    _ => vqtbl4q_u8(vld1q_u8_x4(from), order(part)),
                };
                vst1q_u8(to.add(16 * usize::from(part)), gathered);
            }
            if size == 1 {
                vst1_u8(to, vtbl1_u8(vld1_u8(from), positions));
            }
            kept += mask.count_ones() as usize;
        }
    }
    (items.len() / 8 * 8, kept)
}
