//! The options of the selections.

use crate::base::order::{FloatOrder, Order};
use crate::parts::Segments;
use crate::parts::options::{LengthSource, length_option};

/// Which items come first, and of which parts of the array. A bare [`Order`] stands for the
/// defaults.
///
/// ```
/// use upsweep::select::{self, Options};
/// use upsweep::sort::{FloatOrder, Order};
/// use upsweep::{Device, Segments};
///
/// let (stream, mut indices) = (Device::best().stream()?, [0i32; 4]);
/// let best_of_each = Options::new(Order::Descending)
///     .float_order(FloatOrder::NanLast)
///     .segments(Segments::offsets(&[0u32, 3, 4]))
///     .or_fewer();
/// select::top_k_indices(&stream, &[1.0, f32::NAN, 3.0, 2.0], 2, &mut indices, best_of_each)?;
/// assert_eq!(indices, [2, 0, 0, -1]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub(super) order: Order,
    pub(super) float_order: FloatOrder,
    pub(super) length: LengthSource<'a>,
    pub(super) segments: Option<Segments<'a>>,
    pub(super) allows_short: bool,
}

impl<'a> Options<'a> {
    /// A selection from the whole array.
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    /// Sets where NaNs stand, and which floats are equal. By default NaNs are greatest.
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    length_option!("keys");

    /// Selects from each row or segment. It cannot be combined with a [`length`](Self::length).
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }

    /// Allows too few items. One that is missing gets zeros for its key and its value, and an index
    /// with all bits set, which is -1 or the type's greatest value.
    pub fn or_fewer(self) -> Self {
        Self { allows_short: true, ..self }
    }
}

impl From<Order> for Options<'_> {
    fn from(order: Order) -> Self {
        Self::new(order)
    }
}

/// What a quantile is when it falls between two keys: NumPy's methods of the same names. Among `n`
/// sorted keys, the quantile `q` lies at rank `q * (n - 1)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The point that far between them.
    #[default]
    Linear,
    /// The lesser.
    Lower,
    /// The greater.
    Higher,
    /// The nearer, or half-way the one of even rank.
    Nearest,
    /// The point half-way.
    Midpoint,
}

/// How to take quantiles, and of which parts of the array. A bare [`Method`] stands for the
/// defaults.
///
/// ```
/// use upsweep::select::{self, Method, QuantileOptions};
/// use upsweep::{Device, Pitched};
///
/// let (stream, keys) = (Device::best().stream()?, [4.0, 1.0, 2.0, 8.0, f32::NAN, 6.0]);
/// let (by_row, mut results) = (QuantileOptions::default().segments(Pitched::dense(3, 2)?), [0f32; 2]);
/// select::median_into(&stream, &keys, &mut results, by_row)?;
/// assert!(results[0] == 2.0 && results[1].is_nan());
/// select::quantiles_into(&stream, &keys, &[0.9], &mut results, by_row.method(Method::Lower).skip_nans())?;
/// assert_eq!(results, [2.0, 6.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct QuantileOptions<'a> {
    pub(super) method: Method,
    pub(super) skips_nans: bool,
    pub(super) length: LengthSource<'a>,
    pub(super) segments: Option<Segments<'a>>,
}

impl<'a> QuantileOptions<'a> {
    /// Sets what a quantile is when it falls between two keys.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Leaves NaNs out, as NumPy's `nanquantile` does. Otherwise one makes every quantile NaN.
    pub fn skip_nans(self) -> Self {
        Self { skips_nans: true, ..self }
    }

    length_option!("keys");

    /// Takes those of each row or segment. It cannot be combined with a [`length`](Self::length).
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }
}

impl From<Method> for QuantileOptions<'_> {
    fn from(method: Method) -> Self {
        Self::default().method(method)
    }
}
