//! Scans and sorts of random sizes, back to back on four streams at once.

use super::*;
use crate::Buffer;

const STREAMS: u64 = 4;
/// The calls that are queued before any is waited for.
const BURST: usize = 50;

/// Equal for any order of the same items.
fn digest(items: &[u32]) -> u64 {
    let mix = |item: u32| u64::from(item).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    items.iter().fold(0, |sum, &item| sum.wrapping_add(mix(item).wrapping_mul(mix(!item))))
}

fn soak_one(stream: &Stream, seed: u64, calls: usize, length_bits: u32) {
    let (mut rng, host) = (fastrand::Rng::with_seed(seed), random::<u32>(2 << length_bits, seed));
    let input = stream.upload(&host).unwrap();
    for _ in 0..calls / BURST {
        let mut plan = || {
            let len = (rng.f64() * f64::from(length_bits)).exp2() as usize;
            let start = rng.usize(..host.len() - len);
            (rng.bool(), start..start + len, stream.zeros(len).unwrap())
        };
        let mut burst: Vec<(_, _, Buffer<u32>)> = (0..BURST).map(|_| plan()).collect();
        for (sorts, range, output) in &mut burst {
            let part = input.slice(range.clone()).unwrap();
            match sorts {
                true => sort::keys_into(stream, part, output, Order::Ascending).unwrap(),
                false => scan::inclusive(stream, part, output, Op::Add).unwrap(),
            }
        }
        for (sorts, range, output) in burst {
            let (part, output) = (&host[range.clone()], output.to_vec().unwrap());
            if sorts {
                assert!(output.is_sorted() && digest(&output) == digest(part), "sort of {range:?}");
            } else {
                let steps = output.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
                let items = std::iter::once(output[0]).chain(steps);
                assert!(items.eq(part.iter().copied()), "scan of {range:?}");
            }
        }
    }
}

fn soak(stream: &Stream) {
    let device = stream.device();
    let (calls, length_bits) = if device.is_cpu() { (200, 18) } else { (10_000, 22) };
    std::thread::scope(|scope| {
        for seed in 0..STREAMS {
            let stream = device.stream().unwrap();
            scope.spawn(move || soak_one(&stream, seed, calls / STREAMS as usize, length_bits));
        }
    });
}

on_every_device! {
    on_four_streams: soak;
}
