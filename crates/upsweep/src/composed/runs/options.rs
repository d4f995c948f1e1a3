//! The options of runs.

use crate::base::Op;
use crate::base::order::FloatOrder;
use crate::parts::CustomOp;
use crate::parts::options::{LengthSource, length_option};
use crate::primitives::reduce;

/// How much of the input to take, and which keys are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub(super) float_order: FloatOrder,
    pub(super) length: LengthSource<'a>,
}

impl<'a> Options<'a> {
    /// With [`FloatOrder::Total`], float keys are equal only if their bits are.
    ///
    /// ```
    /// # use upsweep::{runs, sort::FloatOrder};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (zeros, mut keys, mut lengths) = ([0.0, -0.0, 0.0], [1.0; 3], [0u32; 3]);
    /// let options = runs::Options::default().length(&[2u32]);
    /// assert_eq!(runs::encode(&stream, &zeros, &mut keys, &mut lengths, options)?, 1);
    /// let by_bits = options.float_order(FloatOrder::Total);
    /// assert_eq!(runs::encode(&stream, &zeros, &mut keys, &mut lengths, by_bits)?, 2);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    length_option!("items");
}

/// How to reduce by key. A bare [`Operator`](crate::Operator) or [`reduce::Options`] converts.
///
/// ```
/// # use upsweep::{Op, runs, sort::FloatOrder};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut keys, mut sums) = ([1.0; 2], [0; 2]);
/// let by_bits = runs::ReduceOptions::from(Op::Add).float_order(FloatOrder::Total);
/// runs::reduce_by_key(&stream, &[0.0, -0.0, -0.0], &[1, 2, 3], &mut keys, &mut sums, by_bits)?;
/// assert_eq!(sums, [1, 5]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ReduceOptions<'a, T, O = Op> {
    pub(super) reduce: reduce::Options<'a, T, O>,
    pub(super) float_order: FloatOrder,
}

impl<T, O> ReduceOptions<'_, T, O> {
    /// As [`Options::float_order`].
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }
}

impl<'a, T, O> From<reduce::Options<'a, T, O>> for ReduceOptions<'a, T, O> {
    fn from(reduce: reduce::Options<'a, T, O>) -> Self {
        Self { reduce, float_order: FloatOrder::default() }
    }
}

impl<T> From<Op> for ReduceOptions<'_, T> {
    fn from(op: Op) -> Self {
        reduce::Options::new(op).into()
    }
}

impl<'a, T, F> From<CustomOp<'a, T, F>> for ReduceOptions<'_, T, CustomOp<'a, T, F>> {
    fn from(op: CustomOp<'a, T, F>) -> Self {
        reduce::Options::new(op).into()
    }
}
