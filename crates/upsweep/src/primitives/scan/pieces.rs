//! Scanning an array piece by piece: for a carry, and for host arrays that do not fit a GPU.
//!
//! Items that all lie in one aligned block of the tree have the same blocks before them. So a piece
//! is scanned in *runs* that double in length, each by itself, and then joined by those blocks.

use super::job::{self, Prefix, ScanPlan};
use super::{Direction, Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::base::error::check_length;
use crate::parts::AnyOp;
use crate::parts::carry::{AnyCarry, Block};
use crate::parts::chunks::Chunks;
use crate::parts::segmented::Parts;
use crate::primitives::map::steps::Items;
use crate::primitives::reduce::pieces::{blocks_of, check_piece, placed};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

/// [`Carry::inclusive`](crate::Carry::inclusive) or [`Carry::exclusive`](crate::Carry::exclusive).
/// Without a `piece`, it works in place.
pub fn scan_piece(
    stream: &Stream,
    carry: &mut AnyCarry,
    piece: Option<AnyView>,
    output: AnyViewMut,
    prefix: Prefix,
) -> Result<()> {
    let input = input_of(piece, &output);
    check_piece(stream, carry, piece.map_or(output.item(), AnyView::item))?;
    output.item().like("output", "the carry", carry.item())?;
    check_length("output", output.len(), piece.map_or(output.len(), AnyView::len))?;
    let chunks = input.footprint()?.output(&output).split(stream, Default::default(), None)?;
    let chunks = chunks.unwrap_or(Chunks::whole(output.len()));
    *carry = scanned(stream, carry.clone(), (input, chunks), output, prefix)?;
    Ok(())
}

/// The input, or else the output for reading in chunks.
#[inline]
pub(super) fn input_of<'a>(input: Option<AnyView<'a>>, output: &AnyViewMut<'a>) -> Items<'a> {
    // SAFETY: a chunk is uploaded before it is written, or else `apart` has it scanned in place.
    Items::Stored(input.unwrap_or(unsafe { output.alias() }))
}

/// The items, unless they are the output itself.
fn apart<'a>(items: AnyView<'a>, output: &AnyViewMut) -> Option<AnyView<'a>> {
    (items.bytes().raw_address() != output.as_view().bytes().raw_address()).then_some(items)
}

/// The chunks of a scan that needs them, and can go in them.
#[inline]
pub(super) fn split(
    stream: &Stream,
    input: Items,
    output: &AnyViewMut,
    options: &Options<&[u8], AnyOp>,
) -> Result<Option<Chunks>> {
    let segments = match options.parts {
        Parts::Whole => None,
        Parts::Segments(segments) => Some(segments),
        Parts::Heads(_) => return Ok(None),
    };
    let chunks = input.footprint()?.output(output).split(stream, options.length, segments)?;
    Ok(chunks.filter(|chunks| chunks.has_rows() || matches!(options.op, AnyOp::BuiltIn(_))))
}

/// `options` have been checked.
pub(super) fn scan_in_chunks(
    stream: &Stream,
    (input, chunks): (Items, Chunks),
    mut output: AnyViewMut,
    prefix: Prefix,
    options: Options<&[u8], AnyOp>,
) -> Result<()> {
    let (AnyOp::BuiltIn(op), false) = (options.op, chunks.has_rows()) else {
        return input.for_each_chunk(stream, chunks, &mut |range, items| {
            let (options, output) =
                (options.segments(chunks.rows_of(&range, 0)?.0), output.part(range)?);
            job::scan(stream, apart(items, &output), output, prefix, options)
        });
    };
    let carry = options
        .initial
        .into_iter()
        .try_fold(AnyCarry::new(op, output.item())?, AnyCarry::initial)?;
    let carry = if options.direction == Direction::Backward { carry.backward() } else { carry };
    scanned(stream, carry, (input, chunks), output, prefix).map(drop)
}

fn scanned(
    stream: &Stream,
    mut carry: AnyCarry,
    (input, chunks): (Items, Chunks),
    mut output: AnyViewMut,
    prefix: Prefix,
) -> Result<AnyCarry> {
    input.for_each_chunk(stream, chunks.directed(carry.is_backward), &mut |range, items| {
        let (mut output, mut start, mut scanned) = (output.part(range)?, 0, 0);
        for block in blocks_of(stream, &carry, items)? {
            if start == scanned {
                let aligned = 1usize.checked_shl(carry.items().end.trailing_zeros());
                scanned = aligned
                    .filter(|_| carry.rounds())
                    .map_or(items.len(), |most| items.len().min(start + most));
                let run = placed(&carry, start..scanned, items.len());
                scan_run(stream, &carry, items.slice(run.clone())?, output.part(run)?, prefix)?;
            }
            start += block.len as usize;
            carry.push(block);
        }
        Ok(())
    })?;
    Ok(carry)
}

fn scan_run(
    stream: &Stream,
    carry: &AnyCarry,
    items: AnyView,
    output: AnyViewMut,
    prefix: Prefix,
) -> Result<()> {
    let (exclusive, mut earlier) = (prefix == Prefix::Exclusive, carry.earlier());
    let mut built_in = carry.plan(items.item().number("piece")?, exclusive);
    if !carry.rounds() {
        built_in.seed = carry.fold(built_in.seed, &std::mem::take(&mut earlier));
    }
    let plan = ScanPlan {
        fold: built_in.fold,
        seed: built_in.seed,
        exclusive,
        backward: carry.is_backward,
    };
    let input = apart(items, &output);
    let operands = match input {
        Some(input) => [input.to_read("piece"), output.into_write("output")],
        None => [Operand::ABSENT, output.into_update("piece")],
    };
    stream.submit(ScanRun { plan, earlier, len: items.len(), in_place: input.is_none() }, operands)
}

/// A scan of no more items than the last of the blocks before them has.
struct ScanRun {
    plan: ScanPlan,
    earlier: Vec<Block>,
    len: usize,
    in_place: bool,
}

impl Job<2> for ScanRun {
    const NAME: &str = "scan of a piece";

    fn run_on_cpu(&self, cpu: &mut Cpu, [input, output]: [HostArray; 2]) -> Result<()> {
        let (len, fold) = (self.len, self.plan.fold);
        let output = output.address(len * fold.output.size());
        let input = if self.in_place { output } else { input.address(len * fold.input.size()) };
        // SAFETY: both have `len` items, and the entry checked their types, and so their alignment.
        unsafe { cpu::scan(cpu, &self.plan, &self.earlier, input, output, len) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [input, output]: [Address; 2]) -> Result<()> {
        let input = if self.in_place { output } else { input };
        // SAFETY: the operands have the plan's types and this length.
        unsafe { cuda::scan_after(gpu, &self.plan, &self.earlier, [input, output], self.len) }
    }
}
