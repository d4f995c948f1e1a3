//! Casts and expressions as steps of other algorithms.

use std::ops::Range;

pub(crate) use super::cpu::cast as cast_on_cpu;
use super::cuda::{self, Function};
use super::fused::evaluate;
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::{ElementType, ItemType, Result};
use crate::parts::chunks::{Chunks, Footprint};
use crate::parts::program::AnyFused;
use crate::runtime::{AnyBuffer, AnyView, Stream};

/// # Safety
/// The arrays have these types, and this length.
pub(crate) unsafe fn cast_on_gpu(
    gpu: &Gpu,
    (from, input): (ElementType, Address),
    (to, output): (ElementType, Address),
    length: DeviceLength,
) -> Result<()> {
    // SAFETY: a cast has one input, of the type that it is compiled for.
    unsafe { cuda::map(gpu, &Function::Cast(from, to), [input, 0, output], length) }
}

/// The items of a call that may go in chunks: an array, or so many of an expression's.
#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Stored(AnyView<'a>),
    Fused(&'a AnyFused<'a>, ItemType, usize),
}

impl Items<'_> {
    #[inline]
    pub fn footprint(self) -> Result<Footprint> {
        match self {
            Self::Stored(view) => Ok(Footprint::of(view.len()).input(view)),
            Self::Fused(fused, item, len) => Ok(fused.footprint(len)?.temporaries(item.size())),
        }
    }

    /// Calls `work` with each chunk's items, stored on the device.
    pub fn for_each_chunk(
        self,
        stream: &Stream,
        chunks: Chunks,
        work: &mut dyn FnMut(Range<usize>, AnyView) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Stored(view) => {
                chunks.for_each(stream, &[view], &mut |range, own| work(range, own[0]))
            }
            Self::Fused(fused, item, len) => {
                fused.bind(len, chunks.pitch(), &[])?;
                let mut stored = AnyBuffer::for_overwriting(stream, item, chunks.step)?;
                fused.for_each_chunk(stream, chunks, &mut |range, chunk| {
                    evaluate(
                        stream,
                        chunk,
                        [stored.view_mut().first(range.len())?],
                        Default::default(),
                    )?;
                    work(range.clone(), stored.view().slice(0..range.len())?)
                })
            }
        }
    }
}
