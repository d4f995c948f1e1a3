//! The running state of the tree that brackets floats (see [`crate::scan`]).
//!
//! The first `n` items are the aligned blocks that the bits of `n` name. Adding a block is adding
//! to a binary counter: it merges with each neighbour of its own size, like a carry. So the
//! prefix is the same whether items arrive singly, by the vector or by the chunk.

use arrayvec::ArrayVec;

use super::Operation;

/// Prefixes are of type `P`, and blocks of type `B`.
pub(crate) struct Tree<P = u64, B = u64> {
    /// The prefix of all the items so far. An associative operation needs nothing else.
    pub prefix: P,
    len: usize,
    /// One for each set bit of `len`, the largest first.
    blocks: ArrayVec<Block<P, B>, { usize::BITS as usize }>,
}

struct Block<P, B> {
    total: B,
    prefix_before: P,
}

impl<P: Copy, B: Copy> Tree<P, B> {
    #[inline]
    pub fn new(seed: P) -> Self {
        Tree { prefix: seed, len: 0, blocks: ArrayVec::new() }
    }

    /// Adds a block of `len` items, a power of two that divides the number of items so far.
    #[inline(always)]
    pub fn push_by(
        &mut self,
        len: usize,
        total: B,
        merge: impl Fn(B, B) -> B,
        extend: impl Fn(P, B) -> P,
    ) {
        let mut block = Block { total, prefix_before: self.prefix };
        let mut carry = len;
        while self.len & carry != 0 {
            let Some(left) = self.blocks.pop() else { break };
            block = Block { total: merge(left.total, block.total), ..left };
            carry <<= 1;
        }
        self.len += len;
        self.prefix = extend(block.prefix_before, block.total);
        self.blocks.push(block);
    }
}

impl Tree {
    /// Adds a block of items of `size` bytes. If the operation is associative, it may have any `len`.
    #[inline(always)]
    pub fn push(&mut self, operation: Operation, size: usize, len: usize, total: u64) {
        let combine = |left, right| operation.combine(size, left, right);
        if operation.is_associative() {
            self.prefix = combine(self.prefix, total);
        } else {
            self.push_by(len, total, combine, combine);
        }
    }

    /// The balanced total of a power-of-two number of floats, without the seed.
    #[inline(always)]
    pub fn total(&self) -> u64 {
        self.blocks[0].total
    }
}
