//! The histogram of floats. Its peer is a sum, which reads the items as it does.

use anyhow::{Result, ensure};
use upsweep::histogram::{self, Bins, Options};
use upsweep::{Device, Op, Pitched, reduce};

use super::Gpu;
use super::harness::Pattern;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::timing::median;

const LENGTH: usize = 1 << 27;
/// The items that the CPU counts too.
const CHECKED: usize = 1 << 18;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |(name, are_even, width): (&str, bool, Option<usize>)| {
        let rows = width.map_or(String::new(), |width| format!(" in rows of {width}"));
        let name = format!("histogram f32 256 {name} bins {}{rows}", length_name(LENGTH));
        Case::race(name, Target::None, move |gpu| race(gpu, are_even, width))
    };
    let rows = [4096, CHECKED].map(|width| ("even", true, Some(width)));
    [("even", true, None), ("uneven", false, None)].into_iter().chain(rows).map(case).collect()
}

fn race(gpu: &Gpu, are_even: bool, width: Option<usize>) -> Result<Race> {
    let (stream, all) = (&gpu.stream, Options::default());
    let items = gpu.generate::<f32>(Pattern::NormalFloats, LENGTH)?;
    let edges = Vec::from_iter((-128..=128).map(|edge| (edge as f32 / 64.0).sinh()));
    let stored_edges = stream.upload(&edges)?;
    let [on_host, bins] = match are_even {
        true => [Bins::even(-4.0..=4.0); 2],
        false => [Bins::edges(&edges), Bins::edges(&stored_edges)],
    };
    let in_rows = |bins, len| match width {
        Some(width) => Pitched::dense(width, len / width).map(|rows| Bins::in_each(bins, rows)),
        None => Ok(bins),
    };
    let counts_of = |len: usize| 256 * width.map_or(1, |width| len / width);
    let (part, mut expected) = (items.slice(..CHECKED)?, vec![0; counts_of(CHECKED)]);
    let (cpu, mut counts) = (Device::cpu().stream()?, stream.zeros::<u32>(counts_of(LENGTH))?);
    histogram::count_floats(&cpu, &part.to_vec()?, in_rows(on_host, CHECKED)?, &mut expected, all)?;
    let first_counts = counts.slice_mut(..expected.len())?;
    histogram::count_floats(stream, part, in_rows(bins, CHECKED)?, first_counts, all)?;
    ensure!(counts.to_vec()?.starts_with(&expected), "the counts differ from the CPU's");

    let bins = in_rows(bins, LENGTH)?;
    let mut sum = stream.zeros::<f32>(1)?;
    let seconds = median(|| gpu.clock(|| reduce::all_into(stream, &items, &mut sum, Op::Add)))?;
    let count = || gpu.clock(|| histogram::count_floats(stream, &items, bins, &mut counts, all));
    let peer = Peer { name: "our sum".into(), seconds };
    Ok(Race { our_seconds: median(count)?, peer, floor_seconds: None })
}
