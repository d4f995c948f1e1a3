//! A column of keys, and the order in which they come.

use crate::base::order::{FloatOrder, Order};
use crate::base::{Element, Index};
use crate::runtime::{AnyView, View};

/// A key for each row, ascending unless it is told otherwise.
///
/// ```
/// # use upsweep::columns::{self, Column};
/// # use upsweep::sort::{FloatOrder, Order};
/// # let stream = upsweep::Device::best().stream()?;
/// let best_first = Column::new(&[1.0, f64::NAN, 3.0]).order(Order::Descending).float_order(FloatOrder::NanLast);
/// let mut top = [0u32; 2];
/// columns::sort_indices(&stream, &[best_first], &mut top, Default::default())?;
/// assert_eq!(top, [2, 0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    /// Numbers, or the offsets of strings.
    pub(crate) keys: AnyView<'a>,
    pub(crate) text: Option<View<'a, u8>>,
    pub(super) order: Order,
    pub(super) float_order: FloatOrder,
}

impl<'a> Column<'a> {
    /// A column of numbers.
    pub fn new<K: Element>(keys: impl Into<View<'a, K>>) -> Self {
        Self::dynamic(AnyView::new(keys))
    }

    /// A column of strings, as [`sort::strings`](crate::sort::strings) takes them.
    pub fn strings<O: Index>(
        bytes: impl Into<View<'a, u8>>,
        offsets: impl Into<View<'a, O>>,
    ) -> Self {
        Self::dynamic_strings(bytes.into(), AnyView::new(offsets))
    }

    /// [`Self::new`] for a [dynamic](crate::dynamic) call.
    pub fn dynamic(keys: AnyView<'a>) -> Self {
        Self { keys, text: None, order: Order::default(), float_order: FloatOrder::default() }
    }

    /// [`Self::strings`] for a [dynamic](crate::dynamic) call.
    pub fn dynamic_strings(bytes: View<'a, u8>, offsets: AnyView<'a>) -> Self {
        Self { text: Some(bytes), ..Self::dynamic(offsets) }
    }

    /// Sets which keys come first.
    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Sets where NaNs go, and which floats are equal.
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    pub(crate) fn rows(&self) -> usize {
        self.keys.len().saturating_sub(self.text.is_some().into())
    }
}
