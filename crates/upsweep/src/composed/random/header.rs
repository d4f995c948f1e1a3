//! Where a stream of numbers stands, which is kept on its device.

use bytemuck::Zeroable;

use crate::base::mirrored;

mirrored! {
    @Pod
    /// `Header` of `header.cuh`.
    #[derive(Debug, Zeroable)]
    pub(super) struct Header {
        pub seed: u64,
        /// The items drawn or passed over, wrapping. While the offset is owed, the offset.
        pub position: u64,
        /// Whose turn it is: the items drawn or passed over, modulo the layout's period.
        pub cursor: u64,
        /// The last fill's [`DrawShape::code`](super::sampler::DrawShape::code).
        pub last_draw: u32,
        /// What the next fill must pass over first: one of the three constants.
        pub owed: u32,
    }
}

impl Header {
    pub const NOTHING: u32 = 0;
    /// It counts values, so only the first fill can tell how many words that is.
    pub const OFFSET: u32 = 1;
    /// What an odd offset leaves owing to the fill that skipped it, if that makes pairs by lane.
    pub const HALF_A_PAIR: u32 = 2;

    /// The one that starts [`HEADER_WORDS`].
    pub fn within(words: &mut [u8]) -> &mut Self {
        bytemuck::from_bytes_mut(&mut words[..size_of::<Self>()])
    }

    pub fn advance(&mut self, items: usize, period: usize) {
        self.position = self.position.wrapping_add(items as u64);
        self.cursor = ((self.cursor as usize + items) % period) as u64;
    }
}

/// The `u64`s of `SharedHeader` in `header.cuh`: a [`Header`], then what only kernels use.
pub(super) const HEADER_WORDS: usize = 264;
