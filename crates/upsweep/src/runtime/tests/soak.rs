//! Calls of random sizes, back to back on four streams at once.

use super::*;
use crate::axis::{self, Layout};
use crate::columns::Column;
use crate::merge::{self, SetOperation};
use crate::parts::regions::PRETENDED_CACHE_BYTES;
use crate::{Buffer, View, group, hash, permute, runs, select, unique};

const STREAMS: u64 = 4;
/// The calls that are queued before any is waited for.
const BURST: usize = 50;

/// Equal for any order of the same items.
fn digest(items: &[u32]) -> u64 {
    let mix = |item: u32| u64::from(item).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    items.iter().fold(0, |sum, &item| sum.wrapping_add(mix(item).wrapping_mul(mix(!item))))
}

fn soak_scans_and_sorts(stream: &Stream, seed: u64, calls: usize, length_bits: u32) {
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

/// Takes keys, and equally many that are sorted and below 1000, for an output twice as long.
type Call = fn(&Stream, [View<u32>; 2], &mut Buffer<u32>) -> Result<()>;

const CALLS: &[Call] = &[
    |stream, [keys, _], output| {
        let k = keys.len().min(50);
        select::top_k_indices(stream, keys, k, output.slice_mut(..k)?, Order::Descending)
    },
    |stream, [_, sorted], output| merge::keys(stream, sorted, sorted, output, Order::Ascending),
    |stream, [_, sorted], output| {
        let (half, mut count) = (sorted.slice(..sorted.len() / 2)?, stream.zeros::<u32>(1)?);
        let operation = SetOperation::Difference;
        merge::sets_into(stream, sorted, half, operation, output, &mut count, Order::Ascending)
    },
    |stream, [keys, sorted], output| {
        let mut sums = stream.zeros::<u32>(1000)?;
        group::reduce(stream, sorted, keys, &mut sums, Op::Add)?;
        let len = output.len().min(1000);
        stream.copy(sums.slice(..len)?, output.slice_mut(..len)?)
    },
    |stream, [keys, _], output| {
        let outputs = unique::Outputs::default().inverse(output.slice_mut(..keys.len())?);
        let mut count = stream.zeros::<u32>(1)?;
        unique::find_into(stream, &[Column::new(keys)], outputs, &mut count, Default::default())
    },
    |stream, [keys, _], output| {
        let layout = Layout::dense(&[keys.len() / 3, 3])?;
        axis::inclusive(stream, (keys, &layout), 0, (output, &layout), Op::Add)
    },
    |stream, [keys, sorted], output| {
        let (mut run_keys, mut count) = (stream.zeros(keys.len())?, stream.zeros::<u32>(1)?);
        let totals = output.slice_mut(..keys.len())?;
        runs::reduce_by_key_into(stream, sorted, keys, &mut run_keys, totals, &mut count, Op::Add)
    },
    |stream, [keys, _], output| {
        let (len, mut places) = (keys.len(), stream.zeros::<u32>(keys.len())?);
        sort::indices(stream, keys, &mut places, Order::Ascending)?;
        permute::gather(stream, keys, &places, output.slice_mut(..len)?, Default::default())?;
        permute::scatter(stream, keys, &places, output.slice_mut(len..)?, Default::default())
    },
    |stream, [keys, sorted], output| {
        let table = hash::Table::new(stream, keys, sorted, Default::default())?;
        table.lookup(stream, keys, output.slice_mut(..keys.len())?, u32::MAX)
    },
    #[cfg(feature = "text")]
    |stream, [keys, _], output| {
        let text = keys.cast::<u8>()?.slice(..keys.len())?;
        crate::text::suffix_array(stream, text, output.slice_mut(..keys.len())?)
    },
];

/// The CPU is the judge.
fn soak_others(stream: &Stream, seed: u64, calls: usize, length_bits: u32) {
    // So that the longer calls go by regions.
    PRETENDED_CACHE_BYTES.set(Some(64 << 10));
    let (mut rng, keys) = (fastrand::Rng::with_seed(seed), random::<u32>(2 << length_bits, seed));
    let mut sorted = Vec::from_iter(keys.iter().map(|key| key % 1000));
    sorted.sort();
    let judge = Device::cpu().stream().unwrap();
    let inputs = [stream, &judge].map(|it| [&keys, &sorted].map(|keys| it.upload(keys).unwrap()));
    for _ in 0..calls / BURST {
        let mut plan = || {
            let len = (rng.f64() * f64::from(length_bits)).exp2() as usize;
            let start = rng.usize(..keys.len() - len);
            (rng.usize(..CALLS.len()), start..start + len)
        };
        let burst = Vec::from_iter((0..BURST).map(|_| plan()));
        let [found, expected] =
            [(stream, &inputs[0]), (&judge, &inputs[1])].map(|(stream, inputs)| {
                Vec::from_iter(burst.iter().map(|(call, range)| {
                    let mut output = stream.zeros(2 * range.len()).unwrap();
                    let parts = inputs.each_ref().map(|it| it.slice(range.clone()).unwrap());
                    CALLS[*call](stream, parts, &mut output).unwrap();
                    output
                }))
            });
        for ((found, expected), plan) in found.iter().zip(expected).zip(burst) {
            assert!(found.to_vec().unwrap() == expected.to_vec().unwrap(), "{plan:?}");
        }
    }
}

fn soak(stream: &Stream, one: fn(&Stream, u64, usize, u32), [calls, length_bits]: [usize; 2]) {
    let device = stream.device();
    let [calls, length_bits] =
        if device.is_cpu() { [200, length_bits - 4] } else { [calls, length_bits] };
    std::thread::scope(|scope| {
        for seed in 0..STREAMS {
            let stream = device.stream().unwrap();
            scope.spawn(move || one(&stream, seed, calls / STREAMS as usize, length_bits as u32));
        }
    });
}

on_every_device! {
    of_scans_and_sorts: |stream| soak(stream, soak_scans_and_sorts, [10_000, 22]);
    of_other_calls: |stream| soak(stream, soak_others, [6000, 20]);
}
