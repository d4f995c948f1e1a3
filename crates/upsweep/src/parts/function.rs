//! The one way in which a user's function reaches a job.
//!
//! A GPU needs only the function's snippet. The CPU would lose most of its speed if it called a
//! closure through a pointer for each item. So where the closure's type is still known, the
//! algorithm's whole *inner loop* is compiled around it, and the job gets a pointer to that. Each
//! kind of loop is a type of function pointer, declared beside what calls it.

use std::any::Any;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use upsweep_expr::Access;
use upsweep_expr::cpu::{Input, Inputs, Output};

use super::custom::{Code, Custom};
use super::program::{AnyFunc, Compiled, isa};
use crate::backend::cpu::Simd;
use crate::base::{Error, ItemType, Result};
use crate::runtime::Stream;

/// At most one of each kind.
pub(crate) type InnerLoops = &'static [&'static (dyn Any + Send + Sync)];

/// A map, predicate, bucket function, comparison or operator for a [dynamic](crate::dynamic) call.
/// [`Function::new`] makes one, and an [`AnyFunc`] converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub(crate) code: &'a Code,
    pub(crate) inner_loops: InnerLoops,
}

/// A function as a job keeps it, with the inner loop of kind `L`.
pub(crate) struct BoundFunction<L> {
    pub code: Code,
    pub inner_loop: L,
}

impl<'a> Function<'a> {
    /// The loops were compiled for `F`. If they know the items' types too, the function must go
    /// only to a call on arrays of those types, so it may not leave the crate.
    pub(crate) fn with_loops<F>(custom: &'a Custom<F>, inner_loops: InnerLoops) -> Self {
        Self { code: &custom.code, inner_loops }
    }

    /// A map of `T` to `U`, which is also what predicates and bucket functions are.
    pub(crate) fn unary<T: Pod, U: Pod, R: Into<U> + 'static, F: Fn(T) -> R + 'static>(
        custom: &'a Custom<F>,
    ) -> Self {
        Self::with_loops(custom, const { &[&(unary_loop::<T, U, R, F> as MapLoop)] })
    }

    pub(crate) fn binary<T: Pod, O: Pod, U: Pod, F: Fn(T, O) -> U + 'static>(
        custom: &'a Custom<F>,
    ) -> Self {
        Self::with_loops(custom, const { &[&(binary_loop::<T, O, U, F> as MapLoop)] })
    }

    pub(crate) fn expression(self) -> Option<&'a Compiled> {
        self.code.downcast()
    }

    /// Refuses an expression that is not from items of these types to that one. A closure over bytes
    /// takes any.
    pub(crate) fn checked(self, inputs: &[ItemType], output: impl Into<ItemType>) -> Result<Self> {
        self.expression().map_or(Ok(()), |it| it.check_plain(inputs, output.into())).map(|()| self)
    }

    /// The code for a job. It refuses a stream that could not run the function, which a capture would
    /// otherwise find out only when its graph is instantiated. An expression has been [`Self::checked`].
    pub(crate) fn code_for(self, stream: &Stream) -> Result<Code> {
        match (stream.device().cuda_ordinal(), self.expression()) {
            (None, _) => Ok(self.code.clone()),
            (Some(_), None) => self.code.snippet().map(|_| self.code.clone()),
            (Some(_), Some(expression)) => {
                Ok(self.code.clone().with_snippet(expression.snippet()?))
            }
        }
    }

    /// [`Self::code_for`], with the inner loop of kind `L`.
    pub(crate) fn bind<L: Any + Copy>(self, stream: &Stream) -> Result<BoundFunction<L>> {
        // Only the comparison of a sort has no loop for an expression, whose evaluator is slow for one item.
        let lacking =
            || Error::invalid("the function", "cannot be an expression here; sort by a key");
        let inner_loop = self.inner_loops.iter().find_map(|&it| it.downcast_ref::<L>());
        let inner_loop = *inner_loop.ok_or_else(lacking)?;
        Ok(BoundFunction { code: self.code_for(stream)?, inner_loop })
    }
}

impl<'a> From<&'a AnyFunc> for Function<'a> {
    fn from(function: &'a AnyFunc) -> Self {
        Self { code: &function.0, inner_loops: const { &[&(expression_loop as MapLoop)] } }
    }
}

/// Makes so many items of the output, at least one, from those of one or two inputs. All three are
/// the bytes of whole, aligned items, and an absent input is empty.
pub(crate) type MapLoop = fn(&Code, Simd, [&[u8]; 2], &mut [u8], usize);

impl BoundFunction<MapLoop> {
    /// Applies a function of one item to `items`, which are as many as `results`.
    #[inline]
    pub fn apply<U: Pod>(&self, simd: Simd, items: &[u8], results: &mut [U]) {
        let len = results.len();
        (self.inner_loop)(&self.code, simd, [items, &[]], cast_slice_mut(results), len);
    }
}

fn unary_loop<T: Pod, U: Pod, R: Into<U>, F: Fn(T) -> R + 'static>(
    code: &Code,
    simd: Simd,
    [input, _]: [&[u8]; 2],
    output: &mut [u8],
    _: usize,
) {
    let (function, input) = (code.closure::<F>(), cast_slice::<u8, T>(input));
    let output = cast_slice_mut::<u8, U>(output);
    simd.vectorize(
        #[inline(always)]
        move || output.iter_mut().zip(input).for_each(|(to, &item)| *to = function(item).into()),
    );
}

fn binary_loop<T: Pod, O: Pod, U: Pod, F: Fn(T, O) -> U + 'static>(
    code: &Code,
    simd: Simd,
    [input, other]: [&[u8]; 2],
    output: &mut [u8],
    _: usize,
) {
    let pairs = cast_slice::<u8, T>(input).iter().zip(cast_slice::<u8, O>(other));
    let (function, output) = (code.closure::<F>(), cast_slice_mut::<u8, U>(output));
    simd.vectorize(
        #[inline(always)]
        move || output.iter_mut().zip(pairs).for_each(|(to, (&a, &b))| *to = function(a, b)),
    );
}

fn expression_loop(code: &Code, simd: Simd, inputs: [&[u8]; 2], output: &mut [u8], len: usize) {
    let compiled = code.closure::<Compiled>();
    let (ports, result) = (compiled.checked().inputs(), compiled.checked().outputs()[0]);
    let arrays = [0, 1].map(|input| {
        let stride = ports.get(input).map_or(0, |port| port.size());
        Input { start: inputs[input][..len * stride].as_ptr(), stride, len, access: Access::Column }
    });
    let (start, inputs) = (
        output[..len * result.size()].as_mut_ptr(),
        Inputs { arrays: &arrays, width: 1, first: 0 },
    );
    let output = Output { start, stride: result.size(), ty: result.ty.stored() };
    // SAFETY: each slice has `len` items, whose type, and so whose alignment, the entry checked.
    unsafe { compiled.plan().evaluate(isa(simd), inputs, 0..len, &[output]) }
}

/// A closure that takes the bytes of its operands, and writes those of its result.
pub(crate) trait OverBytes: Fn(&[u8], &[u8], &mut [u8]) + Sync + 'static {}

impl<F: Fn(&[u8], &[u8], &mut [u8]) + Sync + 'static> OverBytes for F {}

pub(crate) fn map_bytes<F: OverBytes>(
    code: &Code,
    _: Simd,
    [input, other]: [&[u8]; 2],
    output: &mut [u8],
    len: usize,
) {
    let (function, [a, b]) = (code.closure::<F>(), [input.len() / len, other.len() / len]);
    for (index, result) in output.chunks_exact_mut(output.len() / len).enumerate() {
        function(&input[index * a..][..a], &other[index * b..][..b], result);
    }
}
