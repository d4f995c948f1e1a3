//! The merge of two sorted arrays against CUB's, and their intersection against Thrust's.

use anyhow::{Result, ensure};
use upsweep::merge::{self, SetOperation};
use upsweep::sort::{self, Options, Order};
use upsweep::{Buffer, Pitched};

use super::Gpu;
use super::harness::Pattern;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::timing::median;

const LENGTH: usize = 1 << 27;

pub fn cases() -> Vec<Case<Gpu>> {
    let (mut cases, length) = (Vec::new(), length_name(LENGTH));
    for (name, pattern) in [("", Pattern::Uniform), (" ties", Pattern::Low16Bits)] {
        let race = |what: &str, target, race: fn(&Gpu, Pattern) -> Result<Race>| {
            let name = format!("merge {what} u32 2 x {length}{name}");
            Case::race(name, target, move |gpu| race(gpu, pattern))
        };
        cases.push(race("keys", Target::ratio(1.0, 1.15), merged));
        cases.push(race("intersection", Target::ratio(1.2, 2.0), intersected));
    }
    for width in [8, 1024] {
        let name = format!("merge keys u32 2 x {length} in rows of {width}");
        cases.push(Case::race(name, Target::None, move |gpu| merged_rows(gpu, width)));
    }
    cases
}

/// NVIDIA has no such merge, so the peer is a sort of the joined rows.
fn merged_rows(gpu: &Gpu, width: usize) -> Result<Race> {
    let (stream, both) = (&gpu.stream, gpu.generate::<u32>(Pattern::Uniform, 2 * LENGTH)?);
    let (rows, joined) =
        (Pitched::dense(width, LENGTH / width)?, Pitched::dense(2 * width, LENGTH / width)?);
    let halves = Pitched::new(width, LENGTH / width, 2 * width)?;
    let half = |first: usize| -> Result<Buffer<u32>> {
        let mut keys = stream.zeros(LENGTH)?;
        stream.copy_2d(both.slice(first..)?, halves, &mut keys, rows)?;
        sort::keys(stream, &mut keys, Options::default().segments(rows))?;
        Ok(keys)
    };
    let (lefts, rights) = (half(0)?, half(width)?);
    let (mut output, mut expected) = (stream.zeros(2 * LENGTH)?, stream.zeros(2 * LENGTH)?);
    let (sorting, merging) =
        (Options::default().segments(joined), merge::Options::default().segments(rows, rows));
    let seconds = median(|| gpu.clock(|| sort::keys_into(stream, &both, &mut expected, sorting)))?;
    let our_seconds =
        median(|| gpu.clock(|| merge::keys(stream, &lefts, &rights, &mut output, merging)))?;
    gpu.require_equal("keys", &output, &expected)?;
    let peer = Peer { name: "our sort".into(), seconds };
    Ok(Race { our_seconds, peer, floor_seconds: Some(gpu.time_copy(&output)?) })
}

fn inputs(gpu: &Gpu, pattern: Pattern) -> Result<[Buffer<u32>; 2]> {
    let both = gpu.generate::<u32>(pattern, 2 * LENGTH)?;
    let sorted =
        |start| sort::sorted(&gpu.stream, both.slice(start..start + LENGTH)?, Options::default());
    Ok([sorted(0)?, sorted(LENGTH)?])
}

fn merged(gpu: &Gpu, pattern: Pattern) -> Result<Race> {
    let (stream, [lefts, rights]) = (&gpu.stream, inputs(gpu, pattern)?);
    let (mut output, expected) = (stream.zeros(2 * LENGTH)?, stream.zeros(2 * LENGTH)?);
    let mut call = gpu.selection_call(&lefts, Some(&rights), &expected)?;
    // SAFETY: the inputs have one length, and the output has room for both.
    let peer = unsafe { gpu.time_selection_peer("CUB 3.6", &["merge_u32".into()], &mut call) }?;
    let our_seconds = median(|| {
        gpu.clock(|| merge::keys(stream, &lefts, &rights, &mut output, Order::Ascending))
    })?;
    gpu.require_equal("keys", &output, &expected)?;
    Ok(Race { our_seconds, peer, floor_seconds: Some(gpu.time_copy(&output)?) })
}

fn intersected(gpu: &Gpu, pattern: Pattern) -> Result<Race> {
    let (stream, [lefts, rights]) = (&gpu.stream, inputs(gpu, pattern)?);
    let (mut output, expected) = (stream.zeros(LENGTH)?, stream.zeros(LENGTH)?);
    let (mut call, mut count) =
        (gpu.selection_call(&lefts, Some(&rights), &expected)?, stream.zeros::<u32>(1)?);
    // SAFETY: the inputs and the output have one length.
    let peer =
        unsafe { gpu.time_selection_peer("Thrust 3.6", &["intersect_u32".into()], &mut call) }?;
    let (common, order) = (SetOperation::Intersection, Order::Ascending);
    let our_seconds = median(|| {
        gpu.clock(|| {
            merge::sets_into(stream, &lefts, &rights, common, &mut output, &mut count, order)
        })
    })?;
    ensure!(count.to_vec()? == [call.count], "the count differs from the peer's");
    gpu.require_equal("keys", &output, &expected)?;
    Ok(Race { our_seconds, peer, floor_seconds: None })
}
