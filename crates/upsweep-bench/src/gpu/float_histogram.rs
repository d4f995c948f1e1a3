//! The histogram of floats. Its peer is a sum, which reads the items as it does.

use anyhow::{Result, ensure};
use upsweep::histogram::{self, Bins, Options};
use upsweep::{Device, Op, reduce};

use super::Gpu;
use super::harness::Pattern;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::timing::median;

const LENGTH: usize = 1 << 27;
/// The items that the CPU counts too.
const CHECKED: usize = 1 << 18;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |(name, are_even): (&str, bool)| {
        let name = format!("histogram f32 256 {name} bins {}", length_name(LENGTH));
        Case::race(name, Target::None, move |gpu| race(gpu, are_even))
    };
    [("even", true), ("uneven", false)].map(case).into()
}

fn race(gpu: &Gpu, are_even: bool) -> Result<Race> {
    let (stream, all) = (&gpu.stream, Options::default());
    let items = gpu.generate::<f32>(Pattern::NormalFloats, LENGTH)?;
    let edges = Vec::from_iter((-128..=128).map(|edge| (edge as f32 / 64.0).sinh()));
    let stored_edges = stream.upload(&edges)?;
    let [on_host, bins] = match are_even {
        true => [Bins::even(-4.0..=4.0); 2],
        false => [Bins::edges(&edges), Bins::edges(&stored_edges)],
    };
    let (part, mut counts, mut expected) =
        (items.slice(..CHECKED)?, stream.zeros::<u32>(256)?, [0; 256]);
    histogram::count_floats(
        &Device::cpu().stream()?,
        &part.to_vec()?,
        on_host,
        &mut expected,
        all,
    )?;
    histogram::count_floats(stream, part, bins, &mut counts, all)?;
    ensure!(counts.to_vec()? == expected, "the counts differ from the CPU's");

    let mut sum = stream.zeros::<f32>(1)?;
    let seconds = median(|| gpu.clock(|| reduce::all_into(stream, &items, &mut sum, Op::Add)))?;
    let count = || gpu.clock(|| histogram::count_floats(stream, &items, bins, &mut counts, all));
    let peer = Peer { name: "our sum".into(), seconds };
    Ok(Race { our_seconds: median(count)?, peer, floor_seconds: None })
}
