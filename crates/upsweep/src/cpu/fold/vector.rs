//! The vocabulary in which scans and reductions are written once for every instruction set.

use super::MAX_GROUP;

/// The signed integer of an item's width. Floats travel as their bits.
pub(crate) trait Lane: Copy + Ord {
    fn from_bits(bits: u64) -> Self;
    fn to_bits(self) -> u64;
}

macro_rules! impl_lane {
    ($($lane:ty)*) => {$(
        impl Lane for $lane {
            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn to_bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}

impl_lane!(i8 i16 i32 i64);

/// At least four items in a register.
///
/// Every method needs the implementation's instruction set, which is why all are `unsafe`.
/// Distances are powers of two below `LANES`, and constants once inlined.
pub(crate) trait Vector: Copy {
    type Lane: Lane;
    /// Bytes in an item.
    const SIZE: usize = size_of::<Self::Lane>();
    const BYTES: usize = size_of::<Self>();
    const LANES: usize = Self::BYTES / Self::SIZE;
    /// Vectors that a kernel takes at a time: 2, 4 or [`MAX_GROUP`].
    const GROUP: usize = MAX_GROUP;

    /// Whether [`Vector::stream`] is the quicker way to write a large output.
    #[inline(always)]
    fn streams() -> bool {
        true
    }

    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: the caller has a vector's worth of items there.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: the caller has room for a vector there.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    /// Stores past the cache, at an address aligned to a vector. The thread then owes a
    /// [`finish_streaming`](crate::cpu::finish_streaming).
    unsafe fn stream(self, to: *mut u8);

    /// Reads a byte for each lane, and sets every bit of the lanes whose byte is zero.
    unsafe fn where_zero(bytes: *const u8) -> Self;

    unsafe fn splat(item: u64) -> Self;
    unsafe fn first(self) -> u64;

    unsafe fn add(self, other: Self) -> Self;
    unsafe fn mul(self, other: Self) -> Self;
    /// The signed minimum.
    unsafe fn min(self, other: Self) -> Self;
    unsafe fn xor(self, other: Self) -> Self;
    unsafe fn and(self, other: Self) -> Self;
    /// For items of 4 or 8 bytes, as are the next two.
    unsafe fn add_floats(self, other: Self) -> Self;
    unsafe fn mul_floats(self, other: Self) -> Self;
    /// `other` in the lanes where this is negative, and zero in the rest.
    unsafe fn where_negative(self, other: Self) -> Self;

    /// Lane `i` of the result is lane `i ^ distance`.
    unsafe fn swap_lanes(self, distance: usize) -> Self;
    /// Takes `other` in the lanes whose number has the bit `distance` set, and `self` in the rest.
    unsafe fn blend(self, other: Self, distance: usize) -> Self;
    unsafe fn reverse(self) -> Self;
    /// Drops the first lane, and appends the first of `next`.
    unsafe fn shift_in(self, next: Self) -> Self;
}

/// The order of bytes that makes each 16 take byte `i ^ pattern` for byte `i`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn byte_order(pattern: usize) -> std::arch::x86_64::__m128i {
    let identity = u128::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    let order = identity ^ u128::from_le_bytes([pattern as u8; 16]);
    // SAFETY: both are any 16 bytes.
    unsafe { std::mem::transmute(order) }
}
