//! What a selection looks for in each segment. `cuda/request.cuh` has the GPU's twins.

use half::{bf16, f16};

use super::Method;
use crate::base::ElementType;
use crate::base::element::Kind;

/// The most targets that share a read.
pub(super) const MOST_TARGETS: usize = 8;

/// How a target's place becomes a rank, and how two neighbours become a quantile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Rule {
    Rank,
    Linear,
    Lower,
    Higher,
    Nearest,
    Midpoint,
    /// As `Midpoint`, but rounded as NumPy's `median` is.
    Mean,
}

impl From<Method> for Rule {
    fn from(method: Method) -> Self {
        match method {
            Method::Linear => Self::Linear,
            Method::Lower => Self::Lower,
            Method::Higher => Self::Higher,
            Method::Nearest => Self::Nearest,
            Method::Midpoint => Self::Midpoint,
        }
    }
}

/// A rank or a quantile. The one target of a top-k is the rank k - 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    /// The rank, or the quantile's bits, which ascend as it does.
    pub place: u64,
    /// Which of a segment's results it is.
    pub column: usize,
}

/// A point that lies `share` of the way from a rank to the next.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub rank: usize,
    pub share: f64,
}

impl Rule {
    /// Among so many keys. A rank that lies past them becomes the last.
    pub fn position(self, target: Target, numbers: usize) -> Position {
        let last = numbers.saturating_sub(1);
        let exact = f64::from_bits(target.place) * last as f64;
        let (rank, share) = match self {
            Self::Rank => return Position { rank: last.min(target.place as usize), share: 0.0 },
            Self::Lower => (exact.floor(), 0.0),
            Self::Higher => (exact.ceil(), 0.0),
            Self::Nearest => (exact.round_ties_even(), 0.0),
            Self::Linear => (exact.floor(), exact.fract()),
            Self::Midpoint | Self::Mean => (exact.floor(), exact.fract().ceil() / 2.0),
        };
        Position { rank: rank as usize, share }
    }

    /// The most that a target's rank is, as a share of at least `count` keys.
    pub fn share(self, target: Target, count: usize) -> f64 {
        match self {
            Self::Rank => ((target.place as f64 + 1.0) / count as f64).min(1.0),
            _ => f64::from_bits(target.place),
        }
    }

    /// NumPy's formulas, but for where they would make a NaN of an infinity, or overflow.
    pub fn interpolate(self, low: f64, high: f64, share: f64) -> f64 {
        let (gap, sum) = (high - low, low + high);
        if self == Self::Mean && sum.is_finite() {
            sum / 2.0
        } else if !gap.is_finite() || self == Self::Mean {
            low * (1.0 - share) + high * share
        } else if share < 0.5 {
            low + gap * share
        } else {
            high - gap * (1.0 - share)
        }
    }
}

/// The nearest `f64` to a key with these bits.
pub(super) fn value_of(key: ElementType, bits: u64) -> f64 {
    let spare_bits = u64::BITS - key.bits();
    match key {
        ElementType::F16 => f16::from_bits(bits as u16).into(),
        ElementType::BF16 => bf16::from_bits(bits as u16).into(),
        ElementType::F32 => f32::from_bits(bits as u32).into(),
        ElementType::F64 => f64::from_bits(bits),
        _ if key.kind() == Kind::Signed => ((bits << spare_bits) as i64 >> spare_bits) as f64,
        _ => bits as f64,
    }
}
