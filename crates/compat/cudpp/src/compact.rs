//! Compaction, and the reversal that it also gives.

use upsweep::dynamic::{self, AnyBuffer, AnyView, AnyViewMut};
use upsweep::scan::Direction;
use upsweep::{Stream, compact};
use upsweep_compat::{Arrays, Result, is_ordinary};

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm};

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppCompact(
    plan: Handle,
    output: Out,
    count: Out,
    input: In,
    flags: In,
    len: usize,
) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        let (stream, direction) = (arrays.stream, plan.config.direction());
        // The output needs room only for what is kept, and a host slice must not claim more.
        let output_len = if is_ordinary(output)? {
            let flags = arrays.input::<u32>(flags, len)?;
            compact::by_flags(stream, &flags, &flags, &mut [0u32; 0], direction)?
        } else {
            len
        };
        let mut count = arrays.output::<u64>(count, 1)?;
        let element = plan.config.element()?;
        let mut kept = arrays.any_output(output, output_len, element)?;
        let (input, flags) =
            (arrays.any_input(input, len, element)?, arrays.input::<u32>(flags, len)?);
        let (input, flags, count) =
            (input.view(), AnyView::new(&flags), AnyViewMut::new(&mut count));
        Ok(dynamic::compact(stream, input, flags, kept.view_mut(), count, direction.into())?)
    };
    // SAFETY: `cudpp.h` asks for `len` items and flags, one count, and an output for those kept.
    unsafe { run(plan, algorithm::COMPACT, &[output, count, input, flags], &body) }
}

/// `items` from last to first: a backward compaction that keeps them all.
pub fn reversed(stream: &Stream, items: AnyView) -> Result<AnyBuffer> {
    let (mut all, mut count) = (stream.zeros::<u8>(items.len())?, stream.zeros::<u64>(1)?);
    stream.fill(&mut all, 1)?;
    let mut output = AnyBuffer::zeros(stream, items.item(), items.len())?;
    let (all, count) = (AnyView::new(&all), AnyViewMut::new(&mut count));
    dynamic::compact(stream, items, all, output.view_mut(), count, Direction::Backward.into())?;
    Ok(output)
}
