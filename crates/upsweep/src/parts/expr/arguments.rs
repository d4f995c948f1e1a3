//! The arrays that a function reads and writes, matched with its types.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::func::for_each_tuple;
use super::{Item, Numeric, Results, Table};
use crate::parts::program::{AnyArgument, AnyFused};
use crate::runtime::{AnyView, AnyViewMut, View, ViewMut};

/// No other crate can name or make one, and so none can call or define a method that takes it.
#[derive(Clone, Copy)]
pub struct Sealed(pub(crate) ());

/// A function with its arrays: items of type `R` that are computed as a call needs them, and never
/// stored. [`Func::of`](super::Func::of) makes one.
///
/// All its columns have one length. Its errors, such as a wrong length, come from the call that takes it.
#[derive(Debug)]
pub struct Fused<'a, R> {
    pub(crate) any: AnyFused<'a>,
    results: PhantomData<fn() -> R>,
}

impl<'a, R> Fused<'a, R> {
    pub(super) fn new(any: AnyFused<'a>) -> Self {
        Self { any, results: PhantomData }
    }

    /// States the number of items, which a function without columns needs unless the call has an output
    /// of that length. [`index`](super::index) has an example.
    pub fn with_len(self, len: usize) -> Self {
        Self::new(self.any.with_len(len))
    }

    /// Starts a row after every `width` items, for [`row`](super::row), [`column`](super::column) and
    /// [`per_row`]. Without this, a scan or a reduction of a [`Pitched`](crate::Pitched) gives its own rows.
    pub fn in_rows_of(self, width: usize) -> Self {
        Self::new(self.any.in_rows_of(width))
    }
}

impl<R> Clone for Fused<'_, R> {
    fn clone(&self) -> Self {
        Self::new(self.any.clone())
    }
}

/// Arrays that suit the arguments `A` of a function whose results are `R`: see [`Func::of`](super::Func::of).
pub trait Bind<'a, A, R> {
    #[doc(hidden)]
    fn bind(self, fused: &mut AnyFused<'a>, _: Sealed);
}

impl<'a, I: Item, R, V: Into<View<'a, I::Stored>>> Bind<'a, I, R> for V {
    fn bind(self, fused: &mut AnyFused<'a>, _: Sealed) {
        fused.push(AnyArgument::Array(AnyView::new(self)));
    }
}

impl<'a, T: Numeric, R, V: Into<View<'a, T>>> Bind<'a, Table<T>, R> for V {
    fn bind(self, fused: &mut AnyFused<'a>, _: Sealed) {
        fused.push(AnyArgument::Array(AnyView::new(self)));
    }
}

/// An array of which many items share a value: what [`scalar`] and [`per_row`] give.
#[derive(Clone, Copy, Debug)]
pub struct Broadcast<'a, T>(AnyArgument<'a>, PhantomData<T>);

impl<'a, I: Item, R> Bind<'a, I, R> for Broadcast<'a, I::Stored> {
    fn bind(self, fused: &mut AnyFused<'a>, _: Sealed) {
        fused.push(self.0);
    }
}

/// Gives every item the value in an array of one. That is read when the call runs, so it can stay on
/// the device. The [module](super) has an example.
pub fn scalar<'a, T: Pod>(array: impl Into<View<'a, T>>) -> Broadcast<'a, T> {
    Broadcast(AnyArgument::Scalar(AnyView::new(array)), PhantomData)
}

/// Gives each item the value of its [row](Fused::in_rows_of), from an array with one for each.
///
/// ```
/// # use upsweep::expr::{Expr, func, per_row};
/// # use upsweep::{Op, Pitched, reduce};
/// # let stream = upsweep::Device::best().stream()?;
/// let (logits, rows) = ([0.0f32, 0.0, 9.0, -90.0], Pitched::dense(2, 2)?);
/// let (mut peaks, mut sums) = ([0.0; 2], [0.0f32; 2]);
/// reduce::each(&stream, &logits, rows, &mut peaks, Op::Max)?;
/// let weight = func(|logit: Expr<f32>, peak: Expr<f32>| (logit - peak).exp());
/// reduce::each(&stream, weight.of((&logits, per_row(&peaks))), rows, &mut sums, Op::Add)?;
/// assert_eq!(sums, [2.0, 1.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn per_row<'a, T: Pod>(array: impl Into<View<'a, T>>) -> Broadcast<'a, T> {
    Broadcast(AnyArgument::PerRow(AnyView::new(array)), PhantomData)
}

/// Gives an argument the items that [`map::evaluate`](crate::map::evaluate) is about to replace. The
/// argument has the type of the results, so for several outputs it is a tuple.
///
/// ```
/// # use upsweep::expr::{Expr, InPlace, func};
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut places, mut speeds) = ([0.0, 1.0], [1.0, 2.0]);
/// let step = func(|(x, v): (Expr<f32>, Expr<f32>), force: Expr<f32>| (x + v, v + force));
/// let (input, outputs) = (step.of((InPlace, &[0.5, -2.0])), (&mut places, &mut speeds));
/// upsweep::map::evaluate(&stream, input, outputs, Default::default())?;
/// assert_eq!((places, speeds), ([1.0, 3.0], [1.5, 0.0]));
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

impl<'a, R: Results> Bind<'a, R, R> for InPlace {
    fn bind(self, fused: &mut AnyFused<'a>, _: Sealed) {
        (0..R::OUTPUTS).for_each(|output| fused.push(AnyArgument::InPlace(output)));
    }
}

/// Arrays that take the results `R`: one, or a tuple of them.
pub trait Outputs<'a, R> {
    #[doc(hidden)]
    fn list(self, list: &mut impl Extend<AnyViewMut<'a>>, _: Sealed);
}

impl<'a, I: Item, V: Into<ViewMut<'a, I::Stored>>> Outputs<'a, I> for V {
    fn list(self, list: &mut impl Extend<AnyViewMut<'a>>, _: Sealed) {
        list.extend([AnyViewMut::new(self)]);
    }
}

macro_rules! tuple {
    ($($A:ident $V:ident)*) => {
        #[allow(unused_variables, non_snake_case, reason = "the macro has only types' names")]
        impl<'a, R, $($A, $V: Bind<'a, $A, R>),*> Bind<'a, ($($A,)*), R> for ($($V,)*) {
            fn bind(self, fused: &mut AnyFused<'a>, sealed: Sealed) {
                let ($($V,)*) = self;
                $($V.bind(fused, sealed);)*
            }
        }

        #[allow(unused_variables, non_snake_case, reason = "the macro has only types' names")]
        impl<'a, $($A, $V: Outputs<'a, $A>),*> Outputs<'a, ($($A,)*)> for ($($V,)*) {
            fn list(self, list: &mut impl Extend<AnyViewMut<'a>>, sealed: Sealed) {
                let ($($V,)*) = self;
                $($V.list(list, sealed);)*
            }
        }
    };
}
for_each_tuple!(tuple);

/// Items of type `T` for a call to read: whatever converts into a [`View`], or a [`Fused`] expression.
pub trait Input<'a, T> {
    #[doc(hidden)]
    fn resolve(self, _: Sealed) -> Resolved<'a, T>;
}

/// What an [`Input`] turns out to be.
#[allow(clippy::large_enum_variant, reason = "a box would be an allocation in each call")]
pub enum Resolved<'a, T> {
    Stored(View<'a, T>),
    Fused(AnyFused<'a>),
}

impl<'a, T> Resolved<'a, T> {
    #[inline]
    pub(crate) fn new(input: impl Input<'a, T>) -> Self {
        input.resolve(Sealed(()))
    }
}

impl<'a, T: Pod, V: Into<View<'a, T>>> Input<'a, T> for V {
    #[inline]
    fn resolve(self, _: Sealed) -> Resolved<'a, T> {
        Resolved::Stored(self.into())
    }
}

impl<'a, I: Item> Input<'a, I::Stored> for Fused<'a, I> {
    fn resolve(self, _: Sealed) -> Resolved<'a, I::Stored> {
        Resolved::Fused(self.any)
    }
}
