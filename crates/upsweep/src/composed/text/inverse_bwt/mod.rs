//! The inverse BWT. A stable sort of the bytes tells each row the one that follows it in the text,
//! and ranking that list restores the text.

mod cpu;
pub(super) mod cuda;

use super::{BwtOrder, check_lengths};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::order::Order;
use crate::base::{Error, Result};
use crate::primitives::{list, sort};
use crate::runtime::{Job, Operand, Stream, View, ViewMut};

/// Writes to `text` the one for which [`bwt`](super::bwt) gives `transformed` and `index`, or gives
/// [`Error::InvalidData`] if there is none. Of equal rotations, the index may name any. The call
/// waits, and takes up to 19 bytes of memory for each byte.
pub fn inverse_bwt<'a>(
    stream: &Stream,
    transformed: impl Into<View<'a, u8>>,
    index: usize,
    text: impl Into<ViewMut<'a, u8>>,
    order: BwtOrder,
) -> Result<()> {
    let (transformed, mut text) = (transformed.into(), text.into());
    let len = transformed.len();
    check_lengths(("transformed", len), ("text", text.len()))?;
    stream.refuse_capture("the inverse BWT")?;
    if index >= len.max(1) {
        return Err(Error::invalid("index", format!("is {index}, but the text has {len} bytes")));
    }
    if len == 0 {
        return Ok(());
    }
    // An earlier call's fault must not be taken for this one's.
    stream.synchronize()?;
    let bytes = Operand::read("transformed", transformed);
    let _held = stream.hold(&[bytes])?;

    // A text that is some word so many times over has each byte of that word's BWT as many times.
    let mut repeats = [1u32];
    if order == BwtOrder::Rotations {
        repeats = [len as u32];
        stream.submit(
            FindRepeats { len },
            [bytes, Operand::update("repeats", (&mut repeats).into())],
        )?;
    }
    let [repeats] = repeats;
    let period = len / repeats as usize;
    let links = Links { rows: period as u32, repeats, index: index as u32, order };

    let mut sources = stream.for_overwriting::<u32>(len)?;
    sort::indices(stream, transformed, &mut sources, Order::Ascending)?;
    let mut successors = stream.for_overwriting::<u32>(period)?;
    let mut firsts = stream.for_overwriting::<u8>(period)?;
    let operands = [
        bytes,
        Operand::read("sources", (&sources).into()),
        Operand::write("successors", (&mut successors).into()),
        Operand::write("firsts", (&mut firsts).into()),
    ];
    stream.submit(links, operands)?;
    drop(sources);
    let head = index / repeats as usize;
    let ranked =
        list::values_in_order(stream, &successors, head, &firsts, text.slice_mut(..period)?);
    ranked.and_then(|()| stream.synchronize()).map_err(|error| match error {
        Error::InvalidData { .. } => {
            Error::InvalidData { problem: "no text has this BWT and index", index: None }
        }
        other => other,
    })?;

    let mut done = period;
    while done < len {
        let more = done.min(len - done);
        let (earlier, mut later) = text.slice_mut(..)?.split_at(done)?;
        stream.copy(earlier.as_view().slice(..more)?, later.slice_mut(..more)?)?;
        done += more;
    }
    stream.synchronize()
}

/// Lowers a number that starts as `len` to the greatest that divides the length of every run.
struct FindRepeats {
    len: usize,
}

impl Job<2> for FindRepeats {
    const NAME: &str = "find repeats";

    fn run_on_cpu(&self, _: &mut Cpu, [bytes, repeats]: [HostArray; 2]) -> Result<()> {
        repeats.write()[0] = cpu::repeats(bytes.read());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 2]) -> Result<()> {
        // SAFETY: there are so many bytes, and one `u32` that holds their number.
        unsafe { cuda::find_repeats(gpu, arrays, self.len) }
    }
}

/// Gives every `repeats`th row its successor among those, and its first byte.
///
/// A row's source is the row whose BWT byte is its first byte, which is the row of the rotation
/// one byte later. So the sources are the successors, and the row whose source is `index` is last.
/// Among suffixes that one is the shortest, so it comes first of those with its byte, and the ones
/// that it passes move down a row.
#[derive(Clone, Copy)]
struct Links {
    rows: u32,
    repeats: u32,
    index: u32,
    order: BwtOrder,
}

impl Job<4> for Links {
    const NAME: &str = "link rows";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [bytes, sources, successors, firsts]: [HostArray; 4],
    ) -> Result<()> {
        cpu::link(cpu, *self, bytes.read(), sources.read(), successors.write(), firsts.write());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 4]) -> Result<()> {
        // SAFETY: the inputs have `rows * repeats` items and the outputs `rows`, and the sources
        // are indices of the bytes.
        unsafe { cuda::link(gpu, *self, arrays) }
    }
}
