//! Host arrays that do not fit a GPU go through it in *chunks*.
//!
//! An entry describes the memory that its call needs as a [`Footprint`]. If the GPU lacks that, it gets
//! [`Chunks`], and makes the same call on each. While one chunk is worked on and its results go back, a
//! second thread uploads the next, so the copies run in both directions at once.

mod footprint;
mod host;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::thread;

pub(crate) use self::footprint::Footprint;
#[cfg(test)]
pub(crate) use self::footprint::pretending_memory;
pub(crate) use self::host::{HostItems, copy_items, write_indices};
use crate::base::{Error, Result};
use crate::runtime::{AnyBuffer, AnyView, Pitched, Stream};

/// The cutting of a call's items. Every chunk but the last has `step`: a power of two of items or rows.
#[derive(Clone, Copy)]
pub(crate) struct Chunks {
    /// The call's items, up to its stored length.
    pub len: usize,
    pub step: usize,
    /// The call's rows, even if there is only one.
    rows: Option<Pitched>,
    is_backward: bool,
}

type Load<'a> = dyn Fn(&Stream, usize, &mut [AnyBuffer]) -> Result<()> + Sync + 'a;
type Work<'a> = dyn FnMut(Range<usize>, &[AnyView]) -> Result<()> + 'a;

impl Chunks {
    /// All items as one chunk.
    pub fn whole(len: usize) -> Self {
        Self { len, step: len.max(1), rows: None, is_backward: false }
    }

    /// Starts from the last item if `is_backward`. Rows keep their order.
    pub fn directed(self, is_backward: bool) -> Self {
        Self { is_backward: is_backward && !self.has_rows(), ..self }
    }

    pub fn count(self) -> usize {
        self.len.div_ceil(self.step)
    }

    pub fn range(self, number: usize) -> Range<usize> {
        let (start, end) = (number * self.step, self.len.min((number + 1) * self.step));
        if self.is_backward { self.len - end..self.len - start } else { start..end }
    }

    /// Whether each chunk is whole rows. A single row is cut as an array is.
    pub fn has_rows(self) -> bool {
        self.rows.is_some_and(|rows| rows.height() > 1)
    }

    pub fn pitch(self) -> Option<usize> {
        self.rows.map(Pitched::pitch)
    }

    /// The rows of a chunk, and the places of their results if each has `results`.
    pub fn rows_of(self, chunk: &Range<usize>, results: usize) -> Result<(Pitched, Range<usize>)> {
        let rows = self.rows.expect("the caller has asked `has_rows`");
        let (first, height) = (chunk.start / rows.pitch(), chunk.len().div_ceil(rows.pitch()));
        let own = Pitched::new(rows.width(), height, rows.pitch())?;
        Ok((own, first * results..(first + height) * results))
    }

    /// Calls `work` with each chunk's range, and with its items of each input, on the device.
    pub fn for_each(self, stream: &Stream, inputs: &[AnyView], work: &mut Work) -> Result<()> {
        let is_in_place = stream.device().is_cpu() && self.count() <= 1;
        let is_uploaded = |input: &AnyView| input.host_bytes() > 0 && !is_in_place;
        let uploaded = Vec::from_iter(inputs.iter().copied().filter(is_uploaded));
        let load = |stream: &Stream, number, slot: &mut [AnyBuffer]| {
            let range = self.range(number);
            uploaded.iter().zip(slot).try_for_each(|(input, buffer)| {
                copy_items(
                    stream,
                    input.slice(range.clone())?,
                    buffer.view_mut().first(range.len())?,
                )
            })
        };
        self.overlap(stream, &uploaded, &load, &mut |number, slot| {
            let (range, mut slot) = (self.range(number), slot.iter());
            let own = inputs.iter().map(|input| match is_uploaded(input) {
                true => slot.next().expect("each has a buffer").view().slice(0..range.len()),
                false => input.slice(range.clone()),
            });
            work(range.clone(), &own.collect::<Result<Vec<_>>>()?)
        })
    }

    /// Gives each chunk a *slot*: a buffer of its length for the items of each of `like`. Another thread
    /// and stream `load` the next chunk's meanwhile.
    pub fn overlap(
        self,
        stream: &Stream,
        like: &[AnyView],
        load: &Load,
        work: &mut dyn FnMut(usize, &mut [AnyBuffer]) -> Result<()>,
    ) -> Result<()> {
        let slot = |len| {
            let buffer = |view: &AnyView| AnyBuffer::for_overwriting(stream, view.item(), len);
            like.iter().map(buffer).collect::<Result<Vec<_>>>()
        };
        let Some(last) = self.count().checked_sub(1) else { return Ok(()) };
        #[cfg(test)]
        tests::note(self.count());
        let mut current = slot(self.step.min(self.len))?;
        load(stream, 0, &mut current)?;
        if last > 0 {
            let (mut next, loader) = (slot(self.step)?, stream.device().stream()?);
            for number in 0..last {
                thread::scope(|scope| {
                    let loading = thread::Builder::new()
                        .spawn_scoped(scope, || load(&loader, number + 1, &mut next))
                        .map_err(|_| Error::out_of_host_memory(THREAD_BYTES))?;
                    let worked = work(number, &mut current);
                    worked.and(
                        loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                    )
                })?;
                std::mem::swap(&mut current, &mut next);
            }
        }
        work(last, &mut current)
    }
}

/// A thread's stack, for lack of which one fails to start.
const THREAD_BYTES: usize = 2 << 20;

/// An array that every chunk needs whole, such as a table. A host slice is uploaded once.
pub(crate) struct Resident<'a> {
    given: AnyView<'a>,
    copy: Option<AnyBuffer>,
}

impl<'a> Resident<'a> {
    pub fn new(stream: &Stream, given: AnyView<'a>) -> Result<Self> {
        if given.host_bytes() == 0 {
            return Ok(Self { given, copy: None });
        }
        let mut copy = AnyBuffer::for_overwriting(stream, given.item(), given.len())?;
        copy_items(stream, given, copy.view_mut())?;
        Ok(Self { given, copy: Some(copy) })
    }

    pub fn view(&self) -> AnyView<'_> {
        self.copy.as_ref().map_or(self.given, AnyBuffer::view)
    }
}
