//! Sorting a text's suffixes or rotations, for its suffix array or its BWT.

pub(super) mod cpu;
pub(super) mod cuda;
#[cfg(test)]
mod tests;

use super::check_lengths;
use super::texts::Texts;
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::{Index, Result};
use crate::runtime::{AnyViewMut, Job, Operand, Stream, View, ViewMut};

/// What a Burrows-Wheeler transform sorts. The two agree if the text's last byte is less than all
/// its others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BwtOrder {
    /// The suffixes, as in [`suffix_array`] and CUDPP 2.2.
    Suffixes,
    /// The rotations, as in bzip2 and CUDPP 2.1.
    Rotations,
}

/// Writes to `suffixes` where each suffix of `text` starts, in their ascending order. A suffix that
/// another begins with comes before it. The call waits.
///
/// It takes time O(n log n) at worst, and scratch memory of 30 bytes a byte on a GPU.
pub fn suffix_array<'a, I: Index>(
    stream: &Stream,
    text: impl Into<View<'a, u8>>,
    suffixes: impl Into<ViewMut<'a, I>>,
) -> Result<()> {
    any_suffix_array(stream, text.into(), AnyViewMut::new(suffixes))
}

/// [`text::suffix_array`](suffix_array).
pub fn any_suffix_array(stream: &Stream, text: View<u8>, suffixes: AnyViewMut) -> Result<()> {
    check_lengths(("text", text.len()), ("suffixes", suffixes.len()))?;
    let goal = Goal::Suffixes { bytes: suffixes.item().index("suffixes")?.size() };
    sort(stream, text, suffixes.into_write("suffixes"), goal).map(drop)
}

/// Writes to `transformed` the byte before each suffix or rotation of `text`, in their ascending
/// order, where the last byte comes before the first. There is no end marker. The call waits, and
/// gives the whole text's index in that order: of equal rotations the first, and 0 if it is empty.
pub fn bwt<'a>(
    stream: &Stream,
    text: impl Into<View<'a, u8>>,
    transformed: impl Into<ViewMut<'a, u8>>,
    order: BwtOrder,
) -> Result<usize> {
    let (text, transformed) = (text.into(), transformed.into());
    check_lengths(("text", text.len()), ("transformed", transformed.len()))?;
    sort(stream, text, Operand::write("transformed", transformed), Goal::Bwt(order))
}

fn sort(stream: &Stream, text: View<u8>, output: Operand, goal: Goal) -> Result<usize> {
    stream.refuse_capture("sorting suffixes")?;
    let mut index = [0u32];
    if !text.is_empty() {
        let operands =
            [Operand::read("text", text), output, Operand::write("index", (&mut index).into())];
        stream.submit(SuffixSort { len: text.len(), goal }, operands)?;
    }
    Ok(index[0] as usize)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Suffixes { bytes: usize },
    Bwt(BwtOrder),
}

struct SuffixSort {
    len: usize,
    goal: Goal,
}

impl Job<3> for SuffixSort {
    const NAME: &str = "sort suffixes";

    fn run_on_cpu(&self, cpu: &mut Cpu, [text, output, index]: [HostArray; 3]) -> Result<()> {
        index.write()[0] = cpu::sort(cpu, text.read(), output, self.goal)? as u32;
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 3]) -> Result<()> {
        // SAFETY: the text and the output have this length, and the index is one `u32`.
        unsafe { cuda::sort(gpu, Texts::one(self.len), self.len, self.goal, arrays) }
    }
}
