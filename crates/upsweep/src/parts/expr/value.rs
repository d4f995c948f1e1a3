//! Symbolic values, and the operations on them that have names.

use std::marker::PhantomData;

use bytemuck::Pod;
use half::{bf16, f16};
use upsweep_expr::{Operation, Position, Type};

use super::trace::{self, Symbol};
use crate::base::element::Scalar;
use crate::base::{Element, Index, Integer, Result};

mod sealed {
    pub trait Typed: Copy + 'static {
        fn ty() -> upsweep_expr::Type;

        fn bits(self) -> u64;
    }
}

/// A type that expressions compute in: an [`Element`], or `bool`.
pub trait Value: sealed::Typed {
    /// What an array holds it as: itself, or `u8` for `bool`.
    type Stored: Element;
}

/// A [`Value`] that is a number.
pub trait Numeric: Value<Stored = Self> + Element + Pod {}

/// A [`Value`] that is a float. `f16` and `bf16` are computed in `f32`, and rounded after each operation.
pub trait Float: Numeric {}

/// A [`Value`] that has `&`, `|`, `^` and `!`: an integer, or `bool`.
pub trait Bitwise: Value {}

macro_rules! numbers {
    ($kind:ident: $($type:ty)*) => {$(
        impl sealed::Typed for $type {
            fn ty() -> Type {
                Self::TYPE.into()
            }

            fn bits(self) -> u64 {
                Scalar::new(self).0
            }
        }

        impl Value for $type {
            type Stored = Self;
        }

        impl Numeric for $type {}
        impl $kind for $type {}
    )*};
}
numbers!(Bitwise: i8 u8 i16 u16 i32 u32 i64 u64);
numbers!(Float: f16 bf16 f32 f64);

impl sealed::Typed for bool {
    fn ty() -> Type {
        Type::Bool
    }

    fn bits(self) -> u64 {
        self.into()
    }
}

impl Value for bool {
    type Stored = u8;
}

impl Bitwise for bool {}

/// A value of type `T` within the closure of [`func`](super::func). It means nothing outside it.
///
/// It has Rust's operators, with a plain `T` on either side. That becomes a *parameter*, whose value
/// reaches a kernel as an argument; see also [`constant`]. Integers wrap, `x / 0` is 0, `x % 0` is `x`,
/// and a shift's count is taken modulo the type's bits. Nothing is fused unless [`Self::fma`] says so.
///
/// ```
/// # use upsweep::expr::{Expr, func};
/// # let stream = upsweep::Device::best().stream()?;
/// let exponent = func(|x: Expr<f32>| (x.abs().bit_cast::<i32>() >> 23) - 127);
/// assert_eq!(upsweep::map::evaluated(&stream, exponent.of(&[1.0, -9.0]))?.to_vec()?, [0, 3]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Expr<T> {
    pub(super) symbol: Symbol,
    /// The trace is its thread's.
    ty: PhantomData<*const T>,
}

impl<T: Value> From<T> for Expr<T> {
    fn from(parameter: T) -> Self {
        Self::new(trace::step(|step| Ok(step.builder.parameter(T::ty(), parameter.bits())?)))
    }
}

/// Takes a step on these values. It is not generic, so that each closure compiles to a few calls.
fn applied(operation: Operation, operands: &[Symbol]) -> Symbol {
    trace::step(|step| {
        let operands = operands.iter().map(|&it| step.own(it)).collect::<Result<Vec<_>>>()?;
        Ok(step.builder.apply(operation, &operands)?)
    })
}

/// Defines methods that each are an `Operation`.
macro_rules! methods {
    ($($(#[$about:meta])* $name:ident($($operand:ident),*) -> $result:ty = $operation:ident;)*) => {$(
        $(#[$about])*
        pub fn $name(self $(, $operand: impl Into<Self>)*) -> Expr<$result> {
            Expr::apply(Operation::$operation, &[self.symbol $(, $operand.into().symbol)*])
        }
    )*};
}

impl<T: Value> Expr<T> {
    pub(super) fn new(symbol: Symbol) -> Self {
        Self { symbol, ty: PhantomData }
    }

    pub(super) fn apply(operation: Operation, operands: &[Symbol]) -> Self {
        Self::new(applied(operation, operands))
    }

    pub(super) fn input<const LANES: usize>() -> [Self; LANES] {
        trace::input(T::ty()).map(Self::new)
    }

    /// Converts as [`map::cast`](crate::map::cast) does. A `bool` is 0 or 1, and a number is the `bool`
    /// that says whether it differs from zero.
    pub fn cast<U: Value>(self) -> Expr<U> {
        Expr::new(trace::step(|step| Ok(step.builder.cast(step.own(self.symbol)?, U::ty())?)))
    }

    methods! {
        /// `self == other`. A NaN equals nothing, and -0 equals +0.
        eq(other) -> bool = Eq;
        /// `self != other`.
        ne(other) -> bool = Ne;
    }
}

impl<T: Numeric> Expr<T> {
    /// The same bits as another type of that size. Those of a NaN are the canonical one's.
    pub fn bit_cast<U: Numeric>(self) -> Expr<U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "a bit cast keeps the size") };
        Expr::new(trace::step(|step| Ok(step.builder.bit_cast(step.own(self.symbol)?, U::ty())?)))
    }

    /// `self.max(least).min(greatest)`.
    pub fn clamp(self, least: impl Into<Self>, greatest: impl Into<Self>) -> Self {
        self.max(least).min(greatest)
    }

    methods! {
        /// `self < other`.
        lt(other) -> bool = Lt;
        /// `self <= other`.
        le(other) -> bool = Le;
        /// `self > other`.
        gt(other) -> bool = Gt;
        /// `self >= other`.
        ge(other) -> bool = Ge;
        /// The lesser, as by [`Op::Min`](crate::Op::Min).
        min(other) -> T = Min;
        /// The greater, as by [`Op::Max`](crate::Op::Max).
        max(other) -> T = Max;
        /// The magnitude. That of the least signed integer is itself.
        abs() -> T = Abs;
    }
}

impl<T: Numeric + Integer> Expr<T> {
    methods! {
        /// The number of bits that are set.
        count_ones() -> T = CountOnes;
        /// The number of zeros above the highest set bit.
        leading_zeros() -> T = LeadingZeros;
        /// The number of zeros below the lowest set bit.
        trailing_zeros() -> T = TrailingZeros;
    }
}

/// The bounds are in units in the last place, over all operands. Special values are those of C.
impl<T: Float> Expr<T> {
    /// Whether it is a NaN.
    pub fn is_nan(self) -> Expr<bool> {
        self.ne(self)
    }

    methods! {
        /// The nearest whole number that is not greater.
        floor() -> T = Floor;
        /// The nearest whole number that is not less.
        ceil() -> T = Ceil;
        /// The nearest whole number toward zero.
        trunc() -> T = Trunc;
        /// The nearest whole number, and the even one of two.
        round() -> T = Round;
        /// The square root, correctly rounded.
        sqrt() -> T = Sqrt;
        /// `self * factor + term`, with one rounding.
        fma(factor, term) -> T = Fma;
        /// `e` to this power, within 1.
        exp() -> T = Exp;
        /// The natural logarithm, within 2.
        log() -> T = Log;
        /// This to the power `exponent`, within 2.
        pow(exponent) -> T = Pow;
        /// The sine, within 3.
        sin() -> T = Sin;
        /// The cosine, within 3.
        cos() -> T = Cos;
        /// The hyperbolic tangent, within 4.
        tanh() -> T = Tanh;
    }
}

/// `yes` where `condition` holds, and otherwise `no`. The [module](super) has an example.
pub fn select<T: Value>(
    condition: Expr<bool>,
    yes: impl Into<Expr<T>>,
    no: impl Into<Expr<T>>,
) -> Expr<T> {
    Expr::apply(Operation::Select, &[condition.symbol, yes.into().symbol, no.into().symbol])
}

/// A value that is compiled into a kernel. Each new one costs a compilation, but a GPU divides by it
/// faster than by a parameter. [`index`] has an example.
pub fn constant<T: Value>(value: T) -> Expr<T> {
    Expr::new(trace::step(|step| Ok(step.builder.constant(T::ty(), value.bits())?)))
}

fn position<I: Index + Value>(position: Position) -> Expr<I> {
    Expr::new(trace::step(|step| Ok(step.builder.position(position, I::ty())?)))
}

/// The item's index, which wraps if the type is too narrow.
///
/// ```
/// # use upsweep::expr::{column, constant, func, index, row};
/// # use upsweep::map::evaluated;
/// # let stream = upsweep::Device::best().stream()?;
/// let place = func(|| [index::<u32>() % constant(3), row(), column()]);
/// let places = evaluated(&stream, place.of(()).with_len(4).in_rows_of(2))?;
/// assert_eq!(places.to_vec()?, [[0, 0, 0], [1, 0, 1], [2, 1, 0], [0, 1, 1]]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn index<I: Index + Value>() -> Expr<I> {
    position(Position::Index)
}

/// The item's [row](super::Fused::in_rows_of). [`index`] has an example.
pub fn row<I: Index + Value>() -> Expr<I> {
    position(Position::Row)
}

/// The item's place in its [row](super::Fused::in_rows_of). [`index`] has an example.
pub fn column<I: Index + Value>() -> Expr<I> {
    position(Position::Column)
}

/// An argument of a closure that stands for a whole array, of any length.
///
/// ```
/// # use upsweep::expr::{Expr, Table, func};
/// # let stream = upsweep::Device::best().stream()?;
/// let rate = func(|country: Expr<i8>, rates: Table<f32>| rates.get(country, 1.0));
/// let rates = upsweep::map::evaluated(&stream, rate.of((&[1, -1, 0, 2], &[0.5, 0.25])))?;
/// assert_eq!(rates.to_vec()?, [0.25, 1.0, 0.5, 1.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Table<T> {
    symbol: Symbol<usize>,
    ty: PhantomData<*const T>,
}

impl<T: Numeric> Table<T> {
    pub(super) fn input() -> Self {
        Self { symbol: trace::table(T::ty()), ty: PhantomData }
    }

    /// The item at `index`, or `missing` if there is none.
    pub fn get<I: Numeric + Integer>(self, index: Expr<I>, missing: impl Into<Expr<T>>) -> Expr<T> {
        let missing = missing.into().symbol;
        Expr::new(trace::step(|step| {
            Ok(step.builder.lookup(
                step.own(self.symbol)?,
                step.own(index.symbol)?,
                step.own(missing)?,
            )?)
        }))
    }
}
