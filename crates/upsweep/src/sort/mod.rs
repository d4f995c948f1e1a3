//! Stable sorts of keys, of keys with values, and of indices: of a whole array or of each of its
//! [segments](Options::segments), by the keys' own order or by [a comparison](keys_by).
//!
//! ```
//! use upsweep::Device;
//! use upsweep::sort::{self, Order};
//!
//! let stream = Device::best().stream()?;
//!
//! let mut scores = [7, -2, 7, 9];
//! let mut players = [b'a', b'b', b'c', b'd'];
//! sort::pairs(&stream, &mut scores, &mut players, Order::Descending)?;
//! assert_eq!((scores, &players), ([9, 7, 7, -2], b"dacb"));
//!
//! let mut ranking = [0u32; 3];
//! sort::indices(&stream, &[f32::NAN, 0.5, -1.0], &mut ranking, Order::Ascending)?;
//! assert_eq!(ranking, [2, 1, 0]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! Equal keys keep their order, ascending or descending, so the result is the same on every
//! device. A sort takes scratch memory from its stream: at most 1.15 times the size of its keys
//! and values plus 16 MiB, and for [`indices`] 2.15 times that of its keys and indices.

mod cpu;
pub(crate) mod cuda;
mod key_map;
pub(crate) mod merge;
pub(crate) mod strings;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bytemuck::Pod;

pub(crate) use self::cpu::with_item_size;
pub(crate) use self::key_map::KeyMap;
pub use self::merge::{keys_by, pairs_by};
pub use self::strings::{strings, terminated_strings};
use crate::cpu::Cpu;
use crate::cuda::{Address, DeviceLength, Gpu};
use crate::error::check_length;
use crate::runtime::{Job, Length, LengthSource, Operand};
use crate::segments::Segmentation;
use crate::{Element, ElementType, Error, Index, Result, Segments, Stream, View, ViewMut};

const MOST_VALUE_BYTES: usize = 16;

/// Which keys come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The least.
    #[default]
    Ascending,
    /// The greatest.
    Descending,
}

/// Where NaNs stand among floats. In both orders -0 is less than +0, and NaNs with different bits
/// are different keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatOrder {
    /// Every NaN is greater than every number, so NaNs end an ascending sort and begin a
    /// descending one.
    #[default]
    NanGreatest,
    /// IEEE 754's `totalOrder`, as in [`f32::total_cmp`]: a NaN with its sign bit set is least.
    Total,
}

/// How to sort. A bare [`Order`] stands for the defaults.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    order: Order,
    float_order: FloatOrder,
    /// The ends of a range, which is not `Copy` itself.
    bits: Option<[u32; 2]>,
    length: LengthSource<'a>,
    segments: Option<Segments<'a>>,
    keys_lie_far_apart: bool,
}

impl<'a> Options<'a> {
    /// A sort of the whole array by whole keys.
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    /// Sets where NaNs go.
    pub fn float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    /// Compares only these bits of each key, where bit 0 is the least significant. The sign bit
    /// keeps its meaning. Float keys need [`FloatOrder::Total`].
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some([bits.start, bits.end]), ..self }
    }

    /// Sorts only the first `count[0]` items, or all if there are fewer, and leaves the rest of the
    /// outputs as they are. The count is read when the sort runs, so it can stay on the device.
    pub fn length<I: Index>(self, count: impl Into<View<'a, I>>) -> Self {
        Self { length: LengthSource::stored(count.into()), ..self }
    }

    /// Sorts each row or segment by itself, and leaves the rest of the outputs as they are.
    /// [`indices`] then counts from the start of each. It cannot be combined with a
    /// [`length`](Self::length).
    ///
    /// ```
    /// use upsweep::sort::{self, Options, Order};
    /// use upsweep::{Device, Pitched, Segments};
    ///
    /// let stream = Device::best().stream()?;
    ///
    /// let mut keys = [5, 2, 9, 7, 1, 8];
    /// let segments = Segments::offsets(&[0u32, 2, 2, 6]);
    /// sort::keys(&stream, &mut keys, Options::default().segments(segments))?;
    /// assert_eq!(keys, [2, 5, 1, 7, 8, 9]);
    ///
    /// let (logits, mut ranking) = ([0.1f32, 0.7, 0.2, 0.5, 0.5, 0.9], [0u32; 6]);
    /// let by_row = Options::new(Order::Descending).segments(Pitched::new(3, 2, 3)?);
    /// sort::indices(&stream, &logits, &mut ranking, by_row)?;
    /// assert_eq!(ranking, [1, 2, 0, 2, 0, 1]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }

    /// Sets [`Plan::keys_lie_far_apart`].
    pub(crate) fn keys_lie_far_apart(self, keys_lie_far_apart: bool) -> Self {
        Self { keys_lie_far_apart, ..self }
    }
}

impl From<Order> for Options<'_> {
    fn from(order: Order) -> Self {
        Self::new(order)
    }
}

/// Sorts `keys` in place.
pub fn keys<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<ViewMut<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = keys.into();
    let (sort, count) = Sort::new(K::TYPE, Payload::None, keys.len(), options.into())?;
    let keys = Operand::update("keys", keys);
    stream.submit(sort.in_place(), [Operand::ABSENT, keys, Operand::ABSENT, Operand::ABSENT, count])
}

/// Sorts `keys` into `sorted_keys`, which has the same length.
///
/// ```
/// # use upsweep::sort;
/// # let stream = upsweep::Device::best().stream()?;
/// let mut sorted = [0.0; 3];
/// let first_two = sort::Options::default().float_order(sort::FloatOrder::Total).length(&[2u32]);
/// sort::keys_into(&stream, &[1.0, -f32::NAN, -5.0], &mut sorted, first_two)?;
/// assert!(sorted[0].is_nan() && sorted[1..] == [1.0, 0.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn keys_into<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    sorted_keys: impl Into<ViewMut<'a, K>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = keys.into();
    let (sort, count) = Sort::new(K::TYPE, Payload::None, keys.len(), options.into())?;
    let sorted_keys = sort.output("sorted_keys", sorted_keys.into())?;
    let keys = Operand::read("keys", keys);
    stream.submit(sort, [keys, sorted_keys, Operand::ABSENT, Operand::ABSENT, count])
}

/// Sorts `keys` in place, and moves each of `values` with its key.
///
/// A value is any plain type of 1 to 16 bytes. For larger ones, use [`indices`].
pub fn pairs<'a, K: Element, V: Pod>(
    stream: &Stream,
    keys: impl Into<ViewMut<'a, K>>,
    values: impl Into<ViewMut<'a, V>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let (keys, values) = (keys.into(), values.into());
    let (sort, count) = Sort::new(K::TYPE, Payload::values::<V>()?, keys.len(), options.into())?;
    check_length("values", values.len(), keys.len())?;
    let (keys, values) = (Operand::update("keys", keys), Operand::update("values", values));
    stream.submit(sort.in_place(), [Operand::ABSENT, keys, Operand::ABSENT, values, count])
}

/// [`pairs`], into other arrays of the same length.
///
/// ```
/// # use upsweep::sort;
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut keys, mut names) = ([0u32; 3], [0; 3]);
/// let by_low_digit = sort::Options::default().bits(0..4);
/// sort::pairs_into(&stream, &[0x12, 0x31, 0x02], b"abc", &mut keys, &mut names, by_low_digit)?;
/// assert_eq!((keys, &names), ([0x31, 0x12, 0x02], b"bac"));
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn pairs_into<'a, K: Element, V: Pod>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    values: impl Into<View<'a, V>>,
    sorted_keys: impl Into<ViewMut<'a, K>>,
    sorted_values: impl Into<ViewMut<'a, V>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let (keys, values) = (keys.into(), values.into());
    let (sort, count) = Sort::new(K::TYPE, Payload::values::<V>()?, keys.len(), options.into())?;
    check_length("values", values.len(), keys.len())?;
    let sorted_keys = sort.output("sorted_keys", sorted_keys.into())?;
    let sorted_values = sort.output("sorted_values", sorted_values.into())?;
    let (keys, values) = (Operand::read("keys", keys), Operand::read("values", values));
    stream.submit(sort, [keys, sorted_keys, values, sorted_values, count])
}

/// Writes to `indices` the positions of `keys` in sorted order: an argsort.
///
/// `indices` has the length of `keys`. With `u32` indices that is at most 2^32, or the width of
/// a row is.
pub fn indices<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    indices: impl Into<ViewMut<'a, I>>,
    options: impl Into<Options<'a>>,
) -> Result<()> {
    let keys = keys.into();
    let payload = Payload::Indices { bytes: size_of::<I>() };
    let (sort, count) = Sort::new(K::TYPE, payload, keys.len(), options.into())?;
    let longest = sort.segments.map_or(keys.len(), |segments| segments.lengths().end - 1);
    if longest.saturating_sub(1) as u64 > I::TYPE.all_ones() {
        let problem = format!("of type {} cannot number {longest} keys; use u64", I::TYPE);
        return Err(Error::invalid("indices", problem));
    }
    let indices = sort.output("indices", indices.into())?;
    let keys = Operand::read("keys", keys);
    stream.submit(sort, [keys, Operand::ABSENT, Operand::ABSENT, indices, count])
}

/// What moves with each key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Payload {
    None,
    Values {
        bytes: usize,
    },
    /// The key's position in the input. The sorted keys are not wanted.
    Indices {
        bytes: usize,
    },
}

impl Payload {
    fn values<V>() -> Result<Self> {
        match size_of::<V>() {
            bytes @ ..=MOST_VALUE_BYTES => Ok(Self::Values { bytes }),
            bytes => Err(Error::invalid(
                "values",
                format!(
                    "have {bytes} bytes each, but the most is {MOST_VALUE_BYTES}; sort indices"
                ),
            )),
        }
    }

    fn bytes(self) -> usize {
        match self {
            Self::None => 0,
            Self::Values { bytes } | Self::Indices { bytes } => bytes,
        }
    }
}

/// A sort without its types and arrays.
#[derive(Clone, Copy, Debug)]
struct Plan {
    key_bytes: usize,
    map: KeyMap,
    payload: Payload,
    /// A hint that a few thousand neighbours nearly always span more than 18 bits. A GPU then does
    /// without the quicker path for closer ones, which is half the work of compiling its sort.
    keys_lie_far_apart: bool,
}

impl Plan {
    /// Whether items with equal images can be told apart, so that their order must be kept.
    fn needs_stability(&self) -> bool {
        self.payload != Payload::None || self.map.mask.count_ones() < 8 * self.key_bytes as u32
    }
}

/// A sort's arrays. An input is its output or does not overlap it, and arrays that the payload has
/// no use for are null.
#[derive(Clone, Copy)]
struct Arrays<P> {
    keys: P,
    sorted_keys: P,
    values: P,
    sorted_values: P,
}

struct Sort {
    plan: Plan,
    length: Length,
    segments: Option<Segmentation>,
    in_place: bool,
}

impl Sort {
    /// An out-of-place sort of `len` items, and the operand that holds its stored length or offsets.
    #[inline]
    fn new(
        key: ElementType,
        payload: Payload,
        len: usize,
        options: Options,
    ) -> Result<(Self, Operand)> {
        let bits = options.bits.map(|[start, end]| start..end);
        let map = KeyMap::new(key, options.order, options.float_order, bits)?;
        let (length, count) = options.length.resolve(len)?;
        let plan = Plan {
            key_bytes: key.size(),
            map,
            payload,
            keys_lie_far_apart: options.keys_lie_far_apart,
        };
        let sort = Self { plan, length, segments: None, in_place: false };
        let Some(segments) = options.segments else { return Ok((sort, count)) };
        if length.is_stored() {
            return Err(Error::invalid("length", "cannot be combined with segments"));
        }
        let (segments, offsets) = segments.resolve(len)?;
        Ok((Self { segments: Some(segments), ..sort }, offsets))
    }

    fn in_place(self) -> Self {
        Self { in_place: true, ..self }
    }

    fn output<'a, T: Pod>(&self, name: &'static str, view: ViewMut<'a, T>) -> Result<Operand<'a>> {
        check_length(name, view.len(), self.length.capacity)?;
        Ok(match self.segments {
            Some(segments) if !segments.covers_array() => Operand::update(name, view),
            _ => Operand::write_up_to(name, view, self.length),
        })
    }

    /// The arrays, and the stored length or the offsets.
    fn split<P: Copy>(&self, operands: [P; 5]) -> (Arrays<P>, P) {
        let [keys, sorted_keys, values, sorted_values, count] = operands;
        let (keys, values) =
            if self.in_place { (sorted_keys, sorted_values) } else { (keys, values) };
        (Arrays { keys, sorted_keys, values, sorted_values }, count)
    }
}

impl Job<5> for Sort {
    const NAME: &str = "sort";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, operands: [*mut u8; 5]) -> Result<()> {
        let (arrays, count) = self.split(operands);
        // SAFETY: the operands have the plan's widths and at least this length.
        unsafe {
            match self.segments {
                None => cpu::sort(cpu, &self.plan, arrays, self.length.read(count)),
                Some(segments) => cpu::sort_segments(cpu, &self.plan, arrays, segments, count),
            }
        }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        let (arrays, count) = self.split(operands);
        let length = DeviceLength::new(self.length, count);
        // SAFETY: as above.
        unsafe {
            match self.segments {
                None => cuda::sort(gpu, &self.plan, arrays, length),
                Some(segments) => {
                    let scratch = |gpu: &mut Gpu, bytes| gpu.scratch(bytes);
                    cuda::sort_segments(gpu, &self.plan, arrays, length, segments, count, scratch)
                }
            }
        }
    }
}
