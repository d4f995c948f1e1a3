//! What a scan or a reduction hands on from one piece of an array to the next.
//!
//! A float sum is a tree over the whole array's indices, so all that later items need of a piece is the
//! totals of its *blocks*: the longest aligned powers of two of items that it holds, of which there are
//! at most two of each size. Any brackets will do for other operators, so there a piece is one block.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};

use crate::backend::cpu::Simd;
use crate::backend::cpu::fold::{Folder, Tree};
use crate::base::element::{Kind, Scalar};
use crate::base::op::{BuiltIn, Fold};
use crate::base::{ElementType, Error, ItemType, Op, Result};

/// So that the length of an aligned block never overflows.
const MOST_ITEMS: u64 = 1 << 62;

const MAGIC: [u8; 8] = *b"UPSWCARY";
const VERSION: u32 = 1;
/// In the order of their numbers in a saved carry.
const OPS: [Op; 6] = [Op::Add, Op::Mul, Op::Min, Op::Max, Op::MinOrNan, Op::MaxOrNan];

/// A [`Carry`](crate::Carry) whose type is a run-time value. [`reduce_piece`](crate::dynamic::reduce_piece)
/// and [`scan_piece`](crate::dynamic::scan_piece) feed it.
///
/// ```
/// use upsweep::dynamic::{self, AnyCarry, AnyView};
/// use upsweep::{Device, ElementType, Op};
///
/// let mut carry = AnyCarry::new(Op::Add, ElementType::U32)?;
/// dynamic::reduce_piece(&Device::best().stream()?, &mut carry, AnyView::new(&[200u8, 100]))?;
/// assert_eq!(carry.total(), 300u32.to_ne_bytes());
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AnyCarry {
    pub(crate) op: Op,
    output: ElementType,
    initial: Option<Scalar>,
    pub(crate) is_backward: bool,
    items: Range<u64>,
    /// In the order of their items.
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub len: u64,
    pub total: Scalar,
}

/// The start of a saved carry. Each block's total follows in 8 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Preamble {
    magic: [u8; 8],
    version: u32,
    op: u8,
    is_backward: u8,
    has_initial: u8,
    unused: u8,
    type_name: [u8; 8],
    initial: u64,
    first: u64,
    end: u64,
}

impl AnyCarry {
    /// [`Carry::new`](crate::Carry::new), for results of this type.
    pub fn new(op: Op, output: impl Into<ItemType>) -> Result<Self> {
        let folds = |it: ElementType| it.widenings().contains(&it);
        let output = output.into().number_that("the carry", "an integer, f32 or f64", folds)?;
        Ok(Self { op, output, initial: None, is_backward: false, items: 0..0, blocks: Vec::new() })
    }

    /// [`Carry::initial`](crate::Carry::initial), as the bytes of one result.
    pub fn initial(self, value: &[u8]) -> Result<Self> {
        let initial = Scalar::from_bytes(self.item().value("initial", value)?);
        Ok(Self { initial: Some(initial), ..self })
    }

    /// [`Carry::backward`](crate::Carry::backward).
    pub fn backward(self) -> Self {
        Self { is_backward: true, ..self }
    }

    /// [`Carry::starting_at`](crate::Carry::starting_at).
    pub fn starting_at(self, first: u64) -> Result<Self> {
        check_index("first", first)?;
        Ok(Self { items: first..first, blocks: Vec::new(), ..self })
    }

    /// The results' type.
    pub fn item(&self) -> ItemType {
        self.output.into()
    }

    /// [`Carry::items`](crate::Carry::items).
    pub fn items(&self) -> Range<u64> {
        self.items.clone()
    }

    /// [`Carry::total`](crate::Carry::total), as the bytes of one result.
    pub fn total(&self) -> Vec<u8> {
        let BuiltIn { seed, of_nothing, .. } = self.plan(self.output, false);
        let total =
            if self.items.is_empty() { of_nothing } else { self.fold(seed, &self.earlier()) };
        bytes_of(&total.0)[..self.output.size()].to_vec()
    }

    /// [`Carry::join`](crate::Carry::join).
    pub fn join(&mut self, later: &Self) -> Result<()> {
        let kind = |it: &Self| (it.op, it.output, it.is_backward);
        if kind(self) != kind(later) {
            return Err(Error::invalid(
                "the later carry",
                "has another operator, type or direction",
            ));
        }
        if later.items.start != self.items.end {
            let problem = format!(
                "starts at item {}, but the earlier one ends before item {}",
                later.items.start, self.items.end
            );
            return Err(Error::invalid("the later carry", problem));
        }
        later.blocks.iter().for_each(|&block| self.push(block));
        Ok(())
    }

    /// [`Carry::save`](crate::Carry::save).
    pub fn save(&self) -> Vec<u8> {
        let preamble = Preamble {
            magic: MAGIC,
            version: VERSION,
            op: OPS.iter().position(|&op| op == self.op).expect("all are listed") as u8,
            is_backward: self.is_backward.into(),
            has_initial: self.initial.is_some().into(),
            unused: 0,
            type_name: padded_name(self.output),
            initial: self.initial.map_or(0, |initial| initial.0),
            first: self.items.start,
            end: self.items.end,
        };
        let totals = self.blocks.iter().flat_map(|block| block.total.0.to_le_bytes());
        bytes_of(&preamble).iter().copied().chain(totals).collect()
    }

    /// [`Carry::restore`](crate::Carry::restore), of any type.
    pub fn restore(saved: &[u8]) -> Result<Self> {
        let damaged = || Error::invalid("the saved carry", "is damaged, or is none");
        let (preamble, totals) =
            saved.split_at_checked(size_of::<Preamble>()).ok_or_else(damaged)?;
        let preamble: Preamble = pod_read_unaligned(preamble);
        if preamble.magic == MAGIC && preamble.version != VERSION {
            let problem =
                format!("has version {}, but this release knows {VERSION}", preamble.version);
            return Err(Error::invalid("the saved carry", problem));
        }
        let output = ElementType::ALL.iter().find(|&&it| padded_name(it) == preamble.type_name);
        let (&op, &output) = OPS.get(usize::from(preamble.op)).zip(output).ok_or_else(damaged)?;
        let mut carry = Self::new(op, output)?.starting_at(preamble.first)?;
        carry.initial =
            (preamble.has_initial != 0).then_some(Scalar(preamble.initial & output.all_ones()));
        carry.is_backward = preamble.is_backward != 0;
        let lens =
            carry.next_blocks(preamble.end.checked_sub(preamble.first).ok_or_else(damaged)?)?;
        for (len, total) in lens.into_iter().zip(totals.as_chunks().0) {
            carry
                .push(Block { len, total: Scalar(u64::from_le_bytes(*total) & output.all_ones()) });
        }
        if carry.save() == saved { Ok(carry) } else { Err(damaged()) }
    }

    /// Whether results depend on the brackets.
    pub(crate) fn rounds(&self) -> bool {
        self.output.kind() == Kind::Float && matches!(self.op, Op::Add | Op::Mul)
    }

    /// For items of a type that widens to the results'.
    pub(crate) fn plan(&self, input: ElementType, exclusive: bool) -> BuiltIn {
        BuiltIn::new(Fold { input, output: self.output, op: self.op }, self.initial, exclusive)
    }

    /// The lengths of the blocks that the next `len` items make.
    pub(crate) fn next_blocks(&self, len: u64) -> Result<Vec<u64>> {
        let (mut start, end) = (self.items.end, self.items.end.saturating_add(len));
        check_index("the last item", end)?;
        Ok(Vec::from_iter(std::iter::from_fn(|| {
            let left = end - start;
            let aligned = 1 << start.trailing_zeros().min(left.checked_ilog2()?);
            let len = if self.rounds() { aligned } else { left };
            start += len;
            Some(len)
        })))
    }

    /// Adds the next of [`Self::next_blocks`], which joins the one before if they are halves of another.
    pub(crate) fn push(&mut self, mut block: Block) {
        self.items.end += block.len;
        let (rounds, end) = (self.rounds(), self.items.end);
        while let Some(left) =
            self.blocks.pop_if(|left| !rounds || left.len == block.len && end % (2 * left.len) == 0)
        {
            let total = self.fold(self.op.identity(self.output), &[left, block]);
            block = Block { len: left.len + block.len, total };
        }
        self.blocks.push(block);
    }

    /// The blocks before the next item, the largest first. Items before the first are left out.
    pub(crate) fn earlier(&self) -> Vec<Block> {
        let mut whole = Self { items: 0..0, blocks: Vec::new(), ..*self };
        let (total, gaps) = (self.op.identity(self.output), whole.next_blocks(self.items.start));
        let gaps =
            gaps.expect("the first index was checked").into_iter().map(|len| Block { len, total });
        gaps.chain(self.blocks.iter().copied()).for_each(|block| whole.push(block));
        whole.blocks
    }

    /// The prefix after `blocks`, which start at item 0.
    pub(crate) fn fold(&self, seed: Scalar, blocks: &[Block]) -> Scalar {
        let (folder, mut result) =
            (Folder::new(Simd::Portable, self.plan(self.output, false).fold), 0u64);
        let prefix = tree_after(&folder, seed, blocks).prefix(&folder);
        // SAFETY: a word has room for any result, and is aligned for it.
        unsafe { folder.write(prefix, (&raw mut result).cast()) };
        Scalar(result)
    }
}

/// The CPU's tree of `blocks`, which start at item 0.
#[inline]
pub(crate) fn tree_after(folder: &Folder, seed: Scalar, blocks: &[Block]) -> Tree {
    let mut tree = folder.tree(seed);
    blocks
        .iter()
        .for_each(|block| folder.push(&mut tree, block.len as usize, folder.encode(block.total)));
    tree
}

fn padded_name(number: ElementType) -> [u8; 8] {
    std::array::from_fn(|index| number.name().as_bytes().get(index).copied().unwrap_or(0))
}

fn check_index(name: &'static str, index: u64) -> Result<()> {
    match index <= MOST_ITEMS {
        true => Ok(()),
        false => Err(Error::invalid(name, format!("has the index {index}; the most is 2^62"))),
    }
}
