//! Keeping the items that flags or a predicate select, in their order.
//!
//! ```
//! use upsweep::scan::Direction;
//! use upsweep::{Device, compact};
//!
//! let stream = Device::best().stream()?;
//! let mut kept = [0.0f32; 4];
//! let count = compact::by_flags(&stream, &[1.5, 2.5, 3.5, 4.5], &[true, false, false, true], &mut kept, Direction::Forward)?;
//! assert_eq!(kept[..count], [1.5, 4.5]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Items are any [`Pod`] type of up to 128 bytes. The output may have any length: it gets the first
//! selected items that fit, and the rest of it stays as it is. The count is that of all selected
//! items, whether they fit or not. Results are the same on every device.

mod chunks;
mod cpu;
pub(crate) mod cuda;
pub(crate) mod fused;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use crate::base::{Flag, Index, Result};
use crate::parts::expr::{Expr, Fused, Item, Predicate, Sealed};
use crate::parts::options::{LengthSource, length_option};
use crate::primitives::scan::Direction;
use crate::runtime::{AnyView, AnyViewMut, Buffer, Stream, View, ViewMut};

/// How to compact. A bare [`Direction`] stands for the defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    direction: Direction,
    length: LengthSource<'a>,
}

impl<'a> Options<'a> {
    /// With [`Direction::Backward`], the last selected item comes first.
    pub fn new(direction: Direction) -> Self {
        Self { direction, ..Self::default() }
    }

    length_option!("items");
}

impl From<Direction> for Options<'_> {
    fn from(direction: Direction) -> Self {
        Self::new(direction)
    }
}

/// Copies the items whose flags are not zero to `output`, waits, and gives their number.
pub fn by_flags<'a, T: Pod, F: Flag>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    flags: impl Into<View<'a, F>>,
    output: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options<'a>>,
) -> Result<usize> {
    let mut count = [0u64];
    by_flags_into(stream, input.into(), flags.into(), output.into(), &mut count, options.into())?;
    Ok(count[0] as usize)
}

/// [`by_flags`], with the number going to `count`, an array of one, which later calls can take as
/// their length.
///
/// ```
/// # use upsweep::compact;
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut kept, mut count) = (stream.zeros(3)?, stream.zeros::<u32>(1)?);
/// let first_two = compact::Options::default().length(&[2u32]);
/// compact::by_flags_into(&stream, &[7, 8, 9], &[0u8, 1, 1], &mut kept, &mut count, first_two)?;
/// assert_eq!((kept.to_vec()?, count.to_vec()?), (vec![8, 0, 0], vec![1]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn by_flags_into<'a, T: Pod, F: Flag, I: Index>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    flags: impl Into<View<'a, F>>,
    output: impl Into<ViewMut<'a, T>>,
    count: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let (output, count) = (AnyViewMut::new(output), AnyViewMut::new(count));
    job::compact(stream, AnyView::new(input), AnyView::new(flags), output, count, options.into())
}

/// Copies the items for which `predicate` holds to `output`, waits, and gives their number. It is
/// asked once for each item.
///
/// ```
/// # use upsweep::{Device, compact, expr::{Expr, func}, scan::Direction};
/// let is_odd = func(|item: Expr<u32>| (item & 1).eq(1));
/// let mut kept = [0; 2];
/// let stream = Device::best().stream()?;
/// assert_eq!(compact::by_predicate(&stream, &[1, 2, 3, 5], &is_odd, &mut kept, Direction::Backward)?, 3);
/// assert_eq!(kept, [5, 3]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn by_predicate<'a, T: Pod>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    predicate: &impl Predicate<T>,
    output: impl Into<ViewMut<'a, T>>,
    options: impl Into<Options<'a>>,
) -> Result<usize> {
    let mut count = [0u64];
    by_predicate_into(stream, input.into(), predicate, output.into(), &mut count, options.into())?;
    Ok(count[0] as usize)
}

/// [`by_predicate`], with the number going to `count`, as for [`by_flags_into`].
///
/// ```
/// # use upsweep::{Custom, Device, compact, scan::Direction::Forward};
/// let (stream, is_odd) = (Device::cpu().stream()?, Custom::new(|item: u32| item % 2 == 1));
/// let (mut kept, mut count) = ([0; 1], [0u32]);
/// compact::by_predicate_into(&stream, &[2, 3, 5], &is_odd, &mut kept, &mut count, Forward)?;
/// assert_eq!((kept, count), ([3], [2]));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn by_predicate_into<'a, T: Pod, I: Index>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    predicate: &impl Predicate<T>,
    output: impl Into<ViewMut<'a, T>>,
    count: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let predicate = predicate.erase(Sealed(()));
    let (output, count) = (AnyViewMut::new(output), AnyViewMut::new(count));
    job::compact_if(stream, AnyView::new(input), predicate, output, count, options.into())
}

/// Copies the items of an [expression](crate::expr) to `output`, waits, and gives their number. The
/// expression gives each item with whether to keep it.
///
/// ```
/// # use upsweep::{compact, expr::{Expr, func, index}};
/// # let stream = upsweep::Device::best().stream()?;
/// let late = func(|due: Expr<u16>, done: Expr<u16>| (index::<u32>(), done.gt(due)));
/// let (orders, mut rows) = (late.of((&[5, 5, 5], &[9, 4, 6])), [0; 3]);
/// assert_eq!(compact::filter(&stream, orders.clone(), &mut rows, compact::Options::default())?, 2);
/// assert_eq!(rows, [0, 2, 0]);
///
/// let mut count = stream.zeros::<u32>(1)?;
/// compact::filter_into(&stream, orders, &mut rows, &mut count, compact::Options::default())?;
/// assert_eq!(count.to_vec()?, [2]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn filter<'a, T: Item>(
    stream: &Stream,
    input: Fused<'a, (T, Expr<bool>)>,
    output: impl Into<ViewMut<'a, T::Stored>>,
    options: impl Into<Options<'a>>,
) -> Result<usize> {
    let mut count = [0u64];
    filter_into(stream, input, output.into(), &mut count, options.into())?;
    Ok(count[0] as usize)
}

/// [`filter`], with the number going to `count`, as for [`by_flags_into`].
pub fn filter_into<'a, T: Item, I: Index>(
    stream: &Stream,
    input: Fused<'a, (T, Expr<bool>)>,
    output: impl Into<ViewMut<'a, T::Stored>>,
    count: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    fused::filter(
        stream,
        &input.any,
        AnyViewMut::new(output),
        AnyViewMut::new(count),
        options.into(),
    )
}

/// Waits, and gives a new buffer of the items whose flags are not zero, and no more.
///
/// ```
/// # use upsweep::compact;
/// # let stream = upsweep::Device::best().stream()?;
/// let flags = [true, false, true];
/// assert_eq!(compact::selected(&stream, b"abc", &flags)?.to_vec()?, b"ac");
/// assert_eq!(compact::indices::<i64, _>(&stream, &flags)?.to_vec()?, [0, 2]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn selected<'a, T: Pod, F: Flag>(
    stream: &Stream,
    input: impl Into<View<'a, T>>,
    flags: impl Into<View<'a, F>>,
) -> Result<Buffer<T>> {
    let flags = flags.into();
    // The output is made for the flags that were counted.
    let _held = stream.hold(&[AnyView::new(flags).to_read("flags")])?;
    let mut output = stream.zeros(by_flags(stream, flags, flags, &mut [], Direction::Forward)?)?;
    by_flags(stream, input.into(), flags, &mut output, Direction::Forward)?;
    Ok(output)
}

/// Waits, and gives a new buffer of the indices of the flags that are not zero, as NumPy's
/// `flatnonzero` does. Meanwhile it holds an index for every flag. [`selected`] has an example.
pub fn indices<'a, I: Index, F: Flag>(
    stream: &Stream,
    flags: impl Into<View<'a, F>>,
) -> Result<Buffer<I>> {
    let flags = flags.into();
    let mut all = stream.for_overwriting(flags.len())?;
    super::map::iota(stream, &mut all, I::zeroed())?;
    selected(stream, &all, flags)
}
