//! Prefix sums, products, minima and maxima.
//!
//! ```
//! use upsweep::scan::{self, Direction, Options};
//! use upsweep::{Device, Op};
//!
//! let stream = Device::best().stream()?;
//!
//! // Sizes to offsets, in a type wide enough for them.
//! let mut offsets = [0u32; 4];
//! scan::exclusive(&stream, &[200u8, 100, 0, 7], &mut offsets, Op::Add)?;
//! assert_eq!(offsets, [0, 200, 300, 300]);
//!
//! // The lowest price still to come.
//! let mut prices = [4.0, 2.0, 9.0, 5.0];
//! let options = Options::new(Op::Min).direction(Direction::Backward);
//! scan::inclusive_in_place(&stream, &mut prices, options)?;
//! assert_eq!(prices, [2.0, 2.0, 5.0, 5.0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! # Results
//!
//! Every result has the same bits on every device, thread count, instruction set, alignment, run
//! and release, the payloads of NaNs aside. Integers wrap. Floats are bracketed by a tree over
//! their indices, which count from the scan's first item (the array's last, for a backward scan):
//!
//! ```text
//! prefix(0) = the initial value
//! prefix(i) = prefix(i - b) ⊕ block(i - b, b)      where b is the lowest set bit of i
//! block(j, 1) = item j
//! block(j, b) = block(j, b/2) ⊕ block(j + b/2, b/2)
//! ```
//!
//! An exclusive scan writes `prefix(i)` at `i`, an inclusive scan `prefix(i + 1)`, and a
//! [reduction](crate::reduce) of `n` items is `prefix(n)`. No item passes through more than
//! `2 log2(n) + 1` roundings, where a plain loop's first item passes through `n`.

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

/// Which end of the array a scan starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// From the first item.
    #[default]
    Forward,
    /// From the last item.
    Backward,
}

/// How to scan into items of type `T`. A bare [`Op`] stands for the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a, T> {
    op: Op,
    direction: Direction,
    initial: Option<T>,
    length: LengthSource<'a>,
}

impl<'a, T: Number> Options<'a, T> {
    /// A forward scan of the whole array.
    pub fn new(op: Op) -> Self {
        Self { op, direction: Direction::Forward, initial: None, length: LengthSource::Whole }
    }

    /// Sets the end that the scan starts from.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// Sets the value that comes before the first item.
    ///
    /// Without one, an inclusive scan starts with its first item, and an exclusive scan from 0 for
    /// a sum, 1 for a product, and the type's greatest or least value (an infinity, for floats)
    /// for a minimum or maximum.
    pub fn initial(self, value: T) -> Self {
        Self { initial: Some(value), ..self }
    }

    /// Scans only the first `count[0]` items, or all if there are fewer, and leaves the rest of the
    /// output as it is. The count is read when the scan runs, so it can stay on the device.
    pub fn length<I: Index>(self, count: impl Into<View<'a, I>>) -> Self {
        Self { length: LengthSource::stored(count.into()), ..self }
    }
}

impl<T: Number> From<Op> for Options<'_, T> {
    fn from(op: Op) -> Self {
        Self::new(op)
    }
}

/// Writes to `output[i]` the combination of the items up to and including `input[i]`.
///
/// `output` has the length of `input`. Its type may be wider, and is the one computed in.
pub fn inclusive<'a, T: WidensTo<U>, U: Number>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U>>,
) -> Result<()> {
    scan(stream, Some(input.into()), output.into(), options.into(), false)
}

/// Writes to `output[i]` the combination of the items before `input[i]`.
///
/// `output` has the length of `input`. Its type may be wider, and is the one computed in.
pub fn exclusive<'a, T: WidensTo<U>, U: Number>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    output: impl Into<ViewMut<'a, U>>,
    options: impl Into<Options<'a, U>>,
) -> Result<()> {
    scan(stream, Some(input.into()), output.into(), options.into(), true)
}

/// [`inclusive`], with the results replacing the items.
pub fn inclusive_in_place<'a, T: Number>(
    stream: &Stream,
    items: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options<'a, T>>,
) -> Result<()> {
    scan::<T, T>(stream, None, items.into(), options.into(), false)
}

/// [`exclusive`], with the results replacing the items.
pub fn exclusive_in_place<'a, T: Number>(
    stream: &Stream,
    items: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options<'a, T>>,
) -> Result<()> {
    scan::<T, T>(stream, None, items.into(), options.into(), true)
}

#[inline]
fn scan<T: WidensTo<U>, U: Number>(
    stream: &Stream,
    input: Option<View<T>>,
    output: ViewMut<U>,
    options: Options<U>,
    exclusive: bool,
) -> Result<()> {
    let Options { op, direction, initial, length } = options;
    let (length, count) = length.resolve(output.len())?;
    let operands = match input {
        Some(input) => {
            check_length("output", output.len(), input.len())?;
            [Operand::read("input", input), Operand::write_up_to("output", output, length), count]
        }
        None => [Operand::ABSENT, Operand::update("items", output), count],
    };
    let seed = match initial {
        Some(value) => Scalar::new(value),
        None if exclusive => op.of_nothing(U::TYPE),
        None => op.identity(U::TYPE),
    };
    let fold = Fold { input: T::TYPE, output: U::TYPE, op };
    let plan = Plan { fold, seed, exclusive, backward: direction == Direction::Backward };
    stream.submit(Scan { plan, length, in_place: input.is_none() }, operands)
}

/// A scan without its types and arrays.
#[derive(Clone, Copy, Debug)]
struct Plan {
    fold: Fold,
    /// `prefix(0)`, of the output's type.
    seed: Scalar,
    exclusive: bool,
    backward: bool,
}

struct Scan {
    plan: Plan,
    length: Length,
    in_place: bool,
}

impl Job<3> for Scan {
    const NAME: &str = "scan";

    #[inline]
    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, [input, output, count]: [*mut u8; 3]) -> Result<()> {
        let input = if self.in_place { output } else { input };
        // SAFETY: the operands have the plan's types and at least this length.
        unsafe { cpu::scan(cpu, &self.plan, input, output, self.length.read(count)) }
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [input, output, count]: [Address; 3],
    ) -> Result<()> {
        let input = if self.in_place { output } else { input };
        // SAFETY: as above.
        unsafe { cuda::scan(gpu, &self.plan, input, output, DeviceLength::new(self.length, count)) }
    }
}
