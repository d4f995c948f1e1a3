//! The checks and the job of move-to-front.

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::composed::text::check_lengths;
use crate::composed::text::texts::Texts;
use crate::runtime::{Job, Operand, Stream, View, ViewMut};

pub(super) fn submit(
    stream: &Stream,
    input: View<u8>,
    output: ViewMut<u8>,
    is_inverse: bool,
) -> Result<()> {
    check_lengths(("input", input.len()), ("output", output.len()))?;
    let job = MoveToFront { len: input.len(), is_inverse };
    stream.submit(job, [Operand::read("input", input), Operand::write("output", output)])
}

struct MoveToFront {
    len: usize,
    is_inverse: bool,
}

impl Job<2> for MoveToFront {
    const NAME: &str = "move to front";

    fn run_on_cpu(&self, cpu: &mut Cpu, [input, output]: [HostArray; 2]) -> Result<()> {
        let transform = if self.is_inverse { cpu::inverse } else { cpu::forward };
        transform(cpu, input.read(), output.write());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 2]) -> Result<()> {
        if self.len == 0 {
            return Ok(());
        }
        let mode = if self.is_inverse { cuda::Mode::Inverse } else { cuda::Mode::Forward };
        // SAFETY: both arrays have this length.
        unsafe { cuda::transform(gpu, Texts::one(self.len), mode, arrays) }.map(drop)
    }
}
