//! Reducing an array piece by piece: for a carry, and for host arrays that do not fit a GPU.

use std::ops::Range;

use super::{Options, job};
use crate::base::element::Scalar;
use crate::base::error::check_length;
use crate::base::{ItemType, Result};
use crate::parts::carry::{AnyCarry, Block};
use crate::parts::chunks::{Chunks, copy_items};
use crate::parts::{AnyOp, Segments};
use crate::primitives::map::steps::Items;
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Stream};

/// [`Carry::reduce`](crate::Carry::reduce).
pub fn reduce_piece(stream: &Stream, carry: &mut AnyCarry, piece: AnyView) -> Result<()> {
    check_piece(stream, carry, piece.item())?;
    let chunks = Items::Stored(piece).footprint()?.split(stream, Default::default(), None)?;
    *carry = reduced(
        stream,
        carry.clone(),
        Items::Stored(piece),
        chunks.unwrap_or(Chunks::whole(piece.len())),
    )?;
    Ok(())
}

pub(crate) fn check_piece(stream: &Stream, carry: &AnyCarry, item: ItemType) -> Result<()> {
    stream.refuse_capture("a piece of a carry")?;
    AnyOp::BuiltIn(carry.op)
        .bind(stream, [("piece", item), ("the carry", carry.item())], None, false)
        .map(drop)
}

fn reduced(stream: &Stream, mut carry: AnyCarry, input: Items, chunks: Chunks) -> Result<AnyCarry> {
    input.for_each_chunk(stream, chunks.directed(carry.is_backward), &mut |_, items| {
        blocks_of(stream, &carry, items)
            .map(|blocks| blocks.into_iter().for_each(|it| carry.push(it)))
    })?;
    Ok(carry)
}

/// Where the items lie that come at these places of a piece, in the carry's direction.
pub(crate) fn placed(carry: &AnyCarry, places: Range<usize>, len: usize) -> Range<usize> {
    if carry.is_backward { len - places.end..len - places.start } else { places }
}

/// The blocks of the carry's next items, which are on the device.
pub(crate) fn blocks_of(stream: &Stream, carry: &AnyCarry, items: AnyView) -> Result<Vec<Block>> {
    let (lens, size) = (carry.next_blocks(items.len() as u64)?, carry.item().size());
    let (mut totals, mut start) =
        (AnyBuffer::for_overwriting(stream, carry.item(), lens.len())?, 0);
    for (number, len) in lens.iter().map(|&len| len as usize).enumerate() {
        // A whole block's tree is its own mirror image.
        let block = items.slice(placed(carry, start..start + len, items.len()))?;
        let options = Options::new(AnyOp::BuiltIn(carry.op));
        job::reduce(stream, block, None, totals.view_mut().part(number..number + 1)?, options)?;
        start += len;
    }
    let mut bytes = vec![0u8; lens.len() * size];
    stream.copy(totals.view().bytes(), &mut bytes)?;
    let block = |(len, total)| Block { len, total: Scalar::from_bytes(total) };
    Ok(lens.into_iter().zip(bytes.chunks(size)).map(block).collect())
}

/// The chunks of a reduction that needs them, and can go in them.
#[inline]
pub(super) fn split(
    stream: &Stream,
    input: Items,
    segments: Option<Segments>,
    output: &AnyViewMut,
    options: &Options<&[u8], AnyOp>,
) -> Result<Option<Chunks>> {
    let chunks = input.footprint()?.output(output).split(stream, options.length, segments)?;
    Ok(chunks.filter(|chunks| chunks.has_rows() || matches!(options.op, AnyOp::BuiltIn(_))))
}

/// `options` have been checked.
pub(super) fn reduce_in_chunks(
    stream: &Stream,
    (input, chunks): (Items, Chunks),
    segments: Option<Segments>,
    mut output: AnyViewMut,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    check_length("output", output.len(), segments.map_or(1, Segments::count))?;
    let (AnyOp::BuiltIn(op), false) = (options.op, chunks.has_rows()) else {
        return input.for_each_chunk(stream, chunks, &mut |range, items| {
            let (rows, results) = chunks.rows_of(&range, 1)?;
            job::reduce(stream, items, Some(rows.into()), output.part(results)?, options)
        });
    };
    let carry = options
        .initial
        .into_iter()
        .try_fold(AnyCarry::new(op, output.item())?, AnyCarry::initial)?;
    copy_items(stream, AnyView::new(&reduced(stream, carry, input, chunks)?.total()), output)
}
