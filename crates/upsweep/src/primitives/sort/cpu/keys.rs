//! Keys of any width and order, seen through their *images*: the unsigned words, made by a
//! `KeyMap`, whose ascending order is the order asked for.
//!
//! Keys travel through the sort as the caller's own bits, and an image is computed again wherever
//! one is needed: that takes a few vector instructions and spares a pass. The loops here are the
//! only ones that know the width of a key.

use std::ops::{BitAnd, BitXor, Shr};
use std::slice;

use crate::backend::cpu::Simd;
use crate::base::key_map::KeyMap;

/// An unsigned integer of a key's width.
pub(super) trait Unsigned:
    Copy
    + Send
    + Sync
    + Default
    + Ord
    + BitAnd<Output = Self>
    + BitXor<Output = Self>
    + Shr<u32, Output = Self>
{
    const MAX: Self;
    fn narrow(bits: u64) -> Self;
    fn to_u64(self) -> u64;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    /// The top bit, copied into every bit.
    fn sign_spread(self) -> Self;
}

macro_rules! impl_unsigned {
    ($($unsigned:ty: $signed:ty),*) => {$(
        impl Unsigned for $unsigned {
            const MAX: Self = Self::MAX;
            #[inline(always)]
            fn narrow(bits: u64) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn to_u64(self) -> u64 {
                self.into()
            }
            #[inline(always)]
            fn wrapping_add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn wrapping_sub(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn sign_spread(self) -> Self {
                (self as $signed >> (Self::BITS - 1)) as Self
            }
        }
    )*};
}

impl_unsigned!(u8: i8, u16: i16, u32: i32, u64: i64);

/// A closed range of images or words.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: u64,
    pub max: u64,
}

impl Bounds {
    /// The tightest bounds on `map` of the items, of which there is at least one.
    #[inline(always)]
    pub fn of<U: Unsigned>(items: &[U], map: impl Fn(U) -> U) -> Bounds {
        let (mut min, mut max) = (U::MAX, U::default());
        for &item in items {
            (min, max) = (min.min(map(item)), max.max(map(item)));
        }
        Bounds { min: min.to_u64(), max: max.to_u64() }
    }

    /// The bits needed for a distance from `min`.
    pub fn bits(self) -> u32 {
        u64::BITS - (self.max - self.min).leading_zeros()
    }
}

/// Cells that double in width, every 2^fraction_bits of them, on both sides of a centre. They suit
/// keys of every magnitude.
#[derive(Clone, Copy)]
pub(super) struct Rings {
    pub centre: u64,
    pub fraction_bits: u32,
}

impl Rings {
    /// The bits of a cell's number that tell the side and the distance's length.
    pub const LEADING_BITS: u32 = 7;

    #[inline(always)]
    pub fn cell(self, image: u64) -> usize {
        let is_below = image < self.centre;
        let distance = image.wrapping_sub(self.centre) ^ u64::from(is_below).wrapping_neg();
        // As in a float: the leading bit adds one to the exponent, unless the distance is tiny.
        let exponent = (distance | 1 << self.fraction_bits).ilog2() - self.fraction_bits;
        let outwards = (u64::from(exponent) << self.fraction_bits) + (distance >> exponent);
        let middle = 1 << (self.fraction_bits + Self::LEADING_BITS - 1);
        ((outwards ^ u64::from(is_below).wrapping_neg()).wrapping_add(middle)) as usize
    }
}

/// The width and order of the keys being sorted.
///
/// The unsafe methods need their pointers to be aligned and valid for the stated number of items.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    /// Bytes in a key: 1, 2, 4 or 8.
    pub size: usize,
    pub map: KeyMap,
    pub simd: Simd,
}

/// [`with_width`], with `$image` as the function from a key to its image.
macro_rules! with_image {
    ($keys:expr, $key:ident, $image:ident => $body:expr) => {
        with_width!($keys, $key => if size_of::<$key>() > 1 && $keys.map.has_ties() {
            let $image = $keys.to_tied_image::<$key>();
            $body
        } else {
            let $image = $keys.to_image::<$key>();
            $body
        })
    };
}

/// Runs `$body`, vectorised, with `$key` as the unsigned type of the keys' width.
macro_rules! with_width {
    ($keys:expr, $key:ident => $body:expr) => {
        match $keys.size {
            1 => with_width!(@ $keys, $key = u8, $body),
            2 => with_width!(@ $keys, $key = u16, $body),
            4 => with_width!(@ $keys, $key = u32, $body),
            _ => with_width!(@ $keys, $key = u64, $body),
        }
    };
    (@ $keys:expr, $key:ident = $unsigned:ty, $body:expr) => {{
        type $key = $unsigned;
        $keys.simd.vectorize(
            #[inline(always)]
            move || $body,
        )
    }};
}

impl Keys {
    /// The largest image.
    pub fn all_ones(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size)
    }

    /// Whether each key is its own image.
    pub fn is_identity(self) -> bool {
        let KeyMap { negative_flip, flip, mask, offset, .. } = self.map;
        (negative_flip | flip | !mask | offset) & self.all_ones() == 0
    }

    /// Returns the function from a key to its image, for a map without ties. It owns its constants,
    /// so that a loop need not reload them after each store.
    #[inline(always)]
    pub fn to_image<K: Unsigned>(self) -> impl Fn(K) -> K + Sync {
        let map = self.map;
        let [negative_flip, flip, mask, offset] =
            [map.negative_flip, map.flip, map.mask, map.offset].map(K::narrow);
        #[inline(always)]
        move |key| ((key ^ (key.sign_spread() & negative_flip) ^ flip) & mask).wrapping_add(offset)
    }

    /// The same for any map.
    #[inline(always)]
    fn to_tied_image<K: Unsigned>(self) -> impl Fn(K) -> K {
        let (map, rank) = (self.map, self.to_image::<K>());
        let [step, ceiling, reversal] =
            [map.negative_step, map.ceiling, map.reversal].map(K::narrow);
        #[inline(always)]
        move |key| rank(key).wrapping_add(key.sign_spread() & step).min(ceiling) ^ reversal
    }

    /// Returns the inverse of a one-to-one `to_image`.
    #[inline(always)]
    fn to_key<K: Unsigned>(self) -> impl Fn(K) -> K {
        let map = self.map;
        let [negative_flip, flip, offset] =
            [map.negative_flip, map.flip, map.offset].map(K::narrow);
        #[inline(always)]
        move |image| {
            let flipped = image.wrapping_sub(offset) ^ flip;
            flipped ^ (flipped.sign_spread() & negative_flip)
        }
    }

    /// The image of `keys[index]`.
    #[inline]
    pub unsafe fn image_at(self, keys: *const u8, index: usize) -> u64 {
        // SAFETY: the key at this index exists, and is aligned to its size.
        unsafe {
            match self.size {
                1 => self.image(*keys.add(index)),
                2 => self.image(*keys.cast::<u16>().add(index)),
                4 => self.image(*keys.cast::<u32>().add(index)),
                _ => self.image(*keys.cast::<u64>().add(index)),
            }
        }
    }

    #[inline(always)]
    fn image<K: Unsigned>(self, key: K) -> u64 {
        if self.map.has_ties() { self.to_tied_image()(key) } else { self.to_image()(key) }.to_u64()
    }

    /// The tightest bounds on the images of `len > 0` keys.
    pub unsafe fn bounds(self, keys: *const u8, len: usize) -> Bounds {
        with_image!(self, K, image => {
            // SAFETY: there are `len` aligned keys of this width.
            Bounds::of(unsafe { slice::from_raw_parts(keys.cast::<K>(), len) }, image)
        })
    }

    /// Whether no image of `len > 0` keys is less than the one before. Reads them all.
    pub unsafe fn are_sorted(self, keys: *const u8, len: usize) -> bool {
        with_image!(self, K, image => {
            // SAFETY: there are `len` aligned keys of this width.
            let keys = unsafe { slice::from_raw_parts(keys.cast::<K>(), len) };
            let mut descents = 0;
            for (&before, &after) in keys.iter().zip(&keys[1..]) {
                descents |= K::from(image(before) > image(after));
            }
            descents == 0
        })
    }

    /// Gives each key its cell: `(image - bounds.min) >> shift`, with the image clamped first.
    pub unsafe fn to_cells(self, keys: *const u8, bounds: Bounds, shift: u32, cells: &mut [u16]) {
        with_image!(self, K, image => {
            // SAFETY: there is an aligned key of this width for each cell.
            let keys = unsafe { slice::from_raw_parts(keys.cast::<K>(), cells.len()) };
            let (min, max) = (K::narrow(bounds.min), K::narrow(bounds.max));
            for (cell, &key) in cells.iter_mut().zip(keys) {
                *cell = ((image(key).max(min).min(max) - min) >> shift).to_u64() as u16;
            }
        })
    }

    /// Gives each key its cell among `rings`.
    pub unsafe fn to_rings(self, keys: *const u8, rings: Rings, cells: &mut [u16]) {
        with_image!(self, K, image => {
            // SAFETY: the caller has a key for each cell.
            let keys = unsafe { slice::from_raw_parts(keys.cast::<K>(), cells.len()) };
            for (cell, &key) in cells.iter_mut().zip(keys) {
                *cell = rings.cell(image(key).to_u64()) as u16;
            }
        })
    }

    /// Writes the images of `len > 0` keys as words, at least as wide, and returns their bounds.
    pub unsafe fn to_words<W: Unsigned>(
        self,
        keys: *const u8,
        words: *mut W,
        len: usize,
    ) -> Bounds {
        with_image!(self, K, image => {
            // SAFETY: the caller's contract, which includes that the two do not overlap.
            let (keys, words) = unsafe {
                (slice::from_raw_parts(keys.cast::<K>(), len), slice::from_raw_parts_mut(words, len))
            };
            let (mut min, mut max) = (K::MAX, 0);
            for (word, &key) in words.iter_mut().zip(keys) {
                (min, max) = (min.min(image(key)), max.max(image(key)));
                *word = W::narrow(image(key).to_u64());
            }
            Bounds { min: min.to_u64(), max: max.to_u64() }
        })
    }

    /// Undoes `to_words` for a one-to-one map. Words of the keys' width may be `keys` itself.
    pub unsafe fn write_keys<W: Unsigned>(self, words: *const W, keys: *mut u8, len: usize) {
        with_width!(self, K => {
            let key = self.to_key::<K>();
            let in_place = words.cast() == keys.cast_const();
            // SAFETY: there are `len` aligned keys of this width, which are this thread's.
            let keys = unsafe { slice::from_raw_parts_mut(keys.cast::<K>(), len) };
            if in_place {
                for slot in keys {
                    *slot = key(*slot);
                }
            } else {
                // SAFETY: there are `len` words, which here lie apart from the keys.
                for (slot, word) in keys.iter_mut().zip(unsafe { slice::from_raw_parts(words, len) }) {
                    *slot = key(K::narrow(word.to_u64()));
                }
            }
        })
    }
}
