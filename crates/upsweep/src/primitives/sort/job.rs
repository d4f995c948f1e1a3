//! A sort by the keys' own order, as a job for either back end.

use bytemuck::Pod;

use super::{KeyMap, MOST_VALUE_BYTES, Options, cpu, cuda};
use crate::backend::cpu::Cpu;
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::{ElementType, Error, Result};
use crate::parts::segments::Segmentation;
use crate::runtime::{Job, Operand, ViewMut};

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
    pub fn values<V>() -> Result<Self> {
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

    pub fn bytes(self) -> usize {
        match self {
            Self::None => 0,
            Self::Values { bytes } | Self::Indices { bytes } => bytes,
        }
    }
}

/// A sort without its types and arrays.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub key_bytes: usize,
    pub map: KeyMap,
    pub payload: Payload,
    /// A hint that a few thousand neighbours nearly always span more than 18 bits. A GPU then does
    /// without the quicker path for closer ones, which is half the work of compiling its sort.
    pub keys_lie_far_apart: bool,
}

impl Plan {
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

pub(super) struct Sort {
    pub plan: Plan,
    length: Length,
    pub segments: Option<Segmentation>,
    in_place: bool,
}

impl Sort {
    /// An out-of-place sort of `len` items, and the operand that holds its stored length or offsets.
    #[inline]
    pub fn new(
        key: ElementType,
        payload: Payload,
        len: usize,
        options: Options,
    ) -> Result<(Self, Operand)> {
        let map = match payload {
            Payload::None => KeyMap::one_to_one(key, options.order, options.float_order),
            _ => KeyMap::new(key, options.order, options.float_order),
        };
        let map = options.bits.map_or(Ok(map), |[start, end]| map.of_bits(key, start..end))?;
        let (length, count) = options.length.resolve(len)?;
        let plan = Plan { key_bytes: key.size(), map, payload, keys_lie_far_apart: false };
        let sort = Self { plan, length, segments: None, in_place: false };
        let Some(segments) = options.segments else { return Ok((sort, count)) };
        if length.is_stored() {
            return Err(Error::invalid("length", "cannot be combined with segments"));
        }
        let (segments, offsets) = segments.resolve(len)?;
        Ok((Self { segments: Some(segments), ..sort }, offsets))
    }

    pub fn in_place(self) -> Self {
        Self { in_place: true, ..self }
    }

    pub fn output<'a, T: Pod>(
        &self,
        name: &'static str,
        view: ViewMut<'a, T>,
    ) -> Result<Operand<'a>> {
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
                    cuda::sort_segments(gpu, &self.plan, arrays, length, segments, count)
                }
            }
        }
    }
}
