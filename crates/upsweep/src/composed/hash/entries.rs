//! A multi-value table's entries: a span for each run of equal keys, once sorted.

use super::Span;
use crate::backend::cuda::{KernelSpec, Target};
use crate::base::Result;
use crate::parts::Custom;
use crate::parts::custom::Snippet;
use crate::primitives::map;
use crate::runtime::{Buffer, Stream};

const BETWEEN: &str = "
    using Item = unsigned;
    using Other = unsigned;
    struct alignas(8) Output { unsigned start, count; };
    struct Function {
        Output operator()(Item start, Other end) const { return {start, end - start}; }
    };";

/// It is built in although it has a snippet.
pub(crate) fn span_kernel(target: Target) -> KernelSpec {
    map::cuda::spec_for_words(target, Snippet::sample(BETWEEN), [4, 4, size_of::<Span>()])
}

pub(super) fn spans(stream: &Stream, offsets: Buffer<u32>) -> Result<Buffer<Span>> {
    let between = Custom::new(|start: u32, end: u32| Span { start, count: end - start });
    // SAFETY: the snippet reads only its operands.
    let between = unsafe { between.with_cuda(BETWEEN, ()) };

    let (starts, ends) = (offsets.slice(..offsets.len() - 1)?, offsets.slice(1..)?);
    let mut spans = stream.for_overwriting(ends.len())?;
    map::binary(stream, starts, ends, &between, &mut spans, map::Options::default())?;
    Ok(spans)
}
