//! The running state of the tree that brackets floats (see [`crate::scan`]).
//!
//! The first `n` items are the aligned blocks that the bits of `n` name. Adding a block is adding
//! to a binary counter: it merges with each neighbour of its own size, like a carry. So the
//! prefix is the same whether items arrive singly, by the vector or by the chunk.

use arrayvec::ArrayVec;

use super::Operation;

pub(crate) struct Tree {
    /// The prefix of all the items so far. An associative operation needs nothing else.
    pub prefix: u64,
    len: usize,
    /// One for each set bit of `len`, the largest first.
    blocks: ArrayVec<Block, { usize::BITS as usize }>,
}

struct Block {
    total: u64,
    prefix_before: u64,
}

impl Tree {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Tree { prefix: seed, len: 0, blocks: ArrayVec::new() }
    }

    /// Adds a block of `len` items of `size` bytes. Unless the operation is associative, `len` is
    /// a power of two that divides the number of items so far.
    #[inline(always)]
    pub fn push(&mut self, operation: Operation, size: usize, len: usize, total: u64) {
        let mut block = Block { total, prefix_before: self.prefix };
        if operation.is_associative() {
            self.prefix = operation.combine(size, self.prefix, total);
            return;
        }
        let mut carry = len;
        while self.len & carry != 0 {
            let Some(left) = self.blocks.pop() else { break };
            block = Block { total: operation.combine(size, left.total, block.total), ..left };
            carry <<= 1;
        }
        self.len += len;
        self.prefix = operation.combine(size, block.prefix_before, block.total);
        self.blocks.push(block);
    }

    /// The balanced total of a power-of-two number of floats, without the seed.
    #[inline(always)]
    pub fn total(&self) -> u64 {
        self.blocks[0].total
    }
}
