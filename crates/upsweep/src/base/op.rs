//! The operators of scans and reductions, and the values that they start from.

use crate::base::ElementType;
use crate::base::element::{Kind, Scalar};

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
    /// The lesser, or a NaN if either is one: IEEE 754's `minimum`, and NumPy's.
    ///
    /// ```
    /// # use upsweep::{Device, Op, reduce};
    /// let (stream, items) = (Device::best().stream()?, [2.0, f32::NAN, 1.0]);
    /// assert_eq!(reduce::all(&stream, &items, Op::Min)?, 1.0);
    /// assert!(reduce::all(&stream, &items, Op::MinOrNan)?.is_nan());
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    MinOrNan,
    /// The greater, or a NaN if either is one: IEEE 754's `maximum`.
    MaxOrNan,
}

impl Op {
    /// Those that differ on `number`.
    pub(crate) fn all(number: ElementType) -> impl Iterator<Item = Self> {
        let all = [Self::Add, Self::Mul, Self::Min, Self::Max, Self::MinOrNan, Self::MaxOrNan];
        all.into_iter().filter(move |&op| op.on(number) == op)
    }

    /// The plainest operator that does the same to `number`.
    #[inline]
    pub(crate) fn on(self, number: ElementType) -> Self {
        match (number.kind(), self) {
            (Kind::Signed | Kind::Unsigned, Self::MinOrNan) => Self::Min,
            (Kind::Signed | Kind::Unsigned, Self::MaxOrNan) => Self::Max,
            _ => self,
        }
    }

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
            (_, Self::Add) | (Kind::Unsigned, Self::Max | Self::MaxOrNan) => Scalar(0),
            (Kind::Signed | Kind::Unsigned, Self::Mul) => Scalar(1),
            (Kind::Unsigned, Self::Min | Self::MinOrNan) => Scalar(number.all_ones()),
            (Kind::Signed, Self::Min | Self::MinOrNan) => Scalar(number.sign_bit() - 1),
            (Kind::Signed, Self::Max | Self::MaxOrNan) => Scalar(number.sign_bit()),
            (Kind::Float, Self::Mul) => float(number, 1.0),
            (Kind::Float, Self::Min | Self::MinOrNan) => float(number, f32::INFINITY),
            (Kind::Float, Self::Max | Self::MaxOrNan) => float(number, f32::NEG_INFINITY),
        }
    }
}

/// A [`Fold`], and values of its output type to start from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BuiltIn {
    pub fold: Fold,
    /// `prefix(0)`.
    pub seed: Scalar,
    /// The reduction of no items.
    pub of_nothing: Scalar,
}

impl BuiltIn {
    /// `initial` has the output's type.
    #[inline]
    pub fn new(Fold { input, output, op }: Fold, initial: Option<Scalar>, exclusive: bool) -> Self {
        let of_nothing = initial.unwrap_or(op.of_nothing(output));
        let seed = if exclusive || initial.is_some() { of_nothing } else { op.identity(output) };
        Self { fold: Fold { input, output, op: op.on(output) }, seed, of_nothing }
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
    /// Every fold that a call can ask for.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        ElementType::ALL.iter().flat_map(|&input| {
            let outputs = input.widenings().iter();
            outputs
                .flat_map(move |&output| Op::all(output).map(move |op| Self { input, output, op }))
        })
    }
}
