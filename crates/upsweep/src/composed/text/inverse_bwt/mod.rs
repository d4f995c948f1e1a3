//! The inverse BWT. A stable sort of the bytes tells each row the one that follows it in the text,
//! and ranking that list restores the text.

mod cpu;
pub(super) mod cuda;
mod job;

use self::job::{FindRepeats, Links};
use super::{BwtOrder, check_lengths};
use crate::base::order::Order;
use crate::base::{Error, Result};
use crate::primitives::{list, sort};
use crate::runtime::{Operand, Stream, View, ViewMut};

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
