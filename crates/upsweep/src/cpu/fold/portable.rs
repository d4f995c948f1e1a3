//! [`Vector`] as a plain array, for the compiler to vectorise as the target allows.

use super::{Lane, Operation, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Portable<L, const LANES: usize>([L; LANES]);

impl<L: Lane, const LANES: usize> Portable<L, LANES> {
    #[inline(always)]
    fn map(mut self, item: impl Fn(usize) -> L) -> Self {
        let mut lane = 0;
        while lane < LANES {
            self.0[lane] = item(lane);
            lane += 1;
        }
        self
    }

    #[inline(always)]
    fn combine(self, other: Self, operation: Operation) -> Self {
        self.map(|lane| {
            let (left, right) = (self.0[lane].to_bits(), other.0[lane].to_bits());
            L::from_bits(operation.combine(size_of::<L>(), left, right))
        })
    }
}

impl<L: Lane, const LANES: usize> Vector for Portable<L, LANES> {
    type Lane = L;
    /// More would not fit the registers where the compiler leaves lanes as scalars.
    const GROUP: usize = 4;

    #[inline(always)]
    fn streams() -> bool {
        false
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut u8) {
        // SAFETY: the caller has room for a vector there.
        unsafe { self.store(to) }
    }

    #[inline(always)]
    unsafe fn where_zero(bytes: *const u8) -> Self {
        // SAFETY: the caller has a byte for each lane there.
        let bytes = unsafe { bytes.cast::<[u8; LANES]>().read() };
        Self(bytes.map(|byte| L::from_bits(if byte == 0 { u64::MAX } else { 0 })))
    }

    #[inline(always)]
    unsafe fn splat(item: u64) -> Self {
        Self([L::from_bits(item); LANES])
    }

    #[inline(always)]
    unsafe fn first(self) -> u64 {
        self.0[0].to_bits()
    }

    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        self.combine(other, Operation::Add)
    }

    #[inline(always)]
    unsafe fn mul(self, other: Self) -> Self {
        self.combine(other, Operation::Mul)
    }

    #[inline(always)]
    unsafe fn min(self, other: Self) -> Self {
        self.map(|lane| self.0[lane].min(other.0[lane]))
    }

    #[inline(always)]
    unsafe fn xor(self, other: Self) -> Self {
        self.map(|lane| L::from_bits(self.0[lane].to_bits() ^ other.0[lane].to_bits()))
    }

    #[inline(always)]
    unsafe fn and(self, other: Self) -> Self {
        self.map(|lane| L::from_bits(self.0[lane].to_bits() & other.0[lane].to_bits()))
    }

    #[inline(always)]
    unsafe fn add_floats(self, other: Self) -> Self {
        self.combine(other, Operation::FloatAdd)
    }

    #[inline(always)]
    unsafe fn mul_floats(self, other: Self) -> Self {
        self.combine(other, Operation::FloatMul)
    }

    #[inline(always)]
    unsafe fn where_negative(self, other: Self) -> Self {
        let zero = L::from_bits(0);
        self.map(|lane| if self.0[lane] < zero { other.0[lane] } else { zero })
    }

    #[inline(always)]
    unsafe fn swap_lanes(self, distance: usize) -> Self {
        self.map(|lane| self.0[lane ^ distance])
    }

    #[inline(always)]
    unsafe fn blend(self, other: Self, distance: usize) -> Self {
        self.map(|lane| if lane & distance == 0 { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    unsafe fn reverse(self) -> Self {
        self.map(|lane| self.0[LANES - 1 - lane])
    }

    #[inline(always)]
    unsafe fn shift_in(self, next: Self) -> Self {
        self.map(|lane| if lane + 1 < LANES { self.0[lane + 1] } else { next.0[0] })
    }
}
