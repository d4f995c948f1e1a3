//! Scans and reductions.

use upsweep::{ElementType, Number, Op, Pitched, reduce, scan};
use upsweep_compat::{Arrays, Result};

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Configuration, Handle, In, Out, algorithm, option};

/// CUDPP's identity of a float minimum or maximum, where Upsweep's is an infinity.
fn finite_identity<T: Number>(op: Op) -> Option<T> {
    let sign: i8 = match op {
        Op::Min => 1,
        Op::Max => -1,
        _ => return None,
    };
    match T::TYPE {
        ElementType::F32 => bytemuck::try_cast(f32::MAX * f32::from(sign)).ok(),
        ElementType::F64 => bytemuck::try_cast(f64::MAX * f64::from(sign)).ok(),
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

fn scan_as<T: Number>(
    config: &Configuration,
    arrays: &Arrays,
    (output, input, len): (Out, In, usize),
    parts: Parts,
) -> Result {
    let (op, is_exclusive) = (config.op()?, config.has(option::EXCLUSIVE));
    let mut items = arrays.output::<T>(output, len)?;
    let input = (input != output).then(|| arrays.input::<T>(input, len)).transpose()?;
    let flags;
    let mut options = scan::Options::new(op).direction(config.direction());
    if let Some(identity) = finite_identity(op).filter(|_| is_exclusive) {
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
    Ok(match (&input, is_exclusive) {
        (Some(input), true) => scan::exclusive(arrays.stream, input, &mut items, options),
        (Some(input), false) => scan::inclusive(arrays.stream, input, &mut items, options),
        (None, true) => scan::exclusive_in_place(arrays.stream, &mut items, options),
        (None, false) => scan::inclusive_in_place(arrays.stream, &mut items, options),
    }?)
}

fn scan(plan: &Settings, arrays: &Arrays, items: (Out, In, usize), parts: Parts) -> Result {
    with_datatype!(plan.config, T => scan_as::<T>(&plan.config, arrays, items, parts))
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

fn reduce_as<T: Number>(arrays: &Arrays, op: Op, output: Out, input: In, len: usize) -> Result {
    let mut total = arrays.output::<T>(output, 1)?;
    let mut options = reduce::Options::new(op);
    if let Some(identity) = finite_identity(op).filter(|_| len == 0) {
        options = options.initial(identity);
    }
    Ok(reduce::all_into(arrays.stream, &arrays.input::<T>(input, len)?, &mut total, options)?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppReduce(plan: Handle, output: Out, input: In, len: usize) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        // CUDPP adds if it does not know the operator, so a program may never have set it.
        let op = plan.config.op().unwrap_or(Op::Add);
        with_datatype!(plan.config, T => reduce_as::<T>(arrays, op, output, input, len))
    };
    // SAFETY: the crate's contract.
    unsafe { run(plan, algorithm::REDUCE, &[output, input], &body) }
}
