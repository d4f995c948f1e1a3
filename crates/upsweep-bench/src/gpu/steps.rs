//! The small steps: reduce by key and histogram against CUB, gather and search against Thrust.

use anyhow::{Result, ensure};
use upsweep::sort::{self, Order};
use upsweep::{Buffer, Custom, Integer, Op, histogram, map, permute, runs, scan, search};

use super::cub::Operands;
use super::{Gpu, Pattern};
use crate::case::{Case, Peer, Race, Rig, Target};
use crate::lengths::{Lengths, head_flags};
use crate::timing::median;

const LENGTH: usize = Gpu::LARGE;
const TARGET: Target = Target::ratio(1.0, 1.3);

pub fn cases() -> Vec<Case<Gpu>> {
    let by_key = [Lengths::About(100), Lengths::About(4), Lengths::Mixed].map(|lengths| {
        Case::race(format!("reduce by key u32, {lengths} 2^28"), TARGET, move |gpu| {
            reduce_by_key(gpu, lengths)
        })
    });
    let others = [
        Case::race("histogram u8, 256 bins 2^28", TARGET, |gpu: &Gpu| {
            count_bins(gpu, gpu.uniform::<u8>(LENGTH)?)
        }),
        Case::race("histogram u8, all equal 2^28", Target::None, |gpu: &Gpu| {
            count_bins(gpu, gpu.generate::<u8>(Pattern::AllEqual, LENGTH)?)
        }),
        Case::race("histogram u32, 256 bins 2^28", TARGET, |gpu| {
            count_bins(gpu, uniform_below(gpu, 256)?)
        }),
        Case::race("gather u32, at random 2^28", TARGET, |gpu| {
            gather(gpu, uniform_below(gpu, LENGTH as u32)?)
        }),
        Case::race("gather u32, in order 2^28", Target::None, |gpu: &Gpu| {
            gather(gpu, gpu.generate(Pattern::Indices, LENGTH)?)
        }),
        Case::race("sorted search u32 2^28", TARGET, lower_bound),
    ];
    by_key.into_iter().chain(others).collect()
}

fn uniform_below(gpu: &Gpu, bound: u32) -> Result<Buffer<u32>> {
    const REMAINDER: &str = "using Item = unsigned; using Output = unsigned;
        struct Function { Item bound; Output operator()(Item word) const { return word % bound; } };";
    // SAFETY: the snippet reads only its item and its field.
    let remainder =
        unsafe { Custom::new(move |word: u32| word % bound).with_cuda(REMAINDER, bound) };
    let mut items = gpu.stream.zeros(LENGTH)?;
    map::unary(&gpu.stream, &gpu.uniform(LENGTH)?, &remainder, &mut items, Default::default())?;
    Ok(items)
}

/// # Safety
/// The operands must suit the routine.
unsafe fn race(
    gpu: &Gpu,
    routine: &str,
    operands: Operands,
    mut ours: impl FnMut() -> upsweep::Result<()>,
) -> Result<Race> {
    // SAFETY: the caller's contract.
    let peer = unsafe { gpu.time_cub(&[routine], operands, || Ok(())) }?;
    Ok(Race { peer, our_seconds: median(|| gpu.clock(&mut ours))?, floor_seconds: None })
}

fn of_thrust(race: Race) -> Race {
    Race { peer: Peer { name: race.peer.name.replace("CUB", "Thrust"), ..race.peer }, ..race }
}

fn reduce_by_key(gpu: &Gpu, lengths: Lengths) -> Result<Race> {
    let (stream, offsets) = (&gpu.stream, lengths.offsets(LENGTH));
    let (mut keys, values) = (stream.zeros::<u32>(LENGTH)?, gpu.uniform::<u32>(LENGTH)?);
    scan::inclusive(stream, &head_flags(&offsets), &mut keys, Op::Add)?;
    let zeros = || stream.zeros::<u32>(LENGTH);
    let (mut run_keys, mut sums, expected_keys, expected_sums) =
        (zeros()?, zeros()?, zeros()?, zeros()?);
    let (mut count, peer_count) = (stream.zeros::<u32>(1)?, stream.zeros::<u32>(1)?);
    let operands = Operands::new(&keys, &expected_keys)
        .with_values(&values, &expected_sums)
        .with_segments(&peer_count);
    // SAFETY: the routine takes four arrays of u32, equally long, and a count.
    let race = unsafe {
        race(gpu, "reduce_by_key_u32", operands, || {
            runs::reduce_by_key_into(
                stream,
                &keys,
                &values,
                &mut run_keys,
                &mut sums,
                &mut count,
                Op::Add,
            )
        })
    }?;
    gpu.require_equal("keys", &run_keys, &expected_keys)?;
    gpu.require_equal("sums", &sums, &expected_sums)?;
    ensure!(count.to_vec()? == peer_count.to_vec()?, "the count differs from the peer's");
    Ok(race)
}

fn count_bins<B: Integer>(gpu: &Gpu, bins: Buffer<B>) -> Result<Race> {
    let (mut counts, expected) = (gpu.stream.zeros::<u32>(256)?, gpu.stream.zeros::<u32>(256)?);
    let (routine, operands) = (format!("histogram_{}", B::TYPE), Operands::new(&bins, &expected));
    // SAFETY: the routine is named after `B`, and takes 256 counts.
    let race = unsafe {
        race(gpu, &routine, operands, || {
            histogram::count(&gpu.stream, &bins, &mut counts, Default::default())
        })
    }?;
    gpu.require_equal("counts", &counts, &expected)?;
    Ok(race)
}

fn gather(gpu: &Gpu, indices: Buffer<u32>) -> Result<Race> {
    let (stream, input) = (&gpu.stream, gpu.uniform::<u32>(LENGTH)?);
    let (mut output, expected) = (stream.zeros::<u32>(LENGTH)?, stream.zeros::<u32>(LENGTH)?);
    let operands = Operands::new(&input, &expected).with_values(&indices, &indices);
    // SAFETY: the routine takes equally long arrays of u32, and the indices are in range.
    let race = unsafe {
        race(gpu, "gather_u32", operands, || {
            permute::gather(stream, &input, &indices, &mut output, Default::default())
        })
    }?;
    gpu.require_equal("items", &output, &expected)?;
    Ok(of_thrust(race))
}

/// As many needles as keys, in random order.
fn lower_bound(gpu: &Gpu) -> Result<Race> {
    let (stream, needles) = (&gpu.stream, uniform_below(gpu, u32::MAX - 4)?);
    let (mut keys, mut places, expected) =
        (stream.zeros(LENGTH)?, stream.zeros::<u32>(LENGTH)?, stream.zeros::<u32>(LENGTH)?);
    sort::keys_into(stream, &needles, &mut keys, Order::Ascending)?;
    let operands = Operands::new(&keys, &expected).with_values(&needles, &needles);
    // SAFETY: the routine takes equally long arrays of u32.
    let race = unsafe {
        race(gpu, "lower_bound_u32", operands, || {
            search::lower_bound(stream, &keys, &needles, &mut places, Order::Ascending)
        })
    }?;
    gpu.require_equal("places", &places, &expected)?;
    Ok(of_thrust(race))
}
