//! Steers data past the cache or into it ahead of time.
//!
//! An ordinary store first reads its line from memory. A streaming store does not, which saves a
//! third of a copy's traffic when the output is too large to stay in cache anyway. Other
//! architectures store as usual: Arm's cores detect such runs themselves.

#[cfg(target_arch = "aarch64")]
use std::arch::asm;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::Simd;

pub(crate) const CACHE_LINE: usize = 64;

/// Asks for the line at `address`, which need not be valid, to be brought into the L2 cache.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// Asks for the line at `address` in the L1 cache. Stores wait for their lines one after another,
/// so scattered ones go faster with this just before each.
#[inline(always)]
pub(crate) fn prefetch_for_store(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// [`prefetch`] for each line of `bytes` bytes.
#[inline(always)]
pub(crate) fn prefetch_range(start: *const u8, bytes: usize) {
    for line in 0..bytes.div_ceil(CACHE_LINE) {
        prefetch(start.wrapping_add(line * CACHE_LINE));
    }
}

/// Copies whole cache lines with streaming stores.
///
/// # Safety
/// Both are valid for that many lines and do not overlap, and `to` is aligned to one. The thread
/// calls [`finish_streaming`] before anything else touches those lines.
#[inline]
pub(crate) unsafe fn stream_lines(simd: Simd, from: *const u8, to: *mut u8, lines: usize) {
    #[cfg(target_arch = "x86_64")]
    macro_rules! copy {
        ($vector:ty, $stream:ident) => {{
            let (from, to) = (from.cast::<$vector>(), to.cast::<$vector>());
            for index in 0..lines * (CACHE_LINE / size_of::<$vector>()) {
                // SAFETY: the caller's contract, and `simd` names only what the processor has.
                unsafe { $stream(to.add(index), from.add(index).read_unaligned()) };
            }
        }};
    }
    match simd {
        #[cfg(target_arch = "x86_64")]
        Simd::Avx512 => simd.vectorize(
            #[inline(always)]
            move || copy!(__m512i, _mm512_stream_si512),
        ),
        #[cfg(target_arch = "x86_64")]
        _ => copy!(__m128i, _mm_stream_si128),
        #[cfg(not(target_arch = "x86_64"))]
        // SAFETY: both have so many lines, and do not overlap.
        _ => unsafe { to.copy_from_nonoverlapping(from, lines * CACHE_LINE) },
    }
}

/// Orders this thread's streaming stores before its later ones, as ordinary stores always are.
#[inline]
pub(crate) fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        _mm_sfence();
    }
}

/// [`stream_lines`] for any alignment and length: the ragged ends are stored as usual.
///
/// # Safety
/// As [`stream_lines`], for `bytes` bytes at any address.
pub(crate) unsafe fn stream_bytes(simd: Simd, from: *const u8, to: *mut u8, bytes: usize) {
    let head = (to.addr().wrapping_neg() % CACHE_LINE).min(bytes);
    let lines = (bytes - head) / CACHE_LINE;
    let tail = head + lines * CACHE_LINE;
    // SAFETY: the three parts make up the caller's range.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        stream_lines(simd, from.add(head), to.add(head), lines);
        to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
}
