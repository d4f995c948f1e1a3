//! One text on a GPU, or a batch of them that go through each stage together.

use crate::backend::cuda::Address;
use crate::base::mirrored;

mirrored! {
    /// `Texts` of `texts.cuh`. Text `t` starts `t * pitch` bytes into the array, and so do its results
    /// in theirs. None is empty.
    pub(super) struct Texts {
        /// The bytes in the texts before each, and last in all, as `u32`. Null for one text.
        pub offsets: Address,
        pub count: u32,
        pub pitch: u32,
        /// 2^64 over the pitch, rounded up, which spares kernels a division. 0 for one text.
        inverse_pitch: u64,
    }
}

impl Texts {
    pub fn one(len: usize) -> Self {
        Self { offsets: 0, count: 1, pitch: len as u32, inverse_pitch: 0 }
    }

    /// `pitch` is at least 2.
    pub fn batch(offsets: Address, count: usize, pitch: usize) -> Self {
        let inverse_pitch = u64::MAX / pitch as u64 + 1;
        Self { offsets, count: count as u32, pitch: pitch as u32, inverse_pitch }
    }

    /// The bytes that the array spans.
    pub fn span(self) -> usize {
        self.count as usize * self.pitch as usize
    }
}
