//! What a scan or a reduction takes as its operator: an [`Op`], or the user's own.

use std::fmt;

use bytemuck::{Pod, bytes_of};

use super::custom::Custom;
use super::function::Function;
use super::segmented::{BoundOp, CustomFold, FoldLoops, fold_loops};
use crate::base::element::Scalar;
use crate::base::item::MOST_ITEM_BYTES;
use crate::base::op::{BuiltIn, Fold};
use crate::base::{ElementType, Error, ItemType, Number, Op, Result, WidensTo};
use crate::runtime::Stream;

impl Op {
    /// The user's own operator, over any [`Pod`] type of up to 128 bytes.
    ///
    /// It need not commute: in either direction, its left operand comes from earlier in the array.
    /// Its [brackets are fixed](crate::scan#results), so floats inside it round alike on every
    /// device. `identity` changes nothing that it is combined with, and stands in for an initial
    /// value. The operator may also be given items that lie in no segment.
    ///
    /// ```
    /// use upsweep::{Custom, Device, Op, scan};
    ///
    /// // y = a * previous y + b, for each [a, b].
    /// const THEN: &str = "
    ///     struct Item { float a, b; };
    ///     struct Function {
    ///         Item operator()(Item f, Item g) const { return {f.a * g.a, f.b * g.a + g.b}; }
    ///     };";
    /// let then = Custom::new(|f: [f32; 2], g: [f32; 2]| [f[0] * g[0], f[1] * g[0] + g[1]]);
    /// // SAFETY: the snippet reads only its operands.
    /// let then = unsafe { then.with_cuda(THEN, ()) };
    ///
    /// let mut steps = [[0.5, 8.0], [0.5, 1.0], [2.0, 0.0]];
    /// scan::inclusive_in_place(&Device::best().stream()?, &mut steps, Op::custom(&then, [1.0, 0.0]))?;
    /// assert_eq!(steps.map(|[_, y]| y), [8.0, 5.0, 10.0]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn custom<T: Pod, F: Fn(T, T) -> T>(
        function: &Custom<F>,
        identity: T,
    ) -> CustomOp<'_, T, F> {
        CustomOp { function, identity }
    }
}

/// What [`Op::custom`] gives.
pub struct CustomOp<'a, T, F> {
    function: &'a Custom<F>,
    identity: T,
}

impl<T: Copy, F> Clone for CustomOp<'_, T, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy, F> Copy for CustomOp<'_, T, F> {}

impl<T, F> fmt::Debug for CustomOp<'_, T, F> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("CustomOp").field("function", self.function).finish_non_exhaustive()
    }
}

/// Combines items of type `T` into results of type `U`: an [`Op`], if `T` [widens](WidensTo) to the
/// number `U`, a [`FuncOp`](crate::expr::FuncOp) or a [`CustomOp`].
#[allow(private_bounds)]
pub trait Operator<T, U = T>: Erase {}

impl<T: WidensTo<U>, U: Number> Operator<T, U> for Op {}

impl<T: Pod + Send + Sync, F: Fn(T, T) -> T + Send + Sync + 'static> Operator<T>
    for CustomOp<'_, T, F>
{
}

pub(crate) trait Erase: Copy {
    fn erase(&self) -> AnyOp<'_>;
}

impl Erase for Op {
    #[inline]
    fn erase(&self) -> AnyOp<'_> {
        AnyOp::BuiltIn(*self)
    }
}

impl<T: Pod + Sync, F: Fn(T, T) -> T + Sync + 'static> Erase for CustomOp<'_, T, F> {
    fn erase(&self) -> AnyOp<'_> {
        let function =
            Function::with_loops(self.function, const { &[&(fold_loops::<T, F> as FoldLoops)] });
        AnyOp::Custom { function, identity: bytes_of(&self.identity) }
    }
}

/// The operator of a [dynamic](crate::dynamic) scan or reduction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AnyOp<'a> {
    /// The input's type must [widen](WidensTo) to the output's.
    BuiltIn(Op),
    /// As [`Op::custom`], over items of 1, 2, 4, 8, 12, 16, 24 or 32 bytes, or any up to 64 for an expression. The output has the
    /// input's type.
    Custom {
        /// Combines two items.
        function: Function<'a>,
        /// The bytes of the item that changes nothing it is combined with.
        identity: &'a [u8],
    },
}

impl AnyOp<'_> {
    /// Checks the arrays' types, which come with their names, and settles what a fold starts from.
    #[inline]
    pub(crate) fn bind(
        self,
        stream: &Stream,
        [(input_name, input), (output_name, output)]: [(&'static str, ItemType); 2],
        initial: Option<&[u8]>,
        exclusive: bool,
    ) -> Result<BoundOp> {
        let initial = initial.map(|bytes| output.value("initial", bytes)).transpose()?;
        match self {
            Self::BuiltIn(op) => {
                let input = input.number(input_name)?;
                let Some(output) = output.element().filter(|it| input.widenings().contains(it))
                else {
                    return Err(cannot_widen(input_name, input, output_name, output));
                };
                let initial = initial.map(Scalar::from_bytes);
                Ok(BoundOp::BuiltIn(BuiltIn::new(Fold { input, output, op }, initial, exclusive)))
            }
            Self::Custom { function, identity } => {
                input.at_most(input_name, MOST_ITEM_BYTES)?;
                output.like(output_name, input_name, input)?;
                let initial = initial.unwrap_or(output.value("identity", identity)?);
                CustomFold::new(stream, function, (input_name, input), initial).map(BoundOp::Custom)
            }
        }
    }
}

#[cold]
fn cannot_widen(
    name: &str,
    input: ElementType,
    output_name: &'static str,
    output: ItemType,
) -> Error {
    let wider = Vec::from_iter(input.widenings().iter().map(|wide| wide.name())).join(" or ");
    output.refusal(
        output_name,
        &format!("{wider}, to which the {input} of {name} widens; cast it for another"),
    )
}
