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
    let (config, (element, bytes)) = (plan.config, plan.config.elements(len)?);
    let (op, is_exclusive) = (config.op()?, config.has(option::EXCLUSIVE));
    let mut items = arrays.output(output, bytes)?;
    let input = (input != output).then(|| arrays.input(input, bytes)).transpose()?;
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
    let input = input.as_ref().map(|input| input.of(element)).transpose()?;
    let prefix = if is_exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
    Ok(dynamic::scan(arrays.stream, input, items.of(element)?, prefix, options)?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppScan(plan: Handle, output: Out, input: In, len: usize) -> Status {
    // SAFETY: the crate's contract.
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
    // SAFETY: the crate's contract.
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
    // SAFETY: the crate's contract.
    unsafe { run(plan, algorithm::SEGMENTED_SCAN, &[output, input, flags], &body) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppReduce(plan: Handle, output: Out, input: In, len: usize) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        // CUDPP adds if it does not know the operator, so a program may never have set it.
        let op = plan.config.op().unwrap_or(Op::Add);
        let (element, bytes) = plan.config.elements(len)?;
        let (mut total, input) =
            (arrays.output(output, element.size())?, arrays.input(input, bytes)?);
        let mut options = reduce::Options::new(AnyOp::BuiltIn(op));
        if let Some(identity) = finite_identity(op, element).filter(|_| len == 0) {
            options = options.initial(identity);
        }
        Ok(dynamic::reduce(arrays.stream, input.of(element)?, None, total.of(element)?, options)?)
    };
    // SAFETY: the crate's contract.
    unsafe { run(plan, algorithm::REDUCE, &[output, input], &body) }
}
