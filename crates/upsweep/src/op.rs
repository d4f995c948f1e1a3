//! The operators of scans and reductions, and the values that they start from.

use crate::element::{ElementType, Kind, Scalar};

/// How a scan or a reduction combines two items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// The sum. Integers wrap.
    Add,
    /// The product. Integers wrap.
    Mul,
    /// The lesser. For floats this is IEEE 754's `minimumNumber`: a NaN loses to any number, and
    /// -0 is less than +0.
    Min,
    /// The greater. For floats this is IEEE 754's `maximumNumber`.
    Max,
}

impl Op {
    pub(crate) const ALL: [Self; 4] = [Self::Add, Self::Mul, Self::Min, Self::Max];

    /// The value that changes nothing it is combined with.
    #[inline]
    pub(crate) fn identity(self, number: ElementType) -> Scalar {
        match (number.kind(), self) {
            (Kind::Float, Self::Add) => float(number, -0.0),
            (Kind::Float, Self::Min | Self::Max) => float(number, f32::NAN),
            _ => self.of_nothing(number),
        }
    }

    /// The result for no items. Where a float's identity is -0 or NaN, this is the +0 or the
    /// infinity that people expect to see.
    #[inline]
    pub(crate) fn of_nothing(self, number: ElementType) -> Scalar {
        match (number.kind(), self) {
            (_, Self::Add) | (Kind::Unsigned, Self::Max) => Scalar(0),
            (Kind::Signed | Kind::Unsigned, Self::Mul) => Scalar(1),
            (Kind::Unsigned, Self::Min) => Scalar(number.all_ones()),
            (Kind::Signed, Self::Min) => Scalar(number.sign_bit() - 1),
            (Kind::Signed, Self::Max) => Scalar(number.sign_bit()),
            (Kind::Float, Self::Mul) => float(number, 1.0),
            (Kind::Float, Self::Min) => float(number, f32::INFINITY),
            (Kind::Float, Self::Max) => float(number, f32::NEG_INFINITY),
        }
    }
}

#[inline]
fn float(number: ElementType, value: f32) -> Scalar {
    if number == ElementType::F32 { Scalar::new(value) } else { Scalar::new(f64::from(value)) }
}

/// What a scan or a reduction computes: `input` items, widened to `output` and combined by `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fold {
    pub input: ElementType,
    pub output: ElementType,
    pub op: Op,
}

impl Fold {
    /// Every fold that the typed surface can ask for.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        ElementType::ALL.iter().flat_map(|&input| {
            let outputs = input.widenings().iter();
            outputs.flat_map(move |&output| Op::ALL.map(|op| Self { input, output, op }))
        })
    }
}
