//! The sum, product, minimum or maximum of an array.
//!
//! ```
//! use upsweep::{Device, Op, reduce};
//!
//! let stream = Device::best().stream()?;
//! let bytes = [200u8, 100, 7];
//! assert_eq!(reduce::all(&stream, &bytes, Op::Max)?, 200);
//!
//! let total: u64 = reduce::all_widened(&stream, &bytes, Op::Add)?;
//! assert_eq!(total, 307);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! The result has the bits of the last item of an inclusive [scan](crate::scan#results), and like
//! it is the same on every device.

mod cpu;
pub(crate) mod cuda;
#[cfg(test)]
mod tests;

use crate::cpu::Cpu;
use crate::cuda::{Address, DeviceLength, Gpu};
use crate::element::Scalar;
use crate::error::check_length;
use crate::op::Fold;
use crate::runtime::{Job, Length, LengthSource, Operand};
use crate::{Index, Number, Op, Result, Stream, View, ViewMut, WidensTo};

/// How to reduce to a value of type `T`. A bare [`Op`] stands for the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a, T> {
    op: Op,
    initial: Option<T>,
    length: LengthSource<'a>,
}

impl<'a, T: Number> Options<'a, T> {
    /// A reduction of the whole array.
    pub fn new(op: Op) -> Self {
        Self { op, initial: None, length: LengthSource::Whole }
    }

    /// Sets the value that comes before the first item.
    ///
    /// Without one, no items give 0 for a sum, 1 for a product, and the type's greatest or least
    /// value (an infinity, for floats) for a minimum or maximum.
    pub fn initial(self, value: T) -> Self {
        Self { initial: Some(value), ..self }
    }

    /// Reduces only the first `count[0]` items, or all if there are fewer. The count is read when
    /// the reduction runs, so it can stay on the device.
    pub fn length<I: Index>(self, count: impl Into<View<'a, I>>) -> Self {
        Self { length: LengthSource::stored(count.into()), ..self }
    }
}

impl<T: Number> From<Op> for Options<'_, T> {
    fn from(op: Op) -> Self {
        Self::new(op)
    }
}

/// Combines the items of `input`, and waits for the result.
pub fn all<'a, T: Number>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    options: impl Into<Options<'a, T>>,
) -> Result<T> {
    all_widened(stream, input, options)
}

/// [`all`], computed in a wider type. This is also how `f16` and `bf16` are reduced.
pub fn all_widened<'a, T: WidensTo<U>, U: Number>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    options: impl Into<Options<'a, U>>,
) -> Result<U> {
    let mut result = [U::zeroed()];
    all_into(stream, input.into(), &mut result, options.into())?;
    Ok(result[0])
}

/// Combines the items of `input` into the one item of `output`, whose type may be wider. If both
/// are on a GPU, this does not wait.
#[inline]
pub fn all_into<'a, T: WidensTo<U>, U: Number>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U>>,
) -> Result<()> {
    let (input, output) = (input.into(), output.into());
    let Options { op, initial, length } = options.into();
    check_length("output", output.len(), 1)?;
    let (length, count) = length.resolve(input.len())?;
    let plan = Plan {
        fold: Fold { input: T::TYPE, output: U::TYPE, op },
        seed: initial.map_or(op.identity(U::TYPE), Scalar::new),
        of_nothing: initial.map_or(op.of_nothing(U::TYPE), Scalar::new),
    };
    let operands = [Operand::read("input", input), Operand::write("output", output), count];
    stream.submit(Reduce { plan, length }, operands)
}

/// A reduction without its types and arrays.
#[derive(Clone, Copy, Debug)]
struct Plan {
    fold: Fold,
    /// `prefix(0)`, of the output's type.
    seed: Scalar,
    /// The result if there are no items.
    of_nothing: Scalar,
}

struct Reduce {
    plan: Plan,
    length: Length,
}

impl Job<3> for Reduce {
    const NAME: &str = "reduce";

    #[inline]
    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, [input, output, count]: [*mut u8; 3]) -> Result<()> {
        // SAFETY: the operands have the plan's types, and the input at least this length.
        unsafe { cpu::reduce(cpu, &self.plan, input, output, self.length.read(count)) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [input, output, count]: [Address; 3],
    ) -> Result<()> {
        // SAFETY: as above.
        unsafe {
            cuda::reduce(gpu, &self.plan, input, output, DeviceLength::new(self.length, count))
        }
    }
}
