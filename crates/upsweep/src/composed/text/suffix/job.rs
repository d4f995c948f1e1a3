//! The job that sorts suffixes.

use super::{BwtOrder, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::composed::text::texts::Texts;
use crate::runtime::{Job, Operand, Stream, View};

pub(super) fn sort(stream: &Stream, text: View<u8>, output: Operand, goal: Goal) -> Result<usize> {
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
pub(crate) enum Goal {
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
