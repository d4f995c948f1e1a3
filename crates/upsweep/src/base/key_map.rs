//! Every key type and order as one order of unsigned words.

use std::ops::Range;

use bytemuck::Zeroable;
use half::{bf16, f16};

use super::order::{FloatOrder, Order};
use crate::base::element::{Kind, Word};
use crate::base::{ElementType, Error, Result, mirrored};

mirrored! {
    @Pod
    /// Maps a key's bits to its *image*, an unsigned word of the same width whose ascending order is
    /// the order asked for, and which equal keys share:
    ///
    /// ```text
    /// negative = sign_spread(key)
    /// rank = ((key ^ (negative & negative_flip) ^ flip) & mask) + offset
    /// image = min(rank + (negative & negative_step), ceiling) ^ reversal
    /// ```
    ///
    /// The last line makes the ties among floats, and changes nothing in a map without them. With a
    /// full mask such a map is one-to-one, so an unstable sort of bare keys cannot show.
    #[derive(Debug, Zeroable)]
    pub(crate) struct KeyMap {
        /// The magnitude's bits, for floats: negative ones grow downwards. Never the sign bit.
        pub negative_flip: u64,
        /// The sign bit for signed types, inverted whole for descending ranks.
        pub flip: u64,
        /// The bits that count.
        pub mask: u64,
        /// Rotates the NaNs of one sign round to those of the other. Zero unless the mask is full.
        pub offset: u64,
        /// 1 or -1, which moves -0 onto +0.
        pub negative_step: u64,
        /// The least rank of a NaN. They all lie above the numbers.
        pub ceiling: u64,
        /// Every bit if NaNs come first.
        pub reversal: u64,
    }
}

impl KeyMap {
    /// Gives each key of so many bytes its own bits.
    pub fn identity(key_bytes: usize) -> Self {
        let ones = u64::MAX >> (64 - 8 * key_bytes);
        Self {
            negative_flip: 0,
            flip: 0,
            mask: ones,
            offset: 0,
            negative_step: 0,
            ceiling: ones,
            reversal: 0,
        }
    }

    /// The map of whole keys, in which those that are equal in `float_order` tie.
    #[inline]
    pub fn new(key: ElementType, order: Order, float_order: FloatOrder) -> Self {
        let nans_come_first = float_order.puts_nans_first(order);
        let (Some(nans_come_first), Some(infinity)) = (nans_come_first, infinity(key)) else {
            return Self::total(key, order);
        };
        let (ones, sign) = (key.all_ones(), key.sign_bit());
        let ascends = (order == Order::Ascending) != nans_come_first;
        let ranks = Self::total(key, if ascends { Order::Ascending } else { Order::Descending });
        // The first infinity gets the image 0, and the last one twice its magnitude.
        let nans_of_one_sign = sign - 1 - infinity;
        Self {
            offset: (nans_of_one_sign + u64::from(ascends)).wrapping_neg() & ones,
            negative_step: if ascends { 1 } else { u64::MAX },
            ceiling: 2 * infinity + 1,
            reversal: if nans_come_first { ones } else { 0 },
            ..ranks
        }
    }

    /// [`new`](Self::new), but with keys that would tie in the order of their bits.
    #[inline]
    pub fn one_to_one(key: ElementType, order: Order, float_order: FloatOrder) -> Self {
        let nans_of_one_sign = infinity(key).map_or(0, |infinity| key.sign_bit() - 1 - infinity);
        let offset = match float_order.puts_nans_first(order) {
            Some(true) => nans_of_one_sign,
            Some(false) => nans_of_one_sign.wrapping_neg() & key.all_ones(),
            None => 0,
        };
        Self { offset, ..Self::total(key, order) }
    }

    #[inline]
    fn total(key: ElementType, order: Order) -> Self {
        let sign = key.sign_bit();
        let (negative_flip, flip) = match key.kind() {
            Kind::Unsigned => (0, 0),
            Kind::Signed => (0, sign),
            Kind::Float => (sign - 1, sign),
        };
        let flip = if order == Order::Ascending { flip } else { flip ^ key.all_ones() };
        Self { negative_flip, flip, ..Self::identity(key.size()) }
    }

    /// The same map of only these bits of each key.
    pub fn of_bits(self, key: ElementType, bits: Range<u32>) -> Result<Self> {
        let mask = bit_mask(key, bits)?;
        if self.offset != 0 && mask != self.mask {
            return Err(Error::invalid("bits", "of float keys need FloatOrder::Total"));
        }
        Ok(Self { mask, ..self })
    }

    #[inline(always)]
    pub fn has_ties(&self) -> bool {
        self.negative_step != 0
    }

    /// The image of a whole key, of an unsigned type as wide as the keys.
    #[inline(always)]
    pub fn image<W: Word>(&self, key: W) -> W {
        // In the key's own width, or a loop would get vectors of 64-bit lanes.
        macro_rules! in_width {
            ($word:ty) => {{
                let key = key.into() as $word;
                let negative = (key >> (<$word>::BITS - 1)).wrapping_neg();
                let flipped = key ^ (negative & self.negative_flip as $word) ^ self.flip as $word;
                let rank = flipped.wrapping_add(self.offset as $word);
                let stepped = rank.wrapping_add(negative & self.negative_step as $word);
                u64::from(stepped.min(self.ceiling as $word) ^ self.reversal as $word)
            }};
        }
        W::from_low_bits(match size_of::<W>() {
            1 => in_width!(u8),
            2 => in_width!(u16),
            4 => in_width!(u32),
            _ => in_width!(u64),
        })
    }
}

mirrored! {
    /// Which keys are equal, for algorithms that need no order.
    #[derive(Debug, Zeroable)]
    pub(crate) struct Equality {
        /// The bits of infinity if both zeros are equal, and all NaNs. Otherwise zero.
        infinity: u64,
    }
}

impl Equality {
    pub fn new(key: ElementType, float_order: FloatOrder) -> Self {
        Self { infinity: infinity(key).filter(|_| float_order != FloatOrder::Total).unwrap_or(0) }
    }

    /// Whether keys with different bits can be equal.
    pub fn has_ties(self) -> bool {
        self.infinity != 0
    }

    /// The same word for all keys that are equal, where there are ties.
    #[inline(always)]
    pub fn representative<W: Word>(self, key: W) -> W {
        let all_but_sign = u64::MAX >> (65 - 8 * size_of::<W>());
        let magnitude = W::from_low_bits(key.into() & all_but_sign);
        let number = if magnitude == W::from_low_bits(0) { magnitude } else { key };
        let is_nan = magnitude > W::from_low_bits(self.infinity);
        if is_nan { W::from_low_bits(all_but_sign) } else { number }
    }
}

/// The bits of positive infinity, if the type has one. Greater magnitudes are NaNs.
#[inline]
fn infinity(key: ElementType) -> Option<u64> {
    match key {
        ElementType::BF16 => Some(bf16::INFINITY.to_bits().into()),
        ElementType::F16 => Some(f16::INFINITY.to_bits().into()),
        ElementType::F32 => Some(f32::INFINITY.to_bits().into()),
        ElementType::F64 => Some(f64::INFINITY.to_bits()),
        _ => None,
    }
}

fn bit_mask(key: ElementType, Range { start, end }: Range<u32>) -> Result<u64> {
    if start > end || end > key.bits() {
        let problem = format!("{start}..{end} do not lie within the {} bits of {key}", key.bits());
        return Err(Error::invalid("bits", problem));
    }
    Ok(((1u128 << end) - (1u128 << start)) as u64)
}
