//! Host arrays of four times the GPU's memory limit, against the same call with no limit.

use anyhow::{Result, ensure};
use upsweep::sort::{self, Order};
use upsweep::{Op, Stream, scan};

use super::Gpu;
use crate::case::{Case, Peer, Race, Rig, Target};
use crate::timing::wall_clock;

type Call = fn(&Stream, &mut [u32]) -> upsweep::Result<()>;

pub fn cases() -> Vec<Case<Gpu>> {
    let scan: Call = |stream, items| scan::inclusive_in_place(stream, items, Op::Add);
    let sort: Call = |stream, keys| sort::keys(stream, keys, Order::Ascending);
    vec![
        Case::race("host scan u32 2^28, 4 times the limit", Target::ratio(0.9, 1.7), move |gpu| {
            race(gpu, scan)
        }),
        Case::race("host sort u32 2^28, 4 times the limit", Target::ratio(0.4, 0.8), move |gpu| {
            race(gpu, sort)
        }),
    ]
}

fn race(gpu: &Gpu, call: Call) -> Result<Race> {
    let (input, device) = (gpu.uniform::<u32>(Gpu::LARGE)?.to_vec()?, gpu.stream.device());
    let median_within = |limit| {
        let (stream, mut items, mut seconds) = (device.stream()?, input.clone(), [0.0; 5]);
        device.set_memory_limit(limit);
        let timed = seconds.iter_mut().try_for_each(|seconds| {
            items.copy_from_slice(&input);
            wall_clock(|| call(&stream, &mut items)).map(|taken| *seconds = taken)
        });
        device.set_memory_limit(None);
        seconds.sort_by(f64::total_cmp);
        timed.map(|()| (seconds[2], items))
    };
    let (seconds, expected) = median_within(None)?;
    let (our_seconds, items) =
        median_within(Some(device.memory_usage().live + size_of_val(&input[..]) / 4))?;
    ensure!(items == expected, "the results differ");
    let peer = Peer { name: "ours in one piece".into(), seconds };
    Ok(Race { our_seconds, peer, floor_seconds: None })
}
