//! Inclusive sums into a second array, against CUB's `DeviceScan`.

use anyhow::Result;
use upsweep::{Buffer, Element, Number, Op, scan};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern;
use crate::case::{Case, Race, Target, float_sum_bound, length_name};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |name: &str, length, target, race: fn(&Gpu, usize) -> Result<Race>| {
        let name = format!("scan {name} {}", length_name(length));
        Case::race(name, target, move |gpu| race(gpu, length))
    };
    vec![
        case("u32", 1 << 28, Target::ratio(1.05, 1.2), exact_sums::<u32>),
        case("f32", 1 << 28, Target::ratio(1.12, 1.2), floats),
        case("u64", 1 << 28, Target::ratio(1.0, 1.08), exact_sums::<u64>),
        case("f64", 1 << 28, Target::None, exact_sums::<f64>),
        case("u8", 1 << 28, Target::ratio(2.0, 2.7), exact_sums::<u8>),
        case("u32", 1 << 20, Target::ratio(1.0, 2.0), exact_sums::<u32>),
        case("f32", 1 << 20, Target::None, floats),
        case("u32", 1 << 16, Target::ratio(1.0, 2.0), exact_sums::<u32>),
        case("u32 backward", (1 << 28) - 1, Target::None, backward),
    ]
}

fn exact_sums<T: Number>(gpu: &Gpu, length: usize) -> Result<Race> {
    let routine = format!("scan_{}", T::TYPE);
    let routines: &[&str] =
        if size_of::<T>() == 1 { &[&routine, "scan_u8_narrow"] } else { &[&routine] };
    let ours = |input: &Buffer<T>, output: &mut Buffer<T>| {
        scan::inclusive(&gpu.stream, input, output, Op::Add)
    };
    // SAFETY: the routines are named after `T`.
    unsafe { check_and_race(gpu, length, routines, ours) }
}

fn backward(gpu: &Gpu, length: usize) -> Result<Race> {
    let ours = |input: &Buffer<u32>, output: &mut Buffer<u32>| {
        let options = scan::Options::new(Op::Add).direction(scan::Direction::Backward);
        scan::inclusive(&gpu.stream, input, output, options)
    };
    // SAFETY: the routine scans u32.
    unsafe { check_and_race(gpu, length, &["scan_backward_u32"], ours) }
}

/// CUB's float sums change from run to run, so ours are held to sums in f64 instead.
fn floats(gpu: &Gpu, length: usize) -> Result<Race> {
    let ours = |input: &Buffer<f32>, output: &mut Buffer<f32>| {
        scan::inclusive(&gpu.stream, input, output, Op::Add)
    };
    let input = gpu.generate(Pattern::UnitFloats, length)?;
    let mut output = gpu.stream.zeros(length)?;
    let exact = gpu.stream.zeros::<f64>(length)?;
    // SAFETY: the routine scans f32 into as many f64.
    unsafe { gpu.run_cub("scan_f32_into_f64", Operands::new(&input, &exact)) }?;
    ours(&input, &mut output)?;
    gpu.require_close(&output, &exact, float_sum_bound(length))?;
    // SAFETY: the routine scans f32.
    unsafe { race(gpu, &input, &mut output, &["scan_f32"], ours) }
}

/// # Safety
///
/// `routines` must scan `T` into `T`.
pub(super) unsafe fn check_and_race<T: Element>(
    gpu: &Gpu,
    length: usize,
    routines: &[&str],
    ours: impl Fn(&Buffer<T>, &mut Buffer<T>) -> upsweep::Result<()>,
) -> Result<Race> {
    let input = gpu.summands(length)?;
    let mut output = gpu.stream.zeros(length)?;
    let expected = gpu.stream.zeros::<T>(length)?;
    // SAFETY: the caller's promise; the arrays are equally long.
    unsafe { gpu.run_cub(routines[0], Operands::new(&input, &expected)) }?;
    ours(&input, &mut output)?;
    gpu.require_equal("sums", &output, &expected)?;
    // SAFETY: as above.
    unsafe { race(gpu, &input, &mut output, routines, ours) }
}

/// # Safety
///
/// `routines` must scan `T` into `T`, and the arrays be equally long.
unsafe fn race<T: Element>(
    gpu: &Gpu,
    input: &Buffer<T>,
    output: &mut Buffer<T>,
    routines: &[&str],
    ours: impl Fn(&Buffer<T>, &mut Buffer<T>) -> upsweep::Result<()>,
) -> Result<Race> {
    Ok(Race {
        // SAFETY: the caller's promise.
        peer: unsafe { gpu.time_cub(routines, Operands::new(input, output), || Ok(())) }?,
        our_seconds: median(|| gpu.clock(|| ours(input, output)))?,
        floor_seconds: Some(gpu.time_copy(input)?),
    })
}
