//! The serial definition of a [`Reduction`] of one group, or of one line along an axis.

use super::{Arithmetic, Sample, compare_keys, prefixes};
use crate::base::element::{Kind, Scalar};
use crate::sort::{FloatOrder, Order};
use crate::{Op, Reduction, bf16, f16};

/// An output's type, and the one that it is computed in.
pub(crate) trait Computed: Sample {
    type In: Arithmetic;

    fn rounded(value: Self::In) -> Self;

    /// An item of any type that converts, exactly if it widens.
    fn converted<T: Sample>(item: T) -> Self::In;
}

fn to_f64<T: Sample>(item: T) -> f64 {
    let bits = Scalar::new(item).0;
    match T::TYPE {
        crate::ElementType::F16 => f16::from_bits(bits as u16).into(),
        crate::ElementType::BF16 => bf16::from_bits(bits as u16).into(),
        crate::ElementType::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

macro_rules! computed {
    ($($type:ty => $in:ty, $round:expr;)*) => {$(
        impl Computed for $type {
            type In = $in;

            fn rounded(value: $in) -> Self {
                $round(value)
            }

            fn converted<T: Sample>(item: T) -> $in {
                T::TYPE.integer(bytemuck::bytes_of(&item)).map_or_else(|| to_f64(item) as $in, |it| it as $in)
            }
        }
    )*};
    ($($type:ty)*) => { computed! { $($type => $type, std::convert::identity;)* } };
}
computed!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);
computed!(f16 => f32, f16::from_f32; bf16 => f32, bf16::from_f32;);

/// What `reduction` gives for `items`, which lie at `places`, perhaps onto an `initial` value.
pub(crate) fn reduced<T: Sample, U: Computed>(
    reduction: Reduction,
    items: &[T],
    places: &[usize],
    initial: Option<U>,
) -> U {
    let values = Vec::from_iter(items.iter().map(|&item| U::converted(item)));
    let fold = |op, values: &[U::In], initial: Option<U::In>| {
        prefixes(op, initial, values).pop().or(initial).unwrap_or(U::In::of_nothing(op))
    };
    // A quotient or a difference that is rounded through `f64` to `f32` has the bits of one made in `f32`.
    let mean = |values: &[U::In], count: usize| {
        U::In::from_f64(to_f64(fold(Op::Add, values, None)) / count as f64)
    };
    let first = |order, floats| {
        let best =
            (0..items.len()).min_by(|&a, &b| compare_keys(order, floats, items[a], items[b]));
        U::converted(best.map_or(-1, |it| places[it] as i64))
    };
    U::rounded(match reduction {
        Reduction::Op(op) => fold(op, &values, initial.map(U::converted)),
        Reduction::Mean => mean(&values, items.len()),
        Reduction::Variance { correction } => {
            let centre = to_f64(mean(&values, items.len()));
            let distances = values.iter().map(|&value| U::In::from_f64(to_f64(value) - centre));
            let squares = Vec::from_iter(distances.map(|it| U::In::combine(Op::Mul, it, it)));
            mean(&squares, items.len().saturating_sub(correction as usize))
        }
        Reduction::ArgMin(floats) => first(Order::Ascending, floats),
        Reduction::ArgMax(floats) => first(Order::Descending, floats),
    })
}

/// Those that an output of type `U` takes, each with the operator whose items suit it.
pub(crate) fn every_reduction<U: Sample>() -> Vec<(Reduction, Op)> {
    let mut all = Vec::from_iter(Op::all(U::TYPE).map(|op| (op.into(), op)));
    if U::TYPE.kind() == Kind::Float {
        all.extend(
            [Reduction::Mean, Reduction::Variance { correction: 1 }].map(|it| (it, Op::Add)),
        );
    } else if U::TYPE.size() >= 4 {
        all.push((Reduction::ArgMin(FloatOrder::NanLast), Op::Min));
        all.push((Reduction::ArgMax(FloatOrder::NanFirst), Op::Max));
    }
    all
}
