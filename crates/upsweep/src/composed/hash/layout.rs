//! Where a table keeps what: ordered linear probing (Amble and Knuth, 1974) over buckets of one
//! cache line. `table.cuh` says the same for kernels.
//!
//! A key is stored as its hash, which is one-to-one. Its home bucket grows with its hash, and what
//! a bucket cannot hold moves on to the next, greatest first. So the hashes ascend from bucket to
//! bucket, and a lookup ends at the first bucket that holds its hash or a greater one. Empty slots
//! hold the greatest hash of all; the value of the one key that has it is kept beside the table.

use bytemuck::{Pod, Zeroable};

use crate::base::mirrored;

/// A bucket's bytes: its hashes, then its values.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([u8; 64]);

/// The bytes of a key and of a value: 4 or 8.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub key: usize,
    pub value: usize,
}

impl Widths {
    pub fn bucket_slots(self) -> usize {
        size_of::<Line>() / (self.key + self.value)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub widths: Widths,
    pub seed: u64,
    /// The buckets that are some hash's home.
    pub homes: usize,
    /// Those after the last home, for what overflows from it.
    pub tail: usize,
}

impl Layout {
    /// In the fullest table, about one build in 10^5 needs more.
    const USUAL_TAIL: usize = 32;

    pub fn new(widths: Widths, seed: u64, entries: usize, space: f64) -> Self {
        let homes = ((entries as f64 * space) as usize / widths.bucket_slots()).max(1);
        Self { widths, seed, homes, tail: (homes + 2).min(Self::USUAL_TAIL) }
    }

    pub fn bucket_count(self) -> usize {
        self.homes + self.tail
    }

    /// The lines after the buckets that hold the CPU's filter.
    pub fn filter_lines(self) -> usize {
        (self.homes * size_of::<u32>()).div_ceil(size_of::<Line>())
    }
}

mirrored! {
    @Pod
    /// The bits of a key's value, or its absence.
    #[derive(Default, Zeroable)]
    pub(super) struct Entry {
        is_present: u64,
        value: u64,
    }
}

impl Entry {
    pub fn new(value: Option<u64>) -> Self {
        Self { is_present: value.is_some().into(), value: value.unwrap_or(0) }
    }

    pub fn get(self) -> Option<u64> {
        (self.is_present != 0).then_some(self.value)
    }
}

/// What filling a table has found.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outcome {
    /// The distinct keys.
    pub entries: u64,
    /// Not zero if the tail was too short. Its last slot must stay empty, to end every lookup.
    pub overflows: u64,
    pub of_empty: Entry,
}

/// A key, a hash or a value, as the CPU's loops see it.
pub(super) trait Word: crate::base::element::Word {
    const EMPTY: Self;

    /// The first two rounds of the finalizer of Appleby's MurmurHash3, which is in the public
    /// domain. Its last step changes only low bits, which choose no home.
    fn hash(self, seed: u64) -> Self;

    /// Which of `ranges` equal ranges of hashes holds this one.
    #[inline(always)]
    fn scaled_to(self, ranges: usize) -> usize {
        let leading = self.into() >> (8 * size_of::<Self>() - 32);
        ((leading * ranges as u64) >> 32) as usize
    }
}

impl Word for u32 {
    const EMPTY: Self = Self::MAX;

    #[inline(always)]
    fn hash(self, seed: u64) -> Self {
        let word = self ^ seed as Self;
        let word = (word ^ word >> 16).wrapping_mul(0x85eb_ca6b);
        (word ^ word >> 13).wrapping_mul(0xc2b2_ae35)
    }
}

impl Word for u64 {
    const EMPTY: Self = Self::MAX;

    #[inline(always)]
    fn hash(self, seed: u64) -> Self {
        let word = self ^ seed;
        let word = (word ^ word >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
        (word ^ word >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53)
    }
}
