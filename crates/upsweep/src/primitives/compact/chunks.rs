//! Compacting host arrays that do not fit a GPU.

use super::Options;
use crate::base::Result;
use crate::parts::chunks::{Chunks, Footprint, copy_items, write_indices};
use crate::primitives::scan::Direction;
use crate::runtime::{AnyBuffer, AnyViewMut, Stream};

/// The chunks of a compaction that needs them, in its direction.
#[inline]
pub(super) fn split(
    stream: &Stream,
    inputs: Footprint,
    output: &AnyViewMut,
    options: Options,
) -> Result<Option<Chunks>> {
    let chunks = inputs.output(output).temporaries(output.item().size()).split(
        stream,
        options.length,
        None,
    )?;
    Ok(chunks.map(|chunks| chunks.directed(options.direction == Direction::Backward)))
}

/// Puts what each chunk keeps behind what the earlier ones did.
pub(super) struct Appender<'a> {
    stream: &'a Stream,
    output: AnyViewMut<'a>,
    kept: AnyBuffer,
    count: usize,
}

impl<'a> Appender<'a> {
    pub fn new(stream: &'a Stream, chunks: Chunks, output: AnyViewMut<'a>) -> Result<Self> {
        let kept = AnyBuffer::for_overwriting(stream, output.item(), chunks.step)?;
        Ok(Self { stream, output, kept, count: 0 })
    }

    /// `compact` gets an output and a count.
    pub fn append(
        &mut self,
        compact: impl FnOnce(AnyViewMut, AnyViewMut) -> Result<()>,
    ) -> Result<()> {
        let mut own = [0u64];
        compact(self.kept.view_mut(), AnyViewMut::new(&mut own))?;
        let [start, end] =
            [0, own[0] as usize].map(|more| self.output.len().min(self.count + more));
        self.count += own[0] as usize;
        copy_items(
            self.stream,
            self.kept.view().slice(0..end - start)?,
            self.output.part(start..end)?,
        )
    }

    pub fn write_count(self, count: AnyViewMut) -> Result<()> {
        write_indices(self.stream, &[self.count as u64], ("count", count))
    }
}
