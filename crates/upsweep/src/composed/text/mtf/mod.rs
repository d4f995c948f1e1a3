//! Move-to-front and its inverse. Both go through pieces of the input side by side, having found
//! the list that each piece starts with from what the earlier ones do to any list.

pub(super) mod cpu;
pub(super) mod cuda;
#[cfg(test)]
mod tests;

use super::check_lengths;
use super::texts::Texts;
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::runtime::{Job, Operand, Stream, View, ViewMut};

/// Replaces each byte by its position in a list that starts as 0 to 255, and then moves it to the
/// front of that list.
///
/// ```
/// let stream = upsweep::Device::best().stream()?;
/// let (mut positions, mut restored) = ([0; 6], [0; 6]);
/// upsweep::text::move_to_front(&stream, b"banana", &mut positions)?;
/// assert_eq!(positions, [98, 98, 110, 1, 1, 1]);
/// upsweep::text::inverse_move_to_front(&stream, &positions, &mut restored)?;
/// assert_eq!(&restored, b"banana");
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn move_to_front<'a>(
    stream: &Stream,
    input: impl Into<View<'a, u8>>,
    output: impl Into<ViewMut<'a, u8>>,
) -> Result<()> {
    submit(stream, input.into(), output.into(), false)
}

/// Undoes [`move_to_front`].
pub fn inverse_move_to_front<'a>(
    stream: &Stream,
    input: impl Into<View<'a, u8>>,
    output: impl Into<ViewMut<'a, u8>>,
) -> Result<()> {
    submit(stream, input.into(), output.into(), true)
}

fn submit(stream: &Stream, input: View<u8>, output: ViewMut<u8>, is_inverse: bool) -> Result<()> {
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
