//! From a closure to a function, and the types that one may take and give.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};

use super::arguments::Sealed;
use super::{Bind, Expr, Fused, Numeric, Table, Value, trace};
use crate::parts::operator::Erase;
use crate::parts::program::AnyFunc;
use crate::parts::{AnyOp, Custom, Function, Operator};

/// What a closure may take: an [`Item`], a [`Table`], or a tuple of those.
pub trait Arguments: Sized {
    #[doc(hidden)]
    fn declare(_: Sealed) -> Self;
}

/// What a closure may give: an [`Item`], or a tuple of those, each of which goes to an array of its own.
pub trait Results {
    /// The number of those arrays.
    const OUTPUTS: usize;

    #[doc(hidden)]
    fn emit(self, _: Sealed);
}

/// One item of an array: an [`Expr`], or an array of up to 16.
pub trait Item: Arguments + Results {
    /// The array's items.
    type Stored: Pod;
}

impl<T: Value> Item for Expr<T> {
    type Stored = T::Stored;
}

impl<T: Value> Arguments for Expr<T> {
    fn declare(_: Sealed) -> Self {
        Self::input::<1>()[0]
    }
}

impl<T: Value> Results for Expr<T> {
    const OUTPUTS: usize = 1;

    fn emit(self, _: Sealed) {
        trace::output(&[self.symbol]);
    }
}

impl<T: Value, const N: usize> Item for [Expr<T>; N] {
    type Stored = [T::Stored; N];
}

impl<T: Value, const N: usize> Arguments for [Expr<T>; N] {
    fn declare(_: Sealed) -> Self {
        Expr::input()
    }
}

impl<T: Value, const N: usize> Results for [Expr<T>; N] {
    const OUTPUTS: usize = 1;

    fn emit(self, _: Sealed) {
        trace::output(&self.map(|lane| lane.symbol));
    }
}

impl<T: Numeric> Arguments for Table<T> {
    fn declare(_: Sealed) -> Self {
        Self::input()
    }
}

/// A closure that [`func`] can trace. `Tuple` holds the types of its arguments.
pub trait Closure<Tuple> {
    /// That tuple, or the only argument by itself.
    type Arguments;
    /// What it gives.
    type Results;

    #[doc(hidden)]
    fn run(self, _: Sealed);
}

/// Calls `$define` with each list of up to 16 pairs of names.
macro_rules! for_each_tuple {
    ($define:ident) => {
        for_each_tuple!(@ $define [] A0 B0 A1 B1 A2 B2 A3 B3 A4 B4 A5 B5 A6 B6 A7 B7 A8 B8 A9 B9
            A10 B10 A11 B11 A12 B12 A13 B13 A14 B14 A15 B15);
    };
    (@ $define:ident [$($done:ident)*]) => { $define!($($done)*); };
    (@ $define:ident [$($done:ident)*] $a:ident $b:ident $($rest:ident)*) => {
        $define!($($done)*);
        for_each_tuple!(@ $define [$($done)* $a $b] $($rest)*);
    };
}
pub(super) use for_each_tuple;

macro_rules! tuple {
    ($($A:ident $a:ident)*) => { tuple!(@ $($A $a)*; $($A)*); };
    (@ $($A:ident $a:ident)*; $($all:ident)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the tuple may be empty")]
        impl<$($A: Arguments),*> Arguments for ($($A,)*) {
            fn declare(sealed: Sealed) -> Self {
                ($($A::declare(sealed),)*)
            }
        }

        #[allow(unused_variables, non_snake_case, reason = "the macro has only types' names")]
        impl<$($A: Item),*> Results for ($($A,)*) {
            const OUTPUTS: usize = 0 $(+ $A::OUTPUTS)*;

            fn emit(self, sealed: Sealed) {
                let ($($a,)*) = self;
                $($a.emit(sealed);)*
            }
        }

        #[allow(unused_parens, reason = "they make a tuple of any but one")]
        impl<F: FnOnce($($A),*) -> R, R: Results, $($A: Arguments),*> Closure<($($A,)*)> for F {
            type Arguments = ($($all),*);
            type Results = R;

            fn run(self, sealed: Sealed) {
                self($($A::declare(sealed)),*).emit(sealed);
            }
        }
    };
}
for_each_tuple!(tuple);

/// Runs `closure` once, and keeps the steps that it took. The [module](super) has an example.
///
/// The closure may call other Rust functions, and use loops and branches that do not depend on an
/// [`Expr`]. Plain values that it mixes in are read now.
pub fn func<Tuple, F: Closure<Tuple>>(closure: F) -> Func<F::Arguments, F::Results> {
    Func { any: AnyFunc::of_program(trace::trace(|| closure.run(Sealed(())))), types: PhantomData }
}

/// A function from the arguments `A` to the results `R`, which [`func`] makes. Clones are cheap.
pub struct Func<A, R> {
    pub(crate) any: AnyFunc,
    types: PhantomData<fn(A) -> R>,
}

impl<A, R> Func<A, R> {
    /// Gives the function its arrays: a tuple with one for each of the closure's arguments, or the only
    /// one by itself. An array is a column, unless [`scalar`](super::scalar) or
    /// [`per_row`](super::per_row) marks it, and [`InPlace`](super::InPlace) stands for the outputs.
    pub fn of<'a>(&'a self, arrays: impl Bind<'a, A, R>) -> Fused<'a, R> {
        let mut fused = self.any.of([]);
        arrays.bind(&mut fused, Sealed(()));
        Fused::new(fused)
    }
}

impl<I: Item> Func<(I, I), I> {
    /// The function as the operator of a scan or a reduction, on the terms of
    /// [`Op::custom`](crate::Op::custom). Its items have up to 64 bytes, and its parameters up to 128.
    ///
    /// ```
    /// # use upsweep::expr::{Expr, func};
    /// # let stream = upsweep::Device::best().stream()?;
    /// // y = a * previous y + b, for each [a, b].
    /// let then = func(|[a, b]: [Expr<f32>; 2], [c, d]: [Expr<f32>; 2]| [a * c, b * c + d]);
    /// let mut steps = [[0.5, 8.0], [0.5, 1.0], [2.0, 0.0]];
    /// upsweep::scan::inclusive_in_place(&stream, &mut steps, then.operator([1.0, 0.0]))?;
    /// assert_eq!(steps.map(|[_, y]| y), [8.0, 5.0, 10.0]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn operator(&self, identity: I::Stored) -> FuncOp<'_, I::Stored> {
        FuncOp { function: &self.any, identity }
    }
}

impl<A, R> Clone for Func<A, R> {
    fn clone(&self) -> Self {
        Self { any: self.any.clone(), types: PhantomData }
    }
}

impl<A, R> fmt::Debug for Func<A, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.any.fmt(formatter)
    }
}

/// What [`Func::operator`] gives.
#[derive(Clone, Copy, Debug)]
pub struct FuncOp<'a, T> {
    function: &'a AnyFunc,
    identity: T,
}

impl<T: Pod> Operator<T> for FuncOp<'_, T> {}

impl<T: Pod> Erase for FuncOp<'_, T> {
    fn erase(&self) -> AnyOp<'_> {
        AnyOp::Custom { function: self.function.into(), identity: bytes_of(&self.identity) }
    }
}

/// A function that says yes or no to items of type `T`: a [`Func`] or a [`Custom`].
pub trait Predicate<T> {
    /// Its loops know the items' type, so it may not leave the crate.
    #[doc(hidden)]
    fn erase(&self, _: Sealed) -> Function<'_>;
}

impl<I: Item> Predicate<I::Stored> for Func<I, Expr<bool>> {
    fn erase(&self, _: Sealed) -> Function<'_> {
        (&self.any).into()
    }
}

impl<T: Pod, F: Fn(T) -> bool + Send + Sync + 'static> Predicate<T> for Custom<F> {
    fn erase(&self, _: Sealed) -> Function<'_> {
        Function::unary::<T, u8, _, _>(self)
    }
}
