//! The nodes at which a list is cut into sublists, which can be walked side by side (Helman and
//! JaJa, 1999). Each block of nodes has one, at a random place that its number gives, so a walk
//! knows one from its index alone, and no order of the nodes makes a sublist long.

use crate::base::mirrored;

mirrored! {
    /// The last fields of `Level` in `level.cuh`.
    pub(super) struct Splitters {
        /// The nodes; at least one.
        pub count: u32,
        pub head: u32,
        /// A block has 2^stride_bits nodes.
        pub stride_bits: u32,
        pub seed: u32,
    }
}

impl Splitters {
    /// The splitter of a block. That of a short last block may be no node: its sublist is empty.
    #[inline(always)]
    pub fn of_block(self, block: u32) -> u32 {
        if block == self.block_of(self.head) {
            return self.head;
        }
        let mixed = (block ^ self.seed).wrapping_mul(0x9e37_79b1);
        let place = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> (32 - self.stride_bits);
        block << self.stride_bits | place
    }

    /// A block's number is that of its sublist too.
    #[inline(always)]
    pub fn block_of(self, node: u32) -> u32 {
        node >> self.stride_bits
    }

    pub fn sublists(self) -> u32 {
        self.block_of(self.count - 1) + 1
    }
}
