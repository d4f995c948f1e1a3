//! Multisplits, against CUB's radix sort on the same low bits, which gives no offsets.

use anyhow::Result;
use upsweep::Custom;
use upsweep::split::{self, Buckets};

use super::Gpu;
use super::cub::Operands;
use super::harness::Pattern::{self, *};
use crate::case::{Case, Race, Rig, Target, length_name};
use crate::timing::median;

const LOW_BITS: &str = "
    using Item = unsigned;
    struct Function {
        unsigned mask;
        unsigned operator()(Item key) const { return key & mask; }
    };";

pub fn cases() -> Vec<Case<Gpu>> {
    let name = |name: &str| format!("split {name} {}", length_name(Gpu::LARGE));
    let by_bits = |label, pattern, bits, target| {
        Case::race(name(label), target, move |gpu| keys(gpu, pattern, bits, (0..bits).into()))
    };
    vec![
        by_bits("u32 32 buckets", Uniform, 5, Target::ratio(1.5, 1.7)),
        by_bits("u32 32 buckets all equal", AllEqual, 5, Target::None),
        by_bits("u32 2 buckets", Uniform, 1, Target::None),
        by_bits("u32 256 buckets", Uniform, 8, Target::None),
        by_bits("u32 65536 buckets", Uniform, 16, Target::None),
        Case::race(name("u32 32 buckets by function"), Target::None, |gpu| {
            // SAFETY: the snippet reads only its item and its field.
            let function = unsafe { Custom::new(|key: u32| key & 31).with_cuda(LOW_BITS, 31u32) };
            keys(gpu, Uniform, 5, (&function).into())
        }),
        Case::race(name("u32+u32 32 buckets"), Target::None, pairs),
    ]
}

fn keys(gpu: &Gpu, pattern: Pattern, bits: u32, buckets: Buckets<u32>) -> Result<Race> {
    let (stream, keys) = (&gpu.stream, gpu.generate::<u32>(pattern, Gpu::LARGE)?);
    let (mut ours, expected) = (stream.zeros::<u32>(Gpu::LARGE)?, stream.zeros(Gpu::LARGE)?);
    let mut offsets = stream.zeros::<u32>((1 << bits) + 1)?;
    let (routine, operands) = (format!("split_{bits}_bits"), Operands::new(&keys, &expected));

    // SAFETY: the routine takes two equally long arrays of u32.
    unsafe { gpu.run_cub(&routine, operands) }?;
    split::keys(stream, &keys, &mut ours, &mut offsets, buckets.clone())?;
    gpu.require_equal("keys", &ours, &expected)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[&routine], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| split::keys(stream, &keys, &mut ours, &mut offsets, buckets.clone()))
        })?,
        // Counting reads the keys once more.
        floor_seconds: Some(1.5 * gpu.time_copy(&keys)?),
    })
}

/// Each value is its key's position.
fn pairs(gpu: &Gpu) -> Result<Race> {
    const ROUTINE: &str = "split_pairs_5_bits";
    let (stream, zeros) = (&gpu.stream, || gpu.stream.zeros::<u32>(Gpu::LARGE));
    let (keys, values) =
        (gpu.uniform::<u32>(Gpu::LARGE)?, gpu.generate::<u32>(Indices, Gpu::LARGE)?);
    let (mut our_keys, mut our_values, peer_keys, peer_values) =
        (zeros()?, zeros()?, zeros()?, zeros()?);
    let mut offsets = stream.zeros::<u32>(33)?;
    let operands = Operands::new(&keys, &peer_keys).with_values(&values, &peer_values);

    // SAFETY: the routine takes four equally long arrays of u32.
    unsafe { gpu.run_cub(ROUTINE, operands) }?;
    split::pairs(stream, &keys, &values, &mut our_keys, &mut our_values, &mut offsets, 0..5)?;
    gpu.require_equal("keys", &our_keys, &peer_keys)?;
    gpu.require_equal("values", &our_values, &peer_values)?;

    Ok(Race {
        // SAFETY: as above.
        peer: unsafe { gpu.time_cub(&[ROUTINE], operands, || Ok(())) }?,
        our_seconds: median(|| {
            gpu.clock(|| {
                split::pairs(
                    stream,
                    &keys,
                    &values,
                    &mut our_keys,
                    &mut our_values,
                    &mut offsets,
                    0..5,
                )
            })
        })?,
        floor_seconds: Some(2.5 * gpu.time_copy(&keys)?),
    })
}
