//! `upsweep demo`: a sort and a scan of one large array, checked against std and timed beside it.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use upsweep::sort::{self, Order};
use upsweep::{Buffer, Device, Op, Stream, scan};

use crate::data::{Array, Dtype};

const LENGTH: usize = 1 << 26;

pub fn run(device: &Device) -> Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{LENGTH} random u32 on {device} ({}), beside std on one thread", device.name())?;
    let stream = device.stream()?;
    let mut input = Array::zeros(Dtype::U32, LENGTH)?;
    fastrand::Rng::with_seed(1).fill(input.items_mut());

    let ours = |items: &mut Buffer<u32>| sort::keys(&stream, items, Order::Ascending);
    writeln!(out, "sort  {}", race(&stream, input.items(), ours, <[u32]>::sort_unstable)?)?;

    let ours = |items: &mut Buffer<u32>| scan::inclusive_in_place(&stream, items, Op::Add);
    writeln!(out, "scan  {}", race(&stream, input.items(), ours, running_sum)?)?;

    writeln!(out, "Both answers equal std's. The times are for data already on the device.")?;
    if device.cuda_ordinal().is_none() {
        writeln!(out, "`upsweep devices` tells whether a GPU can be used here.")?;
    }
    Ok(())
}

fn running_sum(items: &mut [u32]) {
    let mut sum = 0u32;
    for item in items {
        sum = sum.wrapping_add(*item);
        *item = sum;
    }
}

/// Times both ways of transforming `input`, checks that they agree, and describes their speeds.
fn race(
    stream: &Stream,
    input: &[u32],
    ours: impl Fn(&mut Buffer<u32>) -> upsweep::Result<()>,
    standard: fn(&mut [u32]),
) -> Result<String> {
    // The first call loads kernels and allocates scratch, so the second is timed.
    let mut items = stream.upload(input)?;
    ours(&mut items)?;
    stream.copy(input, &mut items)?;
    stream.synchronize()?;
    let start = Instant::now();
    ours(&mut items)?;
    stream.synchronize()?;
    let our_time = start.elapsed();

    let mut expected = Array::zeros(Dtype::U32, input.len())?;
    expected.items_mut().copy_from_slice(input);
    let start = Instant::now();
    standard(expected.items_mut());
    let standard_time = start.elapsed();

    ensure!(*items.read()? == *expected.items::<u32>(), "the answer differs from std's");
    let ratio = standard_time.div_duration_f64(our_time);
    Ok(format!("upsweep {}   std {}   {ratio:6.1}x", speed(our_time), speed(standard_time)))
}

fn speed(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    format!("{:8.2} ms {:7.0} M items/s", seconds * 1e3, LENGTH as f64 / seconds / 1e6)
}
