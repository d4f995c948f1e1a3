//! The untyped entries of the sorts by the keys' own order, and their job.

use super::{MOST_VALUE_BYTES, Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::error::check_length;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::{Error, ItemType, Result};
use crate::parts::program::AnyFused;
use crate::parts::segments::Segmentation;
use crate::primitives::map::fused::evaluate;
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Job, Operand, Stream};

/// [`sort::keys`](super::keys), or with `values` [`sort::pairs`](super::pairs).
pub fn sort(
    stream: &Stream,
    keys: AnyViewMut,
    values: Option<AnyViewMut>,
    options: Options,
) -> Result<()> {
    let payload = Payload::values(values.as_ref().map(|it| (it.item(), it.len())), keys.len())?;
    let (sort, count) = Sort::new(keys.item(), payload, keys.len(), options)?;
    let values = values.map_or(Operand::ABSENT, |values| values.into_update("values"));
    let operands = [Operand::ABSENT, keys.into_update("keys"), Operand::ABSENT, values, count];
    stream.submit(Sort { in_place: true, ..sort }, operands)
}

/// [`sort::keys_into`](super::keys_into), or with `values` [`sort::pairs_into`](super::pairs_into).
/// Each input comes with its output.
pub fn sort_into(
    stream: &Stream,
    (keys, sorted_keys): (AnyView, AnyViewMut),
    values: Option<(AnyView, AnyViewMut)>,
    options: Options,
) -> Result<()> {
    let payload =
        Payload::values(values.as_ref().map(|(it, _)| (it.item(), it.len())), keys.len())?;
    let (sort, count) = Sort::new(keys.item(), payload, keys.len(), options)?;
    sorted_keys.item().like("sorted_keys", "keys", keys.item())?;
    let sorted_keys = sort.output("sorted_keys", sorted_keys)?;
    let (values, sorted_values) = match values {
        Some((values, sorted)) => {
            sorted.item().like("sorted_values", "values", values.item())?;
            (values.to_read("values"), sort.output("sorted_values", sorted)?)
        }
        None => (Operand::ABSENT, Operand::ABSENT),
    };
    stream.submit(sort, [keys.to_read("keys"), sorted_keys, values, sorted_values, count])
}

/// [`sort::indices`](super::indices).
pub fn sort_indices(
    stream: &Stream,
    keys: AnyView,
    indices: AnyViewMut,
    options: Options,
) -> Result<()> {
    let payload = Payload::Indices { bytes: indices.item().size() };
    let (sort, count) = Sort::new(keys.item(), payload, keys.len(), options)?;
    let longest = sort.segments.map_or(keys.len(), |segments| segments.longest);
    indices.item().index_up_to("indices", longest.saturating_sub(1))?;
    let indices = sort.output("indices", indices)?;
    stream.submit(sort, [keys.to_read("keys"), Operand::ABSENT, Operand::ABSENT, indices, count])
}

/// [`sort::indices`](super::indices) of an expression, whose items it holds in a buffer meanwhile.
pub fn sort_indices_fused(
    stream: &Stream,
    keys: &AnyFused,
    indices: AnyViewMut,
    options: Options,
) -> Result<()> {
    let mut stored = AnyBuffer::zeros(stream, keys.item()?, keys.len_or(None)?)?;
    // The buffer has nothing to read in place.
    keys.bind(stored.view().len(), None, &[])?;
    evaluate(stream, keys, [stored.view_mut()], Default::default())?;
    sort_indices(stream, stored.view(), indices, options)
}

/// What moves with each key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Payload {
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
    /// That of any values, which are given by their type and length, for so many keys.
    pub fn values(values: Option<(ItemType, usize)>, keys: usize) -> Result<Self> {
        let Some((item, len)) = values else { return Ok(Self::None) };
        let bytes = item.at_most("values", MOST_VALUE_BYTES)?;
        check_length("values", len, keys).map(|()| Self::Values { bytes })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::None => 0,
            Self::Values { bytes } | Self::Indices { bytes } => bytes,
        }
    }
}

/// A sort without its types and arrays.
#[derive(Clone, Copy, Debug)]
pub(super) struct SortPlan {
    pub key_bytes: usize,
    pub map: KeyMap,
    pub payload: Payload,
    /// A hint that a few thousand neighbours nearly always span more than 18 bits. A GPU then does
    /// without the quicker path for closer ones, which is half the work of compiling its sort.
    pub keys_lie_far_apart: bool,
}

impl SortPlan {
    /// Whether items with equal images can be told apart, so that their order must be kept.
    pub fn needs_stability(&self) -> bool {
        self.payload != Payload::None || self.map.mask.count_ones() < 8 * self.key_bytes as u32
    }
}

/// A sort's arrays. An input is its output or does not overlap it, and arrays that the payload has
/// no use for are null.
#[derive(Clone, Copy)]
pub(super) struct Arrays<P> {
    pub keys: P,
    pub sorted_keys: P,
    pub values: P,
    pub sorted_values: P,
}

struct Sort {
    plan: SortPlan,
    length: Length,
    segments: Option<Segmentation>,
    in_place: bool,
}

impl Sort {
    /// An out-of-place sort of `len` items, and the operand that holds its stored length or offsets.
    #[inline]
    fn new(
        key: ItemType,
        payload: Payload,
        len: usize,
        options: Options,
    ) -> Result<(Self, Operand)> {
        let key = key.number("keys")?;
        let map = match payload {
            Payload::None => KeyMap::one_to_one(key, options.order, options.float_order),
            _ => KeyMap::new(key, options.order, options.float_order),
        };
        let map = options.bits.map_or(Ok(map), |[start, end]| map.of_bits(key, start..end))?;
        let (length, count) = options.length.resolve(len)?;
        let plan = SortPlan { key_bytes: key.size(), map, payload, keys_lie_far_apart: false };
        let sort = Self { plan, length, segments: None, in_place: false };
        let Some(segments) = options.segments else { return Ok((sort, count)) };
        if length.is_stored() {
            return Err(Error::invalid("length", "cannot be combined with segments"));
        }
        let (segments, offsets) = segments.resolve(len)?;
        Ok((Self { segments: Some(segments), ..sort }, offsets))
    }

    fn output<'a>(&self, name: &'static str, view: AnyViewMut<'a>) -> Result<Operand<'a>> {
        check_length(name, view.len(), self.length.capacity)?;
        Ok(match self.segments {
            Some(segments) if !segments.covers_array() => view.into_update(name),
            _ => view.into_write_up_to(name, self.length),
        })
    }

    fn arrays<P: Copy>(&self, [keys, sorted_keys, values, sorted_values]: [P; 4]) -> Arrays<P> {
        let (keys, values) =
            if self.in_place { (sorted_keys, sorted_values) } else { (keys, values) };
        Arrays { keys, sorted_keys, values, sorted_values }
    }
}

impl Job<5> for Sort {
    const NAME: &str = "sort";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [keys, sorted_keys, values, sorted_values, count]: [HostArray; 5],
    ) -> Result<()> {
        let (count, [key_bytes, value_bytes]) =
            (count.read(), [self.plan.key_bytes, self.plan.payload.bytes()]);
        let [keys, sorted_keys] =
            [keys, sorted_keys].map(|it| it.address(self.length.capacity * key_bytes));
        let [values, sorted_values] =
            [values, sorted_values].map(|it| it.address(self.length.capacity * value_bytes));
        let arrays = self.arrays([keys, sorted_keys, values, sorted_values]);
        // SAFETY: the arrays that the plan uses have its widths and this length, and the keys are aligned.
        unsafe {
            match self.segments {
                None => cpu::sort(cpu, &self.plan, arrays, self.length.read(count)),
                Some(segments) => cpu::sort_segments(cpu, &self.plan, arrays, segments, count),
            }
        }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [arrays @ .., count]: [Address; 5]) -> Result<()> {
        let arrays = self.arrays(arrays);
        let length = DeviceLength::new(self.length, count);
        // SAFETY: the operands have the plan's widths and at least this length.
        unsafe {
            match self.segments {
                None => cuda::sort(gpu, &self.plan, arrays, length),
                Some(segments) => {
                    cuda::sort_segments(gpu, &self.plan, arrays, length, segments, count)
                }
            }
        }
    }
}
