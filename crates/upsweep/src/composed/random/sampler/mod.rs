//! From an engine's words to a distribution's values.
//!
//! A *draw* takes a fixed number of words and gives one value or two, so engines can jump. Where a
//! method rejects, or needs more bits, it turns to a side stream keyed by the seed and the value's
//! index. Each `.rs` file of formulas has a `.cuh` twin that rounds in the same order.

pub mod coefficients;
pub mod floats;
pub mod integers;
mod inversion;
pub mod math;
pub mod poisson;
mod sink;

pub use self::sink::{MOST_VALUES, Sink};
use super::philox_block;
use crate::base::mirrored;

/// The first modulus of MRG32k3a.
pub const MRG_MODULUS: u32 = 4294967087;

/// How an engine's words stand for numbers. cuRAND has formulas of its own for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// XORWOW and Philox: two words make an `f64`, and normals come in pairs.
    Paired,
    /// MRG32k3a: a word is from 1 to its first modulus, and normals come in pairs.
    Modular,
    /// MTGP32 and Sobol32: every value takes one word.
    Single,
    /// MT19937: the same, but a word stands for the centre of its interval.
    Centred,
    /// Sobol64: every value takes one 64-bit word, as two halves with the low one first.
    Wide,
}

impl Format {
    /// The word that holds a draw's leading bits.
    #[inline(always)]
    fn leading(self, words: &[u32]) -> u32 {
        words[usize::from(self == Self::Wide)]
    }

    /// The same word as a digit, uniform below [`Format::radix`].
    #[inline(always)]
    fn digit(self, words: &[u32]) -> u32 {
        self.leading(words).wrapping_sub((self == Self::Modular).into())
    }

    #[inline(always)]
    fn radix(self) -> u64 {
        if self == Self::Modular { MRG_MODULUS.into() } else { 1 << 32 }
    }

    #[inline(always)]
    fn pairs_normals(self) -> bool {
        matches!(self, Self::Paired | Self::Modular)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Bits,
    OpenClosed,
    ClosedOpen,
    Normal,
    LogNormal,
    Integers,
    AliasTable,
    Inversion,
    RoundedNormal,
    ExactPoisson,
}

mirrored! {
    /// `Parameters` of `format.cuh`. A method leaves at zero what it does not use.
    #[derive(Debug, Default)]
    pub struct Parameters {
        pub mean: f64,
        pub stddev: f64,
        /// The least value of a range or a table.
        pub least: u64,
        /// Its greatest value, less the least.
        pub span: u64,
        /// The remainders that a range rejects are those below these: at first, and on a retry.
        pub threshold: u64,
        pub retry_threshold: u64,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    pub format: Format,
    pub method: Method,
    /// Whether values have 64 bits, not 32.
    pub wide: bool,
    pub parameters: Parameters,
}

impl Sampler {
    pub fn value_bytes(&self) -> usize {
        if self.wide { 8 } else { 4 }
    }

    /// The values that a draw gives.
    #[inline(always)]
    pub fn values(&self) -> usize {
        let normal =
            matches!(self.method, Method::Normal | Method::LogNormal | Method::RoundedNormal);
        if normal && self.format.pairs_normals() { 2 } else { 1 }
    }

    /// The words that a draw takes.
    #[inline(always)]
    pub fn words(&self) -> usize {
        let doubled = match self.format {
            Format::Paired => self.wide && self.method != Method::ExactPoisson,
            format => format == Format::Wide,
        };
        self.values() * if doubled { 2 } else { 1 }
    }

    pub fn draw(&self) -> DrawShape {
        DrawShape { values: self.values(), value_words: self.words() / self.values() }
    }
}

/// How a sampler cuts an engine's words into values. Each number is 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawShape {
    pub values: usize,
    pub value_words: usize,
}

impl DrawShape {
    pub const CODES: u32 = 4;

    /// `DRAW_CODE` of `format.cuh`. Saved states hold it.
    pub fn code(self) -> u32 {
        (2 * (self.values - 1) + self.value_words - 1) as u32
    }

    pub fn of_code(code: u32) -> Self {
        Self { values: 1 + code as usize / 2, value_words: 1 + code as usize % 2 }
    }
}

/// The extra random bits of one value: Philox blocks that no lane of any generator reaches.
#[derive(Clone, Copy)]
struct SideStream {
    seed: u64,
    index: u64,
    dimension: u32,
}

impl SideStream {
    #[inline(always)]
    fn block(self, attempt: u32) -> [u32; 4] {
        let lane = u64::from(philox_block::SIDE_STREAM | self.dimension) << 32 | u64::from(attempt);
        philox_block::block(self.seed, lane, self.index)
    }
}
