//! Scans and reductions.

use bytemuck::bytes_of;
use upsweep::dynamic::{self, AnyOp, Prefix};
use upsweep::{ElementType, Op, Pitched, reduce, scan};
use upsweep_compat::{Arrays, Result};

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm, option};

/// CUDPP's identity of a float minimum or maximum, where Upsweep's is an infinity.
fn finite_identity(op: Op, element: ElementType) -> Option<&'static [u8]> {
    match (op, element) {
        (Op::Min, ElementType::F32) => Some(bytes_of(&f32::MAX)),
        (Op::Max, ElementType::F32) => Some(bytes_of(&f32::MIN)),
        (Op::Min, ElementType::F64) => Some(bytes_of(&f64::MAX)),
        (Op::Max, ElementType::F64) => Some(bytes_of(&f64::MIN)),
        _ => None,
    }
}

/// What is scanned by itself.
#[derive(Clone, Copy)]
enum Parts {
    Whole,
    Rows(Pitched),
    Heads(In),
}

fn scan(
    plan: &Settings,
    arrays: &Arrays,
    (output, input, len): (Out, In, usize),
    parts: Parts,
) -> Result {
    let (config, element) = (plan.config, plan.config.element()?);
    let (op, is_exclusive) = (config.op()?, config.has(option::EXCLUSIVE));
    let mut items = arrays.any_output(output, len, element)?;
    let input = (input != output).then(|| arrays.any_input(input, len, element)).transpose()?;
    let flags;
    let mut options = scan::Options::new(AnyOp::BuiltIn(op)).direction(config.direction());
    if let Some(identity) = finite_identity(op, element).filter(|_| is_exclusive) {
        options = options.initial(identity);
    }
    let options = match parts {
        Parts::Whole => options,
        Parts::Rows(rows) => options.segments(rows),
        Parts::Heads(pointer) => {
            flags = arrays.input::<u32>(pointer, len)?;
            options.heads(&flags)
        }
    };
    let input = input.as_ref().map(|input| input.view());
    let prefix = if is_exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
    Ok(dynamic::scan(arrays.stream, input, items.view_mut(), prefix, options)?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppScan(plan: Handle, output: Out, input: In, len: usize) -> Status {
    // SAFETY: arrays of `len` items are one row of that length.
    unsafe { cudppMultiScan(plan, output, input, len, 1) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppMultiScan(
    plan: Handle,
    output: Out,
    input: In,
    len: usize,
    rows: usize,
) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        if rows <= 1 {
            return scan(plan, arrays, (output, input, len * rows), Parts::Whole);
        }
        let rows = Pitched::new(len, rows, plan.row_pitch)?;
        scan(plan, arrays, (output, input, rows.span()), Parts::Rows(rows))
    };
    // SAFETY: `cudpp.h` asks for arrays that span the rows, at the plan's pitch.
    unsafe { run(plan, algorithm::SCAN, &[output, input], &body) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSegmentedScan(
    plan: Handle,
    output: Out,
    input: In,
    flags: In,
    len: usize,
) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        scan(plan, arrays, (output, input, len), Parts::Heads(flags))
    };
    // SAFETY: `cudpp.h` asks for `len` items in each array, and as many flags.
    unsafe { run(plan, algorithm::SEGMENTED_SCAN, &[output, input, flags], &body) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppReduce(plan: Handle, output: Out, input: In, len: usize) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        // CUDPP adds if it does not know the operator, so a program may never have set it.
        let op = plan.config.op().unwrap_or(Op::Add);
        let element = plan.config.element()?;
        let (mut total, input) =
            (arrays.any_output(output, 1, element)?, arrays.any_input(input, len, element)?);
        let mut options = reduce::Options::new(AnyOp::BuiltIn(op));
        if let Some(identity) = finite_identity(op, element).filter(|_| len == 0) {
            options = options.initial(identity);
        }
        Ok(dynamic::reduce(arrays.stream, input.view(), None, total.view_mut(), options)?)
    };
    // SAFETY: `cudpp.h` asks for `len` items, and an output of one.
    unsafe { run(plan, algorithm::REDUCE, &[output, input], &body) }
}
