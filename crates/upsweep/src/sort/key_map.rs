//! Every key type and order as one order of unsigned words.

use std::ops::Range;

use bytemuck::NoUninit;

use super::{FloatOrder, Order};
use crate::element::{ElementType, Kind, Word};
use crate::{Error, Result};

/// Maps a key's bits to its *image*, an unsigned word of the same width whose ascending order is
/// the order asked for:
///
/// ```text
/// image = ((key ^ (sign_spread(key) & negative_flip) ^ flip) & mask) + offset
/// ```
///
/// With a full mask the map is one-to-one, so equal images mean equal keys and an unstable sort of
/// bare keys cannot show.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(C)]
pub(crate) struct KeyMap {
    /// The magnitude's bits, for floats: negative ones grow downwards. Never the sign bit.
    pub negative_flip: u64,
    /// The sign bit for signed types, inverted whole for a descending sort.
    pub flip: u64,
    /// The bits that count.
    pub mask: u64,
    /// Rotates the negative NaNs round to the positive ones. Zero unless the mask is full.
    pub offset: u64,
}

impl KeyMap {
    #[inline]
    pub fn new(
        key: ElementType,
        order: Order,
        float_order: FloatOrder,
        bits: Option<Range<u32>>,
    ) -> Result<Self> {
        let (ones, sign) = (key.all_ones(), key.sign_bit());
        let (negative_flip, flip) = match key.kind() {
            Kind::Unsigned => (0, 0),
            Kind::Signed => (0, sign),
            Kind::Float => (sign - 1, sign),
        };
        let rotation =
            if float_order == FloatOrder::NanGreatest { Self::negative_nans(key) } else { 0 };
        let mask = bits.map_or(Ok(ones), |bits| bit_mask(key, bits))?;
        if rotation != 0 && mask != ones {
            return Err(Error::invalid("bits", "of float keys need FloatOrder::Total"));
        }
        let (flip, offset) = match order {
            Order::Ascending => (flip, rotation.wrapping_neg() & ones),
            Order::Descending => (flip ^ ones, rotation),
        };
        Ok(Self { negative_flip, flip, mask, offset })
    }

    /// How many NaNs have the sign bit set: one for each mantissa but zero.
    #[inline]
    pub fn negative_nans(key: ElementType) -> u64 {
        let mantissa_bits = match key {
            ElementType::BF16 => 7,
            ElementType::F16 => 10,
            ElementType::F32 => 23,
            ElementType::F64 => 52,
            _ => 0,
        };
        (1 << mantissa_bits) - 1
    }

    /// The image of a whole key, of an unsigned type as wide as the keys.
    #[inline(always)]
    pub fn image<W: Word>(&self, key: W) -> W {
        let key: u64 = key.into();
        let sign_spread = (key >> (8 * size_of::<W>() - 1)).wrapping_neg();
        W::from_low_bits(
            (key ^ (sign_spread & self.negative_flip) ^ self.flip).wrapping_add(self.offset),
        )
    }
}

fn bit_mask(key: ElementType, Range { start, end }: Range<u32>) -> Result<u64> {
    if start > end || end > key.bits() {
        let problem = format!("{start}..{end} do not lie within the {} bits of {key}", key.bits());
        return Err(Error::invalid("bits", problem));
    }
    Ok(((1u128 << end) - (1u128 << start)) as u64)
}
